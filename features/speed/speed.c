// Spatial efficient entropic differencing, of chroma and of frame differences: options and
// declaration.
#include "speed/speed.h"

#include <math.h>

extern const struct metric_shader metric_speed_reduce_shader;

enum {
    LEAST_SIDE = SPEED_PATCH * SPEED_REDUCTION
};

#define SHARED_OPTIONS                                                                             \
    NUMBER_OPTION("speed_kernelscale", "ks", REAL, SHAPE, 1, 0.1, 4,                               \
                  "a factor on the filters' widths"),                                              \
        NUMBER_OPTION("speed_max_val", "mxv", REAL, FINISH, 1000, 0, 1000,                         \
                      "a cap on the chroma scores"),                                               \
        NUMBER_OPTION("speed_nn_floor", "nnf", REAL, FINISH, 0, 0, 1,                              \
                      "raises the entropy below which blocks are ignored"),                        \
        NUMBER_OPTION("speed_prescale", "ps", REAL, SHAPE, 1, 0.1, 4,                              \
                      "a factor on the picture's size"),                                           \
        CHOICE_OPTION("speed_prescale_method", "psm", metric_prescale_methods,                     \
                      "how that is applied"),                                                      \
        NUMBER_OPTION("speed_sigma_nn", "snn", REAL, FINISH, 0.29, 0.1, 2,                         \
                      "the variance of the neural noise")

static const struct metric_option chroma_options[] = {
    SHARED_OPTIONS,
    NUMBER_OPTION("speed_weight_var_mode", "wvm", INT, FINISH, 0, 0, 6,
                  "whose variances weigh the entropies"),
};

static const struct metric_option temporal_options[] = {
    SHARED_OPTIONS,
    BOOL_OPTION("speed_use_ref_diff", "urd", SHAPE,
                "subtract the reference from the earlier encode"),
};

#define CHROMA(x)                                                                                  \
    {                                                                                              \
        .name = "speed_chroma_" x, .model_name = "Speed_chroma_feature_speed_chroma_" x "_score",  \
        .lower_is_better = true                                                                    \
    }
static const struct metric_feature_output chroma_outputs[] = {CHROMA("u"), CHROMA("v"),
                                                              CHROMA("uv")};
static const struct metric_feature_output temporal_outputs[] = {
    {.name = "speed_temporal",
     .model_name = "Speed_temporal_feature_speed_temporal_score",
     .lower_is_better = true}};

static const struct metric_notice notices[] = {
    [SPEED_NOTICE_SINGULAR] = {"a plane is too flat or too regular to model, and scores 0",
                               METRIC_OK},
    [SPEED_NOTICE_NOT_A_NUMBER] =
        {"a plane is too ill-conditioned to give a number; chroma then scores its cap", METRIC_OK},
};

// Sets the columns' axis, then the rows'.
static metric_status find_axes(metric_plan *plan, const char *name, uint32_t plane,
                               struct prescale_axis axes[2])
{
    const struct metric_format *format = &plan->format;
    const double factor = plan->options[0][SPEED_OPTION_PRESCALE];
    const int width = (int)metric_plane_width(format, plane),
              height = (int)metric_plane_height(format, plane);
    if (prescaled_size(MIN(width, height), factor) < LEAST_SIDE) {
        uint32_t least = 1;
        while (prescaled_size((int)least, factor) < LEAST_SIDE)
            least++;
        return plan->refuse(
            plan, METRIC_ERR_FORMAT,
            "with these options %s needs a picture size of at least %ux%u, not %ux%u", name,
            least << (plane && format->layout != METRIC_LAYOUT_444),
            least << (plane && format->layout == METRIC_LAYOUT_420), format->width, format->height);
    }
    const bool prescales = fabs(factor - 1) >= 0.001 && (prescaled_size(width, factor) != width ||
                                                         prescaled_size(height, factor) != height);
    const enum prescale_method method = (enum prescale_method)plan->options[0][SPEED_OPTION_METHOD];
    axes[0] = (struct prescale_axis){width, prescaled_size(width, factor), prescales, method};
    axes[1] = (struct prescale_axis){height, prescaled_size(height, factor), prescales, method};
    return METRIC_OK;
}

// Fills the state, and gives `pass` all but its name, pictures and sums.
static metric_status set_up(metric_plan *plan, struct speed *speed, const char *name,
                            uint32_t plane, struct metric_pass *pass)
{
    const float scale = (float)plan->options[0][SPEED_OPTION_KERNEL_SCALE];
    struct prescale_axis axes[2] = {0};
    if (metric_gaussian_check_scale(plan, "speed_kernelscale", scale) != METRIC_OK ||
        find_axes(plan, name, plane, axes) != METRIC_OK)
        return METRIC_ERR_OPTION;
    struct gaussian filter;
    metric_gaussian_make(9 * scale, 2, &filter);
    metric_gaussian_make(2 * scale, 1, &speed->local_mean);
    const int depth = (int)plan->format.depth;
    speed_args *args = &speed->args;
    *args = (speed_args){axes[0].scaled_size / SPEED_REDUCTION,
                         axes[1].scaled_size / SPEED_REDUCTION,
                         filter.count,
                         metric_prescale_source_count(&axes[0]),
                         1 << (depth - 1),
                         ldexpf(1, 8 - depth)};
    speed->picture_width = axes[0].size;
    speed->wide = depth > 8;
    speed->difference = plane == 0;
    speed->normalises = axes[0].prescales && axes[0].method == PRESCALE_LANCZOS;
    speed->estimates = plan->isa != METRIC_ISA_C;
    speed->reducer = CHOOSE_DSP(metric_speed_reducer, plan->isa);
    speed->algebra = CHOOSE_DSP(metric_speed_algebra, plan->isa);
    *pass =
        (struct metric_pass){.shader = &metric_speed_reduce_shader,
                             .constants = {speed->wide, speed->difference, (uint32_t)args->sources},
                             .width = (uint32_t)args->width,
                             .height = (uint32_t)args->height,
                             .args = args,
                             .args_size = sizeof *args};
    float *taps = plan->table(plan, sizeof filter.taps, &pass->bindings[SPEED_TAPS].buffer);
    if (!taps)
        return METRIC_ERR_MEMORY;
    memcpy(taps, filter.taps, (size_t)filter.count * sizeof *taps);
    for (int axis = 0; axis < 2; axis++) {
        const size_t words =
            2 * (size_t)(args->sources * args->taps * (axis ? args->height : args->width));
        uint32_t *table =
            plan->table(plan, words * sizeof *table, &pass->bindings[SPEED_COLUMNS + axis].buffer);
        if (!table)
            return METRIC_ERR_MEMORY;
        metric_speed_fill_axis(&axes[axis], args->taps, table);
    }
    plan->finish_memory(plan, metric_speed_finish_memory(args));
    if (speed_positions(args->width) * speed_positions(args->height) <= SPEED_ORDER)
        plan->warn(plan, "%s has too few patches to model at the size %ux%u, so it scores 0", name,
                   plan->format.width, plan->format.height);
    return METRIC_OK;
}

