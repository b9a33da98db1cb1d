// Turns and crops a plane that keeps its size, and changes its depth and range. C twin: rows.h.
// Grid: x over runs of new samples; y over rows.
//! shape 128 32 4 0
#version 450
#include "convert/steps.glsl"

void main()
{
    const int x = position().x * CONVERT_RUN, y = position().y;
    if (x >= args.width || y >= args.height)
        return;
    ivec4 samples;
    [[unroll]] for (int i = 0; i < CONVERT_RUN; i++)
        samples[i] = old_sample(min(x + i, args.width - 1), y);
    store_run(samples, x, y);
}
