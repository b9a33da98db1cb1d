#ifndef VIF_LAYOUT_H
#define VIF_LAYOUT_H

#include "map/layout.h"

#define VIF_SCALES 4
#define VIF_MAX_RADIUS 8
#define VIF_RADIUS(scale) (VIF_MAX_RADIUS >> (scale))
// Each scale's taps are listed from the centre outwards. Each filter adds up to 65536.
// clang-format off
#define VIF_TAPS {                                                                                 \
    {7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},                                          \
    {14692, 12590, 7925, 3663, 1244, 0, 0, 0, 0},                                                  \
    {26386, 16004, 3571, 0, 0, 0, 0, 0, 0},                                                        \
    {43728, 10904, 0, 0, 0, 0, 0, 0, 0}}
// clang-format on

// The variance of the neural noise, in 2^-16 of a squared 8-bit level, and its logarithm.
#define VIF_NOISE (1 << 17)
#define VIF_LOG_NOISE (17 * 2048)
// On the GPU, each segment of 64 mantissas has a straight line whose whole part is their logarithm,
// less that of 2^15. A word is the line's value at 0, modulo 2^12, with 20 bits of fraction. Its
// last 9 bits are also the slope, in units of 2^-12.
#define VIF_SEGMENTS 512
#define VIF_SEGMENT_LENGTH 64
#define VIF_SLOPE_MASK 511U
#define VIF_LOG_FRACTION(word, mantissa)                                                           \
    ((256U * ((mantissa) * (VIF_SLOPE_MASK & (word))) + (word)) >> 20)

// Bindings
#define VIF_REFERENCE 0
#define VIF_ENCODE 1
#define VIF_LOG_TABLE 2
#define VIF_NEXT_REFERENCE 3
#define VIF_NEXT_ENCODE 4
#define VIF_TERMS 5

// For the map, each sample leaves a word: its numerator, below its denominator, in units of 2^-11.
// Where the reference is flat both are 1, and the numerator loses a unit for each VIF_FLAT_STEP of
// the encode's variance. That loss is 4 / 255^2 for each squared 8-bit level.
#define VIF_FLAT_TERM 2048
#define VIF_FLAT_STEP (8 * 65025)

// One scale's sums. The first two are the reference's; there is a numerator for each variant.
#define VIF_FLAT_COUNT 0
#define VIF_DENOMINATOR 1
#define VIF_FLAT_VARIANCE 2
#define VIF_NUMERATOR 3

// A gain limit, in each form that the shader needs.
METRIC_STRUCT(vif_limit)
{
    uint64_t bits, square_bits; // These are the bits of doubles.
    uint32_t square, largest;   // For a whole limit, square * largest just fits 32 bits.
    float rough;
    uint32_t unused;
};

METRIC_STRUCT(vif_args)
{
    vif_limit limits[METRIC_MAX_VARIANTS];
    int32_t width, height;
    uint32_t depth;
    int32_t encodes;
};

#endif
