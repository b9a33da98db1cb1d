#include "run/map_scorer.h"

#include "result/names.h"
#include "run/devices.h"

static metric_status list_features(struct map_scorer *self, metric_error *error)
{
    const struct metric_scorer_params *run = self->inputs->requested;
    for (uint32_t f = 0; f < run->feature_count; f++)
        TRY(metric_texts_add(&self->features, run->features[f], error));
    // The squared error's map is of luma, and PSNR's default would have all frames' chroma read.
    return any_request_names(run->features, run->feature_count, "psnr")
               ? METRIC_OK
               : metric_texts_add(&self->features, "psnr=enable_chroma=false", error);
}

static metric_status create_scorer(const struct map_scorer *self, metric_device *device,
                                   const struct texts *maps, uint32_t encode,
                                   metric_scorer **scorer, metric_error *error)
{
    struct metric_scorer_params params = self->inputs->scorer;
    params.features = self->features.items;
    params.feature_count = self->features.count;
    const struct metric_colour colours[] = {params.colours[0], params.colours[1 + encode]};
    params.colours = colours;
    params.coded_formats += encode;
    params.encodes = params.batch = 1;
    // Only the worst frames' own pictures are kept, so each is drawn as a separate image.
    params.flags |= METRIC_SCORER_MAPS_ONLY | METRIC_SCORER_STILLS;
    params.maps = maps->items;
    params.map_count = maps->count;
    params.map_block = self->inputs->options->maps.block;
    TRY(from_core(metric_scorer_create(device, &params, scorer, error)));
    uint32_t before, after;
    metric_scorer_context(*scorer, &before, &after);
    if (before || after)
        return FAIL(error, METRIC_ERR_OPTION,
                    "a map that depends on neighbouring frames needs the library's interface");
    return METRIC_OK;
}

static uint32_t first_coded_alike(const struct map_scorer *self, uint32_t encode)
{
    const struct metric_format *coded = self->inputs->scorer.coded_formats;
    const struct metric_colour *colours = self->inputs->scorer.colours + 1;
    uint32_t first = 0;
    while (memcmp(&coded[first], &coded[encode], sizeof *coded) != 0 ||
           memcmp(&colours[first], &colours[encode], sizeof *colours) != 0)
        first++;
    return first;
}

static metric_status add_if_it_suits(struct map_scorer *self, metric_device *cpu, const char *name,
                                     const struct log *log, metric_error *error)
{
    metric_error refusal;
    metric_status status = METRIC_OK;
    for (uint32_t e = 0; status == METRIC_OK && e < self->inputs->scorer.encodes; e++) {
        metric_scorer *scorer = NULL;
        if (first_coded_alike(self, e) == e)
            status = create_scorer(self, cpu, &(struct texts){&name, 1}, e, &scorer, &refusal);
        metric_scorer_destroy(&scorer);
    }
    if (status == METRIC_OK)
        return metric_texts_add(&self->maps, name, error);
    if (status == METRIC_ERR_MEMORY)
        return FAIL_MEMORY(error);
    metric_warn(log, "the map %s is left out: %s", name, refusal.message);
    return METRIC_OK;
}

// The colour metrics' maps are costly and depend on colour tags, so a run must score with them.
// They are also the only ones that make sense of RGB.
static bool is_drawn_by_default(const struct inputs *inputs, const char *feature)
{
    const bool as_rgb = inputs->tracks[1].preparation.as_rgb;
    const struct metric_scorer_params *run = as_rgb ? &inputs->scorer : inputs->requested;
    static const char *const colour_metrics[] = {"butteraugli", "cvvdp", "ssimulacra2"};
    for (size_t i = 0; i < COUNT_OF(colour_metrics); i++) {
        if (strcmp(feature, colour_metrics[i]) == 0)
            return any_request_names(run->features, run->feature_count, feature);
    }
    return !as_rgb;
}

static metric_status add_all_that_suit(struct map_scorer *self, metric_device *cpu,
                                       const struct log *log, metric_error *error)
{
    const struct metric_scorer_params *run = self->inputs->requested;
    for (uint32_t p = 0; p <= run->plugin_count; p++) {
        const metric_plugin *plugin = p ? run->plugins[p - 1] : NULL;
        const char *feature, *name;
        for (uint32_t f = 0; (feature = metric_plugin_feature_name(plugin, f)); f++) {
            if (!is_drawn_by_default(self->inputs, feature))
                continue;
            for (uint32_t m = 0; (name = metric_plugin_feature_map(plugin, feature, m)); m++)
                TRY(add_if_it_suits(self, cpu, name, log, error));
        }
    }
    return METRIC_OK;
}

static metric_status list_maps(struct map_scorer *self, const struct log *log, metric_error *error)
{
    const struct options *options = self->inputs->options;
    const struct metric_preparation *preparation = &self->inputs->tracks[1].preparation;
    if (preparation->background_count > 1)
        return FAIL(error, METRIC_ERR_OPTION, "there are no maps of a picture on two backgrounds");
    for (uint32_t m = 0; !preparation->as_rgb && m < options->maps.name_count; m++)
        TRY(metric_texts_add(&self->maps, options->maps.names[m], error));
    if (self->maps.count)
        return METRIC_OK;
    metric_device *cpu;
    TRY(metric_devices_open_cpu(options, 1, &cpu, error));
    const metric_status status = add_all_that_suit(self, cpu, log, error);
    metric_device_close(&cpu);
    return status;
}

metric_status metric_map_scorer_open(struct map_scorer *self, const struct inputs *inputs,
                                     metric_device *device, const struct log *log,
                                     metric_error *error)
{
    self->inputs = inputs;
    TRY(list_features(self, error));
    TRY(list_maps(self, log, error));
    for (uint32_t e = 0; e < inputs->scorer.encodes; e++) {
        if (first_coded_alike(self, e) == e)
            TRY(create_scorer(self, device, &self->maps, e, &self->scorers[e], error));
    }
    return METRIC_OK;
}

uint32_t metric_map_scorer_planes(const struct map_scorer *self)
{
    return self->scorers[0] ? metric_scorer_planes(self->scorers[0]) : 0;
}

metric_status metric_map_scorer_draw(struct map_scorer *self, uint32_t encode,
                                     metric_picture *reference, metric_picture *picture,
                                     metric_scorer **drawn, metric_error *error)
{
    metric_scorer *scorer = *drawn = self->scorers[first_coded_alike(self, encode)];
    const struct metric_frame *frame;
    TRY(metric_scorer_restart(scorer, 0, error));
    TRY(metric_scorer_send(scorer, reference, &picture, error));
    TRY(metric_scorer_flush(scorer, error));
    return metric_scorer_receive(scorer, true, &frame, error);
}

void metric_map_scorer_close(struct map_scorer *self)
{
    for (uint32_t e = 0; e < METRIC_MAX_ENCODES; e++)
        metric_scorer_destroy(&self->scorers[e]);
    metric_texts_free(&self->features);
    metric_texts_free(&self->maps);
}
