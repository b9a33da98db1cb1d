// Contrast-aware multiscale banding index: options and declaration.
#include "cambi/cambi.h"

#include <stdio.h>

extern const struct metric_shader metric_cambi_count_shader, metric_cambi_mode_shader,
    metric_cambi_prepare_shader, metric_cambi_select_shader;

enum {
    LEAST_SIDE = 216
};

static const char *const eotfs[] = {"bt1886", "pq", NULL};

static const struct metric_option options[] = {
    CHOICE_OPTION("cambi_eotf", "ceot", eotfs, "takes the place of eotf unless it is bt1886"),
    NUMBER_OPTION("cambi_high_res_speedup", "hrs", INT, SHAPE, 0, 0, 2160,
                  "1080, 1440 or 2160: skip the finest scale from that size up"),
    NUMBER_OPTION("cambi_max_val", "cmxv", REAL, FINISH, 1000, 0, 1000, "a cap on all outputs"),
    NUMBER_OPTION("cambi_topk", "ctpk", REAL, SHAPE, 0.6, 0.0001, 1,
                  "takes the place of topk if that is 0.6"),
    NUMBER_OPTION("cambi_vis_lum_threshold", "vlt", REAL, SHAPE, 0, 0, 300,
                  "the darkest visible luminance, in cd/m2"),
    NUMBER_OPTION("enc_bitdepth", "encbd", INT, SHAPE, 0, 6, 16,
                  "the depth at which it was encoded"),
    NUMBER_OPTION("enc_height", "ench", INT, SHAPE, 0, 150, 7680,
                  "the height at which it was encoded"),
    NUMBER_OPTION("enc_width", "encw", INT, SHAPE, 0, 180, 7680,
                  "the width at which it was encoded"),
    CHOICE_OPTION("eotf", "eotf", eotfs, "the display's transfer function"),
    OPTION("full_ref", NULL, BOOL, SHAPE, "also score the reference, and the difference", 0, 0, 1,
           true, NULL),
    OPTION("heatmaps_path", NULL, PATH, SHAPE, "a folder for each scale's heat maps", 0, 0, 1, true,
           NULL),
    NUMBER_OPTION("max_log_contrast", "mlc", INT, SHAPE, 2, 0, 5,
                  "log2 of the largest step examined"),
    NUMBER_OPTION("src_height", "srch", INT, SHAPE, 0, 200, 4320, "the source's own height"),
    NUMBER_OPTION("src_width", "srcw", INT, SHAPE, 0, 320, 7680, "the source's own width"),
    NUMBER_OPTION("topk", "topk", REAL, SHAPE, 0.6, 0.0001, 1,
                  "the share of samples that is pooled"),
    NUMBER_OPTION("tvi_threshold", "tvit", REAL, SHAPE, 0.019, 0.0001, 1,
                  "the least visible relative step of luminance"),
    NUMBER_OPTION("window_size", "ws", INT, SHAPE, 65, 15, 127, "the window's side at 3840x2160"),
};

static const struct metric_feature_output outputs[] = {
    {.name = "cambi", .model_name = "Cambi_feature_cambi_score", .lower_is_better = true},
    {.name = "cambi_source", .unsuffixed = true, .lower_is_better = true},
    {.name = "cambi_full_reference", .unsuffixed = true, .lower_is_better = true},
};

static const struct metric_feature_map maps[] = {
    {"cambi", "banding in the encode: CAMBI with all of the block's samples pooled", false}};

struct size {
    int width, height;
};

// What both sides share.
struct setup {
    const struct cambi_dsp *dsp;
    metric_buffer table;
    int coded_depth, halving, window, steps, dark;
    double share;
};

// Returns zeros unless both options are set.
static struct size size_option(metric_plan *plan, int width, int height)
{
    const struct size size = {(int)plan->options[0][width], (int)plan->options[0][height]};
    if (!size.width != !size.height)
        plan->warn(plan, "cambi's %s and %s have no effect unless both are set",
                   options[width].name, options[height].name);
    return size.width && size.height ? size : (struct size){0};
}

