// Butteraugli, as in libjxl 0.12: options, declaration and scores.
#include "butteraugli/butteraugli.h"
#include "map/map.h"

#include <math.h>
#include <stdio.h>

extern const struct metric_shader metric_butteraugli_adapt_shader,
    metric_butteraugli_separate_shader, metric_butteraugli_distance_shader,
    metric_butteraugli_powers_shader;

enum {
    SCALES = 2,
    LEAST_SIDE_TO_HALVE = 15,
    MAP_UNIT = 1 << 16
};

enum {
    OPTION_ASYMMETRY = 1,
    OPTION_INTENSITY = 2,
    OPTION_STACKED = 6
};

static const struct metric_option options[] = {
    METRIC_OPTION_CHROMA_LOCATION,
    [OPTION_ASYMMETRY] = NUMBER_OPTION(
        "hf_asymmetry", NULL, REAL, SHAPE, 1, 0.1, 10,
        "shifts weight from the one-sided to the plain errors of the two finest bands"),
    [OPTION_INTENSITY] = NUMBER_OPTION(
        "intensity_target", NULL, REAL, SHAPE, 0, 0, 10000,
        "the brightness of white in cd/m2; 0 means 80, or the true luminance for PQ and HLG"),
    METRIC_OPTION_MATRIX,
    METRIC_OPTION_PRIMARIES,
    METRIC_OPTION_RANGE,
    [OPTION_STACKED] = CONES_OPTION_STACKED,
    METRIC_OPTION_TRANSFER,
};

static const struct metric_feature_output outputs[] = {
    {.name = "butteraugli", .lower_is_better = true},
    {.name = "butteraugli_max", .lower_is_better = true},
};

static const struct metric_feature_map maps[] = {
    {"butteraugli", "visible difference; 0 is undamaged, and 1 is just noticeable", false}};

static const struct cones_space cones_space = {
    .mix = {{0.29956550340058319, 0.63373087833825936, 0.077705617820981968},
            {0.22158691104574774, 0.69391388044116142, 0.0987313588422},
            {0.02, 0.02, 0.20480129041026129}},
    .bias = {BUTTERAUGLI_BIAS(0), BUTTERAUGLI_BIAS(1), BUTTERAUGLI_BIAS(2)},
};

struct butteraugli {
    struct cones cones;
    struct butteraugli_stages stages[CONES_MAX_BLENDS][SCALES];
    metric_buffer weights;
    uint32_t first_sum;
    struct map map;
};

// What the steps for one blend at one size work with.
struct size_steps {
    const struct butteraugli *self;
    const struct cones_scale *cones;
    struct butteraugli_stages *stages;
    const char *name;
    metric_buffer half_size, distances, factors;
};

// Returns false if there is no memory for the table of factors.
static bool describe_stages(metric_plan *plan, struct size_steps *steps, uint32_t flags)
{
    const cones_size size = steps->cones->size;
    const int vector = METRIC_ROW_ALIGNMENT / sizeof(float);
    const int span = divide_up(MAX(size.width, size.height), vector) * vector;
    float *factors =
        plan->table(plan, sizeof(float) * 2 * BUTTERAUGLI_ADAPT * (size_t)span, &steps->factors);
    if (!factors)
        return false;
    for (int stage = 0; stage < BUTTERAUGLI_BLURS; stage++) {
        butteraugli_args *args = &steps->stages->args[stage];
        *args = (butteraugli_args){size.width, size.height, span, flags, {0}};
        metric_butteraugli_fill_taps(args->taps, stage);
    }
    for (int stage = 0; stage < BUTTERAUGLI_ADAPT; stage++, factors += 2 * span) {
        metric_butteraugli_fill_factors(factors, size.width, stage);
        metric_butteraugli_fill_factors(factors + span, size.height, stage);
    }
    return true;
}

// Completes a pass that has its shader and its bindings.
static void declare_pass(metric_plan *plan, const struct size_steps *steps, const char *job,
                         int stage, struct metric_pass pass)
{
    char name[48];
    snprintf(name, sizeof name, "butteraugli %s%s", job, steps->name);
    pass.name = name;
    pass.width = (uint32_t)steps->cones->size.width;
    pass.height = (uint32_t)steps->cones->size.height;
    pass.args = &steps->stages->args[stage];
    pass.args_size = sizeof(butteraugli_args);
    pass.first_sum = steps->self->first_sum;
    plan->pass(plan, &pass);
}

