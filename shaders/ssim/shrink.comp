// The means of one picture's squares of samples. C twin: metric_ssim_shrink_run() with metric_ssim_dsp_c.
//
// Each invocation makes one mean. TILE_X * TILE_Y is THREADS.
#version 450
#include "ssim/filter.glsl"

//! shape 128 32 4 0
//! shape 256 32 8 0
//! shape 32 32 1 0 software
//! constant SAMPLE_BYTES 1 2
METRIC_ARGUMENTS(ssim_shrink_args)

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    int x = int(gl_WorkGroupID.x) * TILE_X + lane % TILE_X, y = int(gl_WorkGroupID.y) * TILE_Y + lane / TILE_X;
    if (x >= args.width || y >= args.height)
        return;
    plane larger = metric_bound(SSIM_LARGER);
    int left = args.factor * x - args.factor / 2, top = args.factor * y - args.factor / 2;
    sum total = sum(SSIM_SAMPLE_OFFSET, 0.0);
    for (int j = 0; j < args.factor; j++) {
        int row = reflect_index(top + j, args.source.height);
        for (int i = 0; i < args.factor; i++)
            total = sum_add(total, args.weight, load_level(larger, reflect_index(left + i, args.source.width), row, 1.0));
    }
    store_level(metric_bound(SSIM_SMALLER), x, y, sum_end(total, SSIM_SAMPLE_OFFSET));
}
