#include "common/plugins.h"

#include "base/memory.h"

#include <stdlib.h>

metric_status plugins_load(struct plugin_list *plugins, const struct settings *settings,
                           metric_error *error)
{
    const struct string_list *paths = &settings->plugins;
    const uint32_t flags =
        settings->device.flags & METRIC_DEVICE_NO_CACHE ? METRIC_PLUGIN_NO_CACHE : 0;
    *plugins = (struct plugin_list){0};
    TRY(metric_array_create(&plugins->items, paths->count, sizeof(metric_plugin *), error));
    for (; plugins->count < paths->count; plugins->count++)
        TRY(metric_plugin_load(
            METRIC_PLUGIN_PARAMS(.path = paths->items[plugins->count], .flags = flags),
            &plugins->items[plugins->count], error));
    return METRIC_OK;
}

void plugins_unload(struct plugin_list *plugins)
{
    for (uint32_t p = 0; p < plugins->count; p++)
        metric_plugin_unload(&plugins->items[p]);
    free(plugins->items);
}
