// SSIMULACRA 2.1: options, weights, declaration and score.
#include "ssimulacra2/ssimulacra2.h"
#include "map/map.h"

#include <math.h>
#include <stdio.h>

extern const struct metric_shader metric_ssimulacra2_compare_shader;

enum {
    CHANNELS = 3,
    NORMS = 2 * SSIMULACRA2_ERRORS,
    WEIGHT_ROWS = CHANNELS * CONES_MAX_SCALES,
    MAP_UNIT = 1 << 16
};

enum {
    OPTION_STACKED = 4
};

static const struct metric_option options[] = {
    METRIC_OPTION_CHROMA_LOCATION,
    METRIC_OPTION_MATRIX,
    METRIC_OPTION_PRIMARIES,
    METRIC_OPTION_RANGE,
    [OPTION_STACKED] = CONES_OPTION_STACKED,
    METRIC_OPTION_TRANSFER,
};

static const struct metric_feature_output outputs[] = {{.name = "ssimulacra2"}};

static const struct metric_feature_map maps[] = {
    {"ssimulacra2", "weighted errors of structure and edges; 0 is undamaged", false}};

// The mix and the bias are those of JPEG XL's XYB colour space.
#define BIAS 0.0037930732552754493

static const struct cones_space cones_space = {
    .mix = {{0.30, 0.622, 0.078},
            {0.23, 0.692, 0.078},
            {0.24342268924547819, 0.20476744424496821,
             1 - 0.24342268924547819 - 0.20476744424496821}},
    .bias = {BIAS, BIAS, BIAS},
    .gain = 1,
};

// A row has the weights of the three errors' 1-norms, then those of their 4-norms. With n scales,
// channel c at scale s takes row c * n + s, as in the reference program. Its other weights are
// below 0.003. Leaving them out saves most of the work, and moves a score by about 0.001.
static const double weights[WEIGHT_ROWS][NORMS] = {
    [1] = {0, 0, 0, 1.104172643, 0, 0},
    [2] = {0, 0, 0, 1.842245552, 11.4411726, 0},
    [3] = {0, 0, 0, 1.878759498, 10.94906991, 0},
    [4] = {0, 0.9677937081, 0, 0, 0.9981766978, 0},
    [6] = {0, 0, 0, 7.466890328, 0, 17.44583398},
    [7] = {0, 0, 0, 6.683678146, 0, 1.027889938},
    [8] = {225.205153, 0, 0, 19.21323819, 0, 0},
    [9] = {176.393176, 0, 0, 24.43301, 0.2852080261, 0},
    [10] = {0, 0, 0, 34.77906344, 44.83562533, 0},
    [15] = {0, 0, 0, 8.826982765, 23.19243344, 0},
    [16] = {95.10804988, 0.9863978034, 0.9834382792, 0, 171.2667256, 0.9807858872},
};

// One channel at one scale. It has no steps and no sums if all its weights are 0.
struct comparison {
    ssimulacra2_args args;
    uint32_t first_sum;
};

struct ssimulacra2 {
    struct cones cones;
    int scale_count;
    struct comparison comparisons[CONES_MAX_BLENDS][WEIGHT_ROWS];
    struct map map;
};

// Any scale of at least 8x8 is halved, so the last can be 4x4.
static int count_scales(cones_size size)
{
    int count = 1;
    for (; count < CONES_MAX_SCALES && MIN(size.width, size.height) >= CONES_MIN_SIDE; count++)
        size = cones_half_size(size);
    return count;
}

static ssimulacra2_args describe(cones_size size, int channel, const double row[NORMS])
{
    ssimulacra2_args args = {.width = size.width, .height = size.height, .channel = channel};
    for (int norm = 0; norm < NORMS; norm++)
        args.norms |= (uint32_t)(row[norm] != 0) << norm;
    for (int error = 0; error < SSIMULACRA2_ERRORS; error++)
        args.map_weights[error] = (float)(row[error] + row[SSIMULACRA2_ERRORS + error]);
    return args;
}

