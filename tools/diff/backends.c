// Scores each frame on the CPU, and several times on each Vulkan device. All runs go side by side,
// so the inputs are read once and can be pipes.
#include "common/requests.h"
#include "diff/compare.h"
#include "diff/heat.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 32,
    // The self-test would refuse a bad driver before its mismatches could be shown.
    FLAGS = METRIC_SCORER_KEEP_SUMS | METRIC_SCORER_GUARD | METRIC_SCORER_ALL_SHADERS |
            METRIC_SCORER_NO_SELF_TEST
};

// A shader that draws a map is not the one that scores without it, so each has a heat of its own.
struct contest {
    const struct settings *settings;
    struct inputs inputs;
    metric_device *cpu, *devices[MAX_DEVICES];
    char uuids[MAX_DEVICES][sizeof((struct metric_device_info *)0)->uuid];
    uint32_t device_count;
    struct words map_names;
    uint32_t map_block;
    struct heat scores, maps;
};

static void note_device(void *context, const struct metric_device_info *info)
{
    struct contest *contest = context;
    if (info->missing[0])
        warning("%s is left out, since it lacks %s", info->name, info->missing);
    else if (contest->device_count < MAX_DEVICES)
        memcpy(contest->uuids[contest->device_count++], info->uuid, sizeof info->uuid);
}

static bool open_devices(struct contest *contest, const struct comparison *comparison,
                         metric_error *error)
{
    struct metric_device_params params = settings_device_params(contest->settings);
    params.backend = METRIC_BACKEND_CPU;
    params.name = NULL;
    if (metric_device_open(&params, &contest->cpu, error) != METRIC_OK ||
        (comparison->all_devices && metric_device_list(note_device, contest, error) != METRIC_OK))
        return false;
    // With none listed, opening the best one says why there is none.
    const bool listed = contest->device_count;
    contest->device_count = MAX(contest->device_count, 1);
    // Unlike under auto, the CPU never takes over from a device that fails.
    params.backend = METRIC_BACKEND_VULKAN;
    params.vulkan_minor = comparison->vulkan_minor;
    for (uint32_t d = 0; d < contest->device_count; d++) {
        params.name = listed                    ? contest->uuids[d]
                      : comparison->all_devices ? NULL
                                                : contest->settings->device;
        if (metric_device_open(&params, &contest->devices[d], error) != METRIC_OK)
            return false;
    }
    return true;
}

static struct metric_scorer_params scorer_params(const struct contest *contest)
{
    return *METRIC_SCORER_PARAMS(.format = contest->inputs.target.format,
                                 .coded_formats = contest->inputs.coded,
                                 .encodes = contest->inputs.count - 1);
}

static bool create_scorer(const struct contest *contest, const struct heat *heat,
                          metric_device *device, metric_scorer **scorer, metric_error *error)
{
    struct metric_scorer_params params = scorer_params(contest);
    params.flags = FLAGS | (heat->maps ? METRIC_SCORER_MAPS_ONLY : 0);
    params.warn = device == contest->cpu && !heat->maps ? warn_for_library : NULL;
    params.maps = contest->map_names.items;
    params.map_count = heat->maps;
    params.map_block = contest->map_block;
    if (!settings_create_scorer(contest->settings, device, &params, scorer, error))
        return false;
    for (uint32_t o = 0; device != contest->cpu && o < metric_scorer_output_count(*scorer); o++) {
        const struct metric_output *output = metric_scorer_output(*scorer, o);
        if (output->feature && output->backend != METRIC_BACKEND_VULKAN)
            return FAIL(error, "%s has no shader, so the CPU would be compared with itself",
                        output->feature);
    }
    return device == contest->cpu || metric_scorer_pass(*scorer, 0) ||
           FAIL(error,
                "nothing that is named has a shader, so the CPU would be compared with itself");
}

// A plugin's feature may have only maps, and then no output tells where it runs.
static bool maps_have_shaders(const struct contest *contest, metric_device *device,
                              metric_error *error)
{
    struct metric_scorer_params params = scorer_params(contest);
    params.flags = FLAGS | METRIC_SCORER_MAPS_ONLY;
    params.map_count = 1;
    params.map_block = contest->map_block;
    bool fine = true;
    for (uint32_t m = 0; fine && m < contest->map_names.count; m++) {
        params.maps = &contest->map_names.items[m];
        metric_scorer *scorer = NULL;
        fine = settings_create_scorer(contest->settings, device, &params, &scorer, error) &&
               (metric_scorer_pass(scorer, 0) ||
                FAIL(error, "the map %s has no shader, so the CPU would be compared with itself",
                     *params.maps));
        metric_scorer_destroy(&scorer);
    }
    return fine;
}

static bool create_heat(struct contest *contest, struct heat *heat,
                        const struct comparison *comparison, const struct verdicts *verdicts,
                        metric_error *error)
{
    heat->inputs = &contest->inputs;
    if (!create_scorer(contest, heat, contest->cpu, &heat->baseline, error))
        return false;
    heat->outputs = heat->maps ? 0 : metric_scorer_output_count(heat->baseline);
    heat->sums = comparison->places == EXACT ? metric_scorer_sum_count(heat->baseline) : 0;
    heat->first_map_row = contest->scores.outputs;
    heat->sum_row = heat->first_map_row + contest->map_names.count;
    for (uint32_t t = 0; t < contest->device_count * comparison->runs; t++) {
        const uint32_t d = t / comparison->runs;
        if (!create_scorer(contest, heat, contest->devices[d],
                           heat_add_trial(heat, &verdicts->all[d], 1 + t % comparison->runs),
                           error))
            return false;
    }
    return true;
}

