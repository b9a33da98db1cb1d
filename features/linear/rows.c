// Linear light along a row, for every instruction set. Its twin is shaders/metric/linear.glsl.
#include "common/lanes.h"
#include "linear/linear.h"

enum {
    RUN = 512, // A row is converted this many pixels at a time.
    MARGIN = 2 // Chroma's filter reads this many samples to each side.
};

// These are Catmull-Rom's weights in 128ths for the chroma samples k - 2 to k + 2. They are indexed
// by whether chroma lies between luma samples, then by whether the luma position is 2k + 1.
static const int32_t weights[2][2][5] = {
    {{0, 0, 128, 0, 0}, {0, -8, 72, 72, -8}},
    {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}},
};

// Filters `count` columns of chroma from `first` on to luma's row `y`. They must be in the plane.
SPECIALISED void enlarge_down(int32_t *restrict to, const struct metric_plane *plane,
                              const metric_linear_args *args, int y, int first, int count,
                              bool wide)
{
    const bool halved = args->form & METRIC_LINEAR_HALF_Y;
    const int odd = halved & y, last = (args->height - 1) >> halved;
    const int32_t *w = weights[!!(args->form & METRIC_LINEAR_BETWEEN_Y)][odd] + odd;
    const uint8_t *rows[4];
    for (int i = 0; i < 4; i++) {
        const int row = MIN(MAX((y >> halved) - MARGIN + odd + i, 0), last);
        rows[i] = (const uint8_t *)plane_row(plane, row) + (first << wide);
    }
    if (wide) {
        for (int x = 0; x < count; x++)
            to[x] = w[0] * row_sample(rows[0], x, true) + w[1] * row_sample(rows[1], x, true) +
                    w[2] * row_sample(rows[2], x, true) + w[3] * row_sample(rows[3], x, true);
        return;
    }
    // Around the neutral value the sum fits 16 bits, so a vector holds twice as many.
    const int16_t n[4] = {(int16_t)w[0], (int16_t)w[1], (int16_t)w[2], (int16_t)w[3]};
    for (int x = 0; x < count; x++)
        to[x] = 16384 + (int16_t)(n[0] * rows[0][x] + n[1] * rows[1][x] + n[2] * rows[2][x] +
                                  n[3] * rows[3][x] - 16384);
}

SPECIALISED void enlarge_across(float *restrict to, const int32_t *restrict from, ptrdiff_t count,
                                const int32_t w[2][5], int32_t neutral)
{
    for (ptrdiff_t k = 0; k < count; k++) {
        const int32_t *at = from + k;
        to[2 * k] = (float)(w[0][0] * at[0] + w[0][1] * at[1] + w[0][2] * at[2] + w[0][3] * at[3] -
                            neutral);
        to[2 * k + 1] = (float)(w[1][1] * at[1] + w[1][2] * at[2] + w[1][3] * at[3] +
                                w[1][4] * at[4] - neutral);
    }
}

// Writes 2^14 times the centred chroma of each pixel.
SPECIALISED void load_chroma(float *restrict to, const struct metric_plane *plane,
                             const metric_linear_args *args, int y, int left, int count, bool wide)
{
    if (!(args->form & METRIC_LINEAR_HALF_X)) {
        const void *row = (const uint8_t *)plane_row(plane, y) + (left << wide);
        for (int x = 0; x < count; x++)
            to[x] = (float)(16384 * row_sample(row, x, wide) - args->neutral);
        return;
    }
    int32_t columns[RUN / 2 + 2 * MARGIN];
    const int pairs = (count + 1) / 2, from = left / 2 - MARGIN, total = pairs + 2 * MARGIN;
    const int first = MAX(-from, 0), end = MIN((args->width + 1) / 2 - from, total);
    enlarge_down(columns + first, plane, args, y, from + first, end - first, wide);
    for (int i = 0; i < first; i++)
        columns[i] = columns[first];
    for (int i = end; i < total; i++)
        columns[i] = columns[end - 1];
    if (args->form & METRIC_LINEAR_BETWEEN_X)
        enlarge_across(to, columns, pairs, weights[1], args->neutral);
    else
        enlarge_across(to, columns, pairs, weights[0], args->neutral);
}

