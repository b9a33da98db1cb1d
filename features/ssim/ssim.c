// Structural similarity at one scale: options, declaration and scores.
#include "ssim/ssim.h"

#include "map/map.h"

enum {
    OPTION_SCALE = SSIM_SHARED_OPTIONS
};

static const struct metric_option options[] = {
    SSIM_OPTIONS(FINISH),
    NUMBER_OPTION("scale", NULL, INT, SHAPE, 0, 0, 10,
                  "shrink the pictures by this factor first; 0 brings the shorter side near 256"),
};

// The outputs are listed in the order of their sums.
static const struct metric_feature_output outputs[SSIM_SUMS] = {
    {.name = "float_ssim"},
    {.name = "float_ssim_l"},
    {.name = "float_ssim_c"},
    {.name = "float_ssim_s"},
};

static const struct metric_feature_map maps[] = {
    {"ssim", "the mean SSIM of the windows that are centred in the block", true}};

struct ssim {
    struct metric_format format;
    struct ssim_shrinking shrinking;
    struct ssim_comparison comparison;
    struct map map;
};

static void declare_map(metric_plan *plan, struct ssim *ssim, int factor)
{
    const ssim_plane *plane = &ssim->comparison.args.source;
    // A shrunk sample's square starts half a factor early.
    const int start = SSIM_RADIUS * factor - factor / 2, unit = 1 << 24;
    const struct map_layer layer = {.across = {plane->width - SSIM_MARGIN, start, factor},
                                    .down = {plane->height - SSIM_MARGIN, start, factor},
                                    .samples = {ssim->comparison.similarities},
                                    .weight = 1,
                                    .unit = (float)unit};
    metric_map_begin(plan, &ssim->map, 0, maps[0].name, (map_cell){0, unit});
    metric_map_add_layer(plan, &ssim->map, &layer);
    metric_map_end(plan, &ssim->map);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct ssim *ssim = state;
    if (require_size(plan, "float_ssim", SSIM_TAPS) != METRIC_OK)
        return METRIC_ERR_FORMAT;
    const int width = (int)plan->format.width, height = (int)plan->format.height;
    const int asked = (int)plan->options[0][OPTION_SCALE];
    const int factor = asked ? asked : MAX((MIN(width, height) + 128) / 256, 1);
    const int columns = ssim_shrunk_size(width, factor), rows = ssim_shrunk_size(height, factor);
    if (MIN(columns, rows) < SSIM_TAPS)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "float_ssim needs a picture size of at least %dx%d after shrinking, "
                            "but scale=%d makes %dx%d of %dx%d",
                            SSIM_TAPS, SSIM_TAPS, factor, columns, rows, width, height);
    ssim->format = plan->format;
    struct ssim_pair pair = metric_ssim_declare_pictures(plan);
    if (factor > 1)
        metric_ssim_declare_shrinking(plan, &ssim->shrinking, factor, &pair);
    metric_ssim_declare_comparison(plan, &ssim->comparison, "ssim", &pair, true);
    if (plan->maps)
        declare_map(plan, ssim, factor);
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    const struct ssim *ssim = state;
    for (int term = 0; term < SSIM_SUMS; term++)
        scores[term] = metric_ssim_mean(&ssim->comparison, window, term);
    scores[SSIM_PRODUCT] =
        metric_ssim_express(scores[SSIM_PRODUCT], request->options, &ssim->format);
    return 0;
}

const struct metric_feature metric_float_ssim_feature = {
    .size = sizeof metric_float_ssim_feature,
    .name = "float_ssim",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct ssim),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .reports = metric_ssim_reports,
    .finish = finish,
};
