// ColorVideoVDP, the visibility of a difference on a given display: options and declaration.
#include "cvvdp/cvvdp.h"

#include <math.h>
#include <stdio.h>

extern const struct metric_shader metric_cvvdp_time_shader, metric_cvvdp_reduce_shader,
    metric_cvvdp_band_shader, metric_cvvdp_base_shader;

enum {
    LEAST_SIDE = 4,
    MOST_PIXELS = 1 << 26, // A band's sum then fits 64 bits.
    MOST_FPS = 240
};

#define DISPLAY_OPTION(name, type, max, help)                                                      \
    NUMBER_OPTION(name, NULL, type, SHAPE, -1, -1, max, help "; -1 takes the display's")

static const struct metric_option options[CVVDP_OPTIONS] = {
    DISPLAY_OPTION("ambient", REAL, 1e6, "the light that falls on the screen, in lux"),
    BOOL_OPTION("bt1886", NULL, SHAPE, "show SDR video with the BT.1886 curve, and not sRGB's"),
    METRIC_OPTION_CHROMA_LOCATION,
    DISPLAY_OPTION("contrast", REAL, 1e12, "the ratio of the peak to black"),
    DISPLAY_OPTION("diagonal", REAL, 1e4, "the screen's diagonal, in inches"),
    CHOICE_OPTION("display", NULL, metric_cvvdp_displays,
                  "the display; auto is an HDR one for PQ and HLG, and otherwise standard_4k"),
    DISPLAY_OPTION("display_height", INT, 1e5, "the screen's height, in pixels"),
    DISPLAY_OPTION("display_width", INT, 1e5, "the screen's width, in pixels"),
    DISPLAY_OPTION("distance", REAL, 1e3, "the viewing distance, in metres"),
    NUMBER_OPTION("fps", NULL, REAL, SHAPE, 0, 0, MOST_FPS,
                  "frames a second, from 1; 0 takes the reference's rate"),
    METRIC_OPTION_MATRIX,
    DISPLAY_OPTION("peak", REAL, 1e4, "the luminance of white, in cd/m2"),
    DISPLAY_OPTION("ppd", REAL, 400, "pixels per degree, from 2, in place of size and distance"),
    METRIC_OPTION_PRIMARIES,
    METRIC_OPTION_RANGE,
    DISPLAY_OPTION("reflectivity", REAL, 1, "the share of ambient light that the screen reflects"),
    BOOL_OPTION("still", NULL, SHAPE, "score every frame as a separate image"),
    METRIC_OPTION_TRANSFER,
};

static const struct metric_feature_output outputs[] = {{.name = "cvvdp"},
                                                       {.name = "cvvdp_jod", .aggregate = true}};

static const struct metric_feature_map maps[] = {
    {"cvvdp", "ColorVideoVDP's visible damage: a tenth of the JOD that a pixel loses", false}};

static int count_bands(const struct metric_format *format, double ppd)
{
    int bands = 1;
    while (metric_cvvdp_band_frequency(ppd, bands - 1) > 0.2)
        bands++;
    return MIN(bands, ilogb(MIN(format->width, format->height)) - 1);
}

static void describe_level(struct cvvdp *cvvdp, int band, int width, int height)
{
    cvvdp_level_args *args = &cvvdp->levels[band].args;
    *args = (cvvdp_level_args){
        .width = width,
        .height = height,
        .first_beyond = {1, 0},
        .second_beyond = {0, 1},
        .blur = {1},
        .transient = !cvvdp->still,
        .reciprocal = (float)(1 / ((double)width * height)),
        .map_share = band > 0 && band < cvvdp->bands ? 0.5F : 1,
    };
    // The reference program tests the height's parity where it means the width's. Its weights at
    // the right edge are then not the mirrored ones, and its calibration includes that.
    if (width % 2 && height % 2 == 0) {
        args->first_beyond[0] = args->second_beyond[1] = 0;
        args->second_beyond[0] = 1;
    } else if (width % 2 == 0 && height % 2) {
        args->first_beyond[0] = 5;
        args->first_beyond[1] = 1;
    }
    if (width > CVVDP_BLUR && height > CVVDP_BLUR)
        metric_cvvdp_fill_blur(args->blur);
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        args->map_weights[c] =
            (float)(metric_cvvdp_image_weight(cvvdp) * metric_cvvdp_channel_weight(cvvdp, band, c));
}

