#include "compat/libvmaf/requests.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

int metric_vmaf_requests_add_model(struct requests *requests, const VmafModel *model)
{
    CHECK(code_of(model->status, &model->cause));
    metric_model **models =
        realloc(requests->models, (requests->model_count + 1) * sizeof(metric_model *));
    if (!models)
        return -ENOMEM;
    requests->models = models;
    // The caller may overload or destroy its own from now on.
    const VmafFeatureDictionary *overrides = &model->overrides;
    metric_error error;
    CHECK(code_of(metric_model_override(model->native, (const char *const *)overrides->entries,
                                        overrides->count, &models[requests->model_count], &error),
                  &error));
    requests->model_count++;
    for (uint32_t i = 0; i < overrides->count; i++)
        requests->write_files |= strstr(overrides->entries[i], "_path=") != NULL;
    return 0;
}

// As "extractor=key=value:key=value". The caller frees *text, even after a failure.
static int spell_feature(const char *extractor, const VmafFeatureDictionary *dict, char **text)
{
    *text = metric_print_text("%s", extractor);
    char separator = '=';
    for (uint32_t i = 0;
         *text && dict && i < dict->count && metric_vmaf_extractor_exists(extractor); i++) {
        if (!metric_vmaf_extractor_has_option(extractor, dict->entries[i]))
            continue;
        if (strchr(dict->entries[i], ':'))
            return REFUSE("the option %s of %s may not hold a colon", dict->entries[i], extractor);
        char *longer = metric_print_text("%s%c%s", *text, separator, dict->entries[i]);
        free(*text);
        *text = longer;
        separator = ':';
    }
    return *text ? 0 : -ENOMEM;
}

int metric_vmaf_requests_add_feature(struct requests *requests, const char *extractor,
                                     const VmafFeatureDictionary *dict)
{
    // It measures nothing.
    if (!strcmp(extractor, "null"))
        return 0;
    if (strchr(extractor, '='))
        return REFUSE("unknown feature \"%s\"", extractor);
    char **features = realloc(requests->features, (requests->feature_count + 1) * sizeof *features);
    if (!features)
        return -ENOMEM;
    requests->features = features;
    char *text = NULL;
    metric_error error;
    int code = spell_feature(extractor, dict, &text);
    if (!code)
        code = code_of(metric_feature_check(text, &error), &error);
    if (code) {
        free(text);
        return code;
    }
    features[requests->feature_count++] = text;
    requests->write_files |= strstr(text, "_path=") != NULL;
    return 0;
}

void metric_vmaf_requests_free(struct requests *requests)
{
    for (uint32_t m = 0; m < requests->model_count; m++)
        metric_model_destroy(&requests->models[m]);
    for (uint32_t f = 0; f < requests->feature_count; f++)
        free(requests->features[f]);
    free(requests->models);
    free(requests->features);
}
