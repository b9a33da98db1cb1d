// The squared errors and the activities of one block. C twin: features/xpsnr/rows.c.
//
// An invocation takes 4x4 luma samples at a time, with their chroma. Such a group never straddles
// two blocks. Coordinates are clamped to the picture, and what lies outside it is not added.
//
// Range: a group's activities and its 8-bit errors fit 32 bits.
#version 450
#include "metric/history.glsl"
#include "metric/reduce.glsl"
#include "xpsnr/layout.h"

//! shape 128 1 1 0
//! shape 256 1 1 0
//! shape 64 1 1 0
//! shape 16 1 1 0 software
//! constant WIDE 0 1
//! constant COARSE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
layout(constant_id = METRIC_ID_PASS + 1) const int COARSE = 0;
METRIC_ARGUMENTS(xpsnr_args)

// Four samples from a column that is a multiple of 4. Those past the row are from its padding.
ivec4 load_run(plane p, int x, int y)
{
    if (WIDE != 0) {
        uvec2 words = metric_u32x2(metric_at(p, 2 * x, y)).value;
        return ivec4(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu, words.y >> 16);
    }
    return ivec4(uvec4(metric_word(p, x, y)) >> uvec4(0, 8, 16, 24) & 0xffu);
}

// The same for luma, with clamped coordinates. A cell can reach only one column past the picture.
ivec4 load_luma(plane p, int x, int y)
{
    ivec4 run = load_run(p, x, clamp(y, 0, args.height - 1));
    return mix(run.xxzz, run, lessThan(x + ivec4(0, 1, 2, 3), ivec4(args.width)));
}

ivec2 load_pair(plane p, int x, int y)
{
    ivec2 columns = clamp(ivec2(x, x + 1), 0, args.width - 1);
    y = clamp(y, 0, args.height - 1);
    return ivec2(metric_sample(p, columns.x, y, WIDE != 0), metric_sample(p, columns.y, y, WIDE != 0));
}

// The sum of the magnitudes whose columns lie from `first` up to, but not including, `end`.
uint total_within(ivec4 values, ivec4 columns, int first, int end)
{
    uvec4 kept = uvec4(abs(values)) * uvec4(lessThan(uvec4(columns - first), uvec4(max(end - first, 0))));
    return kept.x + kept.y + kept.z + kept.w;
}

uint64_t group_error(int p, ivec2 corner)
{
    ivec2 shift = p == 0 ? ivec2(0) : ivec2(args.chroma_shift_x, args.chroma_shift_y);
    ivec2 first = corner >> shift;
    ivec2 end = min(corner + 4 >> shift, ivec2(args.width, args.height) + shift >> shift);
    plane ours = metric_history_plane(metric_bound(XPSNR_REFERENCE), 0, p);
    plane theirs = metric_history_plane(metric_bound(XPSNR_ENCODE), 0, p);
    int left = first.x & ~3;
    uint64_t sum = 0ul;
    for (int y = first.y; y < end.y; y++) {
        ivec4 difference = load_run(ours, left, y) - load_run(theirs, left, y);
        if (WIDE == 0) {
            sum += total_within(difference * difference, left + ivec4(0, 1, 2, 3), first.x, end.x);
            continue;
        }
        [[unroll]] for (int i = 0; i < 4; i++)
            sum += left + i >= first.x && left + i < end.x ? uint(difference[i] * difference[i]) : 0u;
    }
    return sum;
}

// 16 times each sample, less its neighbourhood weighted by 1 2 1 in both directions.
uint fine_spatial(plane luma, ivec2 corner)
{
    ivec4 rows[6], smoothed[6];
    [[unroll]] for (int i = 0; i < 6; i++) {
        int y = corner.y - 1 + i;
        rows[i] = load_luma(luma, corner.x, y);
        smoothed[i] = ivec4(load_pair(luma, corner.x - 1, y).x, rows[i].xyz) + 2 * rows[i] +
                      ivec4(rows[i].yzw, load_pair(luma, corner.x + 4, y).x);
    }
    uint sum = 0u;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec4 filtered = 16 * rows[i + 1] - smoothed[i] - 2 * smoothed[i + 1] - smoothed[i + 2];
        if (corner.y + i >= 1 && corner.y + i < args.height - 1)
            sum += total_within(filtered, corner.x + ivec4(0, 1, 2, 3), 1, args.width - 1);
    }
    return sum;
}

