// Halves one picture's cones. An odd last column or row is repeated. C twin: halve_strip().
// The grid covers the half size, and THREADS is TILE_X * TILE_Y.
#version 450
#include "cones/planes.glsl"
#include "common/lanes.glsl"
#include "cones/layout.h"
#include "cones/formula.h"

//! shape 128 32 4 0
METRIC_ARGUMENTS(cones_size)

void main()
{
    ivec2 at = tile_corner() + run_start(), first = 2 * at, size = ivec2(args.width, args.height);
    if (first.x >= size.x || first.y >= size.y)
        return;
    ivec2 last = min(first + 1, size - 1);
    plane full = metric_bound(CONES_FULL), halved = metric_bound(CONES_HALF);
    [[unroll]] for (int cone = 0; cone < SPECIALISED(CONE_COUNT); cone++) {
        int top = cone * size.y + first.y, bottom = cone * size.y + last.y;
        store_float(halved, at.x, cone * ((size.y + 1) / 2) + at.y,
                    mean_of_four(load_float(full, first.x, top), load_float(full, last.x, top),
                                 load_float(full, first.x, bottom),
                                 load_float(full, last.x, bottom)));
    }
}
