// Copies out a tile that holds the whole picture and a margin.
#version 450
#include "metric/reduce.glsl"
#include "metric/tile.glsl"
#include "layout.h"

//! shape 32 16 16 0
METRIC_ARGUMENTS(toolkit_args)
METRIC_TILE(tile, TILE_X + 2 * TILE_MARGIN, TILE_Y + 2 * TILE_MARGIN)

void main()
{
    ivec2 size = ivec2(args.width, args.height), whole = size + 2 * TILE_MARGIN;
    tile_load(metric_bound(0), ivec2(-TILE_MARGIN), size, args.wide != 0, args.border);
    for (int i = int(gl_LocalInvocationIndex); i < whole.x * whole.y; i += THREADS)
        metric_sum_add_own(i, tile_at(i % whole.x, i / whole.x));
}