SPECIALISED void load_scaled(float *restrict to, const struct metric_plane *plane,
                             const metric_linear_args *args, int y, int left, int count, bool wide)
{
    const void *row = (const uint8_t *)plane_row(plane, y) + (left << wide);
    const float black = args->black, scale = args->scale;
    for (int x = 0; x < count; x++)
        to[x] = ((float)row_sample(row, x, wide) - black) * scale;
}

// Writes R', G' and B', unclamped, and zeros up to a whole vector.
SPECIALISED void load_coded(float coded[3][RUN], const metric_linear_args *args,
                            const struct metric_plane planes[3], int y, int left, int count,
                            bool wide)
{
    if (args->form & (METRIC_LINEAR_GBR | METRIC_LINEAR_GREY)) {
        for (int c = 0; c < 3; c++)
            load_scaled(coded[c], &planes[args->form & METRIC_LINEAR_GBR ? (c + 2) % 3 : 0], args,
                        y, left, count, wide);
    } else {
        const metric_linear_args m = *args;
        load_chroma(coded[0], &planes[2], args, y, left, count, wide);
        load_scaled(coded[1], &planes[0], args, y, left, count, wide);
        load_chroma(coded[2], &planes[1], args, y, left, count, wide);
        for (int x = 0; x < count; x++) {
            const float v = coded[0][x], luma = coded[1][x], u = coded[2][x];
            coded[0][x] = luma + m.red_v * v;
            coded[1][x] = (luma - m.green_u * u) - m.green_v * v;
            coded[2][x] = luma + m.blue_u * u;
        }
    }
    for (int x = count; x % LANES; x++)
        coded[0][x] = coded[1][x] = coded[2][x] = 0;
}

static void apply_curve(float *restrict to, const float *restrict coded, int count,
                        const struct metric_linear *linear)
{
    const vfloat lowest = splat(linear->args.lowest), highest = splat(linear->args.highest);
    const float *curve = linear->curve;
    for (int x = 0; x < count; x += LANES) {
        const bits c = bits_of(smaller(larger(load_floats(coded + x), lowest), highest));
        const vfloat t = from_bits(c & 0x7fffffffU) * (float)METRIC_LINEAR_STEPS;
        const vint step = to_truncated_vint(t);
        vfloat value, rise;
        look_up_pairs(curve, step, &value, &rise);
        store_floats(to + x,
                     from_bits(bits_of(value + (t - to_vfloat(step)) * rise) | (c & 0x80000000U)));
    }
}

// Multiplies scene light by 10 times the fifth root of its luminance. w is that root's reciprocal,
// from a guess by the bit pattern and three of Newton's steps.
static void show_hlg(float *restrict r, float *restrict g, float *restrict b, int count)
{
    for (int x = 0; x < count; x += LANES) {
        const vfloat red = load_floats(r + x), green = load_floats(g + x);
        const vfloat blue = load_floats(b + x);
        const vfloat s = larger((0.2627F * red + 0.678F * green) + 0.0593F * blue, splat(0x1p-40F));
        vfloat w = from_bits(0x4c2bac70U - bits_of(s) / 5U);
        for (int step = 0; step < 3; step++)
            w = w + (w * 0.2F) * (1.0F - s * ((w * w) * (w * w) * w));
        const vfloat gain = (10.0F * s) * ((w * w) * (w * w));
        store_floats(r + x, red * gain);
        store_floats(g + x, green * gain);
        store_floats(b + x, blue * gain);
    }
}

static void convert_row(const struct metric_linear *linear, const struct metric_plane planes[3],
                        int y, int left, int count, float *const rgb[3])
{
    _Alignas(64) float coded[3][RUN];
    for (int x = 0; x < count; x += RUN) {
        const int run = MIN(RUN, count - x);
        if (linear->wide)
            load_coded(coded, &linear->args, planes, y, left + x, run, true);
        else
            load_coded(coded, &linear->args, planes, y, left + x, run, false);
        for (int c = 0; c < 3; c++)
            apply_curve(rgb[c] + x, coded[c], run, linear);
        if (linear->args.form & METRIC_LINEAR_HLG_DISPLAY)
            show_hlg(rgb[0] + x, rgb[1] + x, rgb[2] + x, run);
    }
}

const struct linear_dsp DSP_NAME(metric_linear_dsp) = {convert_row};
