#ifndef METRIC_VULKAN_IMPORT_UNPACK_LAYOUT_H
#define METRIC_VULKAN_IMPORT_UNPACK_LAYOUT_H

#include "metric/layout.h"

// One shader invocation writes this many bytes.
#define UNPACK_BYTES 16

METRIC_STRUCT(unpack_args)
{
    uint64_t from, to; // These are device addresses.
    uint32_t from_stride, to_stride;
    uint32_t row_bytes, rows; // These give the size of the destination.
    uint32_t sample_bytes;
    uint32_t step;    // A step of 2 takes every other sample.
    uint32_t shift;   // Samples are shifted right by this many bits.
    uint32_t aligned; // This is 1 if every source row starts at a multiple of UNPACK_BYTES.
};

#endif
