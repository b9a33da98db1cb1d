#include "compat/libvmaf/model.h"

#include "os/text.h"

#include <stdlib.h>

enum {
    KEY_CAPACITY = 1024
};

static bool keys_add(struct keys *keys, const char *stem, const char *suffix)
{
    char **names = realloc(keys->names, (keys->count + 1) * sizeof *names);
    if (names)
        keys->names = names;
    if (!names || asprintf(&names[keys->count], "%s%s", stem, suffix) < 0)
        return false;
    keys->count++;
    return true;
}

static void keys_clear(struct keys *keys)
{
    for (uint32_t i = 0; i < keys->count; i++)
        free(keys->names[i]);
    free(keys->names);
    *keys = (struct keys){0};
}

static metric_status name_inputs(VmafModel *model, uint32_t member)
{
    for (uint32_t i = 0; i < metric_model_input_count(model->native, member); i++) {
        char key[KEY_CAPACITY];
        const metric_status status =
            metric_model_name_input(model->native, member, i, key, sizeof key, &model->cause);
        if (status != METRIC_OK)
            return status;
        if (!keys_add(&model->inputs, key, ""))
            return METRIC_ERR_MEMORY;
    }
    return METRIC_OK;
}

static bool name_outputs(VmafModel *model, const char *name)
{
    static const char *const statistics[STATISTIC_COUNT] = {"_bagging", "_stddev", "_ci_p95_lo",
                                                            "_ci_p95_hi"};
    bool named = keys_add(&model->outputs, name, "");
    for (uint32_t m = 1; m < model->members; m++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "_%04u", m);
        named &= keys_add(&model->outputs, name, suffix);
    }
    for (int s = 0; model->members > 1 && s < STATISTIC_COUNT; s++)
        named &= keys_add(&model->outputs, name, statistics[s]);
    return named;
}

// This runs on each change rather than on first use, so that threads can share the model.
static int apply_overrides(VmafModel *model, metric_model *base)
{
    metric_model *derived = NULL;
    keys_clear(&model->inputs);
    model->cause = (metric_error){"out of memory"};
    model->status = metric_model_override(base, (const char *const *)model->overrides.entries,
                                          model->overrides.count, &derived, &model->cause);
    if (derived) {
        metric_model_destroy(&model->native);
        model->native = derived;
    }
    for (uint32_t m = 0; m < model->members && model->status == METRIC_OK; m++)
        model->status = name_inputs(model, m);
    return model->status == METRIC_ERR_MEMORY ? -ENOMEM : 0;
}

static int model_init(VmafModel *model, metric_model *native, const char *name, uint32_t members)
{
    if (!model)
        return -ENOMEM;
    model->members = members;
    return name_outputs(model, name ? name : "vmaf") ? apply_overrides(model, native) : -ENOMEM;
}

static void model_clear(VmafModel *model)
{
    keys_clear(&model->inputs);
    metric_vmaf_dictionary_clear(&model->overrides);
    metric_model_destroy(&model->native);
    keys_clear(&model->outputs);
}

void vmaf_model_destroy(VmafModel *model)
{
    if (model)
        model_clear(model);
    free(model);
}

void vmaf_model_collection_destroy(VmafModelCollection *collection)
{
    if (collection)
        model_clear(&collection->all);
    free(collection);
}

static int adopt(VmafModel **model, VmafModelCollection **collection, metric_model *native,
                 const char *name)
{
    uint32_t members = 1;
    while (metric_model_input_count(native, members))
        members++;
    // Callers try one kind and fall back on the other, so this is no cause for alarm.
    if ((members > 1) != (collection != NULL)) {
        metric_vmaf_log_message(VMAF_LOG_LEVEL_WARNING, "the model is %s",
                                collection ? "not a collection"
                                           : "a collection, and must be loaded as one");
        return -EINVAL;
    }
    VmafModel *first = calloc(1, sizeof *first);
    VmafModelCollection *rest = collection ? calloc(1, sizeof *rest) : NULL;
    int code = model_init(first, native, name, 1);
    if (!code && collection)
        code = model_init(rest ? &rest->all : NULL, native, name, members);
    if (code) {
        vmaf_model_destroy(first);
        vmaf_model_collection_destroy(rest);
        return code;
    }
    *model = first;
    if (collection)
        *collection = rest;
    return 0;
}

static int load(VmafModel **model, VmafModelCollection **collection, const VmafModelConfig *cfg,
                const char *version, const char *path)
{
    if (!model || !cfg || (!version && !path))
        return -EINVAL;
    const uint32_t flags =
        (cfg->flags & VMAF_MODEL_FLAG_DISABLE_CLIP ? METRIC_MODEL_DISABLE_CLIP : 0) |
        (cfg->flags & VMAF_MODEL_FLAG_ENABLE_TRANSFORM ? METRIC_MODEL_ENABLE_TRANSFORM : 0);
    const struct metric_model_params *params =
        METRIC_MODEL_PARAMS(.version = version, .path = path, .name = cfg->name, .flags = flags);
    metric_model *native = NULL;
    metric_error error;
    CHECK(code_of(metric_model_load(params, &native, &error), &error));
    const int code = adopt(model, collection, native, cfg->name);
    metric_model_destroy(&native);
    return code;
}

int vmaf_model_load(VmafModel **model, VmafModelConfig *cfg, const char *version)
{
    return load(model, NULL, cfg, version, NULL);
}

int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *cfg, const char *path)
{
    return load(model, NULL, cfg, NULL, path);
}

int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *cfg, const char *version)
{
    return collection ? load(model, collection, cfg, version, NULL) : -EINVAL;
}

int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *cfg, const char *path)
{
    return collection ? load(model, collection, cfg, NULL, path) : -EINVAL;
}

static int overload(VmafModel *model, const char *extractor, const VmafFeatureDictionary *dict)
{
    if (!metric_vmaf_extractor_exists(extractor))
        return 0;
    char prefix[KEY_CAPACITY];
    snprintf(prefix, sizeof prefix, "%s.", extractor);
    // libaom repeats its overloads for every context.
    bool changed = false;
    for (uint32_t i = 0; i < dict->count; i++) {
        if (metric_vmaf_extractor_has_option(extractor, dict->entries[i]))
            CHECK(
                metric_vmaf_dictionary_put(&model->overrides, prefix, dict->entries[i], &changed));
    }
    return changed ? apply_overrides(model, model->native) : 0;
}

int vmaf_model_feature_overload(VmafModel *model, const char *extractor,
                                VmafFeatureDictionary *dict)
{
    if (!model || !extractor || !dict)
        return -EINVAL;
    const int code = overload(model, extractor, dict);
    vmaf_feature_dictionary_free(&dict);
    return code;
}

int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *extractor, VmafFeatureDictionary *dict)
{
    if (!model || !collection || !*collection || !extractor || !dict)
        return -EINVAL;
    const int code = overload(&(*collection)->all, extractor, dict);
    const int first_code = vmaf_model_feature_overload(model, extractor, dict);
    return code ? code : first_code;
}
