// The flags that all the tools share: what to read, what to score, and where.
#ifndef TOOLS_COMMON_SETTINGS_H
#define TOOLS_COMMON_SETTINGS_H

#include "common/flags.h"
#include "common/model_string.h"
#include "input/inputs.h"

struct settings {
    struct input_settings input;
    struct words encodes, features, plugin_paths;
    metric_plugin **plugins; // once they are loaded
    uint32_t plugin_count;
    struct model_string *models;
    uint32_t model_count;
    uint32_t backend, threads, subsample, cpu_mask, gpu_mask, batch, shape, memory_mib, verify;
    struct words devices;
    const char *device;      // the last of them
    bool spreads;            // whether the command can use several
    bool device_is_optional; // the CPU scores if it cannot be opened
    bool has_backend, no_prediction, all_shaders, no_cache, validate, help, version;
    bool as_libvmaf; // under the name vmaf
};

struct usage {
    const char *introduction;      // to the help; if it is NULL, nothing is printed
    const struct flag *own, *more; // the second table may be NULL
};

// Reads a command's own flags and the shared ones, and answers --help and --version.
bool settings_parse(struct settings *settings, const struct usage *usage, int argc, char **argv,
                    struct words *positional, metric_error *error);

static inline bool settings_answered(const struct settings *settings)
{
    return settings->help || settings->version;
}

// Takes in the words that are not flags, and checks that the flags fit together.
bool settings_finish(struct settings *settings, const struct words *positional,
                     metric_error *error);
bool settings_add_model(struct settings *settings, const char *text, metric_error *error);
bool settings_add_default_model(struct settings *settings, metric_error *error);
bool settings_load_plugins(struct settings *settings, metric_error *error);
// Loads the plugins too.
bool settings_load_models(struct settings *settings, metric_error *error);
void settings_free(struct settings *settings);

struct metric_device_params settings_device_params(const struct settings *settings);
// `extra` gives the format, the number of encodes, further flags, and a shape if it is not 0.
metric_status settings_try_scorer(const struct settings *settings, metric_device *device,
                                  const struct metric_scorer_params *extra, metric_scorer **scorer,
                                  metric_error *error);

static inline bool settings_create_scorer(const struct settings *settings, metric_device *device,
                                          const struct metric_scorer_params *extra,
                                          metric_scorer **scorer, metric_error *error)
{
    return settings_try_scorer(settings, device, extra, scorer, error) == METRIC_OK;
}

// Such as "NVIDIA H100 (NVIDIA 580.1, Vulkan 1.3)"; the caller frees it.
char *describe_device(const struct metric_device_info *info);

#endif
