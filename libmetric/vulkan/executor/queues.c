// An engine's command buffers, timelines and timestamps.
#include "vulkan/executor/engine.h"

metric_status metric_engine_create_queues(struct engine *engine, metric_error *error)
{
    const struct gpu *gpu = engine->gpu;
    for (enum queue_role role = 0; role <= QUEUE_UPLOAD; role++) {
        TRY(metric_timeline_create(gpu, role, &engine->timelines[role], error));
        TRY(metric_command_pool_create(gpu, role, &engine->command_pools[role], error));
        for (uint32_t b = 0; b < MAX_BATCHES; b++)
            TRY(metric_commands_allocate(gpu, engine->command_pools[role],
                                         &engine->batches[b].commands[role], error));
    }
    // A start and an end for the upload and for each pass.
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2 * (1 + engine->pass_count),
    };
    for (uint32_t b = 0; engine->profile && b < MAX_BATCHES; b++) {
        VkQueryPool *pool = &engine->batches[b].timestamps;
        TRY(VULKAN_CREATE(gpu->CreateQueryPool(gpu->device, &queries, NULL, pool), *pool,
                          "create timestamps", error));
        gpu->ResetQueryPool(gpu->device, *pool, 0, queries.queryCount);
    }
    return METRIC_OK;
}

void metric_engine_destroy_queues(struct engine *engine)
{
    struct gpu *gpu = engine->gpu;
    // The compute queue goes first, as its work waits on the other's timeline.
    for (enum queue_role role = 0; role <= QUEUE_UPLOAD; role++) {
        metric_timeline_destroy(gpu, &engine->timelines[role]);
        metric_command_pool_destroy(gpu, engine->command_pools[role]);
    }
    for (uint32_t b = 0; !gpu->hung && b < MAX_BATCHES; b++)
        gpu->DestroyQueryPool(gpu->device, engine->batches[b].timestamps, NULL);
}

metric_status metric_engine_submit(struct engine *engine, enum queue_role role, struct batch *batch,
                                   metric_error *error)
{
    const struct timeline *uploads = &engine->timelines[QUEUE_UPLOAD];
    struct submission submission = {.commands = batch->commands[role]};
    if (role == QUEUE_COMPUTE) {
        submission.waits[0] = (struct metric_vulkan_semaphore){uploads->semaphore, uploads->last};
        if (engine->last_intake)
            submission.waits[1] = (struct metric_vulkan_semaphore){engine->gpu->intake.semaphore,
                                                                   engine->last_intake};
    }
    return metric_timeline_submit(engine->gpu, &engine->timelines[role], &submission, &batch->done,
                                  error);
}
