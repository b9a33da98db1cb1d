// Each block's squared error and number of samples. C twin: block_error().
//
// Range: a block has at most 2^12 squares below 2^32. It starts at a whole word.
#version 450
#include "map/gather.glsl"

//! shape 64 16 4 0
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;

const int PER_WORD = WIDE != 0 ? 2 : 4;

i64vec2 map_terms(map_span across, map_span down)
{
    plane reference = metric_bound(MAP_SAMPLES), encode = metric_bound(MAP_OTHER_SAMPLES);
    uint64_t sum = 0ul;
    for (int y = down.first; y < down.end; y++) {
        for (int x = across.first; x < across.end; x += PER_WORD) {
            uint ours = metric_word(reference, x * 4 / PER_WORD, y);
            uint theirs = metric_word(encode, x * 4 / PER_WORD, y);
            [[unroll]] for (int i = 0; i < PER_WORD; i++) {
                uint difference = metric_unpack(ours, i, WIDE != 0) - metric_unpack(theirs, i, WIDE != 0);
                sum += uint64_t(x + i < across.end ? difference * difference : 0u);
            }
        }
    }
    return i64vec2(sum, map_area(across, down));
}
