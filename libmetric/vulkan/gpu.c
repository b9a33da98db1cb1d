// Opens and closes a Vulkan device.
#include "vulkan/gpu.h"

#include "vulkan/backend.h"
#include "vulkan/buffer.h"
#include "vulkan/pipeline.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FAMILIES = 16
};

static metric_status choose_adapter(struct gpu *gpu, const char *name, uint32_t minor,
                                    bool allow_software, metric_error *error)
{
    struct adapter *adapters;
    uint32_t count, chosen = 0;
    TRY(adapters_list(&gpu->instance, &adapters, &count, error));
    const metric_status status =
        adapters_choose(adapters, count, name, allow_software, &chosen, error);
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

static bool find_family(const VkQueueFamilyProperties *families, uint32_t count, VkQueueFlags with,
                        VkQueueFlags without, struct queue *queue)
{
    for (uint32_t f = 0; f < count; f++) {
        if (families[f].queueFlags & with && !(families[f].queueFlags & without)) {
            *queue = (struct queue){.family = f, .timestamp_bits = families[f].timestampValidBits};
            return true;
        }
    }
    return false;
}

static metric_status choose_families(struct gpu *gpu, metric_error *error)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = COUNT_OF(families);
    gpu->instance.GetPhysicalDeviceQueueFamilyProperties(gpu->adapter.handle, &count, families);
    struct queue *compute = &gpu->queues[QUEUE_COMPUTE], *upload = &gpu->queues[QUEUE_UPLOAD];
    // A family without graphics does not hold up the desktop.
    if (!find_family(families, count, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT, compute) &&
        !find_family(families, count, VK_QUEUE_COMPUTE_BIT, 0, compute))
        return FAIL(error, METRIC_ERR_NO_DEVICE, "%s has no compute queue", gpu->adapter.info.name);
    const VkQueueFlags other_work = ~(VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT);
    if (!find_family(families, count, VK_QUEUE_TRANSFER_BIT, other_work, upload))
        *upload = *compute;
    return METRIC_OK;
}

static metric_status choose_extensions(struct gpu *gpu, const char **names, uint32_t *name_count,
                                       metric_error *error)
{
    const PFN_vkEnumerateDeviceExtensionProperties list =
        gpu->instance.EnumerateDeviceExtensionProperties;
    uint32_t count;
    TRY(vulkan_check(list(gpu->adapter.handle, NULL, &count, NULL), "list extensions", error));
    VkExtensionProperties *offered = calloc(count + 1, sizeof *offered);
    if (!offered)
        return FAIL_MEMORY(error);
    const VkResult result = list(gpu->adapter.handle, NULL, &count, offered);
    const char *statistics = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    const char *portability = "VK_KHR_portability_subset";
    gpu->has_statistics = has_extension(offered, count, statistics);
    if (gpu->has_statistics)
        names[(*name_count)++] = statistics;
    if (has_extension(offered, count, portability))
        names[(*name_count)++] = portability;
    free(offered);
    return vulkan_check(result, "list extensions", error);
}

static metric_status create_device(struct gpu *gpu, metric_error *error)
{
    const float priority = 0.5F;
    VkDeviceQueueCreateInfo queues[QUEUE_ROLES];
    for (int role = 0; role < QUEUE_ROLES; role++)
        queues[role] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = gpu->queues[role].family,
            .queueCount = 1,
            .pQueuePriorities = &priority,
        };
    struct features features;
    features_require(&features);
    features.core.features.shaderFloat64 = gpu->adapter.abilities.float64;
    features.v12.shaderSharedInt64Atomics = gpu->adapter.abilities.float64;
    const char *extensions[2];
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

    VkDevice device;
    TRY(vulkan_check(gpu->instance.CreateDevice(gpu->adapter.handle, &info, NULL, &device),
                     "open the device", error));
    gpu->device = device;
#define LOAD(name) gpu->name = (PFN_vk##name)gpu->instance.GetDeviceProcAddr(device, "vk" #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
    for (int role = 0; role < QUEUE_ROLES; role++)
        gpu->GetDeviceQueue(device, gpu->queues[role].family, 0, &gpu->queues[role].handle);
    return METRIC_OK;
}

