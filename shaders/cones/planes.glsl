// Loads and stores for planes of floats.
#ifndef CONES_PLANES_GLSL
#define CONES_PLANES_GLSL

#include "metric/pass.glsl"

METRIC_POINTER(float_pair_out, writeonly, vec2, 8);

float load_float(plane from, int x, int y)
{
    return uintBitsToFloat(metric_word(from, 4 * x, y));
}

// `x` must be a multiple of 4.
vec4 load_four_floats(plane from, int x, int y)
{
    return uintBitsToFloat(metric_u32x4(metric_at(from, 4 * x, y)).value);
}

void store_float(plane to, int x, int y, float value)
{
    metric_u32_out(metric_at(to, 4 * x, y)).value = floatBitsToUint(value);
}

ivec2 tile_corner()
{
    return ivec2(gl_WorkGroupID.xy) * ivec2(TILE_X, TILE_Y);
}

// The invocations stand TILE_X side by side, and each takes a run of rows in its column.
ivec2 run_start()
{
    int lane = int(gl_LocalInvocationIndex);
    return ivec2(lane % TILE_X, lane / TILE_X * (TILE_X * TILE_Y / THREADS));
}

#endif