static void declare_passes(metric_plan *plan, const struct size_steps *steps)
{
    static const char *const jobs[] = {"low band", "middle band", "high bands", "mask"};
    const cones_size size = steps->cones->size;
    const metric_buffer terms = cones_declare_planes(plan, METRIC_ENCODE, size, PLANE_SET);
    metric_buffer from =
        cones_declare_planes(plan, METRIC_ENCODE, size, BUTTERAUGLI_INPUTS(BUTTERAUGLI_LOW));
    declare_pass(plan, steps, "adaptation", BUTTERAUGLI_ADAPT,
                 (struct metric_pass){
                     .shader = &metric_butteraugli_adapt_shader,
                     .bindings = {[BUTTERAUGLI_REFERENCE] = {steps->cones->buffers[0], false},
                                  [BUTTERAUGLI_ENCODE] = {steps->cones->buffers[1], false},
                                  [BUTTERAUGLI_TO] = {from, true}}});
    for (int stage = BUTTERAUGLI_LOW; stage <= BUTTERAUGLI_MASK; stage++) {
        const int planes = stage == BUTTERAUGLI_MASK ? MASK_PLANES : BUTTERAUGLI_INPUTS(stage + 1);
        const metric_buffer to = cones_declare_planes(plan, METRIC_ENCODE, size, planes);
        declare_pass(plan, steps, jobs[stage], stage,
                     (struct metric_pass){
                         .shader = &metric_butteraugli_separate_shader,
                         .constants = {(uint32_t)stage},
                         .shape = stage != BUTTERAUGLI_LOW, // A wide blur needs a tall tile.
                         .bindings = {[BUTTERAUGLI_FROM] = {from, false},
                                      [BUTTERAUGLI_TERMS] = {terms, true},
                                      [BUTTERAUGLI_TO] = {to, true},
                                      [BUTTERAUGLI_FACTORS] = {steps->factors, false},
                                      [BUTTERAUGLI_WEIGHTS] = {steps->self->weights, false}}});
        from = to;
    }
    declare_pass(
        plan, steps, "distances", BUTTERAUGLI_LOW,
        (struct metric_pass){.shader = &metric_butteraugli_distance_shader,
                             .bindings = {[BUTTERAUGLI_FROM] = {from, false},
                                          [BUTTERAUGLI_TERMS] = {terms, false},
                                          [BUTTERAUGLI_TO] = {steps->distances, true},
                                          [BUTTERAUGLI_HALF] = {steps->half_size, false}}});
}

static void declare_kernel(metric_plan *plan, const struct size_steps *steps)
{
    const struct butteraugli_dsp *dsp = CHOOSE_DSP(metric_butteraugli_dsp, plan->isa);
    const cones_size size = steps->cones->size;
    char name[48];
    snprintf(name, sizeof name, "butteraugli distances%s", steps->name);
    plan->kernel(plan, &(struct metric_kernel){
                           .name = name,
                           .run = dsp->find_distances,
                           .args = steps->stages,
                           .items = (uint32_t)(divide_up(size.width, BUTTERAUGLI_TILE_WIDTH) *
                                               divide_up(size.height, BUTTERAUGLI_TILE_HEIGHT)),
                           .local_size = dsp->local_size,
                           .first_sum = steps->self->first_sum,
                           .bindings = {[BUTTERAUGLI_REFERENCE] = {steps->cones->buffers[0], false},
                                        [BUTTERAUGLI_ENCODE] = {steps->cones->buffers[1], false},
                                        [BUTTERAUGLI_TO] = {steps->distances, true},
                                        [BUTTERAUGLI_HALF] = {steps->half_size, false},
                                        [BUTTERAUGLI_FACTORS] = {steps->factors, false},
                                        [BUTTERAUGLI_WEIGHTS] = {steps->self->weights, false}}});
}

// Declares the steps that write one blend's distances, from the half size up.
static void declare_blend(metric_plan *plan, struct butteraugli *self, int blend,
                          metric_buffer distances)
{
    const cones_size size = self->cones.size;
    metric_buffer half_size = 0;
    for (int s = MIN(size.width, size.height) >= LEAST_SIDE_TO_HALVE; s >= 0; s--) {
        const struct cones_scale *cones = &self->cones.scales[blend][s];
        struct size_steps steps = {
            .self = self,
            .cones = cones,
            .stages = &self->stages[blend][s],
            .name = s ? ", half size" : "",
            .half_size = half_size,
            .distances = s ? cones_declare_planes(plan, METRIC_ENCODE, cones->size, 1) : distances,
        };
        const uint32_t full_size_flags =
            BUTTERAUGLI_FINDS_MAXIMUM | (half_size ? BUTTERAUGLI_ADDS_HALF : 0) |
            (blend ? BUTTERAUGLI_KEEPS_LARGER : 0) | (plan->maps ? BUTTERAUGLI_LIMITS_MAP : 0);
        if (!describe_stages(plan, &steps, s ? 0 : full_size_flags))
            return;
        declare_passes(plan, &steps);
        declare_kernel(plan, &steps);
        half_size = steps.distances;
    }
}

