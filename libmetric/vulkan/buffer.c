#include "vulkan/buffer.h"

// Higher is better; 0 is unusable.
static int rate_type(VkMemoryPropertyFlags flags, bool on_host)
{
    const VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const bool local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (!on_host)
        return local ? 3 - !!(flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) : 1;
    if ((flags & mappable) != mappable)
        return 0;
    // Decoders and CPU kernels read pictures back, which is very slow without the host's cache.
    return 1 + 2 * !!(flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) + !local;
}

static uint32_t choose_type(const struct gpu *gpu, uint32_t allowed, bool on_host)
{
    uint32_t chosen = 0;
    int best = 0;
    for (uint32_t t = 0; t < gpu->memory.memoryTypeCount; t++) {
        const int rating = rate_type(gpu->memory.memoryTypes[t].propertyFlags, on_host);
        if (allowed >> t & 1 && rating > best) {
            best = rating;
            chosen = t;
        }
    }
    return chosen;
}

static VkResult create_handle(struct gpu *gpu, bool on_host, struct buffer *buffer)
{
    const uint32_t families[] = {gpu->queues[QUEUE_COMPUTE].family,
                                 gpu->queues[QUEUE_UPLOAD].family};
    const VkBufferUsageFlags in_shaders =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = buffer->size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (on_host ? 0 : in_shaders),
        .sharingMode =
            families[0] == families[1] ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
        .queueFamilyIndexCount = COUNT_OF(families),
        .pQueueFamilyIndices = families,
    };
    return gpu->CreateBuffer(gpu->device, &info, NULL, &buffer->handle);
}

static metric_status create(struct gpu *gpu, bool on_host, struct buffer *buffer,
                            metric_error *error)
{
    if (buffer->size > gpu->adapter.max_allocation)
        return FAIL(error, METRIC_ERR_MEMORY, "%s cannot make a buffer of %zu MiB",
                    gpu->adapter.info.name, buffer->size >> 20);
    TRY(vulkan_check(create_handle(gpu, on_host, buffer), "create a buffer", error));
    VkMemoryRequirements needs;
    gpu->GetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    const VkMemoryAllocateFlagsInfo addressable = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = on_host ? NULL : &addressable,
        .allocationSize = needs.size,
        .memoryTypeIndex = choose_type(gpu, needs.memoryTypeBits, on_host),
    };
    TRY(vulkan_check(gpu->AllocateMemory(gpu->device, &info, NULL, &buffer->memory),
                     "allocate a buffer", error));
    TRY(vulkan_check(gpu->BindBufferMemory(gpu->device, buffer->handle, buffer->memory, 0),
                     "bind a buffer", error));
    if (on_host)
        return vulkan_check(gpu->MapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0,
                                           (void **)&buffer->mapped),
                            "map a buffer", error);
    const VkBufferDeviceAddressInfo address = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer->handle};
    buffer->address = gpu->GetBufferDeviceAddress(gpu->device, &address);
    return METRIC_OK;
}

metric_status buffer_create(struct gpu *gpu, size_t size, bool on_host, struct buffer *buffer,
                            metric_error *error)
{
    *buffer = (struct buffer){.size = MAX(size, 4)};
    const metric_status status = create(gpu, on_host, buffer, error);
    if (status != METRIC_OK)
        buffer_destroy(gpu, buffer);
    return status;
}

void buffer_destroy(struct gpu *gpu, struct buffer *buffer)
{
    gpu->DestroyBuffer(gpu->device, buffer->handle, NULL);
    gpu->FreeMemory(gpu->device, buffer->memory, NULL);
    *buffer = (struct buffer){0};
}
