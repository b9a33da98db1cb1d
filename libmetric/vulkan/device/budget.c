#include "vulkan/device/budget.h"

uint64_t metric_budget_claim_for_scorer(struct gpu *gpu, uint64_t size)
{
    metric_mutex_lock(&gpu->lock);
    const uint64_t room = gpu->memory_limit - gpu->picture_bytes;
    if (size <= room)
        gpu->scorer_bytes = MAX(gpu->scorer_bytes, size);
    metric_mutex_unlock(&gpu->lock);
    return room;
}

bool metric_budget_take_for_pictures(struct gpu *gpu, uint64_t size)
{
    metric_mutex_lock(&gpu->lock);
    const bool fits = size <= gpu->memory_limit - gpu->scorer_bytes - gpu->picture_bytes;
    gpu->picture_bytes += fits ? size : 0;
    metric_mutex_unlock(&gpu->lock);
    return fits;
}

void metric_budget_return_from_pictures(struct gpu *gpu, uint64_t size)
{
    metric_mutex_lock(&gpu->lock);
    gpu->picture_bytes -= size;
    metric_mutex_unlock(&gpu->lock);
}
