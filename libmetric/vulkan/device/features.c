#include "vulkan/device/features.h"

#include <string.h>

#define REQUIRED_FEATURES(X)                                                                       \
    X(core, shaderInt64)                                                                           \
    X(v11, storageBuffer16BitAccess)                                                               \
    X(v12, storageBuffer8BitAccess)                                                                \
    X(v12, bufferDeviceAddress)                                                                    \
    X(v12, timelineSemaphore)                                                                      \
    X(v12, hostQueryReset)                                                                         \
    X(v13, synchronization2)                                                                       \
    X(v13, maintenance4)                                                                           \
    X(v13, computeFullSubgroups)

// The feature structs found in a pNext chain. A struct that the chain lacks is NULL.
struct links {
    VkPhysicalDeviceFeatures *core;
    VkPhysicalDeviceVulkan11Features *v11;
    VkPhysicalDeviceVulkan12Features *v12;
    VkPhysicalDeviceVulkan13Features *v13;
};

static void *find_link(const VkPhysicalDeviceFeatures2 *chain, VkStructureType type)
{
    VkBaseOutStructure link = {.pNext = chain->pNext};
    void *at = NULL;
    // Each header is copied, because reading it through another type would break strict aliasing.
    while (link.sType != type && (at = link.pNext))
        memcpy(&link, at, sizeof link);
    return at;
}

static struct links find_links(const VkPhysicalDeviceFeatures2 *chain)
{
    return (struct links){
        (VkPhysicalDeviceFeatures *)&chain->features,
        find_link(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
        find_link(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
        find_link(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
    };
}

void metric_features_init(struct features *features)
{
    *features = (struct features){
        .core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->v11},
        .v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                .pNext = &features->v12},
        .v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                .pNext = &features->v13},
        .v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
    };
}

bool metric_vulkan_enable_features(VkPhysicalDeviceFeatures2 *features)
{
    if (!features)
        return false;
    const struct links links = find_links(features);
    if (!links.v11 || !links.v12 || !links.v13)
        return false;
#define ENABLE(link, name) links.link->name = VK_TRUE;
    REQUIRED_FEATURES(ENABLE)
#undef ENABLE
    // Every Vulkan 1.3 device that has the memory model also has its device scope.
    links.v12->vulkanMemoryModelDeviceScope |= links.v12->vulkanMemoryModel;
    return true;
}

const char *metric_features_missing(const VkPhysicalDeviceFeatures2 *chain)
{
    const struct links links = find_links(chain);
#define CHECK(link, name)                                                                          \
    if (!links.link || !links.link->name)                                                          \
        return #name;
    REQUIRED_FEATURES(CHECK)
#undef CHECK
    return NULL;
}

bool metric_features_allow_device_scope(const VkPhysicalDeviceFeatures2 *chain)
{
    const struct links links = find_links(chain);
    return !links.v12 || !links.v12->vulkanMemoryModel || links.v12->vulkanMemoryModelDeviceScope;
}

bool metric_features_have_float64(const VkPhysicalDeviceFeatures2 *chain)
{
    const struct links links = find_links(chain);
    return links.core->shaderFloat64 && links.v12 && links.v12->shaderSharedInt64Atomics;
}
