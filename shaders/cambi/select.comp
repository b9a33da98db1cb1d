// One round of the exact selection of the largest values: counts one digit of the ranks that share
// the digits found so far. The last round also adds up the values that rank above those.
// C twin: select_digit() in kernels.c.
//
// Range: a value is below 2^38 in units of 2^-24. TILE_X is a multiple of 4.
#version 450
#include "metric/reduce.glsl"
#include "cambi/layout.h"

//! shape 256 256 64 0
//! shape 128 128 32 0
//! shape 32 64 64 0 software
//! constant DIGIT 0 1 2
layout(constant_id = METRIC_ID_PASS) const int DIGIT = 0;
METRIC_ARGUMENTS(cambi_scale_args)

const int GROUP = 16, GROUPS = CAMBI_BINS / GROUP;
shared uint bins[CAMBI_BINS], groups[GROUPS];

// Finds the digit of the `wanted`-th largest rank in an earlier round's histogram, and takes those
// above it from `wanted`. It is -1 if there are no more values than are wanted. C twin: metric_cambi_narrow().
int narrow(int round, inout uint wanted)
{
    int lane = int(gl_LocalInvocationIndex);
    for (int bin = lane; bin < CAMBI_BINS; bin += THREADS)
        bins[bin] = metric_sum_read(round * CAMBI_BINS + bin);
    barrier();
    if (lane < GROUPS) {
        uint sum = 0u;
        for (int i = 0; i < GROUP; i++)
            sum += bins[lane * GROUP + (i + lane & GROUP - 1)];
        groups[lane] = sum;
    }
    barrier();
    int group = GROUPS - 1;
    for (; group >= 0 && groups[group] <= wanted; group--)
        wanted -= groups[group];
    int digit = group * GROUP + GROUP - 1;
    for (; digit >= 0 && bins[digit] <= wanted; digit--)
        wanted -= bins[digit];
    barrier();
    return digit;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex), prefix = 0;
    uint wanted = uint(args.pooled);
    [[unroll]] for (int round = 0; round < DIGIT; round++) {
        int digit = narrow(round, wanted);
        prefix = prefix < 0 || digit < 0 ? -1 : prefix << CAMBI_DIGIT_BITS | digit;
    }
    for (int bin = lane; bin < CAMBI_BINS; bin += THREADS)
        bins[bin] = 0u;
    metric_sums_begin();

    const int ACROSS = TILE_X / 4, SHIFT = (CAMBI_DIGITS - 1 - DIGIT) * CAMBI_DIGIT_BITS;
    const bool LAST = DIGIT == CAMBI_DIGITS - 1;
    int left = int(gl_WorkGroupID.x) * TILE_X + lane % ACROSS * 4, top = int(gl_WorkGroupID.y) * TILE_Y;
    int bottom = left < args.width && (LAST || prefix >= 0) ? min(top + TILE_Y, args.height) : 0;
    plane values = metric_bound(CAMBI_IN);
    uint64_t total = 0ul;
    for (int y = top + lane / ACROSS; y < bottom; y += THREADS / ACROSS) {
        uvec4 four = metric_u32x4(metric_at(values, 4 * left, y)).value;
        [[unroll]] for (int i = 0; i < 4; i++) {
            int rank = int(four[i]) - CAMBI_RANK_BIAS, known = rank >> SHIFT >> CAMBI_DIGIT_BITS;
            if (four[i] == 0u || left + i >= args.width)
                continue;
            if (known == prefix)
                atomicAdd(bins[rank >> SHIFT & CAMBI_BINS - 1], 1u);
            else if (LAST && known > prefix)
                total += uint64_t(uint(rank) & 0x7fffffu | 0x800000u) << ((rank >> 23) - 1);
        }
    }
    if (LAST)
        metric_sums_add(0, total);
    metric_sums_end(CAMBI_TOTAL, LAST ? 1 : 0);
    for (int bin = lane; bin < CAMBI_BINS; bin += THREADS)
        metric_sum_add_own(DIGIT * CAMBI_BINS + bin, uint64_t(bins[bin]));
}
