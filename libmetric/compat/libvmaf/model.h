// A model or a collection, with the names of the scores that it reads and gives.
#ifndef METRIC_COMPAT_LIBVMAF_MODEL_H
#define METRIC_COMPAT_LIBVMAF_MODEL_H

#include "compat/libvmaf/dictionary.h"

// A collection reports its members' mean, their deviation, and both ends of their interval.
enum {
    STATISTIC_COUNT = 4
};

struct keys {
    char **names;
    uint32_t count;
};

struct VmafModel {
    metric_model *native;
    uint32_t members; // It scores one member, or all of a collection's.
    VmafFeatureDictionary overrides;
    struct keys inputs, outputs; // These are in the order of metric_model_predict().
    // libvmaf reports a bad overload only when the model is used.
    metric_status status;
    metric_error cause;
};

struct VmafModelCollection {
    VmafModel all;
};

#endif
