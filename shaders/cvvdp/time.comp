// From a window of pictures to the four channels. C twin: filter_in_time().
//
// An invocation walks one pixel through the frames of a batch, and keeps the window in registers.
// So it converts each picture once, and not once for every tap. THREADS is TILE_X times TILE_Y.
#version 450
#include "metric/linear.glsl"
#include "cvvdp/level.glsl"

//! shape 128 32 4 0
//! shape 128 64 2 0
//! shape 256 32 8 0
//! shape 64 32 2 0 software
//! constant WIDE 0 1
//! constant HALF 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30
layout(constant_id = METRIC_ID_PASS) const int WIDE = 0;
layout(constant_id = METRIC_ID_PASS + 1) const int HALF = 0;
METRIC_ARGUMENTS(cvvdp_light_args)

vec3 opponents_of(vec3 signal)
{
    precise vec3 light = signal, planes;
    if (args.hlg_exponent != 0.0)
        light *= hlg_gain(light.r, light.g, light.b, args.hlg_exponent);
    [[unroll]] for (int c = 0; c < SPECIALISED(3); c++)
        light[c] = emitted(light[c], args.gain, args.least, args.most, args.black);
    [[unroll]] for (int c = 0; c < SPECIALISED(3); c++)
        planes[c] = (args.opponent[3 * c] * light.r + args.opponent[3 * c + 1] * light.g) +
                    args.opponent[3 * c + 2] * light.b;
    return planes;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    int x = int(gl_WorkGroupID.x) * TILE_X + lane % TILE_X;
    int y = int(gl_WorkGroupID.y) * TILE_Y + lane / TILE_X;
    if (x >= args.linear.width || y >= args.linear.height)
        return;
    plane curve = metric_bound(CVVDP_CURVE), taps = metric_bound(CVVDP_TAPS);
    vec3 window[2 * HALF + 1]; // This is indexed by age.
    [[unroll]] for (int i = 0; i <= 2 * HALF; i++)
        window[i] = vec3(0.0);
    uint slot = gl_WorkGroupID.z;
    // The first frame of the walk fills the window from its history.
    [[dont_unroll]] for (int age = 2 * HALF;; age--) {
        [[unroll]] for (int i = 2 * HALF; i > 0; i--)
            window[i] = window[i - 1];
        metric_picture from =
            metric_history_picture(metric_bound_in(slot, CVVDP_HISTORY), max(age, 0));
        window[0] = opponents_of(metric_linear_pixel(args.linear, curve, from, x, y, WIDE != 0));
        if (age > 0)
            continue;
        precise vec4 sum = load_channels(taps, 0, 0) * window[HALF].xyzx;
        [[unroll]] for (int m = 1; m <= HALF; m++) {
            precise vec3 pair = window[HALF - m] + window[HALF + m];
            sum += load_channels(taps, m, 0) * pair.xyzx;
        }
        store_channels(metric_bound_in(slot, CVVDP_FIRST_LEVEL), x, y, sum);
        slot = metric_next_slot(slot);
        if (slot == 0u)
            break;
    }
}
