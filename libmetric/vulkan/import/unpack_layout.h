#ifndef METRIC_VULKAN_IMPORT_UNPACK_LAYOUT_H
#define METRIC_VULKAN_IMPORT_UNPACK_LAYOUT_H

#include "metric/layout.h"

// What one invocation writes.
#define UNPACK_BYTES 16

METRIC_STRUCT(unpack_args)
{
    uint64_t from, to; // addresses
    uint32_t from_stride, to_stride;
    uint32_t row_bytes, rows; // of what is written
    uint32_t sample_bytes;
    uint32_t step;    // 2 takes every other sample
    uint32_t shift;   // to the right
    uint32_t aligned; // whether each row that is read starts at a multiple of UNPACK_BYTES
};

#endif
