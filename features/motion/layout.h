#ifndef MOTION_LAYOUT_H
#define MOTION_LAYOUT_H

#include "metric/layout.h"

// The filter's taps are listed from the centre outwards. They add up to 65536.
#define MOTION_TAP0 26386
#define MOTION_TAP1 16004
#define MOTION_TAP2 3571

// Bindings
#define MOTION_EARLIER 0
#define MOTION_LATER 1

METRIC_STRUCT(motion_args)
{
    int32_t width, height, depth;
};

#endif
