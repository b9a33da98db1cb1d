#include "compat/libvmaf/requests.h"

#include "base/memory.h"
#include "scorer/predict.h"

#include <stdlib.h>
#include <string.h>

struct metric_scorer_params metric_vmaf_requests_params(const struct requests *requests,
                                                        struct metric_format format)
{
    return *METRIC_SCORER_PARAMS(.format = format, .models = requests->models,
                                 .model_count = requests->model_count,
                                 .features = (const char *const *)requests->features,
                                 .feature_count = requests->feature_count,
                                 .flags = METRIC_SCORER_NO_PREDICTION | METRIC_SCORER_LENIENT);
}

// Only a scorer knows which planes are read, so one is made on the CPU and never run. `kind` and
// `name` say what was requested last.
static int check_planes(const struct requests *requests, struct metric_format luma_only,
                        const char *kind, const char *name)
{
    if (!luma_only.width || !requests_count(requests))
        return 0;
    const struct metric_scorer_params params = metric_vmaf_requests_params(requests, luma_only);
    metric_device *cpu = NULL;
    metric_scorer *scorer = NULL;
    metric_error error;
    metric_status status = metric_device_open(
        METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1), &cpu, &error);
    if (status == METRIC_OK)
        status = metric_scorer_create(cpu, &params, &scorer, &error);
    const bool reads_chroma = metric_scorer_planes(scorer) & ~METRIC_PLANE_Y;
    metric_scorer_destroy(&scorer);
    metric_device_close(&cpu);
    if (reads_chroma)
        return REFUSE("%s %s reads chroma, but pictures in CUDA's memory come with luma alone; "
                      "score it from host memory, as FFmpeg's libvmaf filter does",
                      kind, name);
    return code_of(status, &error);
}

int metric_vmaf_requests_check_luma_only(const struct requests *requests,
                                         struct metric_format format)
{
    return check_planes(requests, format, "a registered", "model or feature");
}

int metric_vmaf_requests_add_model(struct requests *requests, const VmafModel *model)
{
    CHECK(code_of(model->status, &model->cause));
    metric_model **models =
        realloc(requests->models, (requests->model_count + 1) * sizeof(metric_model *));
    if (!models)
        return -ENOMEM;
    requests->models = models;
    // The caller may overload or destroy its model from now on, so a copy is kept.
    const VmafFeatureDictionary *overrides = &model->overrides;
    metric_error error;
    CHECK(code_of(metric_model_override(model->native, (const char *const *)overrides->entries,
                                        overrides->count, &models[requests->model_count], &error),
                  &error));
    requests->model_count++;
    const int code =
        check_planes(requests, requests->luma_only, "the model", model->outputs.names[0]);
    if (code) {
        metric_model_destroy(&models[--requests->model_count]);
        return code;
    }
    for (uint32_t i = 0; i < overrides->count; i++)
        requests->write_files |= strstr(overrides->entries[i], "_path=") != NULL;
    return 0;
}

// Writes "extractor=key=value:key=value". The caller frees *text, even after a failure.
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
    // libvmaf's extractor "null" measures nothing.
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
        code = code_of(metric_feature_check_as(text, true, &error), &error);
    features[requests->feature_count++] = text;
    if (!code)
        code = check_planes(requests, requests->luma_only, "the feature", text);
    if (code) {
        free(features[--requests->feature_count]);
        return code;
    }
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
