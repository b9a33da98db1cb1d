#ifndef PSNR_HVS_LAYOUT_H
#define PSNR_HVS_LAYOUT_H

#include "metric/layout.h"

// Bindings
#define PSNR_HVS_REFERENCE 0
#define PSNR_HVS_ENCODE 1
#define PSNR_HVS_WEIGHTS 2
#define PSNR_HVS_TERMS 3

// Blocks of 8x8 samples share their edges.
#define PSNR_HVS_PITCH 7
// Larger samples would overflow the transform, and are clamped.
#define PSNR_HVS_MAX_SAMPLE 4095

// Floats in the table of weights, 64 of each.
#define PSNR_HVS_MASKING 0
#define PSNR_HVS_SENSITIVITY 64

// On a GPU, this many consecutive blocks form a group, which has one row of the terms' buffer.
#define PSNR_HVS_GROUP 64
// Byte offsets in that row. The number of terms, a multiple of PSNR_HVS_BURST:
#define PSNR_HVS_AT_COUNT 0
// The biased exponent of the largest term:
#define PSNR_HVS_AT_TOP 4
// What the group adds to the bits of a running sum, for each of the 32 exponents above the top
// (at the exponent modulo 32), and for an even and an odd sum:
#define PSNR_HVS_AT_STEPS 64
// The terms in order, without most of the zeros:
#define PSNR_HVS_AT_TERMS 320
#define PSNR_HVS_EXPONENTS 32
#define PSNR_HVS_BURST 16

METRIC_STRUCT(psnr_hvs_args)
{
    int32_t across, blocks, groups;
};

#endif
