// Opens a Vulkan device for the rest of the library, which does not see Vulkan's headers.
#ifndef METRIC_VULKAN_DEVICE_OPEN_H
#define METRIC_VULKAN_DEVICE_OPEN_H

#include "base/device.h"

struct metric_vulkan_params;

// Sets the device's GPU and description. METRIC_ERR_NO_DEVICE means that there is none to open.
// `borrowed` is the caller's device, or NULL.
metric_status metric_vulkan_open(metric_device *device, const struct metric_device_params *params,
                                 const struct metric_vulkan_params *borrowed, metric_error *error);

#endif
