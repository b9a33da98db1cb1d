// The least and the greatest of a map's values, by one workgroup. C twin: draw().
// The values are finite, and never subnormal or -0.
#version 450
#include "metric/atomics.glsl"
#include "metric/reduce.glsl"
#include "map/layout.h"

//! shape 256 1 1 0
//! shape 32 1 1 0 software
METRIC_ARGUMENTS(map_args)
METRIC_SHARED_FLOAT32(range, 2)

float block_value(int block)
{
    return uintBitsToFloat(metric_sum_read(METRIC_MAP_BLOCKS + block));
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    float least = block_value(0), most = least;
    if (lane == 0)
        range_store(0u, vec2(least));
    barrier();
    for (int block = lane; block < args.columns * args.rows; block += THREADS) {
        float value = block_value(block);
        least = min(least, value);
        most = max(most, value);
    }
    range_min(0u, least);
    range_max(1u, most);
    barrier();
    if (lane == 0) {
        metric_sum_store(2 * METRIC_MAP_MIN, floatBitsToUint(range_load(0u)));
        metric_sum_store(2 * METRIC_MAP_MAX, floatBitsToUint(range_load(1u)));
    }
}
