#ifndef CAMBI_LAYOUT_H
#define CAMBI_LAYOUT_H

#include "metric/layout.h"

#define CAMBI_SCALES 5
#define CAMBI_SCALE_WEIGHT(scale) (16 >> (scale))
#define CAMBI_MAX_STEP 32
#define CAMBI_MAX_WINDOW 65
// Planes hold keys: a 10-bit level, which can be 1024, plus this bit where the picture is not flat.
// Rows of an odd length end with one more key that has it.
#define CAMBI_TEXTURED 0x8000
#define CAMBI_LEVELS 1025
// The flatness mask counts over this many samples on each side.
#define CAMBI_MASK_RADIUS 3

// A banding value is 0 or a float from 0.5 up. Less this, its bits are a rank of three digits.
#define CAMBI_RANK_BIAS (125 << 23)
#define CAMBI_DIGITS 3
#define CAMBI_DIGIT_BITS 9
#define CAMBI_BINS (1 << CAMBI_DIGIT_BITS)
// One scale's sums: a histogram for each digit, then the total of the values that surely count,
// in units of 2^-24. The heat map's floats follow, in rows of an even length.
#define CAMBI_TOTAL (CAMBI_DIGITS * CAMBI_BINS)
#define CAMBI_MAP (CAMBI_TOTAL + 1)

// Bindings
#define CAMBI_IN 0
#define CAMBI_OUT 1
#define CAMBI_TABLE 2
#define CAMBI_VALUES 3 // only on the CPU, and only for the quality map

// The counting step's table: by step, the brightest level at which it shows, and its weight; then
// the reciprocals, as floats.
#define CAMBI_BRIGHTEST 0
#define CAMBI_WEIGHTS (CAMBI_MAX_STEP + 1)
#define CAMBI_RECIPROCALS (2 * (CAMBI_MAX_STEP + 1))

// The table holds the picture's column for each working column, then its row for each working
// row.
METRIC_STRUCT(cambi_prepare_args)
{
    int32_t picture_width, picture_height, depth;
    int32_t width, height; // the working size
    int32_t dithered;      // 1 if the encode had fewer than 10 bits
    int32_t threshold;     // of the flatness mask
    int32_t halving;       // 1 if only even rows and columns are kept
};

METRIC_STRUCT(cambi_scale_args)
{
    int32_t width, height;
    int32_t halving; // 1 if the input is twice this size
    int32_t radius, steps;
    int32_t dark;   // The display is too dark to show banding below this level.
    int32_t pooled; // how many of the largest values count
    int32_t has_map;
};

#endif
