// Contention on an array of float32 and one of float16.
#version 450
#include "metric/atomics.glsl"
#include "metric/reduce.glsl"
#include "layout.h"

//! shape 256 1 1 0
METRIC_SHARED_FLOAT32(first, ELEMENTS)
METRIC_SHARED_FLOAT16(second, ELEMENTS)
#define VECTOR vec4
#define from_bits(bits) uintBitsToFloat(uint(bits))
#define to_bits floatBitsToUint
#include "contend.glsl"
