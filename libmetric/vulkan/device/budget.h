// Shares the limit on device memory between a scorer and the pictures that are converted for it.
#ifndef METRIC_VULKAN_DEVICE_BUDGET_H
#define METRIC_VULKAN_DEVICE_BUDGET_H

#include "vulkan/device/gpu.h"

// Returns the bytes that a scorer may take. If `size` is within them, that much stays free of
// pictures from now on, so that a scorer that frees its buffers to grow can get them again.
uint64_t metric_budget_claim_for_scorer(struct gpu *gpu, uint64_t size);
// Returns false if the limit leaves no room.
bool metric_budget_take_for_pictures(struct gpu *gpu, uint64_t size);
void metric_budget_return_from_pictures(struct gpu *gpu, uint64_t size);

#endif
