// The blurred absolute difference of two reference frames. C twin: motion_run() with metric_motion_dsp_c.
//
// Each invocation walks down a strip 8 samples wide, with the last five rows of differences in
// registers. A shape's THREADS are TILE_X / 8 side by side, and the rest below each other.
//
// Range: blur() halves its sum to fit 32 bits. A term is below 2^16, and a lane has under 2^16.
#version 450
#include "metric/reduce.glsl"
#include "motion/layout.h"

//! shape 128 128 120 0
//! shape 128 128 240 0
//! shape 64 128 60 0
//! shape 32 64 64 0 software
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
METRIC_ARGUMENTS(motion_args)

const int RUN = 8, SPAN = RUN + 4, ACROSS = TILE_X / RUN, ROWS = TILE_Y * ACROSS / THREADS;
const int PER_WORD = WIDE != 0 ? 2 : 4;

int rows[5][SPAN];

int blur(int p0, int p1, int p2, int p3, int p4, int bits)
{
    int edges = MOTION_TAP2 * (p0 + p4) + (1 << (bits - 1));
    return (MOTION_TAP0 / 2 * p2 + MOTION_TAP1 / 2 * (p1 + p3) + (edges >> 1)) >> (bits - 1);
}

// The run with two samples on each side. Rows are padded, so whole words can always be loaded;
// what lies beyond the edge is replaced after the vertical filter.
void load_span(plane frame, int left, int y, out int samples[SPAN])
{
    const bool wide = WIDE != 0;
    int at = left * 4 / PER_WORD, after = left + RUN < args.width ? at + RUN * 4 / PER_WORD : at;
    uvec4 middle = wide ? metric_u32x4(metric_at(frame, at, y)).value
                        : metric_u32x2(metric_at(frame, at, y)).value.xyxy;
    uint first = metric_word(frame, max(at - 4, 0), y), last = metric_word(frame, after, y);
    [[unroll]] for (int i = 0; i < RUN; i++)
        samples[2 + i] = int(metric_unpack(middle[i / PER_WORD], i % PER_WORD, wide));
    [[unroll]] for (int i = 0; i < 2; i++) {
        samples[i] = int(metric_unpack(first, PER_WORD - 2 + i, wide));
        samples[RUN + 2 + i] = int(metric_unpack(last, i, wide));
    }
}

void shift_in(plane earlier, plane later, int left, int y)
{
    int minuend[SPAN], subtrahend[SPAN];
    y = metric_mirror(y, args.height);
    load_span(earlier, left, y, minuend);
    load_span(later, left, y, subtrahend);
    [[unroll]] for (int i = 0; i < SPAN; i++) {
        [[unroll]] for (int r = 0; r < 4; r++)
            rows[r][i] = rows[r + 1][i];
        rows[4][i] = minuend[i] - subtrahend[i];
    }
}

uint measure_row(int left)
{
    int down[SPAN], inside = args.width - left;
    [[unroll]] for (int i = 0; i < SPAN; i++)
        down[i] = blur(rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i],
                       WIDE != 0 ? args.depth : 8);
    down[0] = left == 0 ? down[4] : down[0];
    down[1] = left == 0 ? down[3] : down[1];
    if (inside < RUN + 2) {
        [[unroll]] for (int i = 3; i < SPAN; i++)
            down[i] = i - 2 == inside ? down[i - 2] : i - 3 == inside ? down[max(i - 4, 0)] : down[i];
    }
    uint sum = 0u;
    [[unroll]] for (int i = 0; i < RUN; i++) {
        int across = blur(down[i], down[i + 1], down[i + 2], down[i + 3], down[i + 4], 16);
        sum += i < inside ? uint(abs(across)) : 0u;
    }
    return sum;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    int left = int(gl_WorkGroupID.x) * TILE_X + lane % ACROSS * RUN;
    int top = int(gl_WorkGroupID.y) * TILE_Y + lane / ACROSS * ROWS;
    plane earlier = metric_bound(MOTION_EARLIER), later = metric_bound(MOTION_LATER);
    uint sum = 0u;
    if (left < args.width && top < args.height) {
        [[unroll]] for (int y = -2; y < 2; y++)
            shift_in(earlier, later, left, top + y);
        // Five rows at a time bring the window back to the same registers.
        const int GROUP = ROWS % 5 == 0 ? 5 : 1;
        [[dont_unroll]] for (int y = top; y < top + ROWS; y += GROUP) {
            [[unroll]] for (int r = 0; r < GROUP; r++) {
                shift_in(earlier, later, left, y + r + 2);
                uint row_sum = measure_row(left);
                sum += y + r < args.height ? row_sum : 0u;
            }
        }
    }
    metric_sums_begin();
    metric_sums_add(0, uint64_t(sum));
    metric_sums_end(0, 1);
}
