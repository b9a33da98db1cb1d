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
    int32_t registers, spilled_bytes; // Each is -1 if the driver does not report it.
};

// Hashes a pass's code and constants.
uint64_t metric_pass_key(const struct metric_pass *pass);

// Returns the pipeline for a pass in one tile shape, and compiles it on first use. Several threads
// may call this at once. The device owns the result.
metric_status metric_pipeline_get(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  bool statistics, const struct pipeline **pipeline,
                                  metric_error *error);
void metric_pipelines_destroy(struct gpu *gpu);

// Records a dispatch that covers the pass's area once for each slot. A slot holds the buffer
// addresses for one frame and one encode.
void metric_pipeline_dispatch(const struct gpu *gpu, VkCommandBuffer commands,
                              const struct pipeline *pipeline, const struct metric_pass *pass,
                              VkDeviceAddress slots, uint32_t slot_count);

#endif
