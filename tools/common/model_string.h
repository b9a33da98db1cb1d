// libvmaf's model strings, such as "version=vmaf_v0.6.1:name=phone:enable_transform".
#ifndef TOOLS_COMMON_MODEL_STRING_H
#define TOOLS_COMMON_MODEL_STRING_H

#include "common/flags.h"

struct model_string {
    const char *text; // borrowed
    char *pieces;     // a copy that `params` points into
    struct words overrides;
    struct metric_model_params params;
    metric_model *model; // once it is loaded
};

// `model` must be freed even if this fails.
bool model_string_parse(struct model_string *model, const char *text, metric_error *error);
void model_string_free(struct model_string *model);

static inline const char *model_string_label(const struct model_string *model)
{
    return model->params.version ? model->params.version : model->params.path;
}

#endif
