#ifndef CVVDP_LAYOUT_H
#define CVVDP_LAYOUT_H

#include "map/layout.h"

// The channels are achromatic, red-green and violet-yellow, all sustained, and achromatic
// transient. In a level of a pyramid, the GPU keeps a pixel's channels together, and the CPU a
// row's.
#define CVVDP_CHANNELS 4

// The blur of the masking reaches this far to each side.
#define CVVDP_BLUR 6

// A band's table has sensitivities at this many luminances. For each luminance and then each
// channel, it holds the logarithm and its rise to the next luminance.
#define CVVDP_LUMINANCES 32

// Bindings of the step from pictures to the pyramid's first level
#define CVVDP_HISTORY 0
#define CVVDP_CURVE 1
#define CVVDP_TAPS 2 // For each distance from the centre, this holds a tap for each channel.
#define CVVDP_FIRST_LEVEL 3

// Bindings of the steps that reduce a level, and that collapse the map's pyramid
#define CVVDP_FROM 0
#define CVVDP_TO 1

// Bindings of a band. The levels are the reference's, then the encode's.
#define CVVDP_FINE 0
#define CVVDP_COARSE 2
#define CVVDP_SENSITIVITY 4
#define CVVDP_DAMAGE 5 // This is bound only for the map.

METRIC_STRUCT(cvvdp_light_args)
{
    metric_linear_args linear;
    // A component emits gain times its signal, within two limits, plus the light of black.
    float gain, least, most, black;
    float hlg_exponent; // This is 0 for other curves.
    float opponent[9];
};

METRIC_STRUCT(cvvdp_level_args)
{
    int32_t width, height;
    // Reducing takes the two columns past the edge as these multiples of the last two, last first.
    float first_beyond[2], second_beyond[2];
    float blur[CVVDP_BLUR + 1];
    float transient;  // This is 0 for still images, and otherwise 1.
    float reciprocal; // This is one over the number of samples.
    float map_weights[CVVDP_CHANNELS], map_share;
};

#endif
