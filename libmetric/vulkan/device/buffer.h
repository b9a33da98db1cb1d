// A buffer with an allocation of its own, usable on both queues.
#ifndef METRIC_VULKAN_DEVICE_BUFFER_H
#define METRIC_VULKAN_DEVICE_BUFFER_H

#include "vulkan/device/gpu.h"

enum buffer_place {
    ON_DEVICE,
    ON_HOST,    // and coherent
    FOR_UPLOAD, // on the host, in cached memory even if that needs metric_buffer_flush()
};

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    size_t size;
    uint8_t *mapped;         // Only a host buffer is mapped.
    bool is_coherent;        // This applies only to a host buffer.
    VkDeviceAddress address; // Only a device buffer has an address.
};

// On failure nothing is left to destroy.
metric_status metric_buffer_create(struct gpu *gpu, size_t size, enum buffer_place place,
                                   struct buffer *buffer, metric_error *error);
void metric_buffer_destroy(struct gpu *gpu, struct buffer *buffer);
// Lets later submissions see what the host has written there.
metric_status metric_buffer_flush(const struct gpu *gpu, const struct buffer *buffer, size_t offset,
                                  size_t size, metric_error *error);
VkDeviceAddress metric_buffer_address(const struct gpu *gpu, VkBuffer buffer);

struct foreign_memory {
    int fd;         // becomes -1 once Vulkan owns it
    uint32_t types; // a bit for each memory type that it may be of
};

bool metric_buffer_can_import(const struct gpu *gpu);
// A device buffer for the compute family alone.
metric_status metric_buffer_import(struct gpu *gpu, size_t size, struct foreign_memory *memory,
                                   struct buffer *buffer, metric_error *error);

#endif
