// The models and features that are registered with a context.
#ifndef METRIC_COMPAT_LIBVMAF_REQUESTS_H
#define METRIC_COMPAT_LIBVMAF_REQUESTS_H

#include "compat/libvmaf/model.h"

struct requests {
    metric_model **models;
    char **features;
    uint32_t model_count, feature_count;
    bool write_files; // which a second scorer would start afresh
};

static inline uint32_t requests_count(const struct requests *requests)
{
    return requests->model_count + requests->feature_count;
}

int metric_vmaf_requests_add_model(struct requests *requests, const VmafModel *model);
int metric_vmaf_requests_add_feature(struct requests *requests, const char *extractor,
                                     const VmafFeatureDictionary *dict);
void metric_vmaf_requests_free(struct requests *requests);

#endif
