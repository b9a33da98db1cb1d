// Runs the library's self-test afresh for every feature and map, and prints a row for each device.
#include "common/plugins.h"
#include "diff/compare.h"
#include "report/escape.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_MAPS = 16
};

// The state of the test over all devices.
struct self_test {
    const struct settings *settings;
    const struct diff_options *options;
    struct plugin_list plugins;
    uint32_t devices;
    bool passed, had_trouble;
    metric_error *error;
};

// What the test found on one device.
struct findings {
    uint32_t passed, without_shaders;
    struct string_list failed;
};

static bool is_wanted(const struct string_list *named, const char *feature)
{
    bool found = !named->count;
    for (uint32_t i = 0; i < named->count; i++)
        found |= !strcmp(named->items[i], feature);
    return found;
}

static metric_status test_feature(const struct self_test *test, metric_device *device,
                                  const metric_plugin *plugin, const char *feature,
                                  struct findings *findings)
{
    if (!is_wanted(&test->settings->features, feature))
        return METRIC_OK;
    const char *maps[MAX_MAPS];
    struct metric_scorer_params params =
        *METRIC_SCORER_PARAMS(.features = &feature, .feature_count = 1,
                              .plugins = test->plugins.items, .plugin_count = test->plugins.count,
                              .maps = maps, .shape = test->settings->params.shape,
                              .flags = METRIC_SCORER_ALL_SHADERS, .frame_rate = 30);
    while (params.map_count < MAX_MAPS &&
           (maps[params.map_count] = metric_plugin_feature_map(plugin, feature, params.map_count)))
        params.map_count++;
    metric_status status = METRIC_OK;
    bool has_shaders = true;
    for (uint32_t depth = 8; status == METRIC_OK && depth <= 10; depth += 2) {
        params.format = (struct metric_format){643, 363, depth, METRIC_LAYOUT_420};
        metric_scorer *scorer = NULL;
        status = metric_scorer_create(device, &params, &scorer, test->error);
        has_shaders &= scorer && metric_scorer_pass(scorer, 0);
        metric_scorer_destroy(&scorer);
    }
    if (status == METRIC_ERR_MISMATCH) {
        print_warning(NULL, test->error->message);
        append_string(&findings->failed, feature);
        return METRIC_OK;
    }
    ++*(has_shaders ? &findings->passed : &findings->without_shaders);
    return status;
}

static void print_row(const struct metric_device_info *info, const struct findings *findings)
{
    const char *const cells[] = {info->name, info->driver, metric_version()};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        fputs("| ", stdout);
        metric_put_plain_text(stdout, cells[i], "|");
        putchar(' ');
    }
    printf("| %u features pass", findings->passed);
    if (findings->without_shaders)
        printf("; %u run on the CPU", findings->without_shaders);
    for (uint32_t i = 0; i < findings->failed.count; i++) {
        fputs(i ? ", " : "; FAILED: ", stdout);
        metric_put_plain_text(stdout, findings->failed.items[i], "|");
    }
    puts(" |");
}

static void test_device(struct self_test *test, const char *name)
{
    const struct settings *settings = test->settings;
    struct metric_device_params params = diagnostic_device_params(settings);
    params.backend = METRIC_BACKEND_VULKAN;
    params.name = name;
    params.vulkan_minor = test->options->vulkan_minor;
    params.flags |= METRIC_DEVICE_NO_CACHE;
    metric_device *device = NULL;
    struct findings findings = {0};
    metric_status status = metric_device_open(&params, &device, test->error);
    for (uint32_t p = 0; p <= test->plugins.count; p++) {
        const metric_plugin *plugin = p ? test->plugins.items[p - 1] : NULL;
        for (uint32_t f = 0; status == METRIC_OK && metric_plugin_feature_name(plugin, f); f++)
            status = test_feature(test, device, plugin, metric_plugin_feature_name(plugin, f),
                                  &findings);
    }
    if (status == METRIC_OK && findings.passed + findings.without_shaders + findings.failed.count <
                                   settings->features.count) {
        metric_explain(
            test->error,
            "with --self-test, each --feature is the name of a different feature, without options");
        status = METRIC_ERR_OPTION;
    }
    if (status == METRIC_OK)
        print_row(metric_device_get_info(device), &findings);
    test->devices++;
    test->had_trouble = status != METRIC_OK;
    test->passed &= !findings.failed.count;
    free(findings.failed.items);
    metric_device_close(&device);
}

static void test_listed(void *context, const struct metric_device_info *info)
{
    struct self_test *test = context;
    if (!info->missing[0] && !test->had_trouble)
        test_device(test, info->uuid);
}

bool run_self_test(const struct settings *settings, const struct diff_options *options,
                   bool *passed, metric_error *error)
{
    struct self_test test = {settings, options, .passed = true, .error = error};
    test.had_trouble = plugins_load(&test.plugins, settings, error) != METRIC_OK;
    if (!test.had_trouble && options->all_devices &&
        metric_device_list(test_listed, &test, error) != METRIC_OK)
        test.had_trouble = true;
    // If no device is listed, the attempt to open the best one explains why there is none.
    if (!test.had_trouble && !test.devices)
        test_device(&test, options->all_devices ? NULL : settings_device_name(settings));
    plugins_unload(&test.plugins);
    *passed = test.passed;
    return !test.had_trouble;
}
