// Stores the self-test's result for a set of pipelines, both in the open device and on disk.
#include "vulkan/executor/backend.h"
#include "vulkan/executor/executor.h"

#include <stdlib.h>
#include <string.h>

uint64_t metric_vulkan_executor_key(const struct vulkan_executor *self)
{
    uint64_t key = metric_hash_bytes(HASH_SEED, METRIC_VERSION, strlen(METRIC_VERSION));
    for (uint32_t p = 0; p < self->pass_count; p++)
        key = metric_hash_bytes(key, &self->passes[p].pipeline->key, sizeof key);
    return key;
}

static void note_pass(struct gpu *gpu, uint64_t key)
{
    metric_mutex_lock(&gpu->lock);
    uint64_t *noted = APPEND(gpu->passed, gpu->passed_count);
    if (noted)
        *noted = key;
    metric_mutex_unlock(&gpu->lock);
}

static bool has_passed(struct gpu *gpu, uint64_t key)
{
    bool found = false;
    metric_mutex_lock(&gpu->lock);
    for (uint32_t i = 0; i < gpu->passed_count; i++)
        found |= gpu->passed[i] == key;
    metric_mutex_unlock(&gpu->lock);
    return found;
}

// A cache entry holds the message of the mismatch, and is empty if the pipelines passed.
metric_status metric_vulkan_executor_self_test_result(const struct executor *executor,
                                                      metric_error *error)
{
    const struct vulkan_executor *self = (const struct vulkan_executor *)executor;
    const uint64_t key = metric_vulkan_executor_key(self);
    if (has_passed(self->gpu, key))
        return METRIC_OK;
    size_t size;
    char *text = metric_cache_load(&self->gpu->cache, CACHE_VERDICT, key, &size);
    metric_status status = text ? METRIC_OK : METRIC_AGAIN;
    if (size)
        status = FAIL(error, METRIC_ERR_MISMATCH, "%.*s (remembered in %s)", (int)size, text,
                      self->gpu->cache.folder);
    else if (text)
        note_pass(self->gpu, key);
    free(text);
    return status;
}

void metric_vulkan_executor_store_self_test_result(struct executor *executor, const char *mismatch)
{
    struct vulkan_executor *self = (struct vulkan_executor *)executor;
    const uint64_t key = metric_vulkan_executor_key(self);
    if (!mismatch[0])
        note_pass(self->gpu, key);
    metric_cache_store(&self->gpu->cache, CACHE_VERDICT, key, mismatch, strlen(mismatch), NULL);
    // The self-test's frames must not count in the profile.
    for (uint32_t p = 0; p <= self->pass_count; p++) {
        struct metric_pass_info *info = executor_pass_info(self, p);
        info->frames = 0;
        info->seconds = 0;
    }
}
