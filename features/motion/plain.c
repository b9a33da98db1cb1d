// Motion in plain C: the definition that every other form must equal.
#include "motion/motion.h"

static inline int32_t blur(const int32_t *p, int bits)
{
    const int64_t sum = (int64_t)MOTION_TAP0 * p[2] + (int64_t)MOTION_TAP1 * (p[1] + p[3]) +
                        (int64_t)MOTION_TAP2 * (p[0] + p[4]);
    return (int32_t)round_shift(sum, bits);
}

static void filter_down(const struct motion_rows *rows, int width, int depth, int32_t *out)
{
    for (int x = 0; x < width; x++) {
        int32_t differences[MOTION_TAPS];
        for (int k = 0; k < MOTION_TAPS; k++)
            differences[k] = row_sample(rows->earlier[k], x, depth > 8) -
                             row_sample(rows->later[k], x, depth > 8);
        out[x] = blur(differences, depth);
    }
}

static uint64_t sum_across(const int32_t *row, int width)
{
    uint64_t sum = 0;
    for (int x = 0; x < width; x++)
        sum += (uint32_t)abs(blur(&row[x - MOTION_RADIUS], 16));
    return sum;
}

const struct motion_dsp metric_motion_dsp_c = {filter_down, sum_across};
