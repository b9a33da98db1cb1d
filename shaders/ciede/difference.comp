// The sum of a picture's CIEDE2000 differences. C twin: ciede_run(), which shares the formula.
//
// A shape's THREADS are TILE_X side by side, and the rest below each other.
//
// Range: a difference is below 2^31, and a picture has at most 2^28 pixels.
#version 450
#include "metric/reduce.glsl"
#include "common/lanes.glsl"
#include "ciede/layout.h"
#include "ciede/formula.h"

//! shape 128 32 64 0
//! shape 256 64 32 0
//! shape 64 32 32 0
//! shape 32 32 32 0 software
//! constant WIDE 0 1
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
METRIC_ARGUMENTS(ciede_args)

struct picture {
    plane y, cb, cr;
};

picture bound_picture(int first)
{
    return picture(metric_bound(first), metric_bound(first + 1), metric_bound(first + 2));
}

vec3 load_pixel(picture from, int x, int y)
{
    int chroma_x = x >> args.chroma_shift_x, chroma_y = y >> args.chroma_shift_y;
    return vec3(metric_sample(from.y, x, y, WIDE != 0),
                metric_sample(from.cb, chroma_x, chroma_y, WIDE != 0),
                metric_sample(from.cr, chroma_x, chroma_y, WIDE != 0));
}

void main()
{
    int lane = int(gl_LocalInvocationIndex), top = int(gl_WorkGroupID.y) * TILE_Y;
    int x = int(gl_WorkGroupID.x) * TILE_X + lane % TILE_X;
    int bottom = x < args.width ? min(top + TILE_Y, args.height) : 0;
    picture reference = bound_picture(CIEDE_REFERENCE), encode = bound_picture(CIEDE_ENCODE);
    ciede_args format = args;
    uint64_t sum = 0ul;
    [[dont_unroll]] for (int y = top + lane / TILE_X; y < bottom; y += THREADS / TILE_X) {
        vec3 ours = load_pixel(reference, x, y), theirs = load_pixel(encode, x, y);
        if (ours != theirs)
            sum += uint(colour_difference(to_lab(format, ours.x, ours.y, ours.z),
                                          to_lab(format, theirs.x, theirs.y, theirs.z)));
    }
    metric_sums_begin();
    metric_sums_add(0, sum);
    metric_sums_end(0, 1);
}
