// Stands in for a program that has pictures on a GPU: a Vulkan device of its own, which puts them
// in buffers or images. Its instance has the validation layer, unless METRIC_TEST_NO_LAYER is set.
#ifndef METRIC_TESTS_VULKAN_PRODUCER_H
#define METRIC_TESTS_VULKAN_PRODUCER_H

#include "tests/harness.h"

#include <metric/vulkan.h>

#define assert_vulkan(call) assert_int_equal(call, VK_SUCCESS)

struct producer {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    struct metric_vulkan_queue queues[2]; // the second may be the first again
    VkQueue queue;
    VkCommandPool pool;
    bool has_memory_fd, has_semaphore_fd;
};

enum storage {
    IN_BUFFER,
    IN_EXPORTED_BUFFER,
    IN_IMAGES
};

// One picture on the device, and the host memory that it is copied from.
struct surface {
    struct metric_vulkan_plane planes[3];
    struct metric_format format;
    VkBuffer staging, buffer;
    VkDeviceMemory staging_memory, memories[3];
    VkDeviceSize size;    // of the buffer's allocation
    uint32_t memory_type; // likewise
    bool semiplanar;
    uint8_t *mapped;
    VkCommandBuffer upload;
};

// It must not move.
void producer_open(struct producer *self);
// Fails if the layer has complained.
void producer_close(struct producer *self);
struct metric_vulkan_params producer_params(const struct producer *self);
// `exported` is a handle type, or 0. Returns none if the device cannot export that.
VkSemaphore producer_semaphore(const struct producer *self, VkSemaphoreType type,
                               VkExternalSemaphoreHandleTypeFlags exported);
int producer_semaphore_fd(const struct producer *self, VkSemaphore semaphore,
                          VkExternalSemaphoreHandleTypeFlagBits type);

// Rows lie `padding` bytes apart, and the first plane starts that far in.
struct surface surface_create(const struct producer *self, struct metric_format format,
                              bool semiplanar, enum storage storage, uint32_t padding);
void surface_destroy(const struct producer *self, struct surface *surface);
int surface_fd(const struct producer *self, const struct surface *surface);
// Starts to copy a picture there, between the semaphores. The last copy must be over.
void surface_fill(const struct producer *self, const struct surface *surface,
                  const metric_picture *picture, struct metric_vulkan_semaphore wait,
                  struct metric_vulkan_semaphore signal);

#endif
