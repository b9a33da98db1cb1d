#include "tests/vulkan/producer.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define FUNCTION(self, name) ((PFN_##name)vkGetInstanceProcAddr((self)->instance, #name))

static VKAPI_ATTR VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT type,
                                               const VkDebugUtilsMessengerCallbackDataEXT *data,
                                               void *context)
{
    (void)severity, (void)type;
    note_complaint(context, data->pMessage);
    return VK_FALSE;
}

static void create_instance(struct producer *self)
{
    const char *layer = "VK_LAYER_KHRONOS_validation", *extension = "VK_EXT_debug_utils";
    const uint32_t validate = !getenv("METRIC_TEST_NO_LAYER");
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = &layer,
        .enabledExtensionCount = validate,
        .ppEnabledExtensionNames = &extension,
    };
    assert_vulkan(vkCreateInstance(&info, NULL, &self->instance));
    const VkDebugUtilsMessengerCreateInfoEXT listener = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = complain,
    };
    if (validate)
        assert_vulkan(FUNCTION(self, vkCreateDebugUtilsMessengerEXT)(self->instance, &listener,
                                                                     NULL, &self->messenger));
}

// The one that the library would choose.
static void choose_device(struct producer *self)
{
    metric_device *chosen = open_vulkan(0);
    VkPhysicalDevice all[16];
    uint32_t count = COUNT_OF(all);
    assert_true(vkEnumeratePhysicalDevices(self->instance, &count, all) >= 0);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (!strcmp(properties.deviceName, metric_device_get_info(chosen)->name))
            self->physical = all[i];
    }
    close_vulkan(&chosen);
    VkQueueFamilyProperties families[16];
    count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(self->physical, &count, families);
    for (uint32_t f = 0; f < count; f++) {
        if (families[f].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            self->queues[0] = (struct metric_vulkan_queue){f, 0};
            self->queues[1] = (struct metric_vulkan_queue){f, families[f].queueCount > 1};
        }
    }
}

static bool offers(const struct producer *self, const char *name)
{
    static VkExtensionProperties offered[512];
    uint32_t count = COUNT_OF(offered);
    assert_vulkan(vkEnumerateDeviceExtensionProperties(self->physical, NULL, &count, offered));
    while (count && strcmp(offered[count - 1].extensionName, name) != 0)
        count--;
    return count;
}

void producer_open(struct producer *self)
{
    *self = (struct producer){
        .features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &self->v13},
        .v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                .pNext = &self->v11},
        .v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                .pNext = &self->v12},
        .v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES},
    };
    assert_true(metric_vulkan_enable_features(&self->features));
    create_instance(self);
    choose_device(self);
    const char *extensions[] = {"VK_KHR_external_memory_fd", "VK_KHR_external_semaphore_fd"};
    self->has_memory_fd = offers(self, extensions[0]);
    self->has_semaphore_fd = self->has_memory_fd && offers(self, extensions[1]);
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &self->features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = self->queues[0].family,
                                       .queueCount = 1 + self->queues[1].index,
                                       .pQueuePriorities = (const float[]){1, 1}},
        .enabledExtensionCount = self->has_memory_fd + self->has_semaphore_fd,
        .ppEnabledExtensionNames = extensions,
    };
    assert_vulkan(vkCreateDevice(self->physical, &info, NULL, &self->device));
    vkGetDeviceQueue(self->device, self->queues[0].family, 0, &self->queue);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = self->queues[0].family};
    assert_vulkan(vkCreateCommandPool(self->device, &pool, NULL, &self->pool));
}

void producer_close(struct producer *self)
{
    vkDestroyCommandPool(self->device, self->pool, NULL);
    vkDestroyDevice(self->device, NULL);
    if (self->messenger)
        FUNCTION(self, vkDestroyDebugUtilsMessengerEXT)(self->instance, self->messenger, NULL);
    vkDestroyInstance(self->instance, NULL);
    close_vulkan(&(metric_device *){NULL});
}

struct metric_vulkan_params producer_params(const struct producer *self)
{
    return *METRIC_VULKAN_PARAMS(.instance = self->instance, .physical_device = self->physical,
                                 .device = self->device, .features = &self->features,
                                 .compute_queue = &self->queues[0],
                                 .intake_queue = &self->queues[1]);
}

VkSemaphore producer_semaphore(const struct producer *self, VkSemaphoreType type,
                               VkExternalSemaphoreHandleTypeFlags exported)
{
    VkSemaphoreTypeCreateInfo kind = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = type};
    const VkExportSemaphoreCreateInfo export = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                NULL, exported};
    if (exported) {
        const VkPhysicalDeviceExternalSemaphoreInfo question = {
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &kind, exported};
        VkExternalSemaphoreProperties answer = {
            .sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
        vkGetPhysicalDeviceExternalSemaphoreProperties(self->physical, &question, &answer);
        if (!self->has_semaphore_fd ||
            !(answer.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT))
            return VK_NULL_HANDLE;
        kind.pNext = &export;
    }
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &kind, 0};
    VkSemaphore semaphore;
    assert_vulkan(vkCreateSemaphore(self->device, &info, NULL, &semaphore));
    return semaphore;
}

int producer_semaphore_fd(const struct producer *self, VkSemaphore semaphore,
                          VkExternalSemaphoreHandleTypeFlagBits type)
{
    const VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL,
                                          semaphore, type};
    int fd;
    assert_vulkan(FUNCTION(self, vkGetSemaphoreFdKHR)(self->device, &info, &fd));
    return fd;
}

int surface_fd(const struct producer *self, const struct surface *surface)
{
    const VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL,
                                       surface->memories[0],
                                       VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    int fd;
    assert_vulkan(FUNCTION(self, vkGetMemoryFdKHR)(self->device, &info, &fd));
    return fd;
}
