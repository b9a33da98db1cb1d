// Contention on two arrays of float64.
#version 450
#include "metric/atomics64.glsl"
#include "metric/reduce.glsl"
#include "layout.h"

//! shape 256 1 1 0
//! needs float64
METRIC_SHARED_FLOAT64(first, ELEMENTS)
METRIC_SHARED_FLOAT64(second, ELEMENTS)
#define VECTOR dvec4
#define from_bits uint64BitsToDouble
#define to_bits doubleBitsToUint64
#include "contend.glsl"
