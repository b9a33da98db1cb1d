#include <metric/metric.h>

#include <stdio.h>

void metric_device_describe(const struct metric_device_info *info, char *text, size_t capacity)
{
    if (!text || !capacity)
        return;
    if (!info)
        text[0] = '\0';
    else if (info->backend == METRIC_BACKEND_CPU)
        snprintf(text, capacity, "%s (%s, %u thread%s)", info->name, info->driver, info->threads,
                 info->threads == 1 ? "" : "s");
    else
        snprintf(text, capacity, "%s (%s, Vulkan %u.%u)", info->name, info->driver,
                 info->vulkan_major, info->vulkan_minor);
}