// Returns the scale's layer of the map, or 0 if it has none.
static metric_buffer declare_scale(metric_plan *plan, struct ssimulacra2 *self, int blend, int s)
{
    const struct cones_scale *scale = &self->cones.scales[blend][s];
    const struct ssimulacra2_dsp *dsp = CHOOSE_DSP(metric_ssimulacra2_dsp, plan->isa);
    metric_buffer layer = 0;
    for (int channel = 0; channel < CHANNELS; channel++) {
        const int row = channel * self->scale_count + s;
        struct comparison *comparison = &self->comparisons[blend][row];
        ssimulacra2_args *args = &comparison->args;
        *args = describe(scale->size, channel, weights[row]);
        if (!args->norms)
            continue;
        if (plan->maps)
            args->map_use = layer ? SSIMULACRA2_ADDS_TO_MAP : SSIMULACRA2_STARTS_MAP;
        if (args->map_use == SSIMULACRA2_STARTS_MAP)
            layer = cones_declare_planes(plan, METRIC_ENCODE, scale->size, 1);
        char name[48];
        snprintf(name, sizeof name, "ssimulacra2 %c%d%s", "XYB"[channel], s, blend ? " below" : "");
        comparison->first_sum =
            plan->sums(plan, SSIMULACRA2_ERRORS * SSIMULACRA2_ERROR_SUMS, "%s", name);
        const struct metric_pass pass = {
            .name = name,
            .shader = &metric_ssimulacra2_compare_shader,
            .shape = s > 1, // Small scales need small tiles to fill a GPU.
            .width = (uint32_t)args->width,
            .height = (uint32_t)args->height,
            .args = args,
            .args_size = sizeof *args,
            .first_sum = comparison->first_sum,
            .bindings = {[SSIMULACRA2_REFERENCE] = {scale->buffers[METRIC_REFERENCE], false},
                         [SSIMULACRA2_ENCODE] = {scale->buffers[METRIC_ENCODE], false},
                         [SSIMULACRA2_MAP] = {layer, layer != 0}},
        };
        plan->pass(plan, &pass);
        const int tiles = divide_up(args->width, SSIMULACRA2_TILE_WIDTH) *
                          divide_up(args->height, SSIMULACRA2_TILE_HEIGHT);
        declare_kernel_like(plan, &pass, dsp->compare_tile, args, (uint32_t)tiles, dsp->local_size);
    }
    return layer;
}

static void declare_map(metric_plan *plan, struct ssimulacra2 *self, const metric_buffer *layers,
                        int count)
{
    metric_map_begin(plan, &self->map, 0, "ssimulacra2", (map_cell){0, MAP_UNIT});
    for (int s = 0; s < count; s++) {
        const cones_size size = self->cones.scales[0][s].size;
        struct map_layer layer = map_layer_of(layers[s], size.width, size.height, 1 << s);
        layer.weight = 1;
        layer.unit = MAP_UNIT;
        if (layers[s])
            metric_map_add_layer(plan, &self->map, &layer);
    }
    metric_map_end(plan, &self->map);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct ssimulacra2 *self = state;
    struct cones *cones = &self->cones;
    const metric_status status =
        metric_cones_begin(plan, cones, plan->options[0][OPTION_STACKED] != 0);
    if (status != METRIC_OK)
        return status;
    self->scale_count = count_scales(cones->size);
    if (self->scale_count < CONES_MAX_SCALES)
        plan->warn(plan,
                   "ssimulacra2 weighs errors differently when a side is below 113 pixels, so "
                   "these scores are not comparable with those of larger pictures");
    if (cones_are_hdr(cones, METRIC_REFERENCE) || cones_are_hdr(cones, METRIC_ENCODE))
        plan->warn(plan, "ssimulacra2 was fitted to SDR pictures, so its score is not calibrated "
                         "for PQ or HLG");

    // The sixth scale has no weights.
    const int weighted_scales = MIN(self->scale_count, CONES_MAX_SCALES - 1);
    metric_cones_declare(plan, cones, &cones_space, weighted_scales);
    metric_buffer layers[CONES_MAX_SCALES] = {0};
    for (int blend = 0; blend < cones->blend_count; blend++) {
        for (int s = 0; s < weighted_scales; s++)
            layers[s] = declare_scale(plan, self, blend, s);
    }
    if (plan->maps)
        declare_map(plan, self, layers, weighted_scales);
    return METRIC_OK;
}

static double norm_of(const struct comparison *comparison, const uint64_t *sums, int norm)
{
    const double samples = (double)comparison->args.width * comparison->args.height;
    sums += comparison->first_sum + norm % SSIMULACRA2_ERRORS * SSIMULACRA2_ERROR_SUMS;
    if (norm < SSIMULACRA2_ERRORS)
        return (double)sums[0] / 0x1p24 / samples;
    const double total = ((double)sums[1] * 0x1p30 + (double)sums[2]) * 0x1p30 + (double)sums[3];
    return sqrt(sqrt(total / 0x1p72 / samples));
}

static double score_blend(const struct comparison comparisons[WEIGHT_ROWS], const uint64_t *sums)
{
    double total = 0;
    for (int row = 0; row < WEIGHT_ROWS; row++) {
        for (int norm = 0; norm < NORMS; norm++) {
            if (comparisons[row].args.norms >> norm & 1)
                total += weights[row][norm] * norm_of(&comparisons[row], sums, norm);
        }
    }
    // This is the reference program's curve from the weighted errors to the score.
    const double u = 0.9562382616834844 * total;
    const double v =
        2.326765642916932 * u - 0.020884521182843837 * u * u + 6.248496625763138e-5 * u * u * u;
    return v > 0 ? 100 - 10 * pow(v, 0.6276336467831387) : 100;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)request;
    const struct ssimulacra2 *self = state;
    scores[0] = INFINITY;
    for (int blend = 0; blend < self->cones.blend_count; blend++)
        scores[0] = fmin(scores[0], score_blend(self->comparisons[blend], window->encode[0]));
    return 0;
}

const struct metric_feature metric_ssimulacra2_feature = {
    .size = sizeof metric_ssimulacra2_feature,
    .name = "ssimulacra2",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct ssimulacra2),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .finish = finish,
    .heeds_colour = true,
};
