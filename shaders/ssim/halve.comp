// The next level of one picture's pyramid. C twin: metric_ssim_halve_run() with metric_ssim_dsp_c.
//
// A workgroup stages the samples under its tile, four to a vector. Each invocation then makes a run
// of one row. A shape needs a whole number of runs in TILE_X, and an invocation for each run of the
// tile. With a RUN of 2 or 6, neighbours' vectors lie in different banks.
#version 450
#include "ssim/filter.glsl"

//! shape 128 32 8 2
//! shape 256 32 16 2
//! shape 128 48 16 6
//! shape 256 64 8 2
//! shape 32 16 4 2 software
//! constant SAMPLE_BYTES 1 2 4
layout(constant_id = METRIC_ID_SHAPE_EXTRA) const int RUN = 2;
METRIC_ARGUMENTS(ssim_halve_args)

const int RADIUS = SSIM_HALVE_RADIUS, RUNS = TILE_X / RUN;
const int PITCH = (TILE_X + RADIUS) / 2, STAGED_ROWS = 2 * TILE_Y + 2 * RADIUS - 1;
const int RUN_VECTORS = (RUN + RADIUS) / 2;

shared vec4 staged[STAGED_ROWS * PITCH];

// x is a multiple of 4.
vec4 load_four(plane p, int x, int y)
{
    vec4 levels = vec4(0.0);
    if (x < 0 || x + 4 > args.source.width) {
        [[dont_unroll]] for (int i = 0; i < 4; i++)
            levels = vec4(levels.yzw, load_level(p, reflect_index(x + i, args.source.width), y, args.source.unit));
        return levels;
    }
    uint64_t address = metric_at(p, SAMPLE_BYTES * x, y);
    if (SAMPLE_BYTES == 4)
        return uintBitsToFloat(metric_u32x4(address).value);
    const bool WIDE = SAMPLE_BYTES == 2;
    uvec2 words = WIDE ? metric_u32x2(address).value : uvec2(metric_u32(address).value);
    [[unroll]] for (int i = 0; i < SPECIALISED(4); i++)
        levels[i] = level_of(metric_unpack(words[i / 2], WIDE ? i % 2 : i, WIDE), args.source.unit);
    return levels;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    int left = int(gl_WorkGroupID.x) * TILE_X, top = int(gl_WorkGroupID.y) * TILE_Y;
    plane larger = metric_bound(SSIM_LARGER), smaller = metric_bound(SSIM_SMALLER);
    for (uint at = lane; at < STAGED_ROWS * PITCH; at += THREADS) {
        int y = reflect_index(2 * top - RADIUS + int(at / PITCH), args.source.height);
        staged[at] = load_four(larger, 2 * left - RADIUS + 4 * int(at % PITCH), y);
    }
    barrier();

    int row = lane / RUNS, column = lane % RUNS * RUN;
    if (row >= TILE_Y || 2 * (top + row) >= args.source.height)
        return;
    sum sums[RUN];
    [[unroll]] for (int r = 0; r < RUN; r++)
        sums[r] = sum(SSIM_SAMPLE_OFFSET, 0.0);
    [[dont_unroll]] for (int j = 0; j < SSIM_HALVE_TAPS; j++) {
        vec4 line[RUN_VECTORS];
        [[unroll]] for (int v = 0; v < RUN_VECTORS; v++)
            line[v] = staged[(2 * row + j) * PITCH + column / 2 + v];
        [[unroll]] for (int i = 0; i < SPECIALISED(SSIM_HALVE_TAPS); i++) {
            float weight = args.weights[abs(j - RADIUS)][abs(i - RADIUS)];
            [[unroll]] for (int r = 0; r < RUN; r++)
                sums[r] = sum_add(sums[r], weight, line[(2 * r + i) / 4][(2 * r + i) % 4]);
        }
    }
    [[unroll]] for (int r = 0; r < RUN; r++) {
        if (2 * (left + column + r) < args.source.width)
            store_level(smaller, left + column + r, top + row, sum_end(sums[r], SSIM_SAMPLE_OFFSET));
    }
}
