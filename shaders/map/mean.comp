// Adds the weighted mean of a layer of floats to each block's numerator. C twin: mean_terms().
//
// Range: a sample has 32 bits. Scaling by a power of two is exact, and the conversion truncates.
#version 450
#include "map/gather.glsl"

//! shape 64 16 4 0

i64vec2 map_terms(map_span across, map_span down)
{
    plane samples = metric_bound(MAP_SAMPLES);
    int64_t sum = 0l;
    for (int y = down.first; y < down.end; y++) {
        for (int x = across.first; x < across.end; x++)
            sum += int64_t(int(uintBitsToFloat(metric_word(samples, 4 * x, y)) * args.unit));
    }
    return i64vec2(sum / int64_t(map_area(across, down)) * int64_t(args.weight), 0l);
}
