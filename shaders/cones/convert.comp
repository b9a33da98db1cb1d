// Writes one picture's cones at full size and at half size. C twin: convert_strip().
// The grid covers the half size, and THREADS is TILE_X * TILE_Y.
#version 450
#include "metric/linear.glsl"
#include "common/lanes.glsl"
#include "cones/layout.h"
#include "cones/formula.h"
#include "cones/planes.glsl"

//! shape 128 32 4 0
//! shape 256 64 4 0
//! shape 64 32 2 0 software
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
METRIC_ARGUMENTS(cones_convert_args)

void main()
{
    ivec2 at = tile_corner() + run_start(), corner = 2 * at;
    int width = args.size.width, height = args.size.height;
    if (corner.x >= width || corner.y >= height)
        return;
    vec3 rgb[4];
    metric_linear_quad(args.linear, metric_bound(CONES_TRANSFER),
                       metric_history_picture(metric_bound(CONES_PICTURE), 0), corner.x,
                       args.top + corner.y, WIDE != 0, rgb);
    // An odd last column or row is repeated.
    if (corner.x + 1 == width) {
        rgb[1] = rgb[0];
        rgb[3] = rgb[2];
    }
    bool has_bottom = corner.y + 1 < height;
    if (!has_bottom) {
        rgb[2] = rgb[0];
        rgb[3] = rgb[1];
    }
    vec4 red = vec4(rgb[0].r, rgb[1].r, rgb[2].r, rgb[3].r);
    vec4 green = vec4(rgb[0].g, rgb[1].g, rgb[2].g, rgb[3].g);
    vec4 blue = vec4(rgb[0].b, rgb[1].b, rgb[2].b, rgb[3].b);
    plane full = metric_bound(CONES_FULL), halved = metric_bound(CONES_HALF);
    [[unroll]] for (int cone = 0; cone < SPECIALISED(CONE_COUNT); cone++) {
        precise vec4 quad = CONE_RESPONSE(args, cone, red, green, blue);
        int y = cone * height + corner.y;
        float_pair_out(metric_at(full, 4 * corner.x, y)).value = quad.xy;
        if (has_bottom)
            float_pair_out(metric_at(full, 4 * corner.x, y + 1)).value = quad.zw;
        store_float(halved, at.x, cone * ((height + 1) / 2) + at.y,
                    mean_of_four(quad.x, quad.y, quad.z, quad.w));
    }
}