static metric_status create_layout(struct gpu *gpu, metric_error *error)
{
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_CONSTANT_BYTES};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    return vulkan_check(gpu->CreatePipelineLayout(gpu->device, &info, NULL, &gpu->layout),
                        "create a pipeline layout", error);
}

static void read_memory(struct gpu *gpu, uint64_t limit)
{
    gpu->instance.GetPhysicalDeviceMemoryProperties(gpu->adapter.handle, &gpu->memory);
    gpu->memory_limit = limit;
    for (uint32_t h = 0; !limit && h < gpu->memory.memoryHeapCount; h++) {
        if (gpu->memory.memoryHeaps[h].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            gpu->memory_limit = MAX(gpu->memory_limit, gpu->memory.memoryHeaps[h].size / 2);
    }
}

// Identical cards with the same driver share their entries.
static uint64_t driver_identity(const struct adapter *adapter)
{
    const VkPhysicalDeviceProperties *properties = &adapter->properties;
    const uint32_t numbers[] = {properties->vendorID, properties->deviceID,
                                properties->driverVersion};
    uint64_t hash = hash_bytes(HASH_SEED, numbers, sizeof numbers);
    hash = hash_bytes(hash, properties->pipelineCacheUUID, VK_UUID_SIZE);
    hash = hash_bytes(hash, adapter->info.name, strlen(adapter->info.name));
    return hash_bytes(hash, adapter->info.driver, strlen(adapter->info.driver));
}

static void close_gpu(struct gpu *gpu)
{
    if (gpu->device) {
        pipelines_destroy(gpu);
        gpu->DestroyPipelineLayout(gpu->device, gpu->layout, NULL);
        gpu->DestroyDevice(gpu->device, NULL);
    }
    instance_close(&gpu->instance);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

static metric_status allocate_host(struct gpu *gpu, size_t size, struct host_memory *memory,
                                   metric_error *error)
{
    struct buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return FAIL_MEMORY(error);
    const metric_status status = buffer_create(gpu, size, true, buffer, error);
    if (status == METRIC_OK)
        *memory = (struct host_memory){buffer->mapped, buffer};
    else
        free(buffer);
    return status;
}

static void release_host(struct gpu *gpu, struct host_memory *memory)
{
    buffer_destroy(gpu, memory->handle);
    free(memory->handle);
}

static metric_status open_gpu(struct gpu *gpu, const struct metric_device_params *params,
                              bool allow_software, metric_error *error)
{
    const uint32_t minor = MAX(params->vulkan_minor, 3);
    gpu->instance.warner = (struct warner){params->warn, params->warn_context};
    TRY(instance_open(&gpu->instance, minor, params->flags & METRIC_DEVICE_VALIDATE, error));
    TRY(choose_adapter(gpu, params->name, minor, allow_software, error));
    gpu->adapter.info.vulkan_minor = minor;
    TRY(choose_families(gpu, error));
    TRY(create_device(gpu, error));
    read_memory(gpu, params->memory_limit);
    if (!(params->flags & METRIC_DEVICE_NO_CACHE))
        cache_init(&gpu->cache, driver_identity(&gpu->adapter));
    return create_layout(gpu, error);
}

metric_status vulkan_open(metric_device *device, const struct metric_device_params *params,
                          bool allow_software, metric_error *error)
{
    static const struct gpu_ops ops = {allocate_host, release_host, close_gpu};
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return FAIL_MEMORY(error);
    pthread_mutex_init(&gpu->lock, NULL);
    const metric_status status = open_gpu(gpu, params, allow_software, error);
    if (status != METRIC_OK) {
        close_gpu(gpu);
        return status;
    }
    gpu->adapter.info.threads = device->info.threads;
    device->info = gpu->adapter.info;
    device->gpu = gpu;
    device->gpu_ops = &ops;
    device->gpu_abilities = gpu->adapter.abilities;
    return METRIC_OK;
}
