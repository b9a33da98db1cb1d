// Remembers how the self-test of a set of pipelines went: for the device's life, and on disk.
#include "vulkan/executor/backend.h"
#include "vulkan/executor/engine.h"

#include <stdlib.h>
#include <string.h>

static uint64_t key_of(const struct engine *engine)
{
    uint64_t key = metric_hash_bytes(HASH_SEED, METRIC_VERSION, strlen(METRIC_VERSION));
    for (uint32_t p = 0; p < engine->pass_count; p++)
        key = metric_hash_bytes(key, &engine->passes[p].pipeline->key, sizeof key);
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

// An entry is the text of the mismatch, or empty.
metric_status metric_vulkan_executor_self_test_result(const struct executor *executor,
                                                      metric_error *error)
{
    const struct engine *engine = (const struct engine *)executor;
    const uint64_t key = key_of(engine);
    if (has_passed(engine->gpu, key))
        return METRIC_OK;
    size_t size;
    char *text = metric_cache_load(&engine->gpu->cache, "verdict", key, &size);
    metric_status status = text ? METRIC_OK : METRIC_AGAIN;
    if (size)
        status = FAIL(error, METRIC_ERR_MISMATCH, "%.*s (remembered in %s)", (int)size, text,
                      engine->gpu->cache.folder);
    else if (text)
        note_pass(engine->gpu, key);
    free(text);
    return status;
}

void metric_vulkan_executor_store_self_test_result(struct executor *executor, const char *mismatch)
{
    struct engine *engine = (struct engine *)executor;
    const uint64_t key = key_of(engine);
    if (!mismatch[0])
        note_pass(engine->gpu, key);
    metric_cache_store(&engine->gpu->cache, "verdict", key, mismatch, strlen(mismatch), NULL);
    // The test's frames are no part of a profile.
    for (uint32_t p = 0; p <= engine->pass_count; p++) {
        struct metric_pass_info *info = engine_pass_info(engine, p);
        info->frames = 0;
        info->seconds = 0;
    }
}