static metric_status find_sizes(metric_plan *plan, struct size sizes[2])
{
    const struct size picture = {(int)plan->format.width, (int)plan->format.height};
    struct size coded = size_option(plan, CAMBI_OPTION_CODED_WIDTH, CAMBI_OPTION_CODED_HEIGHT);
    struct size source = size_option(plan, CAMBI_OPTION_SOURCE_WIDTH, CAMBI_OPTION_SOURCE_HEIGHT);
    if (!coded.width)
        coded = (struct size){(int)plan->coded.width, (int)plan->coded.height};
    if (!coded.width || coded.width > picture.width || coded.height > picture.height)
        coded = picture;
    sizes[METRIC_ENCODE] = coded;
    sizes[METRIC_REFERENCE] = source = source.width ? source : picture;
    for (int side = 0; side < 2; side++) {
        if (MAX(sizes[side].width, sizes[side].height) < LEAST_SIDE)
            return plan->refuse(
                plan, METRIC_ERR_FORMAT,
                "cambi needs a width or a height of at least %d, and the %s size is %dx%d",
                LEAST_SIDE, side == METRIC_ENCODE ? "encoded" : "picture", sizes[side].width,
                sizes[side].height);
    }
    if ((source.width - coded.width) * (source.height - coded.height) < 0)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "cambi cannot take a source of %dx%d with an encode of %dx%d: one is "
                            "wider and the other taller",
                            source.width, source.height, coded.width, coded.height);
    return METRIC_OK;
}

static int skips_finest_scale(metric_plan *plan, struct size coded)
{
    const int lines = (int)plan->options[0][CAMBI_OPTION_SPEEDUP];
    if (lines == 1080 || lines == 1440 || lines == 2160)
        return coded.width * coded.height >= lines * 16 / 9 * lines;
    if (lines)
        plan->warn(plan, "cambi_high_res_speedup has no effect unless it is 1080, 1440 or 2160");
    return 0;
}

static metric_status find_setup(metric_plan *plan, struct size coded, struct setup *setup,
                                struct cambi *cambi)
{
    const double *values = plan->options[0];
    const enum cambi_eotf eotf =
        values[CAMBI_OPTION_OWN_EOTF] || values[CAMBI_OPTION_EOTF] ? CAMBI_PQ : CAMBI_BT1886;
    const uint32_t depth = plan->coded.depth ? plan->coded.depth : plan->format.depth;
    const bool share_set = values[CAMBI_OPTION_SHARE] != options[CAMBI_OPTION_SHARE].initial;
    *setup = (struct setup){
        .dsp = CHOOSE_DSP(metric_cambi_dsp, plan->isa),
        .coded_depth =
            values[CAMBI_OPTION_CODED_DEPTH] ? (int)values[CAMBI_OPTION_CODED_DEPTH] : (int)depth,
        .halving = skips_finest_scale(plan, coded),
        .window = (int)values[CAMBI_OPTION_WINDOW],
        .steps = 1 << (int)values[CAMBI_OPTION_LOG_STEPS],
        .dark = metric_cambi_dark_limit(eotf, values[CAMBI_OPTION_DARKEST]),
        .share = values[share_set ? CAMBI_OPTION_SHARE : CAMBI_OPTION_OWN_SHARE],
    };
    uint32_t *table = plan->table(plan, CAMBI_TABLE_WORDS * sizeof *table, &setup->table);
    if (!table)
        return METRIC_ERR_MEMORY;
    metric_cambi_fill_table(table, eotf, values[CAMBI_OPTION_VISIBLE_STEP]);
    cambi->top_weight = table[CAMBI_WEIGHTS + setup->steps];
    return METRIC_OK;
}

// A sample counts as flat if more of its mask's samples than this are. libvmaf raises the threshold
// with the logarithm of the number of 64x64 blocks.
static int flatness_threshold(struct size size)
{
    int bits = 0;
    while (1 << bits < (size.width / 64) * (size.height / 64))
        bits++;
    return (15 + 3 * bits) / 2;
}

static metric_buffer key_plane(metric_plan *plan, enum metric_side side,
                               const cambi_scale_args *args)
{
    return plan->scratch(plan, side, (uint32_t)(args->width + 1) / 2 * 4, (uint32_t)args->height);
}

static size_t row_memory(int width)
{
    return CAMBI_LOCAL_ROWS * (size_t)(width + CAMBI_ROW_MARGIN) * sizeof(uint16_t);
}

static metric_status declare_preparation(metric_plan *plan, const struct setup *setup,
                                         enum metric_side side, struct cambi_side *chain,
                                         metric_buffer keys)
{
    const cambi_prepare_args *args = &chain->prepare;
    metric_buffer table;
    uint32_t *positions =
        plan->table(plan, (size_t)(args->width + args->height) * sizeof *positions, &table);
    if (!positions)
        return METRIC_ERR_MEMORY;
    metric_cambi_fill_positions(positions, args->width, args->picture_width);
    metric_cambi_fill_positions(positions + args->width, args->height, args->picture_height);
    const struct metric_pass pass = {
        .name = "cambi prepare",
        .shader = &metric_cambi_prepare_shader,
        .constants = {args->depth > 8},
        .width = (uint32_t)args->width,
        .height = (uint32_t)args->height,
        .args = args,
        .args_size = sizeof *args,
        .first_sum = chain->oversized_sum,
        .bindings = {[CAMBI_IN] = {plan->input(plan, side, 0, 0), false},
                     [CAMBI_OUT] = {keys, true},
                     [CAMBI_TABLE] = {table, false}},
    };
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, setup->dsp->prepare, args,
                        (uint32_t)divide_up(args->height, CAMBI_STRIP_ROWS),
                        row_memory(args->width));
    return METRIC_OK;
}

