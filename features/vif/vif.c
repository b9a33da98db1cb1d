// Visual information fidelity at four scales: options, declaration and scores.
#include "vif/vif.h"

#include <math.h>

extern const struct metric_shader metric_vif_scale_shader;

enum {
    OPTION_DEBUG,
    OPTION_LIMIT,
    OPTION_SKIP_SCALE0
};

static const struct metric_option options[] = {
    OUTPUT_OPTION("debug", "also report the numerators and denominators"),
    NUMBER_OPTION("vif_enhn_gain_limit", "egl", REAL, VARIANT, 100, 1, 100,
                  "the most that sharpening can gain; NEG models use 1"),
    BOOL_OPTION("vif_skip_scale0", "ssclz", FINISH, "score the finest scale as 0"),
};

enum {
    OUT_SCALES,
    OUT_ALL = VIF_SCALES,
    OUT_NUM,
    OUT_DEN,
    OUT_PARTS
};

#define SCALE(s)                                                                                   \
    {                                                                                              \
        .name = "integer_vif_scale" #s, .model_name = "VMAF_integer_feature_vif_scale" #s "_score" \
    }
#define PARTS(s)                                                                                   \
    {.name = "integer_vif_num_scale" #s},                                                          \
    {                                                                                              \
        .name = "integer_vif_den_scale" #s                                                         \
    }
static const struct metric_feature_output outputs[] = {
    SCALE(0),
    SCALE(1),
    SCALE(2),
    SCALE(3),
    {.name = "integer_vif"},
    {.name = "integer_vif_num"},
    {.name = "integer_vif_den"},
    PARTS(0),
    PARTS(1),
    PARTS(2),
    PARTS(3),
};

static const struct metric_feature_map maps[] = {
    {"vif", "share of the reference's information that is kept, over all four scales", true}};

struct vif {
    struct vif_scale scales[VIF_SCALES];
    uint32_t first_sums[VIF_SCALES];
    struct map map;
};

// The buffers of one scale.
struct buffers {
    metric_buffer reference, encode, next_reference, next_encode, lines, terms;
};

vif_limit metric_vif_describe_limit(double limit)
{
    const uint32_t square = (uint32_t)(limit * limit);
    return (vif_limit){.bits = double_bits(limit),
                       .square_bits = double_bits(limit * limit),
                       .square = square,
                       .largest = UINT32_MAX / square,
                       .rough = (float)limit};
}

static uint32_t declare_sums(metric_plan *plan, int scale)
{
    const uint32_t first = plan->sums(plan, 1, "vif scale %d flat count", scale);
    plan->sums(plan, 1, "vif scale %d denominator", scale);
    plan->sums(plan, 1, "vif scale %d flat variance", scale);
    plan->sums(plan, plan->variant_count, "vif scale %d numerator", scale);
    return first;
}

static void declare_steps(metric_plan *plan, const struct vif_scale *scale,
                          const struct buffers *buffers, uint32_t first_sum)
{
    static const char *const names[] = {"vif scale 0", "vif scale 1", "vif scale 2", "vif scale 3"};
    // Shorter tiles keep a small scale parallel.
    static const uint32_t shapes[] = {0, 2, 3, 3};
    vif_args args = {.width = scale->width,
                     .height = scale->height,
                     .depth = (uint32_t)scale->depth,
                     .encodes = __builtin_popcountll(plan->encodes)};
    bool fractional = false;
    for (int v = 0; v < scale->variant_count; v++) {
        args.limits[v] = metric_vif_describe_limit(scale->limits[v]);
        fractional |= scale->limits[v] != floor(scale->limits[v]);
    }
    const struct metric_pass pass = {
        .name = names[scale->index],
        .shader = &metric_vif_scale_shader,
        .constants = {(uint32_t)scale->index + (scale->depth > 8), plan->variant_count, fractional,
                      buffers->terms != 0, args.encodes > 1},
        .shape = shapes[scale->index],
        .width = (uint32_t)scale->width,
        .height = (uint32_t)scale->height,
        .args = &args,
        .args_size = sizeof args,
        .first_sum = first_sum,
        .bindings = {[VIF_REFERENCE] = {buffers->reference, false},
                     [VIF_ENCODE] = {buffers->encode, false},
                     [VIF_LOG_TABLE] = {buffers->lines, false},
                     [VIF_NEXT_REFERENCE] = {buffers->next_reference, true},
                     [VIF_NEXT_ENCODE] = {buffers->next_encode, true},
                     [VIF_TERMS] = {buffers->terms, true}},
    };
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, metric_vif_run, scale, metric_vif_tile_count(scale),
                        sizeof(struct vif_tile));
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct vif *vif = state;
    if (require_size(plan, "vif", 16) != METRIC_OK)
        return METRIC_ERR_FORMAT;
    struct buffers buffers = {.next_reference = plan->input(plan, METRIC_REFERENCE, 0, 0),
                              .next_encode = plan->input(plan, METRIC_ENCODE, 0, 0)};
    metric_buffer host_only, terms[VIF_SCALES];
    uint16_t *logs = plan->table(plan, (VIF_LOG_ENTRIES + 1) * sizeof *logs, &host_only);
    uint32_t *lines = plan->table(plan, VIF_SEGMENTS * sizeof *lines, &buffers.lines);
    if (!logs || !lines)
        return METRIC_ERR_MEMORY;
    metric_vif_fill_log_tables(logs, lines);

    for (int s = 0; s < VIF_SCALES; s++) {
        struct vif_scale *scale = &vif->scales[s];
        const uint32_t width = plan->format.width >> s, height = plan->format.height >> s;
        *scale = (struct vif_scale){.index = s,
                                    .width = (int)width,
                                    .height = (int)height,
                                    .depth = s ? 16 : (int)plan->format.depth,
                                    .variant_count = (int)plan->variant_count,
                                    .logs = logs,
                                    .dsp = CHOOSE_DSP(metric_vif_dsp, plan->isa)};
        for (uint32_t v = 0; v < plan->variant_count; v++)
            scale->limits[v] = plan->options[v][OPTION_LIMIT];
        terms[s] = plan->maps ? plan->scratch(plan, METRIC_ENCODE, 4 * width, height) : 0;
        buffers = (struct buffers){
            buffers.next_reference, buffers.next_encode, 0, 0, buffers.lines, terms[s]};
        if (s + 1 < VIF_SCALES) {
            buffers.next_reference =
                plan->scratch(plan, METRIC_REFERENCE, width / 2 * 2, height / 2);
            buffers.next_encode = plan->scratch(plan, METRIC_ENCODE, width / 2 * 2, height / 2);
        }
        vif->first_sums[s] = declare_sums(plan, s);
        declare_steps(plan, scale, &buffers, vif->first_sums[s]);
    }
    if (plan->maps)
        metric_vif_declare_map(plan, &vif->map, maps[0].name, terms);
    return METRIC_OK;
}

