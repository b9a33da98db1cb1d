// Stores how much faster than the CPU an integrated GPU was, both in the open device and on disk.
#include "vulkan/executor/backend.h"
#include "vulkan/executor/executor.h"

#include <math.h>

struct speedup {
    uint64_t key;
    double ratio;
};

// A GPU gains more on large frames, so a measurement holds only within a factor of two in size.
static uint64_t key_of(const struct vulkan_executor *self)
{
    const struct plan *plan = self->plan;
    const uint64_t samples = (uint64_t)plan->format.width * plan->format.height * plan->encodes;
    const uint32_t facts[] = {(uint32_t)__builtin_clzll(samples), self->device->isa,
                              self->device->info.threads};
    return metric_hash_bytes(metric_vulkan_executor_key(self), facts, sizeof facts);
}

static void remember(struct gpu *gpu, struct speedup speedup)
{
    metric_mutex_lock(&gpu->lock);
    struct speedup *place = APPEND(gpu->speedups, gpu->speedup_count);
    if (place)
        *place = speedup;
    metric_mutex_unlock(&gpu->lock);
}

double metric_vulkan_executor_speedup(const struct executor *executor)
{
    const struct vulkan_executor *self = (const struct vulkan_executor *)executor;
    struct gpu *gpu = self->gpu;
    if (!adapter_is_integrated(&gpu->adapter) || !self->batch_timestamps)
        return INFINITY;
    struct speedup speedup = {key_of(self), 0};
    metric_mutex_lock(&gpu->lock);
    for (uint32_t s = 0; s < gpu->speedup_count; s++) {
        if (gpu->speedups[s].key == speedup.key)
            speedup = gpu->speedups[s];
    }
    metric_mutex_unlock(&gpu->lock);
    if (speedup.ratio > 0)
        return speedup.ratio;
    speedup.ratio = metric_cache_load_number(&gpu->cache, CACHE_SPEEDUP, speedup.key);
    if (speedup.ratio > 0)
        remember(gpu, speedup);
    return speedup.ratio;
}

double metric_vulkan_executor_store_speedup(struct executor *executor, double cpu_frame_seconds)
{
    const struct vulkan_executor *self = (const struct vulkan_executor *)executor;
    const struct speedup speedup = {
        key_of(self), self->frame_seconds > 0 ? cpu_frame_seconds / self->frame_seconds : INFINITY};
    remember(self->gpu, speedup);
    metric_cache_store(&self->gpu->cache, CACHE_SPEEDUP, speedup.key, &speedup.ratio,
                       sizeof speedup.ratio, NULL);
    return speedup.ratio;
}
