// Scales the columns of the horizontal pass's result, and changes their depth and range. C twin:
// vertical() in plain.c, then store() in rows.h.
// Grid: x over runs of new samples; y over new rows.
// Range: at 16 bits the sum can wrap, as libswscale's does.
//! shape 128 32 4 0
#version 450
#include "convert/steps.glsl"

ivec4 old_run(int x, int y)
{
    return ivec4(metric_u32x4(old_address(x, y)).value);
}

void main()
{
    const int x = position().x * CONVERT_RUN, y = position().y;
    if (x >= args.width || y >= args.height)
        return;
    const int start = table_word(FILTER_STARTS, y);
    ivec4 sums = ivec4(0);
    for (int pair = 0; pair < args.pairs; pair++) {
        const ivec2 weights = coefficients(pair, y);
        const int first = start + 2 * pair;
        sums += weights.x * old_run(x, first) + weights.y * old_run(x, min(first + 1, args.last));
    }
    [[unroll]] for (int i = 0; i < CONVERT_RUN; i++)
        sums[i] = convert_vertical_result(sums[i], args.depths);
    store_run(sums, x, y);
}
