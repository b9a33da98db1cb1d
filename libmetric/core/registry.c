#include "core/registry.h"

#include "core/support.h"

#include <string.h>

static const struct metric_feature *find(const char *name)
{
    for (const struct metric_feature *const *f = builtin_features; name && *f; f++) {
        if (!strcmp((*f)->name, name))
            return *f;
    }
    return NULL;
}

// What stands in for one of libvmaf's floating-point extractors.
static const char *nearest_feature(const char *name)
{
    if (!strcmp(name, "float_ansnr") || !strcmp(name, "float_moment"))
        return "psnr";
    const size_t prefix = strlen("float_");
    return !strncmp(name, "float_", prefix) && find(name + prefix) ? name + prefix : NULL;
}

metric_status registry_find(const char *name, const struct metric_feature **feature,
                            metric_error *error)
{
    *feature = find(name);
    if (*feature)
        return METRIC_OK;
    if (nearest_feature(name))
        return FAIL(error, METRIC_ERR_OPTION, "the feature %s is not built; the nearest is %s",
                    name, nearest_feature(name));
    explain(error, "unknown feature \"%s\"; there are:", name);
    for (const struct metric_feature *const *f = builtin_features; *f; f++)
        explain_more(error, " %s", (*f)->name);
    return METRIC_ERR_OPTION;
}

metric_status registry_find_output(const char *name, const struct metric_feature **feature,
                                   uint32_t *output, metric_error *error)
{
    for (const struct metric_feature *const *f = builtin_features; *f; f++) {
        for (uint32_t o = 0; o < (*f)->output_count; o++) {
            const struct metric_feature_output *candidate = &(*f)->outputs[o];
            if (!strcmp(candidate->model_name ? candidate->model_name : candidate->name, name)) {
                *feature = *f;
                *output = o;
                return METRIC_OK;
            }
        }
    }
    if (!strncmp(name, "VMAF_feature_", strlen("VMAF_feature_")))
        return FAIL(error, METRIC_ERR_MODEL,
                    "%s comes from libvmaf's floating-point extractors, which are not built; the "
                    "nearest are adm, motion and vif, as in vmaf_v0.6.1",
                    name);
    return FAIL(error, METRIC_ERR_MODEL, "no feature of this library gives %s", name);
}

const char *metric_feature_name(uint32_t index)
{
    for (const struct metric_feature *const *f = builtin_features; *f; f++) {
        if (!index--)
            return (*f)->name;
    }
    return NULL;
}

const char *metric_feature_output(const char *feature, uint32_t index)
{
    const struct metric_feature *found = find(feature);
    return found && index < found->output_count ? found->outputs[index].name : NULL;
}

bool metric_feature_option(const char *feature, uint32_t index, struct metric_option_info *info)
{
    static const char *const types[] = {"bool", "int", "real", "choice", "path"};
    const struct metric_feature *found = find(feature);
    if (!found || index >= found->option_count)
        return false;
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
