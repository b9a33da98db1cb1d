// Creates an instance and a logical device of our own.
#include "vulkan/device/gpu.h"

#include <stdlib.h>

enum {
    MAX_EXTENSIONS = 4
};

static metric_status choose_adapter(struct gpu *gpu, const char *name, uint32_t minor,
                                    bool allow_software, metric_error *error)
{
    struct adapter *adapters;
    uint32_t count, chosen = 0;
    TRY(metric_adapters_list(&gpu->instance, &adapters, &count, error));
    const metric_status status =
        metric_adapters_choose(adapters, count, name, allow_software, &chosen, error);
    gpu->adapter = adapters[chosen];
    free(adapters);
    TRY(status);
    const struct metric_device_info *info = &gpu->adapter.info;
    // The loader accepts a request for any version, so the device has to be asked.
    if (gpu->adapter.properties.apiVersion < VK_MAKE_API_VERSION(0, 1, minor, 0))
        return FAIL(error, METRIC_ERR_NO_DEVICE, "%s offers Vulkan %u.%u, not 1.%u", info->name,
                    info->vulkan_major, info->vulkan_minor, minor);
    return METRIC_OK;
}

static bool find_family(const struct adapter *adapter, VkQueueFlags with, VkQueueFlags without,
                        struct queue *queue)
{
    for (uint32_t f = 0; f < adapter->family_count; f++) {
        const VkQueueFlags flags = adapter->families[f].queueFlags;
        if (flags & with && !(flags & without)) {
            *queue = (struct queue){.family = f};
            return true;
        }
    }
    return false;
}

static metric_status choose_queues(struct gpu *gpu, metric_error *error)
{
    const struct adapter *adapter = &gpu->adapter;
    struct queue *compute = &gpu->queues[QUEUE_COMPUTE], *upload = &gpu->queues[QUEUE_UPLOAD];
    // A family without graphics does not hold up the desktop.
    if (!find_family(adapter, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT, compute) &&
        !find_family(adapter, VK_QUEUE_COMPUTE_BIT, 0, compute))
        return FAIL(error, METRIC_ERR_NO_DEVICE, "%s has no compute queue", adapter->info.name);
    const VkQueueFlags other_work = ~(VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT);
    if (!find_family(adapter, VK_QUEUE_TRANSFER_BIT, other_work, upload))
        *upload = *compute;
    gpu->queues[QUEUE_INTAKE] = (struct queue){
        .family = compute->family, .index = adapter->families[compute->family].queueCount > 1};
    return METRIC_OK;
}

// Every extension is optional, so this enables the wanted ones that the device offers.
static metric_status choose_extensions(struct gpu *gpu, const char *names[MAX_EXTENSIONS],
                                       uint32_t *name_count, metric_error *error)
{
    static const char *const wanted[MAX_EXTENSIONS] = {
        VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, "VK_KHR_portability_subset",
        VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    const PFN_vkEnumerateDeviceExtensionProperties list =
        gpu->instance.EnumerateDeviceExtensionProperties;
    uint32_t count;
    TRY(metric_vulkan_check(list(gpu->adapter.handle, NULL, &count, NULL), "list extensions",
                            error));
    VkExtensionProperties *offered = calloc(count + 1, sizeof *offered);
    if (!offered)
        return FAIL_MEMORY(error);
    const VkResult result = list(gpu->adapter.handle, NULL, &count, offered);
    for (size_t i = 0; result == VK_SUCCESS && i < MAX_EXTENSIONS; i++) {
        if (metric_has_extension(offered, count, wanted[i]))
            names[(*name_count)++] = wanted[i];
    }
    gpu->has_statistics = *name_count && names[0] == wanted[0];
    free(offered);
    return metric_vulkan_check(result, "list extensions", error);
}

static metric_status create_device(struct gpu *gpu, metric_error *error)
{
    static const float priorities[] = {0.5F, 0.5F};
    VkDeviceQueueCreateInfo queues[2];
    for (int role = QUEUE_COMPUTE; role <= QUEUE_UPLOAD; role++)
        queues[role] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = gpu->queues[role].family,
            .queueCount = role == QUEUE_COMPUTE ? 1 + gpu->queues[QUEUE_INTAKE].index : 1,
            .pQueuePriorities = priorities,
        };
    struct features features;
    metric_features_init(&features);
    metric_vulkan_enable_features(&features.core);
    features.core.features.shaderFloat64 = gpu->adapter.abilities.float64;
    features.v12.shaderSharedInt64Atomics = gpu->adapter.abilities.float64;
    const char *extensions[MAX_EXTENSIONS];
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features.core,
        .queueCreateInfoCount = queues[0].queueFamilyIndex == queues[1].queueFamilyIndex ? 1 : 2,
        .pQueueCreateInfos = queues,
        .ppEnabledExtensionNames = extensions,
    };
    TRY(choose_extensions(gpu, extensions, &info.enabledExtensionCount, error));
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE,
    };
    if (gpu->has_statistics)
        features.v13.pNext = &statistics;
    return VULKAN_CREATE(gpu->instance.CreateDevice(gpu->adapter.handle, &info, NULL, &gpu->device),
                         gpu->device, "open the device", error);
}

metric_status metric_gpu_create_device(struct gpu *gpu, const struct metric_device_params *params,
                                       bool allow_software, metric_error *error)
{
    const uint32_t minor = MAX(params->vulkan_minor, 3);
    TRY(metric_instance_open(&gpu->instance, minor, params->flags & METRIC_DEVICE_VALIDATE, error));
    TRY(choose_adapter(gpu, params->name, minor, allow_software, error));
    TRY(choose_queues(gpu, error));
    return create_device(gpu, error);
}