static bool reports(const void *state, const double *values, uint32_t output)
{
    (void)state;
    return output < OUT_ALL || values[OPTION_DEBUG];
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    const struct vif *vif = state;
    double numerators = 0, denominators = 0;
    for (int s = 0; s < VIF_SCALES; s++) {
        double *parts = &scores[OUT_PARTS + 2 * s];
        if (s == 0 && request->options[OPTION_SKIP_SCALE0]) {
            scores[OUT_SCALES] = parts[0] = 0;
            parts[1] = -1;
            continue;
        }
        const uint64_t *reference = window->reference[0] + vif->first_sums[s];
        const uint64_t *encode = window->encode[0] + vif->first_sums[s];
        const double flat = (double)reference[VIF_FLAT_COUNT];
        // A flat sample loses 4 / 255^2 of its variance, which is in units of 2^-16.
        const double flat_loss = (double)encode[VIF_FLAT_VARIANCE] / 16384 / 65025;
        const float numerator =
            (float)((double)encode[VIF_NUMERATOR + request->variant] / 2048 + (flat - flat_loss));
        const float denominator = (float)((double)reference[VIF_DENOMINATOR] / 2048 + flat);
        scores[OUT_SCALES + s] = numerator / denominator;
        numerators += parts[0] = numerator;
        denominators += parts[1] = denominator;
    }
    scores[OUT_ALL] = denominators == 0 ? 1 : numerators / denominators;
    scores[OUT_NUM] = numerators;
    scores[OUT_DEN] = denominators;
    return 0;
}

const struct metric_feature metric_vif_feature = {
    .size = sizeof metric_vif_feature,
    .name = "vif",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct vif),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .reports = reports,
    .finish = finish,
};
