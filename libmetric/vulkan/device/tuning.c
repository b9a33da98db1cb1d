#include "vulkan/device/tuning.h"

#include <stdlib.h>
#include <string.h>

// The passes' usual shapes were measured on NVIDIA's GPUs. AMD's and Intel's have other numbers of
// registers, and AMD's run 64 invocations as one wave.
enum {
    WIDEST_WAVE = 64
};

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
    void *stored = metric_cache_load(&gpu->cache, CACHE_SHAPE, key, &size);
    if (size == sizeof tuning.shape)
        memcpy(&tuning.shape, stored, size);
    free(stored);
    remember(gpu, tuning);
    return tuning;
}

// Returns the number of the tuned shape, from 1, or 0 if the pass has not been tuned.
static uint32_t tuned_shape(struct gpu *gpu, const struct metric_pass *pass)
{
    const struct metric_shader *shader = pass->shader;
    const struct tuning tuning = recall(gpu, metric_pass_key(pass));
    // Only a shape that the build audited can be chosen.
    for (uint32_t s = 0; s < shader->shape_count; s++) {
        if (!memcmp(&tuning.shape, &shader->shapes[s], sizeof tuning.shape))
            return s + 1;
    }
    return 0;
}

// Takes the first shape, from *shape on, that fills the device's waves and does not spill registers
// to memory. If all spill, it takes the one that spills least. It leaves *pipeline NULL if no shape
// fills a wave. The use of registers depends mostly on a shape's `extra`, so a shape that has the
// `extra` of one that spilled is tried only after all the others.
static metric_status suit_compiler(struct gpu *gpu, const struct metric_pass *pass, uint32_t *shape,
                                   const struct pipeline **pipeline, metric_error *error)
{
    const struct metric_shader *shader = pass->shader;
    const uint32_t first = *shape, count = shader->shape_count;
    uint64_t spilled_extras = 0;
    for (uint32_t s = 0; count && s < 2 * count; s++) {
        const uint32_t index = (first + s) % count;
        const uint64_t extra = UINT64_C(1) << shader->shapes[index].extra % 64;
        if (shader->shapes[index].threads % WIDEST_WAVE || (s < count && spilled_extras & extra) ||
            metric_gpu_fitting_shape(&gpu->adapter.abilities, pass, index) != (int)index)
            continue;
        const struct pipeline *candidate;
        TRY(metric_pipeline_get(gpu, pass, index, true, &candidate, error));
        if (!*pipeline || candidate->spilled_bytes < (*pipeline)->spilled_bytes) {
            *pipeline = candidate;
            *shape = index;
        }
        if (candidate->spilled_bytes <= 0)
            break;
        spilled_extras |= extra;
    }
    return METRIC_OK;
}

metric_status metric_tuning_compile(struct gpu *gpu, const struct metric_pass *pass,
                                    uint32_t forced, bool statistics, uint32_t *shape,
                                    const struct pipeline **pipeline, metric_error *error)
{
    const struct adapter *adapter = &gpu->adapter;
    const uint32_t chosen = forced ? forced : tuned_shape(gpu, pass);
    const uint32_t usual = adapter->info.software ? pass->shader->software_shape : pass->shape;
    *shape =
        (uint32_t)metric_gpu_fitting_shape(&adapter->abilities, pass, chosen ? chosen - 1 : usual);
    *pipeline = NULL;
    const uint32_t vendor = adapter->properties.vendorID;
    if (!chosen && (vendor == VENDOR_AMD || vendor == VENDOR_INTEL))
        TRY(suit_compiler(gpu, pass, shape, pipeline, error));
    return *pipeline ? METRIC_OK
                     : metric_pipeline_get(gpu, pass, *shape, statistics, pipeline, error);
}

metric_status metric_tuning_store(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  metric_error *error)
{
    const struct tuning tuning = {metric_pass_key(pass), pass->shader->shapes[shape]};
    TRY(metric_cache_store(&gpu->cache, CACHE_SHAPE, tuning.key, &tuning.shape, sizeof tuning.shape,
                           error));
    remember(gpu, tuning);
    return METRIC_OK;
}
