// Sums the 3rd, 6th and 12th powers of the distances, which the largest one scales to below 1. It
// also cuts them off for the map. C twin: sum_powers(), which shares the formulas.
//
// Each invocation takes four samples side by side, in several rows.
//
// Range: a digit is below 2^30, so four fit 32 bits. A picture has at most 2^28 pixels.
#version 450
#include "metric/reduce.glsl"
#include "butteraugli/planes.glsl"

//! shape 128 128 64 0
//! shape 256 256 64 0
//! shape 32 64 64 0 software

const int QUADS = TILE_X / 4;

void main()
{
    int lane = int(gl_LocalInvocationIndex), x = tile_corner().x + 4 * (lane % QUADS);
    int bottom = x < args.width ? min(tile_corner().y + TILE_Y, args.height) : 0;
    plane distances = metric_bound(BUTTERAUGLI_TO);
    float scale = uintBitsToFloat(BUTTERAUGLI_SCALE_BITS(metric_sum_read(BUTTERAUGLI_MAXIMUM)));
    u64vec3 high = u64vec3(0), low = u64vec3(0);
    [[dont_unroll]] for (int y = tile_corner().y + lane / QUADS; y < bottom; y += THREADS / QUADS) {
        vec4 values = load_four_floats(distances, x, y);
        uvec3 row_high = uvec3(0u), row_low = uvec3(0u);
        [[unroll]] for (int i = 0; i < SPECIALISED(4); i++) {
            float value = x + i < args.width ? values[i] : 0.0, cube = scaled_cube(value, scale);
            digits third = digits_of(cube), sixth = digits_of(next_power(cube));
            digits twelfth = digits_of(next_power(next_power(cube)));
            row_high += uvec3(third.high, sixth.high, twelfth.high);
            row_low += uvec3(third.low, sixth.low, twelfth.low);
            if ((args.flags & BUTTERAUGLI_LIMITS_MAP) != 0u && value > BUTTERAUGLI_MAP_LIMIT)
                store_float(distances, x + i, y, BUTTERAUGLI_MAP_LIMIT);
        }
        high += u64vec3(row_high);
        low += u64vec3(row_low);
    }
    metric_sums_begin();
    metric_sums_add(0, high.x);
    metric_sums_add(1, low.x);
    metric_sums_add(2, high.y);
    metric_sums_add(3, low.y);
    metric_sums_add(4, high.z);
    metric_sums_add(5, low.z);
    metric_sums_end(BUTTERAUGLI_POWERS, BUTTERAUGLI_POWER_SUMS);
}
