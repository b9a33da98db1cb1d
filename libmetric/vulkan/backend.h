// What the rest of the library sees of the Vulkan back end.
#ifndef METRIC_VULKAN_BACKEND_H
#define METRIC_VULKAN_BACKEND_H

#include "core/executor.h"

// Sets the device's GPU and description. METRIC_ERR_NO_DEVICE means that there is none to open.
metric_status vulkan_open(metric_device *device, const struct metric_device_params *params,
                          bool allow_software, metric_error *error);

metric_status vulkan_executor_create(const struct executor_params *params,
                                     struct executor **executor, metric_error *error);
const struct metric_pass_info *vulkan_executor_pass(const struct executor *executor,
                                                    uint32_t index);
metric_status vulkan_executor_store_shape(struct executor *executor, uint32_t pass, uint32_t shape,
                                          metric_error *error);

#endif
