// The mean loss of each block's pixels. C twin: block_loss().
//
// Range: a block has at most 4096 pixels, so the sum of their losses fits 32 bits.
#version 450
#include "map/gather.glsl"
#include "cvvdp/level.glsl"

//! shape 64 16 4 0

i64vec2 map_terms(map_span across, map_span down)
{
    plane damage = metric_bound(MAP_SAMPLES);
    uint sum = 0u;
    for (int y = down.first; y < down.end; y++) {
        for (int x = across.first; x < across.end; x++)
            sum += floatBitsToUint(pixel_loss(load_damage(damage, x, y))) - CVVDP_ROUNDER_BITS;
    }
    return i64vec2(int64_t(scaled_block_loss(float(sum), float(map_area(across, down)))), 0l);
}
