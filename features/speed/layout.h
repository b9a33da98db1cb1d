#ifndef SPEED_LAYOUT_H
#define SPEED_LAYOUT_H

#include "metric/layout.h"

// One sample of so many, on each axis, is kept.
#define SPEED_REDUCTION 16

// Bindings. The second picture, if there is one, is subtracted from the first.
#define SPEED_PICTURE 0
#define SPEED_SUBTRAHEND 1
#define SPEED_TAPS 2
#define SPEED_COLUMNS 3
#define SPEED_ROWS 4

// An axis has an entry for each filter tap of each kept sample: one prescaled position, made of
// `sources` samples of the picture. For each of those in turn, its table holds every entry's
// index, then every entry's weight.
METRIC_STRUCT(speed_args)
{
    int32_t width, height; // of the result, whose floats take the place of sums
    int32_t taps, sources;
    int32_t middle; // subtracted where there is no second picture
    float unit;     // of a sample, in 8-bit levels
};

#endif
