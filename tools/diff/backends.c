// Scores each frame on the CPU, and several times on each Vulkan device. All runs go side by side,
// so the inputs are read once and can be pipes.
#include "diff/compare.h"
#include "diff/comparison.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 32,
    // The self-test would refuse a bad driver before its mismatches could be shown.
    FLAGS = METRIC_SCORER_KEEP_SUMS | METRIC_SCORER_GUARD | METRIC_SCORER_ALL_SHADERS |
            METRIC_SCORER_NO_SELF_TEST
};

// The state of one comparison of back ends.
struct backend_diff {
    const struct settings *settings;
    metric_files *files;
    struct metric_scorer_params params; // What every scorer starts from.
    metric_device *cpu, *devices[MAX_DEVICES];
    char uuids[MAX_DEVICES][sizeof((struct metric_device_info *)0)->uuid];
    uint32_t device_count;
    struct string_list features, map_names;
    uint32_t map_block;
    // A shader that draws a map differs from the one that only scores, so both are compared.
    struct comparison scores, maps;
};

static void note_device(void *context, const struct metric_device_info *info)
{
    struct backend_diff *diff = context;
    if (info->missing[0])
        metric_warn(&terminal_log, "%s is left out, since it lacks %s", info->name, info->missing);
    else if (diff->device_count < MAX_DEVICES)
        memcpy(diff->uuids[diff->device_count++], info->uuid, sizeof info->uuid);
}

static bool open_devices(struct backend_diff *diff, const struct diff_options *options,
                         metric_error *error)
{
    struct metric_device_params params = diagnostic_device_params(diff->settings);
    params.backend = METRIC_BACKEND_CPU;
    params.name = NULL;
    if (metric_device_open(&params, &diff->cpu, error) != METRIC_OK ||
        (options->all_devices && metric_device_list(note_device, diff, error) != METRIC_OK))
        return false;
    // If no device is listed, the attempt to open the best one explains why there is none.
    const bool listed = diff->device_count;
    diff->device_count = MAX(diff->device_count, 1);
    // Unlike under auto, the CPU never takes over from a device that fails.
    params.backend = METRIC_BACKEND_VULKAN;
    params.vulkan_minor = options->vulkan_minor;
    for (uint32_t d = 0; d < diff->device_count; d++) {
        params.name = listed                 ? diff->uuids[d]
                      : options->all_devices ? NULL
                                             : settings_device_name(diff->settings);
        if (metric_device_open(&params, &diff->devices[d], error) != METRIC_OK)
            return false;
    }
    return true;
}

static bool create_scorer(const struct backend_diff *diff, const struct comparison *comparison,
                          metric_device *device, metric_scorer **scorer, metric_error *error)
{
    struct metric_scorer_params params = diff->params;
    params.flags |= FLAGS | (comparison->maps ? METRIC_SCORER_MAPS_ONLY : 0);
    params.warn = device == diff->cpu && !comparison->maps ? print_warning : NULL;
    params.maps = diff->map_names.items;
    params.map_count = comparison->maps;
    params.map_block = diff->map_block;
    if (metric_scorer_create(device, &params, scorer, error) != METRIC_OK)
        return false;
    for (uint32_t o = 0; device != diff->cpu && o < metric_scorer_output_count(*scorer); o++) {
        const struct metric_output *output = metric_scorer_output(*scorer, o);
        if (output->feature && output->backend != METRIC_BACKEND_VULKAN)
            return TROUBLE(error, "%s has no shader, so the CPU would be compared with itself",
                           output->feature);
    }
    return device == diff->cpu || metric_scorer_pass(*scorer, 0) ||
           TROUBLE(error,
                   "nothing that is named has a shader, so the CPU would be compared with itself");
}

