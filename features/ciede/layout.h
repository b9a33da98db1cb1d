#ifndef CIEDE_LAYOUT_H
#define CIEDE_LAYOUT_H

#include "metric/layout.h"

// Bindings: Y, Cb and Cr of each
#define CIEDE_REFERENCE 0
#define CIEDE_ENCODE 3

// A difference is summed in these parts of 1.
#define CIEDE_UNIT 4194304.0F

METRIC_STRUCT(ciede_args)
{
    int32_t width, height;
    int32_t chroma_shift_x, chroma_shift_y;
    float black, luma_scale;
    float neutral, chroma_scale;
};

#endif
