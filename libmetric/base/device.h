// What scorers and picture pools share: threads, and the GPU behind an interface.
#ifndef METRIC_BASE_DEVICE_H
#define METRIC_BASE_DEVICE_H

#include "base/abilities.h"
#include "base/workers.h"

// Host memory; `handle` is set if a GPU can copy from it.
struct host_memory {
    uint8_t *data;
    void *handle;
};

struct gpu;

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
    struct gpu *gpu; // NULL for the CPU
    const struct gpu_ops *gpu_ops;
    struct gpu_abilities gpu_abilities;
    bool may_fall_back; // The CPU may take over, since no GPU was demanded.
    bool is_borrowed;   // The caller owns the GPU, so its pictures are likely to be there.
};

metric_device *metric_device_ref(metric_device *device);

#endif
