// Resamples to the working size and to 10 bits, removes dither, and marks what is not flat.
// C twin: prepare() in kernels.c. Its one sum counts the samples beyond the bit depth.
//
// A workgroup takes a tile of the working size through four stages, between two shared arrays.
// TILE_X and TILE_Y are even.
#version 450
#include "metric/reduce.glsl"
#include "cambi/layout.h"

//! shape 256 56 40 0
//! shape 128 56 24 0
//! shape 32 24 24 0 software
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
METRIC_ARGUMENTS(cambi_prepare_args)

// The mask's margin before, and after it one more for each of two look-aheads.
const int BEFORE = CAMBI_MASK_RADIUS, PITCH = TILE_X + 2 * BEFORE + 2, ROWS = TILE_Y + 2 * BEFORE + 2;
shared uint first[(ROWS + 1) * PITCH + 1], second[(ROWS + 1) * PITCH + 1];

uint load_level(plane picture, plane table, int x, int y)
{
    x = int(metric_word(table, 4 * clamp(x, 0, args.width - 1), 0));
    y = int(metric_word(table, 4 * (args.width + clamp(y, 0, args.height - 1)), 0));
    uint value = min(metric_sample(picture, x, y, WIDE != 0), (1u << args.depth) - 1u);
    return ((value << 11 >> args.depth) + 1u) >> 1;
}

// The tile's share of the whole picture, since resampling may skip a bad sample.
uint count_oversized(plane picture, int lane)
{
    ivec2 size = ivec2(args.picture_width, args.picture_height), tiles = ivec2(gl_NumWorkGroups.xy);
    ivec2 from = size * ivec2(gl_WorkGroupID.xy) / tiles, to = size * ivec2(gl_WorkGroupID.xy + 1u) / tiles;
    uint count = 0u;
    for (int y = from.y + lane / 32; y < to.y; y += THREADS / 32) {
        for (int x = from.x + lane % 32; x < to.x; x += 32)
            count += min(metric_sample(picture, x, y, true) >> args.depth, 1u);
    }
    return count;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    int left = int(gl_WorkGroupID.x) * TILE_X, top = int(gl_WorkGroupID.y) * TILE_Y;
    plane picture = metric_bound(CAMBI_IN), table = metric_bound(CAMBI_TABLE), keys = metric_bound(CAMBI_OUT);

    for (int i = lane; i < ROWS * PITCH; i += THREADS)
        first[i] = load_level(picture, table, left - BEFORE + i % PITCH, top - BEFORE + i / PITCH);
    barrier();
    for (int i = lane; i < ROWS * PITCH; i += THREADS)
        second[i] = args.dithered != 0 ? (first[i] + first[i + 1] + first[i + PITCH] + first[i + PITCH + 1]) >> 2
                                       : first[i];
    barrier();
    for (int i = lane; i < ROWS * PITCH; i += THREADS) {
        uint x = uint(left - BEFORE + i % PITCH), y = uint(top - BEFORE + i / PITCH);
        bool is_flat = second[i] == second[i + 1] && second[i] == second[i + PITCH];
        first[i] = is_flat && x < uint(args.width) && y < uint(args.height) ? 1u : 0u;
    }
    barrier();
    // Each kept column's count along the row goes above its level.
    int kept_columns = TILE_X >> args.halving;
    for (int i = lane; i < ROWS * TILE_X >> args.halving; i += THREADS) {
        int at = (i << args.halving) / TILE_X * PITCH + (i << args.halving) % TILE_X;
        uint count = 0u;
        [[unroll]] for (int k = 0; k <= 2 * BEFORE; k++)
            count += first[at + k];
        second[at + BEFORE] += count << 16;
    }
    barrier();
    for (int i = lane; i < kept_columns * (TILE_Y >> args.halving); i += THREADS) {
        int x = (i << args.halving) % TILE_X, y = (i << args.halving) / TILE_X << args.halving;
        uint count = 0u;
        [[unroll]] for (int k = 0; k <= 2 * BEFORE; k++)
            count += second[(y + k) * PITCH + x + BEFORE] >> 16;
        uint key = second[(y + BEFORE) * PITCH + x + BEFORE] & 0xffffu |
                   (count > uint(args.threshold) ? 0u : CAMBI_TEXTURED);
        if (left + x < args.width && top + y < args.height)
            metric_u16_out(metric_at(keys, 2 * (left + x >> args.halving), top + y >> args.halving)).value = uint16_t(key);
    }

    if (WIDE != 0) {
        metric_sums_begin();
        metric_sums_add(0, uint64_t(args.depth < 16 ? count_oversized(picture, lane) : 0u));
        metric_sums_end(0, 1);
    }
}
