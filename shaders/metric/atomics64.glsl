// The atomics of atomics.glsl for `double` and `dvec`. They need float64 and 64-bit atomics on
// shared memory, which a shader declares with the line `//! needs float64`. On a device that lacks
// them, the feature's kernels run instead.
#ifndef METRIC_ATOMICS64_GLSL
#define METRIC_ATOMICS64_GLSL

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "metric/atomics.glsl"

uint64_t metric_f64_bits(double value)
{
    return doubleBitsToUint64(value);
}

double metric_f64_value(uint64_t bits)
{
    return uint64BitsToDouble(bits);
}

METRIC_FLOAT_RULES(metric_f64, uint64_t, double, 0x8000000000000000ul, 0x7ff0000000000000ul,
                   0x8000000000000ul)

#define METRIC_SHARED_FLOAT64(name, count)                                                         \
    METRIC_SHARED_FLOATS(name, count, metric_f64, uint64_t, 1, ~0ul, double, dvec)

#endif
