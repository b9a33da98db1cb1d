// Which of its shapes a pass runs in on a device.
#ifndef METRIC_VULKAN_DEVICE_TUNING_H
#define METRIC_VULKAN_DEVICE_TUNING_H

#include "vulkan/device/gpu.h"

// The tuned shape if there is one, else the default.
uint32_t metric_tuning_best_shape(struct gpu *gpu, const struct metric_pass *pass);
metric_status metric_tuning_store(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  metric_error *error);

#endif
