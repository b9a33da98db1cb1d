// Scores frames that are on the GPU already, on the program's own Vulkan device. Here they are read
// into a buffer; a decoder or a renderer would write them there.
//
//     cc vulkan.c $(pkg-config --cflags --libs metric vulkan) -o vulkan
//     ./vulkan REFERENCE.y4m ENCODE.y4m [MODEL.json]
#include "scoring.h"

#include <metric/vulkan.h>

#define CHECK_VULKAN(call) require((call) == VK_SUCCESS, #call, "failed")

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint8_t *mapped;
    VkSemaphore written, read; // timelines that count pictures
    uint64_t pictures;
    struct metric_vulkan_plane planes[3]; // as a Y4M file holds them
    size_t size;
};

static struct metric_vulkan_queue find_compute_queue(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = 16, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    return (struct metric_vulkan_queue){family, 0};
}

static metric_device *open_devices(struct gpu *gpu)
{
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
    CHECK_VULKAN(vkCreateInstance(&instance, NULL, &gpu->instance));
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) >= 0 && count,
            "Vulkan", "has no device");

    VkPhysicalDeviceVulkan13Features v13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &v11};
    metric_vulkan_enable_features(&features);
    const struct metric_vulkan_queue queue = find_compute_queue(gpu->physical);
    const VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = queue.family, .queueCount = 1,
                                            .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                                     .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues};
    CHECK_VULKAN(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));

    metric_device *device;
    check(metric_vulkan_device_open(
        NULL,
        METRIC_VULKAN_PARAMS(.instance = gpu->instance, .physical_device = gpu->physical,
                             .device = gpu->device, .features = &features, .compute_queue = &queue),
        &device, &error));
    return device;
}

static void create_surface(struct gpu *gpu, const struct metric_format *format)
{
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        gpu->planes[p] = (struct metric_vulkan_plane){.offset = gpu->size, .stride = width};
        gpu->size += (size_t)width * height;
    }
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = gpu->size,
                                       .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    CHECK_VULKAN(vkCreateBuffer(gpu->device, &buffer, NULL, &gpu->buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties offered;
    vkGetBufferMemoryRequirements(gpu->device, gpu->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &offered);
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || ~offered.memoryTypes[type].propertyFlags & wanted)
        type++;
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                         type};
    CHECK_VULKAN(vkAllocateMemory(gpu->device, &memory, NULL, &gpu->memory));
    CHECK_VULKAN(vkBindBufferMemory(gpu->device, gpu->buffer, gpu->memory, 0));
    CHECK_VULKAN(vkMapMemory(gpu->device, gpu->memory, 0, gpu->size, 0, (void **)&gpu->mapped));

    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline, 0};
    CHECK_VULKAN(vkCreateSemaphore(gpu->device, &semaphore, NULL, &gpu->written));
    CHECK_VULKAN(vkCreateSemaphore(gpu->device, &semaphore, NULL, &gpu->read));
}

// One buffer serves for every picture: `read` says when it can be written again. NULL at the end.
static metric_picture *produce(struct gpu *gpu, FILE *file, metric_vulkan_intake *intake)
{
    char marker[256];
    const VkSemaphoreWaitInfo is_free = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                         .pSemaphores = &gpu->read, .pValues = &gpu->pictures};
    CHECK_VULKAN(vkWaitSemaphores(gpu->device, &is_free, UINT64_MAX));
    if (!fgets(marker, sizeof marker, file))
        return NULL;
    require(fread(gpu->mapped, gpu->size, 1, file) == 1, "a file", "ends inside a frame");
    const uint64_t count = ++gpu->pictures;
    const VkSemaphoreSignalInfo is_written = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
                                              gpu->written, count};
    CHECK_VULKAN(vkSignalSemaphore(gpu->device, &is_written));

    struct metric_vulkan_source *source =
        METRIC_VULKAN_SOURCE(.wait = {gpu->written, count}, .signal = {gpu->read, count});
    for (uint32_t p = 0; p < 3; p++) {
        source->planes[p] = gpu->planes[p];
        source->planes[p].buffer = gpu->buffer;
    }
    metric_picture *picture;
    check(metric_vulkan_intake_take(intake, source, &picture, &error));
    return picture;
}

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "usage:", "vulkan REFERENCE.y4m ENCODE.y4m [MODEL.json]");
    struct metric_format format, encode_format;
    FILE *references = y4m_open(argv[1], &format), *encodes = y4m_open(argv[2], &encode_format);
    require(!memcmp(&format, &encode_format, sizeof format), argv[2], "has another size");

    struct gpu gpu = {0};
    metric_device *device = open_devices(&gpu);
    create_surface(&gpu, &format);
    metric_scorer *scorer = create_scorer(device, format, argv[3], 1);
    metric_vulkan_intake *intake;
    check(metric_vulkan_intake_create(device, METRIC_VULKAN_INTAKE_PARAMS(.format = format),
                                      &intake, &error));

    while (score_pair(scorer, produce(&gpu, references, intake), produce(&gpu, encodes, intake)))
        continue;

    // All that is libmetric's goes before the VkDevice.
    metric_vulkan_intake_destroy(&intake);
    metric_scorer_destroy(&scorer);
    metric_device_close(&device);
    CHECK_VULKAN(vkDeviceWaitIdle(gpu.device));
    vkDestroySemaphore(gpu.device, gpu.written, NULL);
    vkDestroySemaphore(gpu.device, gpu.read, NULL);
    vkDestroyBuffer(gpu.device, gpu.buffer, NULL);
    vkFreeMemory(gpu.device, gpu.memory, NULL);
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
    fclose(references);
    fclose(encodes);
    return 0;
}
