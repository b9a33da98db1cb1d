#ifndef XPSNR_LAYOUT_H
#define XPSNR_LAYOUT_H

#include "metric/layout.h"

// Both bindings are histories.
#define XPSNR_REFERENCE 0
#define XPSNR_ENCODE 1

// A block's sums are the squared errors of Y, Cb and Cr, then the reference's two activities.
#define XPSNR_SPATIAL 3
#define XPSNR_TEMPORAL 4
#define XPSNR_SUMS 5

METRIC_STRUCT(xpsnr_args)
{
    int32_t width, height;
    int32_t block, columns; // A block's side is a multiple of 4.
    int32_t planes, chroma_shift_x, chroma_shift_y;
    int32_t order; // Temporal activity is the first or the second difference between frames.
};

#endif
