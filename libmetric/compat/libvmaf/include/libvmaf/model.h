/** Models and bootstrap collections. They belong to the caller, can serve any number of contexts,
 *  and can be destroyed before or after those are closed. */
#ifndef LIBVMAF_MODEL_H
#define LIBVMAF_MODEL_H

#include "feature.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafModel VmafModel;
typedef struct VmafModelCollection VmafModelCollection;

enum VmafModelFlags {
    VMAF_MODEL_FLAGS_DEFAULT = 0,
    VMAF_MODEL_FLAG_DISABLE_CLIP = 1,
    VMAF_MODEL_FLAG_ENABLE_TRANSFORM = 2,
    VMAF_MODEL_FLAG_DISABLE_TRANSFORM = 4, ///< has no effect
};

typedef struct VmafModelConfig {
    const char *name; ///< of the score; NULL means "vmaf"
    uint64_t flags;   ///< VmafModelFlags
} VmafModelConfig;

enum VmafModelCollectionScoreType {
    VMAF_MODEL_COLLECTION_SCORE_UNKNOWN = 0,
    VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP = 1,
};

typedef struct VmafModelCollectionScore {
    enum VmafModelCollectionScoreType type;
    struct {
        double bagging_score;
        double stddev;
        struct {
            struct {
                double lo, hi;
            } p95;
        } ci;
    } bootstrap;
} VmafModelCollectionScore;

/** A built-in model, such as "vmaf_v0.6.1", or a JSON file. Both fail on a collection. */
int vmaf_model_load(VmafModel **model, VmafModelConfig *cfg, const char *version);
int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *cfg, const char *path);

/** Sets options on each input that `extractor` supplies, if there is any, and takes `dict`.
 *  The values are checked when the model is registered. */
int vmaf_model_feature_overload(VmafModel *model, const char *extractor,
                                VmafFeatureDictionary *dict);

/** Accepts NULL. */
void vmaf_model_destroy(VmafModel *model);

/** `model` gets member 0, and `collection` the others. Both fail on a single model. */
int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *cfg, const char *version);
int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *cfg, const char *path);

/** As vmaf_model_feature_overload(), for both. */
int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *extractor, VmafFeatureDictionary *dict);

/** Leaves member 0 alone. Accepts NULL. */
void vmaf_model_collection_destroy(VmafModelCollection *collection);

#ifdef __cplusplus
}
#endif

#endif
