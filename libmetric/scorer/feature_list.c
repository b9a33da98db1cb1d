// Lists features with their outputs, options and maps.
#include "base/memory.h"
#include "plan/registry.h"

#include <string.h>

static const struct metric_feature *const *features_of(const metric_plugin *plugin)
{
    return plugin ? plugin->features : metric_builtin_features;
}

static const struct metric_feature *find(const metric_plugin *plugin, const char *name)
{
    for (const struct metric_feature *const *f = features_of(plugin); name && *f; f++) {
        if (!strcmp((*f)->name, name))
            return *f;
    }
    return NULL;
}

const char *metric_plugin_feature_name(const metric_plugin *plugin, uint32_t index)
{
    for (const struct metric_feature *const *f = features_of(plugin); *f; f++) {
        if (!index--)
            return (*f)->name;
    }
    return NULL;
}

const char *metric_plugin_feature_output(const metric_plugin *plugin, const char *feature,
                                         uint32_t index)
{
    const struct metric_feature *found = find(plugin, feature);
    return found && index < found->output_count ? found->outputs[index].name : NULL;
}

const char *metric_plugin_feature_map(const metric_plugin *plugin, const char *feature,
                                      uint32_t index)
{
    const struct metric_feature *found = find(plugin, feature);
    return found && index < found->map_count ? found->maps[index].name : NULL;
}

bool metric_plugin_feature_heeds_colour(const metric_plugin *plugin, const char *feature)
{
    const struct metric_feature *found = find(plugin, feature);
    return found && found->heeds_colour;
}

bool metric_plugin_feature_option(const metric_plugin *plugin, const char *feature, uint32_t index,
                                  struct metric_option_info *info)
{
    static const char *const types[] = {"bool", "int", "real", "choice", "path"};
    const struct metric_feature *found = find(plugin, feature);
    if (!found || index >= found->option_count)
        return false;
    if (!info)
        return true;
    const struct metric_option *option = &found->options[index];
    const struct metric_option_info ours = {
        .size = MIN(info->size, sizeof ours),
        .name = option->name,
        .help = option->help,
        .type = types[option->type],
        .initial = option->initial,
        .min = option->min,
        .max = option->max,
        .choices = option->choices,
    };
    memcpy(info, &ours, ours.size);
    return true;
}

const char *metric_feature_name(uint32_t index)
{
    return metric_plugin_feature_name(NULL, index);
}

const char *metric_feature_output(const char *feature, uint32_t index)
{
    return metric_plugin_feature_output(NULL, feature, index);
}

const char *metric_feature_map(const char *feature, uint32_t index)
{
    return metric_plugin_feature_map(NULL, feature, index);
}

bool metric_feature_option(const char *feature, uint32_t index, struct metric_option_info *info)
{
    return metric_plugin_feature_option(NULL, feature, index, info);
}
