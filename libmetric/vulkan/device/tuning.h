// Chooses and stores the tile shape that a pass uses on a device.
#ifndef METRIC_VULKAN_DEVICE_TUNING_H
#define METRIC_VULKAN_DEVICE_TUNING_H

#include "vulkan/device/gpu.h"

// Returns the index of the tuned shape, or of the default one if the pass has not been tuned.
uint32_t metric_tuning_best_shape(struct gpu *gpu, const struct metric_pass *pass);
metric_status metric_tuning_store(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  metric_error *error);

#endif
