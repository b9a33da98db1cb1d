#include "score/manners.h"

#include <stdlib.h>
#include <string.h>

// libvmaf has a feature that does nothing.
static void drop_null_feature(struct words *features)
{
    uint32_t kept = 0;
    for (uint32_t f = 0; f < features->count; f++) {
        if (strcmp(features->items[f], "null") != 0)
            features->items[kept++] = features->items[f];
    }
    features->count = kept;
}

// To libvmaf's command an option without a value is wrong usage, unlike one with a wrong value.
static bool check_option_pairs(const struct words *features, metric_error *error)
{
    for (uint32_t f = 0; f < features->count; f++) {
        for (const char *pair = strchr(features->items[f], '='); pair; pair = strchr(pair, ':')) {
            const size_t key = strcspn(++pair, "=:");
            if (key && pair[key] != '=')
                return FAIL(error, "in --feature %s, the option %.*s has no value",
                            features->items[f], (int)key, pair);
        }
    }
    return true;
}

static bool names_backend(const char *choice, const char *backend)
{
    return strcspn(choice, ":") == strlen(backend) && !strncmp(choice, backend, strlen(backend));
}

// For scripts that cannot be edited. The drop-in for libvmaf's library reads it likewise.
static bool obey_environment(struct settings *settings, metric_error *error)
{
    const char *choice = getenv("METRIC_BACKEND");
    if (!choice || !choice[0] || settings->has_backend || settings->device)
        return true;
    if (!strcmp(choice, "cpu")) {
        settings->backend = METRIC_BACKEND_CPU;
    } else if (names_backend(choice, "vulkan")) {
        settings->backend = METRIC_BACKEND_VULKAN;
        settings->gpu_mask = 0;
    } else if (!names_backend(choice, "auto")) {
        return FAIL(error,
                    "METRIC_BACKEND is \"%s\"; it can be cpu, auto[:DEVICE] or vulkan[:DEVICE]",
                    choice);
    }
    const char *colon = strchr(choice, ':');
    if (colon && colon[1] && !settings->gpu_mask) {
        words_add(&settings->devices, settings->device = colon + 1);
        settings->device_is_optional = settings->backend == METRIC_BACKEND_AUTO;
    }
    return true;
}

bool manners_apply(struct settings *settings, metric_error *error)
{
    drop_null_feature(&settings->features);
    return check_option_pairs(&settings->features, error) && obey_environment(settings, error);
}
