// Builds a picture's pyramid, for every instruction set: the four channels from a window of frames,
// and each level from the one before.
#include "common/lanes.h"
#include "cvvdp/cvvdp.h"

#include "cvvdp/formula.h"

enum {
    RUN = 512 // The first level is made this many pixels at a time.
};

// Converts a run of the picture `age` frames back into the three opponent planes.
static void load_opponents(const struct cvvdp_side *side, const struct metric_job *job, int age,
                           int y, int left, int count, float planes[3][RUN])
{
    const cvvdp_light_args args = side->args;
    side->linear.row(&side->linear,
                     metric_history_planes(&job->planes[CVVDP_HISTORY], (uint32_t)age), y, left,
                     count, (float *const[]){planes[0], planes[1], planes[2]});
    for (int x = 0; x < count; x += LANES) {
        vfloat rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = load_floats(planes[c] + x);
        if (args.hlg_exponent != 0) {
            const vfloat gain = hlg_gain(rgb[0], rgb[1], rgb[2], args.hlg_exponent);
            for (int c = 0; c < 3; c++)
                rgb[c] *= gain;
        }
        for (int c = 0; c < 3; c++)
            rgb[c] = emitted(rgb[c], args.gain, args.least, args.most, args.black);
        const float *m = args.opponent;
        for (int c = 0; c < 3; c++, m += 3)
            store_floats(planes[c] + x, (m[0] * rgb[0] + m[1] * rgb[1]) + m[2] * rgb[2]);
    }
}

static void filter_run(const struct cvvdp_side *side, const struct metric_job *job, int y, int left,
                       int count)
{
    const float(*taps)[CVVDP_CHANNELS] = job->planes[CVVDP_TAPS].data;
    _Alignas(64) float newer[3][RUN], older[3][RUN];
    for (int m = 0; m <= side->half; m++) {
        load_opponents(side, job, side->half - m, y, left, count, newer);
        if (m)
            load_opponents(side, job, side->half + m, y, left, count, older);
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            float *to = cvvdp_row(&job->planes[CVVDP_FIRST_LEVEL], y, c) + left;
            const float tap = taps[m][c], *a = newer[c % 3], *b = older[c % 3];
            for (int x = 0; x < count; x += LANES)
                store_floats(to + x, m ? load_floats(to + x) +
                                             tap * (load_floats(a + x) + load_floats(b + x))
                                       : tap * load_floats(a + x));
        }
    }
}

static void filter_in_time(const void *state, const struct metric_job *job)
{
    const struct cvvdp_side *side = state;
    const int top = (int)job->item * CVVDP_STRIP_ROWS, width = side->args.linear.width;
    for (int y = top; y < MIN(top + CVVDP_STRIP_ROWS, side->args.linear.height); y++) {
        for (int x = 0; x < width; x += RUN)
            filter_run(side, job, y, x, MIN(RUN, width - x));
    }
}

SPECIALISED float reduced(float a, float b, float c, float d, float e)
{
    return (0.4F * c + 0.25F * (b + d)) + 0.05F * (a + e);
}

static void reduce_row(float *restrict to, float *restrict work, const float *const rows[5],
                       const cvvdp_level_args *args)
{
    const ptrdiff_t width = args->width;
    for (ptrdiff_t x = 0; x < width; x++)
        work[x] = reduced(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]);
    const float last = work[width - 1], before = work[width - 2];
    work[-1] = work[0];
    work[-2] = work[1];
    work[width] = args->first_beyond[0] * last + args->first_beyond[1] * before;
    work[width + 1] = args->second_beyond[0] * last + args->second_beyond[1] * before;
    for (ptrdiff_t x = 0; x < (width + 1) / 2; x++)
        to[x] = reduced(work[2 * x - 2], work[2 * x - 1], work[2 * x], work[2 * x + 1],
                        work[2 * x + 2]);
}

static void reduce(const void *state, const struct metric_job *job)
{
    const cvvdp_level_args *args = &((const struct cvvdp_level *)state)->args;
    const int top = (int)job->item * CVVDP_STRIP_ROWS;
    for (int y = top; y < MIN(top + CVVDP_STRIP_ROWS, (args->height + 1) / 2); y++) {
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            const float *rows[5];
            for (int i = 0; i < 5; i++) {
                // This mirror repeats the edge.
                const int row = MAX(2 * y - 2 + i, 1 - 2 * y - i);
                rows[i] =
                    cvvdp_row(&job->planes[CVVDP_FROM], MIN(row, 2 * args->height - 1 - row), c);
            }
            reduce_row(cvvdp_row(&job->planes[CVVDP_TO], y, c), (float *)job->local + CVVDP_MARGIN,
                       rows, args);
        }
    }
}

const struct cvvdp_pyramid_dsp DSP_NAME(metric_cvvdp_pyramid_dsp) = {filter_in_time, reduce};
