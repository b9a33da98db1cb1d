// The physical devices: what each offers, and which one a request means.
#ifndef METRIC_VULKAN_ADAPTERS_H
#define METRIC_VULKAN_ADAPTERS_H

#include "core/abilities.h"
#include "vulkan/instance.h"

struct adapter {
    VkPhysicalDevice handle;
    struct metric_device_info info;
    VkPhysicalDeviceProperties properties;
    uint32_t max_subgroup_size;
    struct gpu_abilities abilities;
    uint64_t max_allocation;
};

// The features that we enable, chained from `core`.
struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
};

void features_require(struct features *features);

// The caller frees *adapters.
metric_status adapters_list(const struct instance *instance, struct adapter **adapters,
                            uint32_t *count, metric_error *error);
// With a NULL name, the most capable one.
metric_status adapters_choose(const struct adapter *adapters, uint32_t count, const char *name,
                              bool allow_software, uint32_t *chosen, metric_error *error);

#endif