// A plugin's feature may have only maps, and then no output tells where it runs.
static bool maps_have_shaders(const struct backend_diff *diff, metric_device *device,
                              metric_error *error)
{
    struct metric_scorer_params params = diff->params;
    params.flags |= FLAGS | METRIC_SCORER_MAPS_ONLY;
    params.map_count = 1;
    params.map_block = diff->map_block;
    bool fine = true;
    for (uint32_t m = 0; fine && m < diff->map_names.count; m++) {
        params.maps = &diff->map_names.items[m];
        metric_scorer *scorer = NULL;
        fine = metric_scorer_create(device, &params, &scorer, error) == METRIC_OK &&
               (metric_scorer_pass(scorer, 0) ||
                TROUBLE(error, "the map %s has no shader, so the CPU would be compared with itself",
                        *params.maps));
        metric_scorer_destroy(&scorer);
    }
    return fine;
}

static bool create_comparison(struct backend_diff *diff, struct comparison *comparison,
                              const struct diff_options *options,
                              const struct diff_results *results, metric_error *error)
{
    comparison->files = diff->files;
    comparison->encodes = diff->params.encodes;
    if (!create_scorer(diff, comparison, diff->cpu, &comparison->baseline, error))
        return false;
    comparison->outputs = comparison->maps ? 0 : metric_scorer_output_count(comparison->baseline);
    comparison->sums = options->places == EXACT ? metric_scorer_sum_count(comparison->baseline) : 0;
    comparison->first_map_row = diff->scores.outputs;
    comparison->sum_row = comparison->first_map_row + diff->map_names.count;
    for (uint32_t t = 0; t < diff->device_count * options->runs; t++) {
        const uint32_t d = t / options->runs;
        if (!create_scorer(diff, comparison, diff->devices[d],
                           comparison_add_run(comparison, &results->all[d], 1 + t % options->runs),
                           error))
            return false;
    }
    return true;
}

// The rows are the outputs, the maps and, unless --places is given, the sums. The aggregates' rows
// are added later.
static struct diff_result start_result(const struct backend_diff *diff, const metric_device *device,
                                       const struct diff_options *options)
{
    const struct metric_device_info *info = metric_device_get_info(device);
    struct diff_result result = {.subject = describe_device(info),
                                 .baseline = describe_device(metric_device_get_info(diff->cpu)),
                                 .device = *info,
                                 .places = options->places,
                                 .runs = options->runs};
    for (uint32_t o = 0; o < diff->scores.outputs; o++)
        diff_result_add_tally(&result, metric_scorer_output(diff->scores.baseline, o)->name);
    for (uint32_t m = 0; m < diff->map_names.count; m++) {
        char *name = format_text("%s map", diff->map_names.items[m]);
        diff_result_add_tally(&result, name);
        free(name);
    }
    if (options->places == EXACT)
        diff_result_add_tally(&result, "sums");
    return result;
}

static bool compare_all(struct backend_diff *diff, const struct diff_options *options,
                        struct diff_results *results, metric_error *error)
{
    struct comparison *scores = &diff->scores, *maps = &diff->maps;
    for (uint32_t d = 0; diff->params.plugin_count && d < diff->device_count; d++) {
        if (!maps_have_shaders(diff, diff->devices[d], error))
            return false;
    }
    maps->maps = diff->map_names.count;
    results->all = allocate(diff->device_count, sizeof *results->all);
    if (!create_comparison(diff, scores, options, results, error) ||
        (maps->maps && !create_comparison(diff, maps, options, results, error)))
        return false;
    for (; results->count < diff->device_count; results->count++)
        results->all[results->count] = start_result(diff, diff->devices[results->count], options);

    const uint32_t planes = metric_scorer_planes(scores->baseline) |
                            (maps->maps ? metric_scorer_planes(maps->baseline) : 0);
    if (metric_files_start(diff->files, diff->devices[0], planes, error) != METRIC_OK)
        return false;
    for (metric_status status = METRIC_OK; status != METRIC_END;) {
        metric_picture *const *pictures = NULL;
        status = metric_files_read(diff->files, &pictures, error);
        pictures = status == METRIC_OK ? pictures : NULL;
        if (status < 0 || !comparison_feed(scores, pictures, error) ||
            (maps->maps && !comparison_feed(maps, pictures, error)))
            return false;
    }
    comparison_compare_aggregates(scores, results->all[0].count);
    return true;
}

