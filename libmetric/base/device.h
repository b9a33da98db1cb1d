// A device holds what scorers and picture pools share: the worker threads, and a GPU if it has one.
#ifndef METRIC_BASE_DEVICE_H
#define METRIC_BASE_DEVICE_H

#include "base/abilities.h"
#include "base/workers.h"

// A block of host memory. `handle` is set if a GPU can copy from it.
struct host_memory {
    uint8_t *data;
    void *handle;
};

struct gpu;

// These functions let code that does not see Vulkan allocate upload memory and close the GPU.
struct gpu_ops {
    metric_status (*allocate)(struct gpu *gpu, size_t size, struct host_memory *memory,
                              metric_error *error);
    void (*release)(struct gpu *gpu, struct host_memory *memory);
    void (*close)(struct gpu *gpu);
};

struct metric_device {
    atomic_uint references;
    struct metric_device_info info;
    enum metric_isa isa;
    struct workers *workers;
    struct gpu *gpu; // This is NULL for a CPU device.
    const struct gpu_ops *gpu_ops;
    struct gpu_abilities gpu_abilities;
    bool may_fall_back; // The CPU may take over, since no GPU was demanded.
    // The caller owns the VkDevice, so pictures are likely to be on the GPU already.
    bool is_borrowed;
};

#endif