static void declare_norms(metric_plan *plan, const struct butteraugli *self,
                          metric_buffer distances)
{
    const butteraugli_args *args = &self->stages[0][0].args[0];
    const struct metric_pass pass = {
        .name = "butteraugli powers",
        .shader = &metric_butteraugli_powers_shader,
        .width = (uint32_t)args->width,
        .height = (uint32_t)args->height,
        .args = args,
        .args_size = sizeof *args,
        .first_sum = self->first_sum,
        .bindings = {[BUTTERAUGLI_TO] = {distances, plan->maps != 0}},
        .reads_sums = true,
    };
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, CHOOSE_DSP(metric_butteraugli_dsp, plan->isa)->sum_powers,
                        args, (uint32_t)divide_up(args->height, BUTTERAUGLI_STRIP_ROWS), 0);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct butteraugli *self = state;
    struct cones *cones = &self->cones;
    const double *values = plan->options[0];
    const metric_status status = metric_cones_begin(plan, cones, values[OPTION_STACKED] != 0);
    if (status != METRIC_OK)
        return status;
    float *weights = plan->table(plan, BUTTERAUGLI_WEIGHT_COUNT * sizeof *weights, &self->weights);
    if (!weights)
        return METRIC_ERR_MEMORY;
    metric_butteraugli_fill_weights(weights, values[OPTION_ASYMMETRY]);
    self->first_sum = plan->sums(plan, 1, "butteraugli maximum");
    plan->sums(plan, BUTTERAUGLI_POWER_SUMS, "butteraugli powers");

    // The linear light of PQ and HLG is 1 at 100 cd/m2.
    struct cones_space space = cones_space;
    space.gain = values[OPTION_INTENSITY];
    if (space.gain == 0)
        space.gain = cones_are_hdr(cones, METRIC_REFERENCE) ? 100 : 80;
    metric_cones_declare(plan, cones, &space, SCALES);

    const metric_buffer distances = cones_declare_planes(plan, METRIC_ENCODE, cones->size, 1);
    for (int blend = 0; blend < cones->blend_count; blend++)
        declare_blend(plan, self, blend, distances);
    declare_norms(plan, self, distances);
    if (plan->maps) {
        struct map_layer layer = map_layer_of(distances, cones->size.width, cones->size.height, 1);
        layer.weight = 1;
        layer.unit = MAP_UNIT;
        metric_map_begin(plan, &self->map, 0, "butteraugli", (map_cell){0, MAP_UNIT});
        metric_map_add_layer(plan, &self->map, &layer);
        metric_map_end(plan, &self->map);
    }
    return METRIC_OK;
}

// The first score is the mean of the 3-norm, the 6-norm and the 12-norm.
static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)request;
    const struct butteraugli *self = state;
    const uint64_t *sums = window->encode[0] + self->first_sum;
    const uint32_t maximum_bits = (uint32_t)sums[BUTTERAUGLI_MAXIMUM];
    const double pixels = (double)self->cones.size.width * self->cones.size.height;
    double norms = 0;
    for (int i = 0; i < BUTTERAUGLI_POWER_SUMS / 2; i++) {
        const uint64_t *digits = &sums[BUTTERAUGLI_POWERS + 2 * i];
        const double mean = ((double)digits[0] * 0x1p30 + (double)digits[1]) / 0x1p60 / pixels;
        norms += ldexp(pow(mean, 1.0 / (3 << i)), (int)(maximum_bits >> 23) - 126);
    }
    float maximum;
    memcpy(&maximum, &maximum_bits, sizeof maximum);
    scores[0] = norms / 3;
    scores[1] = maximum;
    return 0;
}

const struct metric_feature metric_butteraugli_feature = {
    .size = sizeof metric_butteraugli_feature,
    .name = "butteraugli",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct butteraugli),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .finish = finish,
    .heeds_colour = true,
};