static bool takes_the_pictures(const struct backend_diff *diff, const char *feature)
{
    const struct metric_scorer_params *all = &diff->params;
    const struct metric_scorer_params params =
        *METRIC_SCORER_PARAMS(.format = all->format, .coded_formats = all->coded_formats,
                              .colours = all->colours, .frame_rate = all->frame_rate,
                              .flags = all->flags & METRIC_SCORER_STILLS, .encodes = all->encodes,
                              .features = &feature, .feature_count = 1, .plugins = all->plugins,
                              .plugin_count = all->plugin_count);
    metric_scorer *scorer = NULL;
    metric_error refusal;
    const metric_status status = metric_scorer_create(diff->cpu, &params, &scorer, &refusal);
    metric_scorer_destroy(&scorer);
    if (status == METRIC_ERR_FORMAT)
        metric_warn(&terminal_log, "%s is left out: %s", feature, refusal.message);
    return status != METRIC_ERR_FORMAT;
}

// A request is "name" or "name=option=value:...".
static bool is_requested(const struct string_list *requests, const char *feature)
{
    const size_t length = strlen(feature);
    for (uint32_t r = 0; r < requests->count; r++) {
        if (strcspn(requests->items[r], "=") == length &&
            !strncmp(requests->items[r], feature, length))
            return true;
    }
    return false;
}

static void add_fitting_features(struct backend_diff *diff)
{
    struct string_list *features = &diff->features;
    for (uint32_t f = 0; f < diff->params.feature_count; f++)
        append_string(features, diff->params.features[f]);
    const bool all_maps = !diff->map_names.count;
    for (uint32_t p = 0; p <= diff->params.plugin_count; p++) {
        const metric_plugin *plugin = p ? diff->params.plugins[p - 1] : NULL;
        const char *name, *map;
        for (uint32_t f = 0; (name = metric_plugin_feature_name(plugin, f)); f++) {
            if (!is_requested(features, name) && takes_the_pictures(diff, name))
                append_string(features, name);
            for (uint32_t m = 0; all_maps && is_requested(features, name) &&
                                 (map = metric_plugin_feature_map(plugin, name, m));
                 m++)
                append_string(&diff->map_names, map);
        }
    }
    diff->params.features = features->items;
    diff->params.feature_count = features->count;
}

// Adds a result for each device.
static bool compare_ladder(const struct settings *settings, metric_files *files,
                           const struct diff_options *options, struct diff_results *results,
                           metric_error *error)
{
    struct backend_diff diff = {.settings = settings,
                                .files = files,
                                .params = *metric_files_scorer_params(files),
                                .map_block = options->map_block};
    diff.params.verify = settings->params.verify;
    for (uint32_t m = 0; m < options->maps.count; m++)
        append_string(&diff.map_names, options->maps.items[m]);
    const bool opened = open_devices(&diff, options, error);
    if (opened && options->all_features)
        add_fitting_features(&diff);
    struct diff_results own = {0};
    const bool compared = opened && compare_all(&diff, options, &own, error);
    results->all = reallocate(results->all, results->count + own.count, sizeof *results->all);
    for (uint32_t r = 0; r < own.count; r++)
        results->all[results->count++] = own.all[r];
    free(own.all);
    comparison_free(&diff.scores);
    comparison_free(&diff.maps);
    free(diff.features.items);
    free(diff.map_names.items);
    for (uint32_t d = 0; d < diff.device_count; d++)
        metric_device_close(&diff.devices[d]);
    metric_device_close(&diff.cpu);
    return compared;
}

bool compare_backends(const struct settings *settings, const struct diff_options *options,
                      struct diff_results *results, metric_error *error)
{
    metric_files *files;
    // Every frame that the GPU decodes is compared with software's.
    struct metric_files_params params = settings->params;
    params.verify = 1;
    metric_status status = metric_files_open(&params, &files, error);
    while (status == METRIC_OK && compare_ladder(settings, files, options, results, error))
        status = metric_files_next_ladder(files, error);
    metric_files_close(&files);
    return status == METRIC_END;
}
