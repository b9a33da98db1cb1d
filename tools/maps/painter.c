#include "maps/painter.h"

#include "common/requests.h"

#include <stdlib.h>
#include <string.h>

// The squared error's map is of luma, and PSNR's default would have the chroma of all frames read.
static struct words list_features(const struct words *requested)
{
    struct words features = {0};
    for (uint32_t f = 0; f < requested->count; f++)
        words_add(&features, requested->items[f]);
    if (!requests_name(requested, "psnr"))
        words_add(&features, "psnr=enable_chroma=false");
    return features;
}

static bool create_scorer(const struct painter *painter, metric_device *device, struct words names,
                          uint32_t encode, metric_scorer **scorer, metric_error *error)
{
    struct settings settings = *painter->settings;
    settings.features = list_features(&settings.features);
    settings.batch = 1;
    const bool created = settings_create_scorer(
        &settings, device,
        METRIC_SCORER_PARAMS(.format = painter->inputs->target.format,
                             .coded_formats = &painter->inputs->coded[encode],
                             .flags = METRIC_SCORER_MAPS_ONLY, .maps = names.items,
                             .map_count = names.count, .map_block = painter->block),
        scorer, error);
    free(settings.features.items);
    uint32_t before = 0, after = 0;
    if (created)
        metric_scorer_context(*scorer, &before, &after);
    return created &&
           (before + after == 0 ||
            FAIL(error, "a map that depends on neighbouring frames needs the library's interface"));
}

static uint32_t first_coded_alike(const struct inputs *inputs, uint32_t encode)
{
    uint32_t first = 0;
    while (memcmp(&inputs->coded[first], &inputs->coded[encode], sizeof inputs->coded[0]) != 0)
        first++;
    return first;
}

static void choose_if_it_suits(struct painter *painter, metric_device *cpu, const char *name)
{
    metric_error refusal;
    bool suits = true;
    for (uint32_t e = 0; suits && e + 1 < painter->inputs->count; e++) {
        metric_scorer *scorer = NULL;
        if (first_coded_alike(painter->inputs, e) == e)
            suits = create_scorer(painter, cpu, (struct words){&name, 1}, e, &scorer, &refusal);
        metric_scorer_destroy(&scorer);
    }
    if (suits)
        words_add(&painter->chosen, name);
    else if (!painter->silent)
        warning("the map %s is left out: %s", name, refusal.message);
}

static bool choose_all_that_suit(struct painter *painter, metric_error *error)
{
    metric_device *cpu;
    if (metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1), &cpu,
                           error) != METRIC_OK)
        return false;
    for (uint32_t p = 0; p <= painter->settings->plugin_count; p++) {
        const metric_plugin *plugin = p ? painter->settings->plugins[p - 1] : NULL;
        const char *feature, *name;
        for (uint32_t f = 0; (feature = metric_plugin_feature_name(plugin, f)); f++) {
            for (uint32_t m = 0; (name = metric_plugin_feature_map(plugin, feature, m)); m++)
                choose_if_it_suits(painter, cpu, name);
        }
    }
    metric_device_close(&cpu);
    return true;
}

bool painter_open(struct painter *painter, metric_device *device, metric_error *error)
{
    const struct inputs *inputs = painter->inputs;
    for (uint32_t m = 0; m < painter->names.count; m++)
        words_add(&painter->chosen, painter->names.items[m]);
    if (!painter->chosen.count && !choose_all_that_suit(painter, error))
        return false;
    for (uint32_t e = 0; e + 1 < inputs->count; e++) {
        if (first_coded_alike(inputs, e) == e &&
            !create_scorer(painter, device, painter->chosen, e, &painter->scorers[e], error))
            return false;
    }
    return true;
}

uint32_t painter_planes(const struct painter *painter)
{
    return painter->scorers[0] ? metric_scorer_planes(painter->scorers[0]) : 0;
}

metric_scorer *painter_draw(struct painter *painter, uint32_t encode, metric_picture *reference,
                            metric_picture *picture, metric_error *error)
{
    metric_scorer *scorer = painter->scorers[first_coded_alike(painter->inputs, encode)];
    const struct metric_frame *frame;
    const bool drawn = metric_scorer_restart(scorer, 0, error) == METRIC_OK &&
                       metric_scorer_send(scorer, reference, &picture, error) == METRIC_OK &&
                       metric_scorer_flush(scorer, error) == METRIC_OK &&
                       metric_scorer_receive(scorer, true, &frame, error) == METRIC_OK;
    return drawn ? scorer : NULL;
}

void painter_close(struct painter *painter)
{
    for (uint32_t e = 0; e < METRIC_MAX_ENCODES; e++)
        metric_scorer_destroy(&painter->scorers[e]);
    free(painter->chosen.items);
    painter->chosen = (struct words){0};
}