// Returns the first sum.
static uint32_t declare_plane(metric_plan *plan, const struct speed *speed, struct metric_pass pass,
                              const char *name, metric_buffer picture, metric_buffer subtrahend)
{
    const speed_args *args = &speed->args;
    pass.name = name;
    pass.first_sum =
        plan->sums(plan, (uint32_t)(args->width * args->height + 1) / 2, "%s, pair", name);
    pass.bindings[SPEED_PICTURE].buffer = picture;
    pass.bindings[SPEED_SUBTRAHEND].buffer = subtrahend;
    // A shader's division is not correctly rounded.
    if (!speed->normalises)
        plan->pass(plan, &pass);
    const size_t floats =
        2 * (size_t)speed->picture_width + 3 * (size_t)args->width * (size_t)args->taps;
    declare_kernel_like(plan, &pass, speed->reducer->reduce, speed,
                        (uint32_t)divide_up(args->height, SPEED_STRIP_ROWS),
                        floats * sizeof(float));
    return pass.first_sum;
}

// Whole rows go through vectors, but a prescaler's samples are fetched one by one.
static void declare_cost(metric_plan *plan, const struct speed *speed, uint32_t planes)
{
    const speed_args *args = &speed->args;
    // These are one thread's rough times for a sample.
    const double vector_seconds = plan->isa == METRIC_ISA_C ? 0.25e-9 : 0.12e-9,
                 fetch_seconds = 1e-9;
    const double fetches = args->sources > 1 ? args->sources * args->width * args->taps : 0;
    const double row = speed->picture_width * vector_seconds + fetches * fetch_seconds;
    plan->kernel_cost(plan, row * args->sources * args->taps * args->height * planes *
                                (1 + plan->encode_count));
}

static metric_status declare_chroma(metric_plan *plan, void *state)
{
    static const char *const names[2][2] = {{"speed cb source", "speed cb"},
                                            {"speed cr source", "speed cr"}};
    struct speed *speed = state;
    if (plan->format.layout == METRIC_LAYOUT_400)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "speed_chroma needs chroma, and the format is 4:0:0");
    struct metric_pass pass;
    const metric_status status = set_up(plan, speed, "speed_chroma", 1, &pass);
    if (status != METRIC_OK)
        return status;
    for (uint32_t plane = 0; plane < 2; plane++) {
        for (int side = 0; side < 2; side++)
            speed->first_sums[plane][side] = declare_plane(
                plan, speed, pass, names[plane][side], plan->input(plan, side, 1 + plane, 0), 0);
    }
    declare_cost(plan, speed, 2);
    return METRIC_OK;
}

static metric_status declare_temporal(metric_plan *plan, void *state)
{
    static const char *const names[] = {"speed time source", "speed time"};
    struct speed *speed = state;
    struct metric_pass pass;
    const metric_status status = set_up(plan, speed, "speed_temporal", 0, &pass);
    if (status != METRIC_OK)
        return status;
    for (int side = 0; side < 2; side++) {
        const enum metric_side later =
            plan->options[0][SPEED_OPTION_LAST] ? METRIC_REFERENCE : side;
        speed->first_sums[0][side] =
            declare_plane(plan, speed, pass, names[side], plan->input(plan, side, 0, 1),
                          plan->input(plan, later, 0, 0));
    }
    declare_cost(plan, speed, 1);
    return METRIC_OK;
}

const struct metric_feature metric_speed_chroma_feature = {
    .size = sizeof metric_speed_chroma_feature,
    .name = "speed_chroma",
    .options = chroma_options,
    .option_count = COUNT_OF(chroma_options),
    .outputs = chroma_outputs,
    .output_count = COUNT_OF(chroma_outputs),
    .state_size = sizeof(struct speed),
    .notices = notices,
    .notice_count = COUNT_OF(notices),
    .declare = declare_chroma,
    .finish = metric_speed_finish_chroma,
};

const struct metric_feature metric_speed_temporal_feature = {
    .size = sizeof metric_speed_temporal_feature,
    .name = "speed_temporal",
    .options = temporal_options,
    .option_count = COUNT_OF(temporal_options),
    .outputs = temporal_outputs,
    .output_count = COUNT_OF(temporal_outputs),
    .state_size = sizeof(struct speed),
    .notices = notices,
    .notice_count = COUNT_OF(notices),
    .declare = declare_temporal,
    .finish = metric_speed_finish_temporal,
};