// `pass` has the scale's area, arguments and sums. The CPU and the GPU keep the values differently.
static void declare_pooling(metric_plan *plan, const struct setup *setup, enum metric_side side,
                            int index, struct cambi_scale *scale, struct metric_pass pass,
                            metric_buffer keys)
{
    const uint32_t tiles = (uint32_t)cambi_tile_count(&scale->args),
                   window = 2 * (uint32_t)scale->args.radius + 1;
    scale->values = plan->scratch(plan, side, pass.width * sizeof(float), pass.height);
    const metric_buffer lists = plan->scratch(plan, side, CAMBI_LIST_WORDS * sizeof(float), tiles);
    char name[32];
    pass.name = name;

    struct metric_pass count = pass;
    snprintf(name, sizeof name, "cambi count %d", index);
    count.shader = &metric_cambi_count_shader;
    count.constants[0] = setup->steps > 8;
    // Taller tiles repeat less of a large window, but leave a small scale with too few invocations.
    count.shape = index > 1 || window <= 23 ? 0 : window <= 43 || index ? 2 : 4;
    count.width++;
    count.bindings[CAMBI_IN] = (struct metric_binding){keys, false};
    count.bindings[CAMBI_TABLE] = (struct metric_binding){setup->table, false};
    count.bindings[CAMBI_OUT] = (struct metric_binding){scale->values, true};
    plan->pass(plan, &count);
    count.bindings[CAMBI_OUT].buffer = lists;
    if (plan->maps && side == METRIC_ENCODE)
        count.bindings[CAMBI_VALUES] = (struct metric_binding){scale->values, true};
    declare_kernel_like(plan, &count, setup->dsp->count, &scale->args, tiles,
                        CAMBI_COUNT_LOCAL_SIZE);

    pass.shader = &metric_cambi_select_shader;
    pass.shape = index > 1;
    pass.reads_sums = true;
    for (int digit = 0; digit < CAMBI_DIGITS; digit++) {
        snprintf(name, sizeof name, "cambi select %d.%d", index, digit);
        scale->rounds[digit] = (struct cambi_round){scale, digit};
        pass.constants[0] = (uint32_t)digit;
        pass.bindings[CAMBI_IN].buffer = scale->values;
        plan->pass(plan, &pass);
        pass.bindings[CAMBI_IN].buffer = lists;
        declare_kernel_like(plan, &pass, setup->dsp->select_digit, &scale->rounds[digit], tiles, 0);
    }
}

// Replaces *keys by this scale's.
static void declare_scale(metric_plan *plan, const struct setup *setup, enum metric_side side,
                          int index, struct cambi_scale *scale, metric_buffer *keys)
{
    const cambi_scale_args *args = &scale->args;
    const char *whose = side == METRIC_ENCODE ? "cambi" : "cambi source";
    scale->first_sum = plan->sums(plan, CAMBI_TOTAL, "%s scale %d, bin", whose, index);
    plan->sums(plan, 1, "%s scale %d total", whose, index);
    if (args->has_map)
        plan->sums(plan, (uint32_t)((args->width + 1) / 2 * args->height),
                   "cambi heat map %d, pair", index);
    const struct metric_pass common = {.width = (uint32_t)args->width,
                                       .height = (uint32_t)args->height,
                                       .args = args,
                                       .args_size = sizeof *args,
                                       .first_sum = scale->first_sum};
    struct metric_pass mode = common;
    char name[32];
    snprintf(name, sizeof name, "cambi mode %d", index);
    mode.name = name;
    mode.shader = &metric_cambi_mode_shader;
    mode.bindings[CAMBI_IN].buffer = *keys;
    *keys = key_plane(plan, side, args);
    mode.bindings[CAMBI_OUT] = (struct metric_binding){*keys, true};
    plan->pass(plan, &mode);
    declare_kernel_like(plan, &mode, setup->dsp->filter_mode, args,
                        (uint32_t)divide_up(args->height, CAMBI_STRIP_ROWS),
                        row_memory(args->width));
    declare_pooling(plan, setup, side, index, scale, common, *keys);
}