// The rows are the outputs, the maps, the sums unless the gate is decimal, and later the
// aggregates.
static struct verdict start_verdict(const struct contest *contest, const metric_device *device,
                                    const struct comparison *comparison)
{
    const struct metric_device_info *info = metric_device_get_info(device);
    struct verdict verdict = {.subject = describe_device(info),
                              .baseline = describe_device(metric_device_get_info(contest->cpu)),
                              .device = *info,
                              .places = comparison->places,
                              .runs = comparison->runs};
    for (uint32_t o = 0; o < contest->scores.outputs; o++)
        verdict_add_tally(&verdict, metric_scorer_output(contest->scores.baseline, o)->name);
    for (uint32_t m = 0; m < contest->map_names.count; m++) {
        char *name = format_text("%s map", contest->map_names.items[m]);
        verdict_add_tally(&verdict, name);
        free(name);
    }
    if (comparison->places == EXACT)
        verdict_add_tally(&verdict, "sums");
    return verdict;
}

static bool compare_all(struct contest *contest, const struct comparison *comparison,
                        struct verdicts *verdicts, metric_error *error)
{
    struct heat *scores = &contest->scores, *maps = &contest->maps;
    for (uint32_t d = 0; contest->settings->plugin_count && d < contest->device_count; d++) {
        if (!maps_have_shaders(contest, contest->devices[d], error))
            return false;
    }
    maps->maps = contest->map_names.count;
    verdicts->all = allocate(contest->device_count, sizeof *verdicts->all);
    if (!create_heat(contest, scores, comparison, verdicts, error) ||
        (maps->maps && !create_heat(contest, maps, comparison, verdicts, error)))
        return false;
    for (; verdicts->count < contest->device_count; verdicts->count++)
        verdicts->all[verdicts->count] =
            start_verdict(contest, contest->devices[verdicts->count], comparison);

    const uint32_t planes = metric_scorer_planes(scores->baseline) |
                            (maps->maps ? metric_scorer_planes(maps->baseline) : 0);
    if (!inputs_start(&contest->inputs, contest->devices[0], planes, error))
        return false;
    inputs_announce(&contest->inputs);
    for (enum step step = STEP_FRAME; step == STEP_FRAME;) {
        step = inputs_next(&contest->inputs, error);
        if (step == STEP_FAILED || !heat_feed(scores, step == STEP_END, error) ||
            (maps->maps && !heat_feed(maps, step == STEP_END, error)))
            return false;
    }
    heat_compare_aggregates(scores, verdicts->all[0].count);
    return inputs_finish(&contest->inputs, error);
}

static bool takes_the_pictures(const struct contest *contest, const char *feature)
{
    struct metric_scorer_params params = scorer_params(contest);
    params.features = &feature;
    params.feature_count = 1;
    params.plugins = contest->settings->plugins;
    params.plugin_count = contest->settings->plugin_count;
    metric_scorer *scorer = NULL;
    metric_error refusal;
    const metric_status status = metric_scorer_create(contest->cpu, &params, &scorer, &refusal);
    metric_scorer_destroy(&scorer);
    if (status == METRIC_ERR_FORMAT)
        warning("%s is left out: %s", feature, refusal.message);
    return status != METRIC_ERR_FORMAT;
}

static void add_fitting_features(struct contest *contest, struct words *features)
{
    const bool all_maps = !contest->map_names.count;
    for (uint32_t p = 0; p <= contest->settings->plugin_count; p++) {
        const metric_plugin *plugin = p ? contest->settings->plugins[p - 1] : NULL;
        const char *name, *map;
        for (uint32_t f = 0; (name = metric_plugin_feature_name(plugin, f)); f++) {
            if (!requests_name(features, name) && takes_the_pictures(contest, name))
                words_add(features, name);
            for (uint32_t m = 0; all_maps && requests_name(features, name) &&
                                 (map = metric_plugin_feature_map(plugin, name, m));
                 m++)
                words_add(&contest->map_names, map);
        }
    }
}

bool compare_backends(struct settings *settings, const struct comparison *comparison,
                      struct verdicts *verdicts, metric_error *error)
{
    struct contest contest = {.settings = settings, .map_block = comparison->map_block};
    for (uint32_t m = 0; m < comparison->maps.count; m++)
        words_add(&contest.map_names, comparison->maps.items[m]);
    const bool opened = inputs_open(&contest.inputs, &settings->input, error) &&
                        open_devices(&contest, comparison, error);
    if (opened && comparison->all_features)
        add_fitting_features(&contest, &settings->features);
    const bool compared = opened && compare_all(&contest, comparison, verdicts, error);
    inputs_close(&contest.inputs);
    heat_free(&contest.scores);
    heat_free(&contest.maps);
    free(contest.map_names.items);
    for (uint32_t d = 0; d < contest.device_count; d++)
        metric_device_close(&contest.devices[d]);
    metric_device_close(&contest.cpu);
    return compared;
}
