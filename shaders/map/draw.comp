// Each block's value: its cell's quotient in binary64, rounded to binary32. C twin: draw().
// Vulkan's own division is not exact, so this one is done in integers.
//
// Range: a quotient that is not 0 lies between 2^-63 and 2^63, so it is a normal float.
#version 450
#include "metric/reduce.glsl"
#include "metric/soft.glsl"
#include "map/cells.glsl"

//! shape 64 16 4 0

uint quotient_bits(int64_t numerator, int64_t denominator)
{
    if (numerator == 0l)
        return 0u;
    soft value = soft_divide(soft_round(uint64_t(abs(numerator)), 0, 53),
                             soft_round(uint64_t(denominator), 0, 53));
    value = soft_round(value.significand, value.exponent, 24);
    return (numerator < 0l ? 1u << 31 : 0u) | uint(value.exponent + 52 + 127) << 23 |
           uint(value.significand >> 29) & 0x7fffffu;
}

void main()
{
    ivec2 block;
    if (!map_find_block(block))
        return;
    map_cell_pointer cell = map_cell_at(block);
    metric_sum_store(2 * (METRIC_MAP_BLOCKS + block.y * args.columns + block.x),
                     quotient_bits(cell.value.numerator, cell.value.denominator));
}
