// Compute pipelines, kept for the device's life and cached on disk, and their tuned shapes.
#ifndef METRIC_VULKAN_PIPELINE_H
#define METRIC_VULKAN_PIPELINE_H

#include "vulkan/gpu.h"

#include <metric/feature.h>

struct pipeline {
    struct pipeline *next;
    uint64_t key;
    VkPipeline handle;
    struct metric_shape shape;
    int32_t registers, spilled_bytes; // -1 if unknown
};

// Can be called from several threads at once. The device owns the result.
metric_status pipeline_get(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                           bool statistics, const struct pipeline **pipeline, metric_error *error);
void pipelines_destroy(struct gpu *gpu);

// Covers the pass's area once for each slot.
void pipeline_dispatch(const struct gpu *gpu, VkCommandBuffer commands,
                       const struct pipeline *pipeline, const struct metric_pass *pass,
                       VkDeviceAddress slots, uint32_t slot_count);

// The tuned shape if there is one, else the default.
uint32_t pipeline_best_shape(const struct gpu *gpu, const struct metric_pass *pass);
metric_status pipeline_store_shape(const struct gpu *gpu, const struct metric_pass *pass,
                                   uint32_t shape, metric_error *error);

#endif
