#ifndef MAP_LAYOUT_H
#define MAP_LAYOUT_H

#include "metric/layout.h"

// Bindings. The spans are a map_span for each column of blocks, then one for each row.
#define MAP_CELLS 0
#define MAP_SPANS 1
#define MAP_SAMPLES 2
#define MAP_OTHER_SAMPLES 3

// A block's value is their quotient. Both stay below 2^63 in size, and the denominator ends above
// 0.
METRIC_STRUCT(map_cell)
{
    int64_t numerator, denominator;
};

// The samples of a layer that belong to a block, along one axis. There is at least one.
METRIC_STRUCT(map_span)
{
    int32_t first, end;
};

METRIC_STRUCT(map_args)
{
    map_cell start;        // what the first layer adds to
    int32_t columns, rows; // of blocks
    int32_t layer;
    int32_t weight; // The layer's weight.
    float unit;     // The layer's unit.
    int32_t unused;
};

#endif
