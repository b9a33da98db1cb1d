// Motion on vectors.
#include "common/simd.h"
#include "motion/motion.h"

// The sum needs 33 bits, but two taps are even, so half of it can be taken exactly.
SPECIALISED vec blur(const vec p[MOTION_TAPS], int bits)
{
    const vec edges = (p[0] + p[4]) * MOTION_TAP2 + (1 << (bits - 1));
    return (p[2] * (MOTION_TAP0 / 2) + (p[1] + p[3]) * (MOTION_TAP1 / 2) + (edges >> 1)) >>
           (bits - 1);
}

SPECIALISED void filter_down_at(bool wide, struct motion_rows rows, int width, int depth,
                                int32_t *out)
{
    for (int next = 0; next < width; next += LANES) {
        // The last vector overlaps the one before, so nothing beyond the row is read.
        const int x = MIN(next, width - LANES);
        vec differences[MOTION_TAPS];
        for (int k = 0; k < MOTION_TAPS; k++)
            differences[k] =
                vec_samples(rows.earlier[k], x, wide) - vec_samples(rows.later[k], x, wide);
        vec_store(&out[x], blur(differences, depth));
    }
}

static void filter_down(const struct motion_rows *rows, int width, int depth, int32_t *out)
{
    if (width < LANES)
        metric_motion_dsp_c.filter_down(rows, width, depth, out);
    else if (depth == 8)
        filter_down_at(false, *rows, width, 8, out);
    else
        filter_down_at(true, *rows, width, depth, out);
}

static uint64_t sum_across(const int32_t *row, int width)
{
    vec sum = {0};
    for (int x = 0; x < width; x += LANES) {
        vec samples[MOTION_TAPS];
        for (int k = 0; k < MOTION_TAPS; k++)
            samples[k] = vec_load(&row[x + k - MOTION_RADIUS]);
        sum += vec_abs(blur(samples, 16)) & (vec_index() < width - x);
    }
    return vec_total(sum);
}

const struct motion_dsp DSP_NAME(metric_motion_dsp) = {filter_down, sum_across};
