#include "score/manners.h"

#include "base/backend_choice.h"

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

// For scripts that cannot be edited.
static bool obey_environment(struct settings *settings, metric_error *error)
{
    struct backend_choice choice;
    if (settings->has_backend || settings->device)
        return true;
    if (!backend_choice_read(&choice, error))
        return false;
    if (choice.backend != METRIC_BACKEND_AUTO)
        settings->backend = choice.backend;
    if (choice.backend == METRIC_BACKEND_VULKAN)
        settings->gpu_mask = 0;
    if (choice.device && !settings->gpu_mask) {
        words_add(&settings->devices, settings->device = choice.device);
        settings->device_is_optional = settings->backend == METRIC_BACKEND_AUTO;
    }
    return true;
}

bool manners_apply(struct settings *settings, metric_error *error)
{
    drop_null_feature(&settings->features);
    return check_option_pairs(&settings->features, error) && obey_environment(settings, error);
}
