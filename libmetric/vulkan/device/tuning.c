#include "vulkan/device/tuning.h"

#include "vulkan/device/pipeline.h"

#include <stdlib.h>
#include <string.h>

// The fastest tile shape that was found for one pass on this device.
struct tuning {
    uint64_t key;
    struct metric_shape shape; // The shape is all zeros if the pass has not been tuned.
};

// The caller holds the GPU's lock.
static struct tuning *find(const struct gpu *gpu, uint64_t key)
{
    for (uint32_t i = 0; i < gpu->tuning_count; i++) {
        if (gpu->tunings[i].key == key)
            return &gpu->tunings[i];
    }
    return NULL;
}

static void remember(struct gpu *gpu, struct tuning tuning)
{
    metric_mutex_lock(&gpu->lock);
    struct tuning *place = find(gpu, tuning.key);
    place = place ? place : APPEND(gpu->tunings, gpu->tuning_count);
    if (place)
        *place = tuning;
    metric_mutex_unlock(&gpu->lock);
}

// Looks up a pass's tuning. The disk is read only the first time that the device needs it.
static struct tuning recall(struct gpu *gpu, uint64_t key)
{
    metric_mutex_lock(&gpu->lock);
    const struct tuning *known = find(gpu, key);
    struct tuning tuning = known ? *known : (struct tuning){key, {0}};
    metric_mutex_unlock(&gpu->lock);
    if (known)
        return tuning;
    size_t size;
    void *stored = metric_cache_load(&gpu->cache, "shape", key, &size);
    if (size == sizeof tuning.shape)
        memcpy(&tuning.shape, stored, size);
    free(stored);
    remember(gpu, tuning);
    return tuning;
}

uint32_t metric_tuning_best_shape(struct gpu *gpu, const struct metric_pass *pass)
{
    const struct metric_shader *shader = pass->shader;
    const struct tuning tuning = recall(gpu, metric_pass_key(pass));
    // Only a shape that the build audited can be chosen.
    for (uint32_t s = 0; s < shader->shape_count; s++) {
        if (!memcmp(&tuning.shape, &shader->shapes[s], sizeof tuning.shape))
            return s;
    }
    return gpu->adapter.info.software ? shader->software_shape : pass->shape;
}

metric_status metric_tuning_store(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  metric_error *error)
{
    const struct tuning tuning = {metric_pass_key(pass), pass->shader->shapes[shape]};
    TRY(metric_cache_store(&gpu->cache, "shape", tuning.key, &tuning.shape, sizeof tuning.shape,
                           error));
    remember(gpu, tuning);
    return METRIC_OK;
}
