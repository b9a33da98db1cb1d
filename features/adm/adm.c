// Detail loss and added impairments over four wavelet levels: options and declaration.
#include "adm/adm.h"

#include <math.h>

extern const struct metric_shader metric_adm_level_shader, metric_adm_reference_shader;

static const struct metric_option options[] = {
    NUMBER_OPTION("adm_csf_diag_scale", "scfd", REAL, VARIANT, 1, 0, 50,
                  "in mode 1, a factor on the diagonal band's weight"),
    NUMBER_OPTION("adm_csf_mode", "csf", INT, VARIANT, 0, 0, 3,
                  "contrast sensitivity: 0 Watson, 1 Barten, 2 and 3 tabulated blends"),
    NUMBER_OPTION("adm_csf_scale", "scf", REAL, VARIANT, 1, 0, 50,
                  "in mode 1, a factor on the other bands' weights"),
    NUMBER_OPTION("adm_dlm_weight", "dlmw", REAL, FINISH, 0.5, 0, 1, "adm2's share of adm3"),
    NUMBER_OPTION("adm_enhn_gain_limit", "egl", REAL, VARIANT, 100, 1, 100,
                  "the most that sharpening can gain; NEG models use 1"),
    NUMBER_OPTION("adm_min_val", "min", REAL, FINISH, 0, 0, 1, "a floor under adm3"),
    NUMBER_OPTION("adm_noise_weight", "nw", REAL, FINISH, 0.03125, 0, 1500,
                  "the noise added to each band"),
    NUMBER_OPTION("adm_norm_view_dist", "nvd", REAL, VARIANT, 3, 0.75, 24,
                  "the viewing distance in display heights"),
    NUMBER_OPTION("adm_ref_display_height", "rdh", INT, VARIANT, 1080, 1, 4320,
                  "the display's height in pixels"),
    BOOL_OPTION("adm_skip_aim", NULL, FINISH, "take aim as 0"),
    BOOL_OPTION("adm_skip_scale0", "ssz", FINISH, "leave the finest level out"),
    OUTPUT_OPTION("debug", "also report the numerators and denominators"),
};

#define SCORE(x)                                                                                   \
    {                                                                                              \
        .name = "integer_" x, .model_name = "VMAF_integer_feature_" x "_score"                     \
    }
#define LEVEL(s)                                                                                   \
    {                                                                                              \
        .name = "integer_adm_scale" #s                                                             \
    }