// The 6x6 filter is symmetric, so it has three different rows. Each vector is for two cells.
uint coarse_spatial(plane luma, ivec2 corner)
{
    ivec2 far[8], near[8], own[8];
    [[unroll]] for (int i = 0; i < 8; i++) {
        int y = corner.y - 2 + i;
        ivec2 left = load_pair(luma, corner.x - 2, y), right = load_pair(luma, corner.x + 4, y);
        ivec4 run = load_luma(luma, corner.x, y);
        ivec2 outer = ivec2(left.x + run.w, run.x + right.y), inner = run.xz + run.yw;
        ivec2 next = ivec2(left.y + run.z, run.y + right.x);
        far[i] = next + inner;
        near[i] = outer + 2 * next + 3 * inner;
        own[i] = 12 * inner - outer - 3 * next;
    }
    uint sum = 0u;
    [[unroll]] for (int i = 0; i < 4; i += 2) {
        ivec2 cells = own[i + 2] + own[i + 3] - near[i + 1] - near[i + 4] - far[i] - far[i + 5];
        if (corner.y + i >= 2 && corner.y + i < args.height - 2)
            sum += total_within(ivec4(cells, 0, 0), corner.x + ivec4(0, 2, 0, 0), 2, args.width - 2);
    }
    return sum;
}

// Pictures before the first count as zero.
uint group_temporal(plane history, ivec2 corner)
{
    ivec4 rows[4] = ivec4[](ivec4(0), ivec4(0), ivec4(0), ivec4(0));
    for (int age = 0; age < metric_history_length(history); age++) {
        plane luma = metric_history_plane(history, age, 0);
        [[unroll]] for (int i = 0; i < 4; i++)
            rows[i] += (age == 1 ? -args.order : 1) * load_luma(luma, corner.x, corner.y + i);
    }
    uint sum = 0u;
    [[unroll]] for (int i = 0; i < 4; i += 1 + COARSE) {
        ivec4 values = rows[i];
        if (COARSE != 0) {
            values += rows[i | 1];
            values = ivec4(values.x + values.y, 0, values.z + values.w, 0);
        }
        if (corner.y + i < args.height)
            sum += total_within(values, corner.x + ivec4(0, 1, 2, 3), 0, args.width);
    }
    return sum;
}

void main()
{
    ivec2 block = ivec2(gl_WorkGroupID.xy), origin = block * args.block;
    ivec2 groups = min(ivec2(args.block), ivec2(args.width, args.height) - origin) + 3 >> 2;
    plane history = metric_bound(XPSNR_REFERENCE), luma = metric_history_plane(history, 0, 0);
    uint64_t sums[XPSNR_SUMS] = uint64_t[](0ul, 0ul, 0ul, 0ul, 0ul);
    for (int g = int(gl_LocalInvocationIndex); g < groups.x * groups.y; g += THREADS) {
        ivec2 corner = origin + 4 * ivec2(g % groups.x, g / groups.x);
        [[unroll]] for (int p = 0; p < 3; p++) {
            if (p < args.planes)
                sums[p] += group_error(p, corner);
        }
        if (metric_is_first_encode()) {
            sums[XPSNR_SPATIAL] += COARSE != 0 ? coarse_spatial(luma, corner) : fine_spatial(luma, corner);
            sums[XPSNR_TEMPORAL] += group_temporal(history, corner);
        }
    }
    metric_sums_begin();
    [[unroll]] for (int s = 0; s < XPSNR_SUMS; s++)
        metric_sums_add(s, sums[s]);
    metric_sums_end((block.y * args.columns + block.x) * XPSNR_SUMS, XPSNR_SUMS);
}
