#ifndef CONES_LAYOUT_H
#define CONES_LAYOUT_H

#include "metric/layout.h"

// A buffer of cones holds this many planes of floats, one below the other.
#define CONE_COUNT 3

// Bindings. The conversion uses all four, and halving uses the first two.
#define CONES_FULL 0
#define CONES_HALF 1
#define CONES_PICTURE 2
#define CONES_TRANSFER 3

METRIC_STRUCT(cones_size)
{
    int32_t width, height;
};

METRIC_STRUCT(cones_convert_args)
{
    metric_linear_args linear;
    cones_size size;
    int32_t top;  // The conversion starts at this row of the picture.
    float mix[9]; // Each cone has three weights, for linear R, G and B.
    float bias[3];
};

#endif