#define PARTS(s)                                                                                   \
    {.name = "integer_adm_num_scale" #s},                                                          \
    {                                                                                              \
        .name = "integer_adm_den_scale" #s                                                         \
    }
static const struct metric_feature_output outputs[] = {
    SCORE("adm2"),
    SCORE("aim"),
    SCORE("adm3"),
    LEVEL(0),
    LEVEL(1),
    LEVEL(2),
    LEVEL(3),
    {.name = "integer_adm"},
    {.name = "integer_adm_num"},
    {.name = "integer_adm_den"},
    PARTS(0),
    PARTS(1),
    PARTS(2),
    PARTS(3),
};

static const struct metric_feature_map maps[] = {
    {"adm", "share of the reference's detail that is kept and not masked: ADM2 of the block",
     true}};

static void measure_level(adm_args *args, int index, int input_width, int input_height)
{
    args->input_width = input_width;
    args->input_height = input_height;
    args->width = divide_up(input_width, 2);
    args->height = divide_up(input_height, 2);
    args->window = adm_window(args->width, args->height);
    args->pristine_shift = index ? adm_log2_up(args->window.width) : 0;
    args->cube_shifts[0] = adm_log2_up(args->width) - (index ? 0 : 4);
    args->cube_shifts[1] = adm_log2_up(args->width) - (index ? 0 : 3);
}

// Only the window, its neighbours, and what the next level reads are ever computed.
static void find_region(adm_args *args, const adm_area *next)
{
    const adm_area *window = &args->window;
    int left = window->left - 1, right = window->left + window->width + 1;
    int top = window->top - 1, bottom = window->top + window->height + 1;
    if (next) {
        left = MIN(left, 2 * next->left - 1);
        top = MIN(top, 2 * next->top - 1);
        right = MAX(right, 2 * (next->left + next->width) + 1);
        bottom = MAX(bottom, 2 * (next->top + next->height) + 1);
    }
    // An even start lets the shader load whole words.
    left = MAX(left, 0) & ~1;
    top = MAX(top, 0);
    args->region =
        (adm_area){left, top, MIN(right, args->width) - left, MIN(bottom, args->height) - top};
}

// The score leaves out a margin, but the map covers the whole picture.
static void make_room_for_map(metric_plan *plan, struct adm_level *level)
{
    adm_args *args = &level->args;
    args->region = (adm_area){0, 0, args->width, args->height};
    level->sizes = plan->scratch(plan, METRIC_ENCODE, 4 * (uint32_t)args->width,
                                 ADM_BANDS * (uint32_t)args->height);
}

static metric_status set_variants(metric_plan *plan, struct adm_level *level)
{
    level->variant_count = (int)plan->variant_count;
    for (int v = 0; v < level->variant_count; v++) {
        struct adm_weights *weights = &level->weights[v];
        if (metric_adm_find_weights(plan, plan->options[v], level->index, weights) != METRIC_OK)
            return METRIC_ERR_OPTION;
        const double gain = level->gains[v] = plan->options[v][ADM_OPTION_GAIN_LIMIT];
        level->fractional |= gain != floor(gain);
        level->args.variants[v] = (adm_variant){double_bits(gain),
                                                (uint32_t)gain,
                                                UINT32_MAX / (uint32_t)gain,
                                                {weights->fixed[0], weights->fixed[1]}};
    }
    return METRIC_OK;
}

static void declare_sums(metric_plan *plan, struct adm_level *level)
{
    const uint32_t rows = (uint32_t)level->args.window.height;
    for (int run = 0; run < ADM_MASKED_SUMS(2 * level->variant_count); run++) {
        static const char *const kinds[] = {"pristine", "kept", "extra", "second kept",
                                            "second extra"};
        const uint32_t first = plan->sums(plan, rows, "adm level %d, %s %c, row", level->index,
                                          kinds[run / ADM_BANDS], "HVD"[run % ADM_BANDS]);
        level->first_sum = run ? level->first_sum : first;
    }
}

// Moves the reference's share of level 0 into a pass of its own, which runs once for all encodes.
// At the later levels, storing and loading the bands costs as much as computing them again.
static void share_reference(metric_plan *plan, const struct adm_level *level,
                            struct metric_pass *pass)
{
    const metric_buffer details = plan->scratch(
        plan, METRIC_REFERENCE, 8 * (uint32_t)level->args.height, (uint32_t)level->args.width);
    const struct metric_pass shared = {
        .name = "adm reference",
        .shader = &metric_adm_reference_shader,
        .constants = {level->args.depth > 8},
        .width = pass->width,
        .height = pass->height,
        .args = pass->args,
        .args_size = pass->args_size,
        .first_sum = pass->first_sum,
        .bindings = {[ADM_REFERENCE] = pass->bindings[ADM_REFERENCE],
                     [ADM_NEXT_REFERENCE] = pass->bindings[ADM_NEXT_REFERENCE],
                     [ADM_DETAILS] = {details, true}},
    };
    plan->pass(plan, &shared);
    pass->constants[4] = true; // This is the shader's LADDER.
    pass->bindings[ADM_REFERENCE] = pass->bindings[ADM_NEXT_REFERENCE] = (struct metric_binding){0};
    pass->bindings[ADM_DETAILS] = (struct metric_binding){details, false};
}

// `inputs` are the reference's and the encode's; they are replaced by the next level's.
static void declare_steps(metric_plan *plan, const struct adm_level *level, bool on_gpu,
                          metric_buffer inputs[2])
{
    static const char *const names[] = {"adm level 0", "adm level 1", "adm level 2", "adm level 3"};
    // Narrower tiles keep a small level parallel.
    static const uint32_t shapes[] = {0, 2, 3, 4};
    const adm_args *args = &level->args;
    struct metric_pass pass = {
        .name = names[level->index],
        .shader = &metric_adm_level_shader,
        .constants = {!level->index && args->depth > 8 ? ADM_WIDE_PICTURES : (uint32_t)level->index,
                      plan->variant_count, level->fractional, level->sizes != 0},
        .shape = shapes[level->index],
        .width = (uint32_t)args->region.width,
        .height = (uint32_t)args->region.height,
        .args = args,
        .args_size = sizeof *args,
        .first_sum = level->first_sum,
        .bindings = {[ADM_REFERENCE] = {inputs[0], false},
                     [ADM_ENCODE] = {inputs[1], false},
                     [ADM_SIZES] = {level->sizes, true}},
    };
    // The shader keeps band A transposed.
    const uint32_t length = (uint32_t)(on_gpu ? args->height : args->width);
    const uint32_t rows = (uint32_t)(on_gpu ? args->width : args->height);
    for (int side = 0; side < 2 && level->index + 1 < ADM_LEVELS; side++) {
        inputs[side] = plan->scratch(plan, side, length * sizeof(int32_t), rows);
        pass.bindings[ADM_NEXT_REFERENCE + side] = (struct metric_binding){inputs[side], true};
    }
    if (on_gpu && !level->index && __builtin_popcountll(plan->encodes) > 1)
        share_reference(plan, level, &pass);
    if (on_gpu)
        plan->pass(plan, &pass);
    else
        declare_kernel_like(plan, &pass, metric_adm_run, level, metric_adm_tile_count(level),
                            metric_adm_local_size);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct adm_level *levels = ((struct adm *)state)->levels;
    if (require_size(plan, "adm", 33) != METRIC_OK)
        return METRIC_ERR_FORMAT;
    for (int s = 0; s < ADM_LEVELS; s++) {
        levels[s].index = s;
        levels[s].dsp = CHOOSE_DSP(metric_adm_dsp, plan->isa);
        levels[s].args.depth = (int)plan->format.depth;
        measure_level(&levels[s].args, s, s ? levels[s - 1].args.width : (int)plan->format.width,
                      s ? levels[s - 1].args.height : (int)plan->format.height);
        if (set_variants(plan, &levels[s]) != METRIC_OK)
            return METRIC_ERR_OPTION;
        declare_sums(plan, &levels[s]);
    }
    for (int s = ADM_LEVELS - 1; s >= 0; s--)
        find_region(&levels[s].args, s + 1 < ADM_LEVELS ? &levels[s + 1].args.region : NULL);
    for (int s = 0; plan->maps && s < ADM_LEVELS; s++)
        make_room_for_map(plan, &levels[s]);
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        metric_buffer inputs[2] = {plan->input(plan, METRIC_REFERENCE, 0, 0),
                                   plan->input(plan, METRIC_ENCODE, 0, 0)};
        for (int s = 0; s < ADM_LEVELS; s++)
            declare_steps(plan, &levels[s], on_gpu, inputs);
    }
    if (plan->maps)
        metric_adm_declare_map(plan, state, maps[0].name);
    return METRIC_OK;
}

static bool reports(const void *state, const double *values, uint32_t output)
{
    (void)state;
    return output < ADM_OUT_DEBUG || values[ADM_OPTION_DEBUG];
}

const struct metric_feature metric_adm_feature = {
    .size = sizeof metric_adm_feature,
    .name = "adm",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct adm),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .reports = reports,
    .finish = metric_adm_finish,
};