static metric_status declare_side(metric_plan *plan, const struct setup *setup,
                                  enum metric_side side, struct size size, struct cambi_side *chain)
{
    // The option gives the side for 3840 + 2160 = 6000. The side must be odd.
    const int window =
        (setup->window * (size.width + size.height) / 6000 + setup->halving) >> setup->halving | 1;
    if (window > CAMBI_MAX_WINDOW)
        return plan->refuse(
            plan, METRIC_ERR_FORMAT,
            "at the size %dx%d cambi's window would be %d, and the most is %d; lower "
            "window_size or set cambi_high_res_speedup",
            size.width, size.height, window, CAMBI_MAX_WINDOW);
    chain->prepare = (cambi_prepare_args){(int)plan->format.width,
                                          (int)plan->format.height,
                                          (int)plan->format.depth,
                                          size.width,
                                          size.height,
                                          setup->coded_depth < 10,
                                          flatness_threshold(size),
                                          setup->halving};
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const int width = divide_up(size.width, 1 << (s + setup->halving)),
                  height = divide_up(size.height, 1 << (s + setup->halving));
        const int pooled = (int)(setup->share * (width * height));
        chain->scales[s].args = (cambi_scale_args){
            width,        height,      s > 0,          window / 2,
            setup->steps, setup->dark, MAX(pooled, 1), side == METRIC_ENCODE && plan->path[0]};
    }
    chain->oversized_sum = plan->sums(plan, 1, "cambi samples beyond the depth");
    metric_buffer keys = key_plane(plan, side, &chain->scales[0].args);
    if (declare_preparation(plan, setup, side, chain, keys) != METRIC_OK)
        return METRIC_ERR_MEMORY;
    for (int s = 0; s < CAMBI_SCALES; s++)
        declare_scale(plan, setup, side, s, &chain->scales[s], &keys);
    return METRIC_OK;
}

// A banding value is below 2^14, so it fits 32 bits in these units.
static void declare_quality_map(metric_plan *plan, struct cambi *cambi)
{
    const int64_t unit = 1 << 16;
    const struct cambi_side *side = &cambi->sides[METRIC_ENCODE];
    const cambi_prepare_args *sizes = &side->prepare;
    const int window = 2 * side->scales[0].args.radius + 1;
    metric_map_begin(plan, &cambi->quality_map, 0, maps[0].name,
                     (map_cell){0, unit * window * window});
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const struct cambi_scale *scale = &side->scales[s];
        const double step = 1 << (s + sizes->halving);
        const struct map_layer layer = {
            .across = {scale->args.width, 0, step * sizes->picture_width / sizes->width},
            .down = {scale->args.height, 0, step * sizes->picture_height / sizes->height},
            .samples = {scale->values},
            .weight = CAMBI_SCALE_WEIGHT(s),
            .unit = (float)unit,
        };
        metric_map_add_layer(plan, &cambi->quality_map, &layer);
    }
    metric_map_end(plan, &cambi->quality_map);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct cambi *cambi = state;
    struct size sizes[2];
    struct setup setup;
    cambi->full_reference = plan->options[0][CAMBI_OPTION_FULL_REFERENCE];
    metric_status status = find_sizes(plan, sizes);
    if (status == METRIC_OK)
        status = find_setup(plan, sizes[METRIC_ENCODE], &setup, cambi);
    for (int side = !cambi->full_reference; status == METRIC_OK && side < 2; side++)
        status = declare_side(plan, &setup, side, sizes[side], &cambi->sides[side]);
    if (status == METRIC_OK && plan->maps)
        declare_quality_map(plan, cambi);
    return status == METRIC_OK && plan->path[0] ? metric_cambi_create_maps(plan, cambi) : status;
}

static bool reports(const void *state, const double *values, uint32_t output)
{
    (void)state;
    return output == CAMBI_OUT_ENCODE || values[CAMBI_OPTION_FULL_REFERENCE];
}

static void release(void *state)
{
    free(((struct cambi *)state)->map_folder);
}

static const struct metric_notice notices[] = {
    [CAMBI_NOTICE_OVERSIZED] = {"a sample is beyond the range of the bit depth", METRIC_ERR_FORMAT},
    [CAMBI_NOTICE_UNWRITTEN] = {"a heat map cannot be written", METRIC_ERR_IO},
};

const struct metric_feature metric_cambi_feature = {
    .size = sizeof metric_cambi_feature,
    .name = "cambi",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct cambi),
    .heeds_coded_format = true,
    .notices = notices,
    .notice_count = COUNT_OF(notices),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .reports = reports,
    .finish = metric_cambi_finish,
    .release = release,
};
