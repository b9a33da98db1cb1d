// One invocation for each block of 2x2 samples. C twin: run() in gmsd.c.
#version 450
#include "metric/reduce.glsl"
#include "metric/tile.glsl"
#include "layout.h"

//! shape 128 32 16 0
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
METRIC_ARGUMENTS(gmsd_args)
METRIC_TILE(tile, TILE_X + 4, TILE_Y + 4)

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(TILE_X, TILE_Y);
    ivec2 at = 2 * ivec2(lane % (TILE_X / 2), lane / (TILE_X / 2)), size = {args.width, args.height};
    uint64_t magnitudes[2];
    for (int side = 0; side < 2; side++) {
        tile_load(metric_bound(side), corner - 2, size, WIDE != 0, METRIC_BORDER_ZERO);
        ivec2 sum = ivec2(0);
        for (int i = 0; i < 36; i++)
            sum += (ivec2(i % 6, i / 6) / 2 - 1) * int(tile_at(at.x + i % 6, at.y + i / 6));
        magnitudes[side] = gmsd_magnitude(sum.x, sum.y, args.depth);
        barrier();
    }
    uint64_t loss = all(lessThan(corner + at, size)) ? gmsd_loss(magnitudes[0], magnitudes[1]) : 0;
    metric_sums_begin();
    metric_sums_add(0, loss);
    metric_sums_add(1, loss * loss);
    metric_sums_end(0, 2);
}
