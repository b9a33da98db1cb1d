// Turns and crops a plane, and scales its rows into 32-bit values. C twin: horizontal() in plain.c.
// Grid: x over new columns, with their padding; y over runs of old rows.
// Range: 16-bit samples times coefficients that add up to 2^14 stay below 2^31, overshoot included.
//! shape 128 64 2 0
#version 450
#include "convert/steps.glsl"

void main()
{
    const int x = position().x, top = position().y * CONVERT_RUN;
    if (x >= args.width || top >= args.height)
        return;
    const int start = table_word(FILTER_STARTS, x);
    ivec4 sums = ivec4(0);
    for (int pair = 0; pair < args.pairs; pair++) {
        const ivec2 weights = coefficients(pair, x);
        const int first = start + 2 * pair, second = min(first + 1, args.last);
        [[unroll]] for (int i = 0; i < CONVERT_RUN; i++) {
            const int y = min(top + i, args.height - 1);
            sums[i] += weights.x * old_sample(first, y) + weights.y * old_sample(second, y);
        }
    }
    [[unroll]] for (int i = 0; i < CONVERT_RUN; i++) {
        if (top + i < args.height)
            metric_u32_out(metric_at(plane(args.to, args.to_stride), 4 * x, top + i)).value =
                uint(convert_horizontal_result(sums[i], args.depths));
    }
}
