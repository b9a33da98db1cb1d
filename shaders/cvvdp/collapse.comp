// Adds the expanded damage of the coarser levels to a level's. C twin: collapse().
#version 450
#include "cvvdp/level.glsl"

//! shape 128 32 4 0
METRIC_ARGUMENTS(cvvdp_level_args)

// Three neighbouring samples of one coarser row.
vec4 load_neighbours(ivec2 at)
{
    plane coarse = metric_bound(CVVDP_FROM);
    ivec2 last = ivec2(args.width, args.height) - 1 >> 1;
    int y = clamp(at.y, 0, last.y);
    return vec4(load_damage(coarse, max(at.x - 1, 0), y), load_damage(coarse, at.x, y),
                load_damage(coarse, min(at.x + 1, last.x), y), 0.0);
}

vec4 expand(vec4 before, vec4 own, vec4 after, int position)
{
    return (position & 1) != 0 ? expand_odd(own, after) : expand_even(before, own, after);
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    ivec2 at = ivec2(gl_WorkGroupID.xy) * ivec2(TILE_X, TILE_Y) + ivec2(lane % TILE_X, lane / TILE_X);
    if (at.x >= args.width || at.y >= args.height)
        return;
    vec4 row = expand(load_neighbours((at >> 1) - ivec2(0, 1)), load_neighbours(at >> 1),
                      load_neighbours((at >> 1) + ivec2(0, 1)), at.y);
    plane level = metric_bound(CVVDP_TO);
    precise float sum = expand(row.xxxx, row.yyyy, row.zzzz, at.x).x + load_damage(level, at.x, at.y);
    store_damage(level, at.x, at.y, sum);
}
