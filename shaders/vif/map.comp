// Adds up one scale's numerators and denominators in each block. C twin: block_terms().
//
// Range: a block has at most 64 * 64 terms below 2^16.
#version 450
#include "map/gather.glsl"

//! shape 64 16 4 0

i64vec2 map_terms(map_span across, map_span down)
{
    plane terms = metric_bound(MAP_SAMPLES);
    uvec2 sums = uvec2(0u);
    for (int y = down.first; y < down.end; y++) {
        for (int x = across.first; x < across.end; x++) {
            uint word = metric_word(terms, 4 * x, y);
            sums += uvec2(word & 0xffffu, word >> 16);
        }
    }
    return i64vec2(sums);
}
