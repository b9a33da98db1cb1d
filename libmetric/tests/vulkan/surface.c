// The producer's pictures on the device.
#include "tests/vulkan/producer.h"

#define OPAQUE_FD VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

static uint32_t find_type(const struct producer *self, uint32_t allowed,
                          VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(self->physical, &memory);
    uint32_t type = 0;
    while (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & flags) != flags)
        assert_true(++type < memory.memoryTypeCount);
    return type;
}

static VkDeviceMemory allocate(const struct producer *self, VkDeviceSize size, uint32_t type,
                               bool exported)
{
    const VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                               OPAQUE_FD};
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             exported ? &export : NULL,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type};
    VkDeviceMemory memory;
    assert_vulkan(vkAllocateMemory(self->device, &info, NULL, &memory));
    return memory;
}

// Rounds the surface's size up to the allocation's, and notes its type.
static VkBuffer create_buffer(const struct producer *self, struct surface *surface,
                              VkMemoryPropertyFlags flags, bool exported, VkDeviceMemory *memory)
{
    const VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, OPAQUE_FD};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = exported ? &external : NULL,
        .size = surface->size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    VkBuffer buffer;
    assert_vulkan(vkCreateBuffer(self->device, &info, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(self->device, buffer, &needs);
    assert_int_equal(needs.size, surface->size);
    surface->memory_type = find_type(self, needs.memoryTypeBits, flags);
    *memory = allocate(self, needs.size, surface->memory_type, exported);
    assert_vulkan(vkBindBufferMemory(self->device, buffer, *memory, 0));
    return buffer;
}

// Two samples make a texel of a semi-planar picture's chroma.
static VkExtent3D texels(const struct surface *surface, uint32_t plane, uint32_t *texel_bytes)
{
    VkExtent3D extent = {.depth = 1};
    if (plane < 2 || !surface->semiplanar)
        metric_plane_size(&surface->format, plane, &extent.width, &extent.height);
    *texel_bytes = (surface->format.depth > 8 ? 2 : 1) << (surface->semiplanar && plane);
    return extent;
}

// It is larger than the picture, as a decoder's is.
static void create_image(const struct producer *self, struct surface *surface, uint32_t plane)
{
    static const VkFormat formats[2][2] = {{VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM},
                                           {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM}};
    uint32_t bytes;
    const VkExtent3D extent = texels(surface, plane, &bytes);
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = formats[surface->format.depth > 8][surface->semiplanar && plane],
        .extent = {extent.width + 5, extent.height + 8, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkImage *image = &surface->planes[plane].image;
    assert_vulkan(vkCreateImage(self->device, &info, NULL, image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(self->device, *image, &needs);
    const uint32_t type =
        find_type(self, needs.memoryTypeBits, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    surface->memories[plane] = allocate(self, needs.size, type, false);
    assert_vulkan(vkBindImageMemory(self->device, *image, surface->memories[plane], 0));
    // Like a decoder's layouts, the second cannot be copied from.
    surface->planes[plane].layout =
        surface->format.depth == 8 ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
}

static void record_image_upload(const struct surface *surface, uint32_t index)
{
    const struct metric_vulkan_plane *plane = &surface->planes[index];
    const VkImageMemoryBarrier discard = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = plane->layout,
        .image = plane->image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    vkCmdPipelineBarrier(surface->upload, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &discard);
    uint32_t bytes;
    const VkExtent3D extent = texels(surface, index, &bytes);
    const VkBufferImageCopy region = {.bufferOffset = plane->offset,
                                      .bufferRowLength = (uint32_t)plane->stride / bytes,
                                      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = extent};
    vkCmdCopyBufferToImage(surface->upload, surface->staging, plane->image, plane->layout, 1,
                           &region);
}

static void record_upload(const struct producer *self, struct surface *surface, bool exported)
{
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    assert_vulkan(vkAllocateCommandBuffers(self->device, &one, &surface->upload));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    assert_vulkan(vkBeginCommandBuffer(surface->upload, &begin));
    if (surface->buffer)
        vkCmdCopyBuffer(surface->upload, surface->staging, surface->buffer, 1,
                        &(VkBufferCopy){0, 0, surface->size});
    for (uint32_t p = 0; p < 3; p++) {
        if (surface->planes[p].image)
            record_image_upload(surface, p);
    }
    const VkBufferMemoryBarrier hand_over = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .srcQueueFamilyIndex = self->queues[0].family,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_EXTERNAL,
        .buffer = surface->buffer,
        .size = VK_WHOLE_SIZE,
    };
    if (exported)
        vkCmdPipelineBarrier(surface->upload, VK_PIPELINE_STAGE_TRANSFER_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 1, &hand_over, 0,
                             NULL);
    assert_vulkan(vkEndCommandBuffer(surface->upload));
}

struct surface surface_create(const struct producer *self, struct metric_format format,
                              bool semiplanar, enum storage storage, uint32_t padding)
{
    struct surface surface = {.format = format, .semiplanar = semiplanar, .size = padding};
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t bytes;
        const VkExtent3D extent = texels(&surface, p, &bytes);
        // A copy to an image wants its rows at whole words.
        const uint32_t unit = storage == IN_IMAGES ? 4 : 1;
        surface.planes[p].offset = surface.size;
        surface.planes[p].stride = (extent.width * bytes + padding + unit - 1) / unit * unit;
        surface.size += surface.planes[p].stride * extent.height;
        if (storage == IN_IMAGES && extent.width)
            create_image(self, &surface, p);
    }
    surface.size = (surface.size + 0xffff) & ~0xffffULL;
    surface.staging = create_buffer(
        self, &surface, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        false, &surface.staging_memory);
    assert_vulkan(vkMapMemory(self->device, surface.staging_memory, 0, VK_WHOLE_SIZE, 0,
                              (void **)&surface.mapped));
    if (storage != IN_IMAGES)
        surface.buffer = create_buffer(self, &surface, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                       storage == IN_EXPORTED_BUFFER, &surface.memories[0]);
    for (uint32_t p = 0; p < 3; p++)
        surface.planes[p].buffer = surface.buffer;
    record_upload(self, &surface, storage == IN_EXPORTED_BUFFER);
    return surface;
}

void surface_destroy(const struct producer *self, struct surface *surface)
{
    assert_vulkan(vkQueueWaitIdle(self->queue));
    vkFreeCommandBuffers(self->device, self->pool, 1, &surface->upload);
    vkDestroyBuffer(self->device, surface->staging, NULL);
    vkDestroyBuffer(self->device, surface->buffer, NULL);
    vkFreeMemory(self->device, surface->staging_memory, NULL);
    for (uint32_t p = 0; p < 3; p++) {
        vkDestroyImage(self->device, surface->planes[p].image, NULL);
        vkFreeMemory(self->device, surface->memories[p], NULL);
    }
}

void surface_fill(const struct producer *self, const struct surface *surface,
                  const metric_picture *picture, struct metric_vulkan_semaphore wait,
                  struct metric_vulkan_semaphore signal)
{
    struct metric_plane planes[3];
    for (uint32_t p = 0; p < 3; p++)
        planes[p] = (struct metric_plane){surface->mapped + surface->planes[p].offset,
                                          (ptrdiff_t)surface->planes[p].stride};
    pack_picture(picture, planes, surface->semiplanar);
    const VkSemaphoreSubmitInfo points[] = {
        {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, wait.semaphore, wait.value,
         VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0},
        {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, signal.semaphore, signal.value,
         VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0}};
    const VkSubmitInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .waitSemaphoreInfoCount = wait.semaphore != VK_NULL_HANDLE,
        .pWaitSemaphoreInfos = &points[0],
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos =
            &(VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                         surface->upload, 0},
        .signalSemaphoreInfoCount = signal.semaphore != VK_NULL_HANDLE,
        .pSignalSemaphoreInfos = &points[1],
    };
    assert_vulkan(vkQueueSubmit2(self->queue, 1, &info, VK_NULL_HANDLE));
}
