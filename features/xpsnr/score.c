// Weighs the blocks' errors, and turns them into decibels. The order of the operations is that of
// FFmpeg's filter, so that the scores have its bits.
#include "xpsnr/xpsnr.h"

#include <math.h>

enum {
    MOST_IGNORED_WIDTH = 14
};

// A root is 0 or at least 1, so its fraction is a whole number of these parts.
static const double fraction_parts = 0x1p52;

// Returns how many of a block's samples along one axis are at least `margin` from both ends.
static int interior_length(int first, int length, int size, int margin)
{
    return MIN(first + length, size - margin) - MAX(first, margin);
}

static double block_weight(const struct xpsnr *xpsnr, const uint64_t *sums, int column, int row)
{
    const xpsnr_args *args = &xpsnr->args;
    const int left = column * args->block, top = row * args->block, margin = 1 + xpsnr->coarse;
    const int width = MIN(args->block, args->width - left);
    const int height = MIN(args->block, args->height - top);
    const int inner_width = interior_length(left, width, args->width, margin);
    const int inner_height = interior_length(top, height, args->height, margin);
    if (inner_width <= 0 || inner_height <= 0)
        return 1;
    // FFmpeg loses the spatial activity of a narrow last column, and published scores include that.
    const bool lost = xpsnr->coarse && column == args->columns - 1 && width <= MOST_IGNORED_WIDTH;
    const double spatial = lost ? 0 : (double)sums[XPSNR_SPATIAL] / (inner_width * inner_height);
    const double temporal = (double)(2 * sums[XPSNR_TEMPORAL]) / (width * height);
    return 1 / fmax(spatial + temporal, 1 << (xpsnr->depth - 6));
}

static void find_weights(const struct xpsnr *xpsnr, const uint64_t *sums, double *weights)
{
    const int columns = xpsnr->args.columns, count = columns * xpsnr->rows;
    for (int b = 0; b < count; b++)
        weights[b] =
            block_weight(xpsnr, sums + (ptrdiff_t)b * XPSNR_SUMS, b % columns, b / columns);
    // Smoothing works in place, so it sees the new weights to the left and above.
    for (int b = 0; xpsnr->smoothed && b < count; b++) {
        const double left = b % columns ? weights[b - 1] : 0;
        const double right = (b + 1) % columns ? weights[b + 1] : 0;
        const double above = b >= columns ? weights[b - columns] : 0;
        weights[b] = fmin(weights[b], fmax(fmax(left, right), above));
    }
}

static double weighted_error(const struct xpsnr *xpsnr, const uint64_t *errors,
                             const double *weights)
{
    const double area = (double)xpsnr->args.width * xpsnr->args.height;
    const double gain = sqrt(ldexp(1, 2 * xpsnr->depth - 5) / sqrt(area / (3840 * 2160)));
    double sum = 0;
    for (ptrdiff_t b = 0; b < (ptrdiff_t)xpsnr->args.columns * xpsnr->rows; b++)
        sum += (double)errors[b * XPSNR_SUMS] * weights[b];
    return floor(sum * gain + 0.5);
}

static double decibels(const struct xpsnr *xpsnr, int plane, double root)
{
    const xpsnr_args *args = &xpsnr->args;
    const uint64_t peak = (1U << xpsnr->depth) - 1;
    const uint64_t samples = (uint64_t)xpsnr_plane_side(args->width, plane, args->chroma_shift_x) *
                             (uint64_t)xpsnr_plane_side(args->height, plane, args->chroma_shift_y);
    return root < 1 ? INFINITY : 10 * log10((double)(samples * peak * peak) / (root * root));
}

uint32_t metric_xpsnr_finish(const void *state, const struct metric_request *request,
                             const struct metric_window *window, double *scores)
{
    (void)request;
    const struct xpsnr *xpsnr = state;
    double *weights = window->memory;
    if (xpsnr->weighted)
        find_weights(xpsnr, window->reference[0], weights);
    uint64_t *totals = window->totals;
    for (int p = 0; p < xpsnr->args.planes; p++, totals += XPSNR_ROOT_PARTS) {
        const uint64_t *errors = window->encode[0] + p;
        const double root =
            sqrt(xpsnr->weighted ? weighted_error(xpsnr, errors, weights) : (double)*errors);
        scores[p] = decibels(xpsnr, p, root);
        totals[0] = (uint64_t)root;
        totals[1] = (uint64_t)((root - floor(root)) * fraction_parts);
    }
    return 0;
}

void metric_xpsnr_summarize(const void *state, const struct metric_request *request,
                            const struct metric_total *totals, uint64_t frames, double *scores)
{
    (void)request;
    const struct xpsnr *xpsnr = state;
    for (int p = 0; p < xpsnr->args.planes; p++, totals += XPSNR_ROOT_PARTS) {
        const double sum = total_to_double(totals[0]) + total_to_double(totals[1]) / fraction_parts;
        scores[XPSNR_AVERAGES + p] = decibels(xpsnr, p, sum / (double)frames);
    }
}
