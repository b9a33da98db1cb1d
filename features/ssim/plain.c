// SSIM in plain C: the definition that every other form must equal. The order of every float
// operation is part of it.
#include "common/lanes.h"
#include "ssim/ssim.h"

#include "ssim/formula.h"

// A sum with about twice a float's precision. `high` starts at an offset above any total, so what
// an addition rounds away can be had exactly, and `low` collects it.
struct sum {
    float high, low;
};

static struct sum sum_add(struct sum sum, float term)
{
    const float high = sum.high + term;
    return (struct sum){high, sum.low + (term - (high - sum.high))};
}

static float sum_end(struct sum sum, float offset)
{
    return (sum.high - offset) + sum.low;
}

static void filter_row(float *restrict to, const float *restrict from, ptrdiff_t step, float offset)
{
    for (int x = 0; x < SSIM_TILE_WIDTH; x++) {
        struct sum sum = {offset, 0};
        for (int i = 0; i < SSIM_TAPS; i++)
            sum = sum_add(sum, ssim_window_tap(i) * from[x + i * step]);
        to[x] = sum_end(sum, offset);
    }
}

static void average(struct ssim_tile *tile, int moment)
{
    const bool product = moment >= SSIM_XX;
    const float offset = product ? SSIM_PRODUCT_OFFSET : SSIM_SAMPLE_OFFSET;
    for (int y = 0; y < tile->height + SSIM_MARGIN; y++) {
        const float *first = tile->samples[moment % 2][y];
        const float *second = moment == SSIM_XY ? tile->samples[SSIM_Y][y] : first;
        ssim_padded_row values;
        for (int x = 0; x < SSIM_TILE_PITCH; x++)
            values[x] = product ? first[x] * second[x] : first[x];
        filter_row(tile->across[y], values, 1, offset);
    }
    for (int y = 0; y < tile->height; y++)
        filter_row(tile->moments[moment][y], (const float *)&tile->across + y * SSIM_TILE_WIDTH,
                   SSIM_TILE_WIDTH, offset);
}

static void compare(struct ssim_tile *tile, bool with_luminance,
                    const struct metric_plane *similarities)
{
    memset(tile->sums, 0, sizeof tile->sums);
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x++) {
            float moments[SSIM_MOMENTS];
            for (int m = 0; m < SSIM_MOMENTS; m++)
                moments[m] = tile->moments[m][y][x];
            const losses found = find_losses(moments, with_luminance);
            if (similarities)
                ((float *)plane_row(similarities, y))[x] =
                    1 - (float)found.of[SSIM_PRODUCT] / SSIM_UNIT;
            for (int term = 0; term < SSIM_SUMS; term++)
                tile->sums[term] += found.of[term];
        }
    }
}

static void halve(const ssim_halve_args *args, struct ssim_halve_tile *tile, int rows,
                  const struct metric_plane *to)
{
    for (int y = 0; y < rows; y++) {
        float *row = plane_row(to, y);
        for (int x = 0; x < SSIM_TILE_WIDTH; x++) {
            struct sum sum = {SSIM_SAMPLE_OFFSET, 0};
            for (int j = 0; j < SSIM_HALVE_TAPS; j++) {
                const float *samples = &tile->samples[2 * y + j][2 * x];
                for (int i = 0; i < SSIM_HALVE_TAPS; i++)
                    sum = sum_add(sum, ssim_halve_weight(args, i, j) * samples[i]);
            }
            row[x] = sum_end(sum, SSIM_SAMPLE_OFFSET);
        }
    }
}

static void shrink(const ssim_shrink_args *args, const uint16_t *samples, float *to)
{
    const int factor = args->factor;
    for (int x = 0; x < SSIM_TILE_WIDTH; x++) {
        struct sum sum = {SSIM_SAMPLE_OFFSET, 0};
        for (int j = 0; j < factor; j++) {
            const uint16_t *row = samples + (j * SSIM_TILE_WIDTH + x) * factor;
            for (int i = 0; i < factor; i++)
                sum = sum_add(sum, args->weight * (float)row[i]);
        }
        to[x] = sum_end(sum, SSIM_SAMPLE_OFFSET);
    }
}

const struct ssim_dsp metric_ssim_dsp_c = {average, compare, halve, shrink};
