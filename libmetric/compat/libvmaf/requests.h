// The models and features that are registered with a context.
#ifndef METRIC_COMPAT_LIBVMAF_REQUESTS_H
#define METRIC_COMPAT_LIBVMAF_REQUESTS_H

#include "compat/libvmaf/model.h"

struct requests {
    metric_model **models;
    char **features;
    uint32_t model_count, feature_count;
    // Some request writes files. A second scorer would empty them, so the context stays on the CPU.
    bool write_files;
    // Unless it is zeros, the pictures have this format, and a request that reads chroma is
    // refused.
    struct metric_format luma_only;
};

static inline uint32_t requests_count(const struct requests *requests)
{
    return requests->model_count + requests->feature_count;
}

int metric_vmaf_requests_add_model(struct requests *requests, const VmafModel *model);
int metric_vmaf_requests_add_feature(struct requests *requests, const char *extractor,
                                     const VmafFeatureDictionary *dict);
// Fails if a request reads the chroma of such pictures.
int metric_vmaf_requests_check_luma_only(const struct requests *requests,
                                         struct metric_format format);
// Returns the parameters of a scorer that measures the requests. They borrow from `requests`.
struct metric_scorer_params metric_vmaf_requests_params(const struct requests *requests,
                                                        struct metric_format format);
void metric_vmaf_requests_free(struct requests *requests);

#endif