static metric_buffer add_level(metric_plan *plan, enum metric_side side,
                               const cvvdp_level_args *args)
{
    return plan->scratch(plan, side,
                         (uint32_t)(cvvdp_pitch(args->width) * CVVDP_CHANNELS * sizeof(float)),
                         (uint32_t)args->height);
}

static void declare_pyramid(metric_plan *plan, const struct cvvdp *cvvdp, enum metric_side side,
                            metric_buffer taps, metric_buffer *levels)
{
    const struct cvvdp_pyramid_dsp *dsp = CHOOSE_DSP(metric_cvvdp_pyramid_dsp, plan->isa);
    const struct cvvdp_side *own = &cvvdp->sides[side];
    const char *whose = side == METRIC_REFERENCE ? "reference" : "encode";
    char name[48];
    snprintf(name, sizeof name, "cvvdp %s, time", whose);
    levels[0] = add_level(plan, side, &cvvdp->levels[0].args);
    const struct metric_pass time = {
        .name = name,
        .shader = &metric_cvvdp_time_shader,
        .constants = {own->linear.wide, (uint32_t)own->half},
        .width = plan->format.width,
        .height = plan->format.height,
        .args = &own->args,
        .args_size = sizeof own->args,
        .bindings = {[CVVDP_HISTORY] = {plan->history(plan, side, 2 * (uint32_t)own->half + 1),
                                        false},
                     [CVVDP_CURVE] = {own->linear.table, false},
                     [CVVDP_TAPS] = {taps, false},
                     [CVVDP_FIRST_LEVEL] = {levels[0], true}},
        .flags = own->half ? METRIC_PASS_WALKS_FRAMES : 0,
    };
    plan->pass(plan, &time);
    declare_kernel_like(plan, &time, dsp->time, own,
                        (uint32_t)divide_up((int)time.height, CVVDP_STRIP_ROWS), 0);
    for (int b = 0; b < cvvdp->bands; b++) {
        const struct cvvdp_level *from = &cvvdp->levels[b], *to = from + 1;
        snprintf(name, sizeof name, "cvvdp %s, reduce %d", whose, b);
        levels[b + 1] = add_level(plan, side, &to->args);
        const struct metric_pass reduce = {
            .name = name,
            .shader = &metric_cvvdp_reduce_shader,
            .width = (uint32_t)to->args.width,
            .height = (uint32_t)to->args.height,
            .args = &from->args,
            .args_size = sizeof from->args,
            .bindings = {[CVVDP_FROM] = {levels[b], false}, [CVVDP_TO] = {levels[b + 1], true}},
        };
        plan->pass(plan, &reduce);
        declare_kernel_like(plan, &reduce, dsp->reduce, from,
                            (uint32_t)divide_up(to->args.height, CVVDP_STRIP_ROWS),
                            (size_t)cvvdp_work_pitch(from->args.width) * sizeof(float));
    }
}

// Returns the buffer of the band's damage, or 0 without a map.
static metric_buffer declare_band(metric_plan *plan, const struct cvvdp *cvvdp, int band,
                                  metric_buffer pyramids[2][CVVDP_MAX_LEVELS + 1])
{
    const struct cvvdp_level *level = &cvvdp->levels[band];
    const uint32_t width = (uint32_t)level->args.width, height = (uint32_t)level->args.height;
    const bool base = band == cvvdp->bands;
    metric_buffer table;
    float(*sensitivities)[CVVDP_CHANNELS][2] =
        plan->table(plan, CVVDP_LUMINANCES * sizeof *sensitivities, &table);
    if (!sensitivities)
        return 0;
    metric_cvvdp_fill_sensitivities(cvvdp, band, sensitivities);
    const metric_buffer damage =
        level->draws ? plan->scratch(plan, METRIC_ENCODE, width * sizeof(float), height) : 0;
    char name[48];
    snprintf(name, sizeof name, base ? "cvvdp base band" : "cvvdp band %d", band);
    const struct metric_pass pass = {
        .name = name,
        .shader = base ? &metric_cvvdp_base_shader : &metric_cvvdp_band_shader,
        .constants = {level->draws},
        .width = base ? 1 : width,
        .height = base ? 1 : height,
        .args = &level->args,
        .args_size = sizeof level->args,
        .first_sum = plan->sums(plan, CVVDP_CHANNELS, "%s, channel", name),
        .bindings = {[CVVDP_FINE] = {pyramids[0][band], false},
                     [CVVDP_FINE + 1] = {pyramids[1][band], false},
                     [CVVDP_COARSE] = {pyramids[0][band + 1], false},
                     [CVVDP_COARSE + 1] = {pyramids[1][band + 1], false},
                     [CVVDP_SENSITIVITY] = {table, false},
                     [CVVDP_DAMAGE] = {damage, level->draws}},
    };
    plan->pass(plan, &pass);
    if (base)
        declare_kernel_like(plan, &pass, metric_cvvdp_base, level, 1, 0);
    else
        declare_kernel_like(plan, &pass, CHOOSE_DSP(metric_cvvdp_band_dsp, plan->isa)->band, level,
                            (uint32_t)divide_up((int)height, CVVDP_BAND_ROWS),
                            cvvdp_band_local_size((int)width));
    return damage;
}

