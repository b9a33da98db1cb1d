#include "metric/listings.h"

#include "common/plugins.h"

#include <string.h>

static void print_device(void *context, const struct metric_device_info *info)
{
    (void)context;
    char description[METRIC_DEVICE_TEXT_SIZE];
    metric_device_describe(info, description, sizeof description);
    printf("%-7s %s", info->backend == METRIC_BACKEND_CPU ? "cpu" : "vulkan", description);
    if (info->uuid[0])
        printf(" %s", info->uuid);
    if (info->missing[0])
        printf("; unusable, it lacks %s", info->missing);
    puts(info->software ? "; software, so auto never picks it" : "");
}

metric_status list_devices(const struct settings *settings, metric_error *error)
{
    metric_device *cpu;
    TRY(metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU,
                                                .threads = settings->device.threads,
                                                .cpu_mask = settings->device.cpu_mask),
                           &cpu, error));
    print_device(NULL, metric_device_get_info(cpu));
    metric_device_close(&cpu);
    return metric_device_list(print_device, NULL, error);
}

static void print_choices(const struct metric_option_info *option)
{
    printf("  %s=%s (", option->name, option->choices[(int)option->initial]);
    for (const char *const *choice = option->choices; *choice; choice++)
        printf("%s%s", *choice, choice[1] ? ", " : ")");
}

static void print_option(const struct metric_option_info *option)
{
    if (!strcmp(option->type, "bool"))
        printf("  %s=%s", option->name, option->initial ? "true" : "false");
    else if (option->choices)
        print_choices(option);
    else if (!strcmp(option->type, "path"))
        printf("  %s=PATH", option->name);
    else
        printf("  %s=%g (%s, %g to %g)", option->name, option->initial, option->type, option->min,
               option->max);
    printf(": %s\n", option->help);
}

// A NULL plugin stands for the built-in features.
static void print_features(const metric_plugin *plugin)
{
    const char *feature, *name;
    for (uint32_t f = 0; (feature = metric_plugin_feature_name(plugin, f)); f++) {
        printf("%s\n  outputs:", feature);
        for (uint32_t o = 0; (name = metric_plugin_feature_output(plugin, feature, o)); o++)
            printf(" %s", name);
        for (uint32_t m = 0; (name = metric_plugin_feature_map(plugin, feature, m)); m++)
            printf("%s %s", m ? "" : "\n  maps:", name);
        putchar('\n');
        struct metric_option_info option = {.size = sizeof option};
        for (uint32_t o = 0; metric_plugin_feature_option(plugin, feature, o, &option); o++)
            print_option(&option);
        putchar('\n');
    }
}

static void print_models(void)
{
    printf("built-in models:%s", metric_model_builtin(0) ? "" : " none");
    const char *name;
    for (uint32_t m = 0; (name = metric_model_builtin(m)); m++)
        printf(" %s", name);
    putchar('\n');
}

metric_status list_features(const struct settings *settings, metric_error *error)
{
    struct plugin_list plugins;
    const metric_status status = plugins_load(&plugins, settings, error);
    if (status == METRIC_OK) {
        print_features(NULL);
        for (uint32_t p = 0; p < plugins.count; p++)
            print_features(plugins.items[p]);
        print_models();
    }
    plugins_unload(&plugins);
    return status;
}
