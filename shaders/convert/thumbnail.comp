// The mean luma of each cell of a thumbnail, as one word each. C twin: metric_convert_thumbnail().
// Grid: one workgroup for each cell.
// Range: a cell has at most 512 x 8 samples of 12 bits.
//! shape 64 1 1 0
#version 450
#include "metric/pass.glsl"
#include "convert/layout.h"

METRIC_ARGUMENTS(inspect_args)

shared uint total;

void main()
{
    const uint lane = gl_LocalInvocationID.x;
    const uvec2 cell = gl_WorkGroupID.xy;
    const uint left = thumbnail_left(cell.x, args.width);
    const uint columns = thumbnail_columns(cell.x, args.width);
    if (lane == 0u)
        total = 0u;
    barrier();
    uint sum = 0u;
    for (uint x = lane; x < columns; x += uint(THREADS)) {
        [[unroll]] for (uint k = 0u; k < THUMBNAIL_CELL_ROWS; k++) {
            const uint y = thumbnail_row(cell.y * THUMBNAIL_CELL_ROWS + k, args.height);
            const uint value =
                metric_sample(plane(args.from, args.stride), int(left + x), int(y), args.depth > 8u);
            sum += thumbnail_level(value, args.depth);
        }
    }
    atomicAdd(total, sum);
    barrier();
    if (lane == 0u)
        metric_u32_out(args.to + uint64_t(4u * (cell.y * THUMBNAIL_GRID_X + cell.x))).value =
            total / (columns * THUMBNAIL_CELL_ROWS);
}
