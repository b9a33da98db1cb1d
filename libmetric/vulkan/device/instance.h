// The Vulkan loader, opened at run time, and an instance with its own table of functions.
#ifndef METRIC_VULKAN_DEVICE_INSTANCE_H
#define METRIC_VULKAN_DEVICE_INSTANCE_H

#include "base/log.h"
#include "base/memory.h"

#include <stdatomic.h>

#define VK_NO_PROTOTYPES
#include <metric/vulkan.h>

#define INSTANCE_FUNCTIONS(X)                                                                      \
    X(CreateDebugUtilsMessengerEXT)                                                                \
    X(CreateDevice)                                                                                \
    X(DestroyDebugUtilsMessengerEXT)                                                               \
    X(DestroyInstance)                                                                             \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(EnumeratePhysicalDevices)                                                                    \
    X(GetDeviceProcAddr)                                                                           \
    X(GetPhysicalDeviceExternalBufferProperties)                                                   \
    X(GetPhysicalDeviceExternalSemaphoreProperties)                                                \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define DECLARE_FUNCTION(name) PFN_vk##name name;

struct instance {
    void *loader;
    VkInstance handle;
    bool is_borrowed;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)

    VkDebugUtilsMessengerEXT messenger;
    struct log log;
    atomic_uint complaints; // This counts the validation layer's messages, which also go to `log`.
};

// Returns METRIC_ERR_NO_DEVICE if the machine has no loader or no driver. `instance` must be zeroed
// first, apart from its log, and must not move afterwards.
metric_status metric_instance_open(struct instance *instance, uint32_t minor, bool validate,
                                   metric_error *error);
// Uses the caller's instance. If `find` is NULL, functions come from the system's Vulkan loader.
metric_status metric_instance_borrow(struct instance *instance, VkInstance handle,
                                     PFN_vkGetInstanceProcAddr find, metric_error *error);
void metric_instance_close(struct instance *instance);

bool metric_has_extension(const VkExtensionProperties *extensions, uint32_t count,
                          const char *name);

// Converts a Vulkan result to a status. `what` completes the message "Vulkan cannot ...".
metric_status metric_vulkan_check(VkResult result, const char *what, metric_error *error);

// Checks a call that creates `handle`, and clears the handle on failure, when Vulkan leaves it
// undefined.
#define VULKAN_CREATE(call, handle, what, error)                                                   \
    __extension__({                                                                                \
        const VkResult created_with = (call);                                                      \
        if (created_with != VK_SUCCESS)                                                            \
            (handle) = VK_NULL_HANDLE;                                                             \
        metric_vulkan_check(created_with, what, error);                                            \
    })

#endif
