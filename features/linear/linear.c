// Works out the constants, the table and the matrices that take a picture to linear light.
#include "linear/linear.h"

#include <math.h>

static double transfer_curve(uint32_t transfer, double c)
{
    switch (transfer) {
    case METRIC_TRANSFER_GAMMA22:
        return pow(c, 2.2);
    case METRIC_TRANSFER_GAMMA28:
        return pow(c, 2.8);
    case METRIC_TRANSFER_LINEAR:
        return c;
    case METRIC_TRANSFER_SRGB:
        return c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
    case METRIC_TRANSFER_PQ: {
        const double p = pow(c, 32.0 / 2523);
        return 100 *
               pow(fmax(p - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * p), 8192.0 / 1305);
    }
    case METRIC_TRANSFER_HLG:
        return c <= 0.5 ? c * c / 3 : (exp((c - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    default: // SDR video is shown on a BT.1886 display whose black is zero.
        return pow(c, 2.4);
    }
}

// The table has a pair for each step: the curve's value, and its rise to the next step.
static metric_status make_table(metric_plan *plan, uint32_t transfer, struct metric_linear *linear)
{
    const size_t last = (size_t)linear->args.highest * METRIC_LINEAR_STEPS;
    float(*pairs)[2] = plan->table(plan, (last + 1) * sizeof *pairs, &linear->table);
    if (!pairs)
        return METRIC_ERR_MEMORY;
    for (size_t i = 0; i <= last; i++)
        pairs[i][0] = (float)transfer_curve(transfer, (double)i / METRIC_LINEAR_STEPS);
    for (size_t i = 0; i < last; i++)
        pairs[i][1] = pairs[i + 1][0] - pairs[i][0];
    linear->curve = pairs[0];
    return METRIC_OK;
}

static void invert(double m[3][3], double inverse[3][3])
{
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            inverse[j][i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                            m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
        determinant += m[i][0] * inverse[0][i];
    }
    for (int i = 0; i < 9; i++)
        inverse[i / 3][i % 3] /= determinant;
}

static void find_xyz(uint32_t primaries, double to_xyz[3][3])
{
    // These are the x and y of red, green and blue.
    static const double chromaticities[][3][2] = {
        [METRIC_PRIMARIES_BT709] = {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}},
        [METRIC_PRIMARIES_BT470BG] = {{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}},
        [METRIC_PRIMARIES_SMPTE170M] = {{0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}},
        [METRIC_PRIMARIES_BT2020] = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
        [METRIC_PRIMARIES_DISPLAY_P3] = {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}},
    };
    const double white[3] = {0.3127 / 0.3290, 1, (1 - 0.3127 - 0.3290) / 0.3290};
    for (int c = 0; c < 3; c++) {
        const double x = chromaticities[primaries][c][0], y = chromaticities[primaries][c][1];
        to_xyz[0][c] = x / y;
        to_xyz[1][c] = 1;
        to_xyz[2][c] = (1 - x - y) / y;
    }
    double inverse[3][3];
    invert(to_xyz, inverse);
    for (int c = 0; c < 3; c++) {
        const double share =
            inverse[c][0] * white[0] + inverse[c][1] * white[1] + inverse[c][2] * white[2];
        for (int row = 0; row < 3; row++)
            to_xyz[row][c] *= share;
    }
}

static void find_matrices(struct metric_linear *linear)
{
    double bt709[3][3], inverse[3][3];
    find_xyz(linear->tags.primaries, linear->to_xyz);
    find_xyz(METRIC_PRIMARIES_BT709, bt709);
    invert(bt709, inverse);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            linear->to_bt709[i][j] = linear->tags.primaries == METRIC_PRIMARIES_BT709
                                         ? i == j
                                         : inverse[i][0] * linear->to_xyz[0][j] +
                                               inverse[i][1] * linear->to_xyz[1][j] +
                                               inverse[i][2] * linear->to_xyz[2][j];
    }
}

