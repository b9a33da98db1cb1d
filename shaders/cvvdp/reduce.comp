// One level of a pyramid from the finer one. C twin: reduce().
//
// Each invocation filters one of the finer columns downwards, into shared memory. So THREADS is
// twice TILE_X, plus 4.
#version 450
#include "metric/tile.glsl"
#include "cvvdp/level.glsl"

//! shape 128 62 8 0
//! shape 128 62 4 0
//! shape 64 30 8 0
//! shape 32 14 4 0 software
METRIC_ARGUMENTS(cvvdp_level_args)

shared vec4 columns[TILE_Y * THREADS];

precise vec4 reduced(vec4 a, vec4 b, vec4 c, vec4 d, vec4 e)
{
    return (0.4 * c + 0.25 * (b + d)) + 0.05 * (a + e);
}

// `origin` is the place of the picture's column 0 in a row of `columns`.
vec4 column_at(int origin, int x)
{
    if (x < args.width)
        return columns[origin + x];
    vec2 weights = x == args.width ? vec2(args.first_beyond[0], args.first_beyond[1])
                                   : vec2(args.second_beyond[0], args.second_beyond[1]);
    precise vec4 beyond =
        weights.x * columns[origin + args.width - 1] + weights.y * columns[origin + args.width - 2];
    return beyond;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(TILE_X, TILE_Y), first = 2 * corner - 2;
    plane from = metric_bound(CVVDP_FROM), to = metric_bound(CVVDP_TO);
    int column = metric_border_index(first.x + lane, args.width, METRIC_BORDER_SYMMETRIC);
    vec4 rows[2 * TILE_Y + 3];
    [[unroll]] for (int i = 0; i < 2 * TILE_Y + 3; i++)
        rows[i] = load_channels(
            from, column, metric_border_index(first.y + i, args.height, METRIC_BORDER_SYMMETRIC));
    [[unroll]] for (int i = 0; i < TILE_Y; i++)
        columns[i * THREADS + lane] = reduced(rows[2 * i], rows[2 * i + 1], rows[2 * i + 2],
                                              rows[2 * i + 3], rows[2 * i + 4]);
    barrier();
    int x = corner.x + lane % (THREADS / 2);
    if (lane % (THREADS / 2) >= TILE_X || 2 * x >= args.width)
        return;
    for (int i = lane / (THREADS / 2); i < TILE_Y && 2 * (corner.y + i) < args.height; i += 2) {
        int origin = i * THREADS - first.x, at = origin + 2 * x;
        store_channels(to, x, corner.y + i,
                       reduced(columns[at - 2], columns[at - 1], columns[at],
                               column_at(origin, 2 * x + 1), column_at(origin, 2 * x + 2)));
    }
}
