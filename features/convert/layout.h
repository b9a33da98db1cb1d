#ifndef FEATURES_CONVERT_LAYOUT_H
#define FEATURES_CONVERT_LAYOUT_H

#include "metric/layout.h"

// A filter's table has rows of one word for each new sample. The first row holds the first old
// sample that is read, and the second a byte shuffle for SIMD. Each further row holds two 16-bit
// coefficients, the earlier one in the low half.
#define FILTER_STARTS 0
#define FILTER_SHUFFLES 1
#define FILTER_PAIRS 2

// An invocation of the horizontal pass makes this many rows. One of the vertical or the copying
// pass makes this many columns.
#define CONVERT_RUN 4

#define THUMBNAIL_GRID_X 32
#define THUMBNAIL_GRID_Y 18
// A sample of each cell's rows is enough, and keeps this far cheaper than reading the picture.
#define THUMBNAIL_CELL_ROWS 8

// The numbers that follow from the old and the new bit depth.
METRIC_STRUCT(convert_depths)
{
    int32_t horizontal_shift, horizontal_limit;
    // The vertical sum is centred on zero, so that it fits 32 bits; `middle` undoes that.
    int32_t vertical_bias, vertical_shift, middle;
    int32_t peak;            // This is the largest sample of the old depth.
    int32_t added_bits;      // The new depth is this much higher.
    uint32_t wide, new_wide; // Each is 1 if a sample takes two bytes.
    uint32_t unused;
};

METRIC_STRUCT(convert_args)
{
    uint64_t from, to;      // These are the addresses of the top left samples.
    uint64_t table;         // This is the address of the filter's table.
    uint64_t levels;        // This is the address of a 16-bit word for each old level, or 0.
    int32_t step_x, step_y; // These are the bytes from one sample of `from` to the next.
    uint32_t to_stride;
    int32_t width, height;     // This is the size of `to`.
    int32_t pairs, row_length; // The table has this many rows of coefficients, of this many words.
    int32_t last;              // This is the last old sample in the filter's direction.
    convert_depths depths;
};

// The arguments of the passes that only read a picture's luma.
METRIC_STRUCT(inspect_args)
{
    uint64_t from, to;
    uint32_t stride, width, height, depth;
};

METRIC_FUNCTION int32_t convert_horizontal_result(int32_t sum, convert_depths depths)
{
    const int32_t value = sum >> depths.horizontal_shift;
    return value < depths.horizontal_limit ? value : depths.horizontal_limit;
}

// The result may lie outside the range of the depth.
METRIC_FUNCTION int32_t convert_vertical_result(int32_t sum, convert_depths depths)
{
    return ((sum + depths.vertical_bias) >> depths.vertical_shift) + depths.middle;
}

// The picture's row that stands for the index-th of all the rows that a thumbnail reads.
METRIC_FUNCTION uint32_t thumbnail_row(uint32_t index, uint32_t height)
{
    return (2U * index + 1U) * height / (2U * THUMBNAIL_GRID_Y * THUMBNAIL_CELL_ROWS);
}

METRIC_FUNCTION uint32_t thumbnail_left(uint32_t column, uint32_t width)
{
    return column * width / THUMBNAIL_GRID_X;
}

// In a narrow picture, cells overlap rather than being empty.
METRIC_FUNCTION uint32_t thumbnail_columns(uint32_t column, uint32_t width)
{
    const uint32_t count = thumbnail_left(column + 1U, width) - thumbnail_left(column, width);
    return count > 0U ? count : 1U;
}

// Twelve bits of each sample leave room for a column's sum in 16 bits.
METRIC_FUNCTION uint32_t thumbnail_level(uint32_t value, uint32_t depth)
{
    return (value << (16U - depth) & 0xffffU) >> 4;
}

// Advances a CRC-32 by one bit of data, which has been added to its lowest bit.
METRIC_FUNCTION uint32_t checksum_step(uint32_t state)
{
    return state >> 1 ^ (state & 1U) * 0xedb88320U;
}

#endif
