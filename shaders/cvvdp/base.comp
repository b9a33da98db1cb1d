// The base band, by one workgroup. C twin: metric_cvvdp_base(), whose order of sums it keeps: an
// invocation adds up a row from the left, then every invocation adds the rows from the top.
#version 450
#include "metric/reduce.glsl"
#include "cvvdp/level.glsl"

//! shape 64 1 1 0
//! constant DRAWS 0 1
layout(constant_id = METRIC_ID_PASS) const int DRAWS = 0;
METRIC_ARGUMENTS(cvvdp_level_args)

shared vec4 row_sums[THREADS];

// Adds the sums of the rows from `top` on to the total. All invocations call it.
vec4 add_rows(vec4 total, vec4 own, int top)
{
    row_sums[gl_LocalInvocationIndex] = own;
    barrier();
    precise vec4 sum = total;
    for (int i = 0; i < min(THREADS, args.height - top); i++)
        sum += row_sums[i];
    barrier();
    return sum;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    plane ours = metric_bound(CVVDP_FINE), theirs = metric_bound(CVVDP_FINE + 1);
    precise vec4 total = vec4(0.0);
    for (int top = 0; top < args.height; top += THREADS) {
        int y = min(top + lane, args.height - 1);
        precise vec2 sum = vec2(0.0);
        for (int x = 0; x < args.width; x++)
            sum += max(vec2(load_channels(ours, x, y).x, load_channels(theirs, x, y).x), CVVDP_DARKEST);
        total = add_rows(total, sum.xyxy, top);
    }
    precise vec2 background = total.xy * args.reciprocal;
    vec2 inverse = vec2(reciprocal_of(background.x), reciprocal_of(background.y));
    vec4 sensitivity = sensitivities_at(metric_bound(CVVDP_SENSITIVITY), background.x);

    total = vec4(0.0);
    for (int top = 0; top < args.height; top += THREADS) {
        int y = top + lane;
        precise vec4 sum = vec4(0.0);
        for (int x = 0; x < args.width && y < args.height; x++) {
            precise vec4 visible = abs(contrasts_of(load_channels(theirs, x, y), inverse.y) -
                                       contrasts_of(load_channels(ours, x, y), inverse.x)) * sensitivity;
            [[unroll]] for (int c = 0; c < SPECIALISED(CVVDP_CHANNELS); c++)
                sum[c] += energy_of(visible[c]);
            if (DRAWS != 0)
                store_damage(metric_bound(CVVDP_DAMAGE), x, y, pixel_damage(visible, args));
        }
        total = add_rows(total, sum, top);
    }
    precise vec4 means = total * args.reciprocal;
    if (lane < CVVDP_CHANNELS)
        metric_sum_store(2 * lane, floatBitsToUint(means[lane]));
}
