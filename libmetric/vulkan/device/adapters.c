#include "vulkan/device/adapters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ADAPTERS = 64
};

static const char *missing_item(const VkPhysicalDeviceFeatures2 *features,
                                const VkPhysicalDeviceVulkan11Properties *v11)
{
    const VkSubgroupFeatureFlags shuffles =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    if (metric_features_missing(features))
        return metric_features_missing(features);
    if ((v11->subgroupSupportedOperations & shuffles) != shuffles ||
        !(v11->subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT))
        return "subgroup shuffles";
    return "";
}

void metric_format_uuid(const uint8_t uuid[VK_UUID_SIZE], char *text)
{
    for (uint32_t i = 0; i < VK_UUID_SIZE; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", uuid[i]);
}

void metric_adapter_describe(const struct instance *instance,
                             const VkPhysicalDeviceFeatures2 *enabled, struct adapter *adapter)
{
    struct metric_device_info *info = &adapter->info;
    instance->GetPhysicalDeviceProperties(adapter->handle, &adapter->properties);
    info->size = sizeof *info;
    info->backend = METRIC_BACKEND_VULKAN;
    info->software = adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    info->vulkan_major = VK_API_VERSION_MAJOR(adapter->properties.apiVersion);
    info->vulkan_minor = VK_API_VERSION_MINOR(adapter->properties.apiVersion);
    snprintf(info->name, sizeof info->name, "%s", adapter->properties.deviceName);
    if (adapter->properties.apiVersion < VK_API_VERSION_1_3) {
        snprintf(info->missing, sizeof info->missing, "Vulkan 1.3");
        return;
    }
    VkPhysicalDeviceVulkan13Properties v13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceVulkan12Properties v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, .pNext = &v13};
    VkPhysicalDeviceVulkan11Properties v11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &v12};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &v11};
    instance->GetPhysicalDeviceProperties2(adapter->handle, &all);
    snprintf(info->driver, sizeof info->driver, "%.100s %.150s", v12.driverName, v12.driverInfo);
    metric_format_uuid(v11.deviceUUID, info->uuid);
    struct features offered;
    metric_features_init(&offered);
    instance->GetPhysicalDeviceFeatures2(adapter->handle, &offered.core);
    enabled = enabled ? enabled : &offered.core;
    snprintf(info->missing, sizeof info->missing, "%s", missing_item(enabled, &v11));
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    adapter->abilities = (struct gpu_abilities){
        .rounds_to_even = v12.shaderRoundingModeRTEFloat32,
        .float64 = metric_features_have_float64(enabled),
        .rounds_float32_alone =
            v12.roundingModeIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
        .threads = MIN(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]),
        .shared_bytes = limits->maxComputeSharedMemorySize,
        .workgroups = MIN(limits->maxComputeWorkGroupCount[0], limits->maxComputeWorkGroupCount[1]),
    };
    adapter->family_count = MAX_FAMILIES;
    instance->GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &adapter->family_count,
                                                     adapter->families);
    adapter->max_subgroup_size = v13.maxSubgroupSize;
    adapter->max_allocation = MIN(v11.maxMemoryAllocationSize, v13.maxBufferSize);
}

metric_status metric_adapters_list(const struct instance *instance, struct adapter **adapters,
                                   uint32_t *count, metric_error *error)
{
    VkPhysicalDevice handles[MAX_ADAPTERS];
    *count = COUNT_OF(handles);
    const VkResult result = instance->EnumeratePhysicalDevices(instance->handle, count, handles);
    // The loader returns this error when its drivers find no hardware.
    if (result == VK_ERROR_INITIALIZATION_FAILED)
        *count = 0;
    else if (result != VK_INCOMPLETE)
        TRY(metric_vulkan_check(result, "list its devices", error));
    *adapters = calloc(*count + 1, sizeof **adapters);
    if (!*adapters)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < *count; i++) {
        (*adapters)[i].handle = handles[i];
        metric_adapter_describe(instance, NULL, &(*adapters)[i]);
    }
    return METRIC_OK;
}

static int rank(const struct adapter *adapter, bool allow_software)
{
    if (adapter->info.missing[0] || (adapter->info.software && !allow_software))
        return 0;
    if (adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        return 3;
    return adapter->info.software ? 1 : 2;
}

// This ignores the locale, since in Turkish I is not the capital of i.
static int ascii_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool starts_with_any_case(const char *text, const char *start)
{
    while (*start && ascii_lower(*text) == ascii_lower(*start)) {
        text++;
        start++;
    }
    return !*start;
}

bool metric_device_matches(const struct metric_device_info *info, const char *name)
{
    if (!info || !name)
        return false;
    for (const char *rest = info->name; *rest; rest++) {
        if (starts_with_any_case(rest, name))
            return true;
    }
    // A short text such as "4090" could begin a UUID by chance, so its first 8 digits are needed.
    return strlen(name) >= 8 && starts_with_any_case(info->uuid, name);
}

static metric_status list_all(const struct adapter *adapters, uint32_t count, metric_error *error)
{
    metric_explain_more(error, count ? "; there are:" : "; there are none");
    for (uint32_t i = 0; i < count; i++) {
        const struct metric_device_info *info = &adapters[i].info;
        metric_explain_more(error, "%s %s  %s%s%s", i ? ";" : "", info->uuid, info->name,
                            info->missing[0] ? ", which lacks " : "", info->missing);
    }
    return METRIC_ERR_NO_DEVICE;
}

metric_status metric_adapters_choose(const struct adapter *adapters, uint32_t count,
                                     const char *name, bool allow_software, uint32_t *chosen,
                                     metric_error *error)
{
    int best = 0, found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (name ? metric_device_matches(&adapters[i].info, name)
                 : rank(&adapters[i], allow_software) > best) {
            best = rank(&adapters[i], allow_software);
            *chosen = i;
            found++;
        }
    }
    if (!found && !name)
        metric_explain(error, "no Vulkan device is usable");
    else if (!found)
        metric_explain(error, "no Vulkan device matches \"%s\"", name);
    else if (name && found > 1)
        metric_explain(error, "%d Vulkan devices match \"%s\", so name one by its UUID", found,
                       name);
    else if (!best)
        metric_explain(error, "the Vulkan device %s is not usable", adapters[*chosen].info.name);
    else
        return METRIC_OK;
    return list_all(adapters, count, error);
}

metric_status metric_device_list(void (*visit)(void *context,
                                               const struct metric_device_info *info),
                                 void *context, metric_error *error)
{
    if (!visit)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_device_list was given NULL");
    struct instance instance = {0};
    struct adapter *adapters = NULL;
    uint32_t count = 0;
    metric_status status = metric_instance_open(&instance, 3, false, error);
    if (status == METRIC_OK)
        status = metric_adapters_list(&instance, &adapters, &count, error);
    metric_instance_close(&instance);
    for (uint32_t i = 0; status == METRIC_OK && i < count; i++)
        visit(context, &adapters[i].info);
    free(adapters);
    return status == METRIC_ERR_NO_DEVICE ? METRIC_OK : status;
}
