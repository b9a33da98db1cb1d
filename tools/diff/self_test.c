// Runs the library's self-test afresh for every feature and map, and prints a row for each device.
#include "diff/compare.h"
#include "report/escape.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_MAPS = 16
};

struct trial {
    const struct settings *settings;
    const struct comparison *comparison;
    uint32_t devices;
    bool passed, had_trouble;
    metric_error *error;
};

struct findings {
    uint32_t passed, without_shaders;
    struct words failed;
};

static bool is_wanted(const struct words *named, const char *feature)
{
    bool found = !named->count;
    for (uint32_t i = 0; i < named->count; i++)
        found |= !strcmp(named->items[i], feature);
    return found;
}

static metric_status test_feature(const struct trial *trial, metric_device *device,
                                  const metric_plugin *plugin, const char *feature,
                                  struct findings *findings)
{
    if (!is_wanted(&trial->settings->features, feature))
        return METRIC_OK;
    const char *maps[MAX_MAPS];
    struct metric_scorer_params params =
        *METRIC_SCORER_PARAMS(.features = &feature, .feature_count = 1,
                              .plugins = trial->settings->plugins,
                              .plugin_count = trial->settings->plugin_count, .maps = maps,
                              .shape = trial->settings->shape, .flags = METRIC_SCORER_ALL_SHADERS);
    while (params.map_count < MAX_MAPS &&
           (maps[params.map_count] = metric_plugin_feature_map(plugin, feature, params.map_count)))
        params.map_count++;
    metric_status status = METRIC_OK;
    bool has_shaders = true;
    for (uint32_t depth = 8; status == METRIC_OK && depth <= 10; depth += 2) {
        params.format = (struct metric_format){643, 363, depth, METRIC_LAYOUT_420};
        metric_scorer *scorer = NULL;
        status = metric_scorer_create(device, &params, &scorer, trial->error);
        has_shaders &= scorer && metric_scorer_pass(scorer, 0);
        metric_scorer_destroy(&scorer);
    }
    if (status == METRIC_ERR_MISMATCH) {
        print_warning(NULL, trial->error->message);
        words_add(&findings->failed, feature);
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
        put_plain_text(stdout, cells[i], "|");
        putchar(' ');
    }
    printf("| %u features pass", findings->passed);
    if (findings->without_shaders)
        printf("; %u run on the CPU", findings->without_shaders);
    for (uint32_t i = 0; i < findings->failed.count; i++) {
        fputs(i ? ", " : "; FAILED: ", stdout);
        put_plain_text(stdout, findings->failed.items[i], "|");
    }
    puts(" |");
}

static void test_device(struct trial *trial, const char *name)
{
    const struct settings *settings = trial->settings;
    struct metric_device_params params = settings_device_params(settings);
    params.backend = METRIC_BACKEND_VULKAN;
    params.name = name;
    params.vulkan_minor = trial->comparison->vulkan_minor;
    params.flags |= METRIC_DEVICE_NO_CACHE;
    metric_device *device = NULL;
    struct findings findings = {0};
    metric_status status = metric_device_open(&params, &device, trial->error);
    for (uint32_t p = 0; p <= settings->plugin_count; p++) {
        const metric_plugin *plugin = p ? settings->plugins[p - 1] : NULL;
        for (uint32_t f = 0; status == METRIC_OK && metric_plugin_feature_name(plugin, f); f++)
            status = test_feature(trial, device, plugin, metric_plugin_feature_name(plugin, f),
                                  &findings);
    }
    if (status == METRIC_OK && findings.passed + findings.without_shaders + findings.failed.count <
                                   settings->features.count) {
        explain_failure(
            trial->error,
            "with --self-test, each --feature is the name of a different feature, without options");
        status = METRIC_ERR_OPTION;
    }
    if (status == METRIC_OK)
        print_row(metric_device_get_info(device), &findings);
    trial->devices++;
    trial->had_trouble = status != METRIC_OK;
    trial->passed &= !findings.failed.count;
    free(findings.failed.items);
    metric_device_close(&device);
}

static void test_listed(void *context, const struct metric_device_info *info)
{
    struct trial *trial = context;
    if (!info->missing[0] && !trial->had_trouble)
        test_device(trial, info->uuid);
}

bool run_self_test(const struct settings *settings, const struct comparison *comparison,
                   bool *passed, metric_error *error)
{
    struct trial trial = {settings, comparison, .passed = true, .error = error};
    if (comparison->all_devices && metric_device_list(test_listed, &trial, error) != METRIC_OK)
        return false;
    // With none listed, opening the best one says why there is none.
    if (!trial.devices)
        test_device(&trial, comparison->all_devices ? NULL : settings->device);
    *passed = trial.passed;
    return !trial.had_trouble;
}
