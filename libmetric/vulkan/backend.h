// What the rest of the library sees of the Vulkan back end.
#ifndef METRIC_VULKAN_BACKEND_H
#define METRIC_VULKAN_BACKEND_H

#include "core/executor.h"

struct metric_vulkan_params;

// Sets the device's GPU and description. METRIC_ERR_NO_DEVICE means that there is none to open.
// `borrowed` is the caller's device, or NULL.
metric_status vulkan_open(metric_device *device, const struct metric_device_params *params,
                          const struct metric_vulkan_params *borrowed, metric_error *error);

metric_status vulkan_executor_create(const struct executor_params *params,
                                     struct executor **executor, metric_error *error);
const struct metric_pass_info *vulkan_executor_pass(struct executor *executor, uint32_t index);
metric_status vulkan_executor_store_shape(struct executor *executor, uint32_t pass, uint32_t shape,
                                          metric_error *error);

// How the self-test of its pipelines went: METRIC_OK, METRIC_ERR_MISMATCH, or METRIC_AGAIN if they
// have had none.
metric_status vulkan_executor_verdict(const struct executor *executor, metric_error *error);
// `mismatch` is empty if they passed.
void vulkan_executor_store_verdict(struct executor *executor, const char *mismatch);

#endif
