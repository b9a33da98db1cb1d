// What the passes of a conversion share: reading old samples and tables, and storing new samples.
#ifndef CONVERT_STEPS_GLSL
#define CONVERT_STEPS_GLSL

#include "metric/pass.glsl"
#include "convert/layout.h"

METRIC_ARGUMENTS(convert_args)
METRIC_POINTER(two_words_out, writeonly, uvec2, 8);

// The invocation's place in the pass's grid.
ivec2 position()
{
    const int lane = int(gl_LocalInvocationID.x);
    return ivec2(gl_WorkGroupID.xy) * ivec2(TILE_X, TILE_Y) + ivec2(lane % TILE_X, lane / TILE_X);
}

// The steps can be negative, which is how a picture is flipped and turned.
uint64_t old_address(int x, int y)
{
    return args.from + uint64_t(int64_t(x * args.step_x + y * args.step_y));
}

int old_sample(int x, int y)
{
    if (args.depths.wide != 0u)
        return int(uint(metric_u16(old_address(x, y)).value));
    return int(uint(metric_u8(old_address(x, y)).value));
}

int table_word(int row, int index)
{
    return int(metric_u32(args.table + uint64_t(4u * uint(row * args.row_length + index))).value);
}

ivec2 coefficients(int pair, int index)
{
    const int word = table_word(FILTER_PAIRS + pair, index);
    return ivec2(word << 16, word) >> 16;
}

// Changes the depth and range of a run of samples, and stores it. The last run of a row can reach
// into the row's padding.
void store_run(ivec4 samples, int x, int y)
{
    uvec4 levels = uvec4(clamp(samples, 0, args.depths.peak));
    if (args.levels != 0ul) {
        [[unroll]] for (int i = 0; i < CONVERT_RUN; i++)
            levels[i] = uint(metric_u16(args.levels + uint64_t(2u * levels[i])).value);
    } else {
        levels <<= args.depths.added_bits;
    }
    const plane to = plane(args.to, args.to_stride);
    if (args.depths.new_wide != 0u)
        two_words_out(metric_at(to, 2 * x, y)).value = levels.xz | levels.yw << 16;
    else
        metric_u32_out(metric_at(to, x, y)).value =
            levels.x | levels.y << 8 | levels.z << 16 | levels.w << 24;
}

#endif
