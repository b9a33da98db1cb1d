// Compute pipelines, kept for the device's life and cached on disk.
#ifndef METRIC_VULKAN_DEVICE_PIPELINE_H
#define METRIC_VULKAN_DEVICE_PIPELINE_H

#include "vulkan/device/gpu.h"

#include <metric/feature.h>

struct pipeline {
    struct pipeline *next;
    uint64_t key;
    VkPipeline handle;
    struct metric_shape shape;
    int32_t registers, spilled_bytes; // -1 if unknown
};

// Hashes a pass's code and constants.
uint64_t metric_pass_key(const struct metric_pass *pass);

// Can be called from several threads at once. The device owns the result.
metric_status metric_pipeline_get(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  bool statistics, const struct pipeline **pipeline,
                                  metric_error *error);
void metric_pipelines_destroy(struct gpu *gpu);

// Covers the pass's area once for each slot.
void metric_pipeline_dispatch(const struct gpu *gpu, VkCommandBuffer commands,
                              const struct pipeline *pipeline, const struct metric_pass *pass,
                              VkDeviceAddress slots, uint32_t slot_count);

#endif