static void describe_levels(const struct metric_colour *tags, uint32_t depth,
                            metric_linear_args *args)
{
    const bool full = tags->range == METRIC_RANGE_FULL;
    const double step = 1 << (depth - 8), peak = (1 << depth) - 1;
    const double chroma_unit = 16384 * (full ? peak : 224 * step);
    const bool hd = tags->matrix == METRIC_MATRIX_BT709;
    const bool uhd = tags->matrix == METRIC_MATRIX_BT2020_NCL;
    const double red = hd    ? 0.2126
                       : uhd ? 0.2627
                             : 0.299,
                 blue = hd    ? 0.0722
                        : uhd ? 0.0593
                              : 0.114;
    const double green = 1 - red - blue, r = 2 * (1 - red), b = 2 * (1 - blue);
    args->black = full ? 0 : (float)(16 * step);
    args->scale = (float)(1 / (full ? peak : 219 * step));
    args->neutral = 1 << (depth + 13);
    args->red_v = (float)(r / chroma_unit);
    args->green_u = (float)(b * blue / green / chroma_unit);
    args->green_v = (float)(r * red / green / chroma_unit);
    args->blue_u = (float)(b / chroma_unit);
}

static void describe_planes(const struct metric_colour *tags, const struct metric_format *format,
                            metric_linear_args *args)
{
    const uint32_t location = tags->chroma_location;
    const bool left = location == METRIC_CHROMA_LEFT || location == METRIC_CHROMA_TOP_LEFT;
    const bool top = location == METRIC_CHROMA_TOP || location == METRIC_CHROMA_TOP_LEFT;
    args->width = (int32_t)format->width;
    args->height = (int32_t)format->height;
    if (format->layout == METRIC_LAYOUT_400)
        args->form = METRIC_LINEAR_GREY;
    else if (tags->matrix == METRIC_MATRIX_RGB)
        args->form = METRIC_LINEAR_GBR;
    else if (format->layout != METRIC_LAYOUT_444)
        args->form = METRIC_LINEAR_HALF_X | (left ? 0 : METRIC_LINEAR_BETWEEN_X);
    if (format->layout == METRIC_LAYOUT_420)
        args->form |= METRIC_LINEAR_HALF_Y | (top ? 0 : METRIC_LINEAR_BETWEEN_Y);
}

static metric_status declare(metric_plan *plan, enum metric_side side, uint32_t flags,
                             const struct metric_colour *untagged, struct metric_linear *linear)
{
    if (side > METRIC_ENCODE || !plan->feature->heeds_colour)
        return plan->refuse(plan, METRIC_ERR_ARGUMENT,
                            "the feature %s must name a side, and set heeds_colour, to get linear "
                            "light",
                            plan->feature->name);
    *linear = (struct metric_linear){.wide = plan->format.depth > 8,
                                     .row = CHOOSE_DSP(metric_linear_dsp, plan->isa)->row};
    const metric_status status = metric_linear_choose_tags(plan, side, untagged, &linear->tags);
    if (status != METRIC_OK)
        return status;
    const uint32_t transfer = linear->tags.transfer;
    const bool display = flags & METRIC_LINEAR_DISPLAY || transfer == METRIC_TRANSFER_PQ ||
                         transfer == METRIC_TRANSFER_HLG;
    describe_levels(&linear->tags, plan->format.depth, &linear->args);
    describe_planes(&linear->tags, &plan->format, &linear->args);
    linear->args.lowest = display ? 0 : -2;
    linear->args.highest = display ? 1 : 2;
    if (transfer == METRIC_TRANSFER_HLG && !(flags & METRIC_LINEAR_SCENE_HLG))
        linear->args.form |= METRIC_LINEAR_HLG_DISPLAY;
    find_matrices(linear);
    const bool as_srgb = flags & METRIC_LINEAR_SRGB_VIDEO && linear_is_sdr_video(transfer);
    return make_table(plan, as_srgb ? METRIC_TRANSFER_SRGB : transfer, linear);
}

// The plan offers this to every feature.
metric_status (*const metric_builtin_linear)(metric_plan *, enum metric_side, uint32_t,
                                             const struct metric_colour *,
                                             struct metric_linear *) = declare;