static metric_status declare_taps(metric_plan *plan, struct cvvdp *cvvdp, metric_buffer *table)
{
    const double *values = plan->options[0];
    const double fps = values[CVVDP_FPS] > 0 ? values[CVVDP_FPS] : plan->frame_rate;
    cvvdp->still = values[CVVDP_STILL] != 0 || plan->still;
    if (!cvvdp->still && fps == 0)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "cvvdp needs the frame rate, which is not known; give it, as in "
                            "cvvdp=fps=30, or score images with cvvdp=still=true");
    if (!cvvdp->still && (fps < 1 || fps > MOST_FPS))
        return plan->refuse(plan, values[CVVDP_FPS] > 0 ? METRIC_ERR_OPTION : METRIC_ERR_FORMAT,
                            "cvvdp needs 1 to %d frames a second, not %g; its option fps sets them",
                            MOST_FPS, fps);
    if (cvvdp->still)
        plan->setting(plan, "still", "true");
    else
        plan->setting(plan, "fps", "%g", fps);
    const int half = cvvdp->still ? 0 : (int)ceil(fps / 8);
    cvvdp->sides[METRIC_REFERENCE].half = cvvdp->sides[METRIC_ENCODE].half = half;
    float(*taps)[CVVDP_CHANNELS] = plan->table(plan, (size_t)(half + 1) * sizeof *taps, table);
    if (!taps)
        return METRIC_ERR_MEMORY;
    metric_cvvdp_fill_taps(fps, half, taps);
    return METRIC_OK;
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct cvvdp *cvvdp = state;
    int width = (int)plan->format.width, height = (int)plan->format.height;
    if (width * height > MOST_PIXELS)
        return plan->refuse(plan, METRIC_ERR_FORMAT, "cvvdp takes at most %d pixels, not %dx%d",
                            MOST_PIXELS, width, height);
    metric_buffer taps = 0;
    metric_status status = require_size(plan, "cvvdp", LEAST_SIDE);
    if (status == METRIC_OK)
        status = declare_taps(plan, cvvdp, &taps);
    if (status == METRIC_OK)
        status = metric_cvvdp_set_up_display(plan, cvvdp);
    if (status != METRIC_OK)
        return status;

    cvvdp->bands = count_bands(&plan->format, cvvdp->ppd);
    for (int b = 0; b <= cvvdp->bands; b++, width = (width + 1) / 2, height = (height + 1) / 2) {
        describe_level(cvvdp, b, width, height);
        cvvdp->levels[b].draws = plan->maps;
    }
    metric_buffer pyramids[2][CVVDP_MAX_LEVELS + 1] = {{0}}, damage[CVVDP_MAX_LEVELS] = {0};
    declare_pyramid(plan, cvvdp, METRIC_REFERENCE, taps, pyramids[METRIC_REFERENCE]);
    declare_pyramid(plan, cvvdp, METRIC_ENCODE, taps, pyramids[METRIC_ENCODE]);
    for (int b = 0; b <= cvvdp->bands; b++)
        damage[b] = declare_band(plan, cvvdp, b, pyramids);
    plan->totals(plan, CVVDP_TOTALS, "cvvdp energy and frames");
    if (plan->maps)
        metric_cvvdp_declare_map(plan, cvvdp, damage);
    return METRIC_OK;
}

const struct metric_feature metric_cvvdp_feature = {
    .size = sizeof metric_cvvdp_feature,
    .name = "cvvdp",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct cvvdp),
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .finish = metric_cvvdp_finish,
    .summarize = metric_cvvdp_summarize,
    .heeds_colour = true,
};
