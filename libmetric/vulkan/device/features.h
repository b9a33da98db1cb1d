// The Vulkan features that the shaders and the Vulkan executor need.
#ifndef METRIC_VULKAN_DEVICE_FEATURES_H
#define METRIC_VULKAN_DEVICE_FEATURES_H

#include "vulkan/device/instance.h"

// A pNext chain of Vulkan's feature structs, which starts at `core`.
struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
};

void metric_features_init(struct features *features);
// Returns the name of the first needed feature that a chain lacks, or NULL.
const char *metric_features_missing(const VkPhysicalDeviceFeatures2 *chain);
// Our atomics have device scope, which a device with vulkanMemoryModel must enable separately.
bool metric_features_allow_device_scope(const VkPhysicalDeviceFeatures2 *chain);
bool metric_features_have_float64(const VkPhysicalDeviceFeatures2 *chain);

#endif
