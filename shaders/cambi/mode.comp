// One scale's keys: those of the scale before, halved, then through the mode filter.
// C twin: filter_mode() in kernels.c.
//
// Each invocation walks down two columns, and writes them as one word. TILE_X is 2 * THREADS.
#version 450
#include "metric/pass.glsl"
#include "cambi/layout.h"

//! shape 64 128 8 0
//! shape 32 64 16 0 software
METRIC_ARGUMENTS(cambi_scale_args)

uvec2 mode(uvec2 a, uvec2 b, uvec2 c)
{
    return mix(mix(min(a, min(b, c)), b, equal(b, c)), a, bvec2(uvec2(equal(a, b)) | uvec2(equal(a, c))));
}

// Returns the row's filtered levels.
uvec2 filter_across(plane from, int left, int y, out uvec2 keys)
{
    uvec4 row;
    [[unroll]] for (int i = 0; i < 4; i++)
        row[i] = metric_sample(from, clamp(left - 1 + i, 0, args.width - 1) << args.halving,
                               clamp(y, 0, args.height - 1) << args.halving, true);
    keys = row.yz;
    row &= ~uint(CAMBI_TEXTURED);
    // A repeated edge sample is its own mode, which leaves the first and last column as they are.
    return mode(row.xy, row.yz, row.zw);
}

void main()
{
    int left = 2 * int(gl_GlobalInvocationID.x), top = int(gl_WorkGroupID.y) * TILE_Y;
    if (left >= args.width)
        return;
    plane from = metric_bound(CAMBI_IN), to = metric_bound(CAMBI_OUT);
    uvec2 keys, next_keys;
    uvec2 above = filter_across(from, left, top - 1, keys), here = filter_across(from, left, top, keys);
    for (int y = top; y < min(top + TILE_Y, args.height); y++) {
        uvec2 below = filter_across(from, left, y + 1, next_keys);
        if (y > 0 && y < args.height - 1)
            keys = keys & uint(CAMBI_TEXTURED) | mode(above, here, below);
        metric_u32_out(metric_at(to, 2 * left, y)).value =
            keys.x | (left + 1 < args.width ? keys.y : uint(CAMBI_TEXTURED)) << 16;
        above = here;
        here = below;
        keys = next_keys;
    }
}
