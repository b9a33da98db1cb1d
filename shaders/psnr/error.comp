// The squared error of one plane. C twin: psnr_run() with metric_psnr_dsp_c.
//
// Each invocation takes 16 samples of a row at a time. A shape's THREADS are TILE_X / 16 side by
// side, and the rest below each other.
//
// Range: a square is below 2^32, and 16 of them from 8-bit samples are below 2^20.
#version 450
#include "metric/reduce.glsl"
#include "psnr/layout.h"

//! shape 128 256 64 0
//! shape 256 512 64 0
//! shape 32 64 64 0 software
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
METRIC_ARGUMENTS(psnr_args)

const int RUN = 16, ACROSS = TILE_X / RUN, PER_WORD = WIDE != 0 ? 2 : 4, PER_LOAD = 4 * PER_WORD;

void main()
{
    int lane = int(gl_LocalInvocationIndex), top = int(gl_WorkGroupID.y) * TILE_Y;
    int left = int(gl_WorkGroupID.x) * TILE_X + lane % ACROSS * RUN;
    int bottom = left < args.width ? min(top + TILE_Y, args.height) : 0;
    plane reference = metric_bound(PSNR_REFERENCE), encode = metric_bound(PSNR_ENCODE);
    uint64_t sum = 0ul;
    for (int y = top + lane / ACROSS; y < bottom; y += THREADS / ACROSS) {
        uint narrow_sum = 0u;
        [[unroll]] for (int first = 0; first < RUN; first += PER_LOAD) {
            int at = (left + first) * 4 / PER_WORD;
            uvec4 ours = metric_u32x4(metric_at(reference, at, y)).value;
            uvec4 theirs = metric_u32x4(metric_at(encode, at, y)).value;
            [[unroll]] for (int i = 0; i < PER_LOAD; i++) {
                uint difference = metric_unpack(ours[i / PER_WORD], i % PER_WORD, WIDE != 0) -
                                  metric_unpack(theirs[i / PER_WORD], i % PER_WORD, WIDE != 0);
                uint square = left + first + i < args.width ? difference * difference : 0u;
                if (WIDE != 0)
                    sum += uint64_t(square);
                else
                    narrow_sum += square;
            }
        }
        sum += uint64_t(narrow_sum);
    }
    metric_sums_begin();
    metric_sums_add(0, sum);
    metric_sums_end(0, 1);
}
