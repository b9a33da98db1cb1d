// Loads the plugins that --plugin names, for the modes that open no files.
#ifndef TOOLS_COMMON_PLUGINS_H
#define TOOLS_COMMON_PLUGINS_H

#include "common/settings.h"

struct plugin_list {
    metric_plugin **items;
    uint32_t count;
};

// Unload the plugins even if this fails.
metric_status plugins_load(struct plugin_list *plugins, const struct settings *settings,
                           metric_error *error);
void plugins_unload(struct plugin_list *plugins);

#endif
