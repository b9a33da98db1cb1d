// An engine's command buffers, timelines and submissions.
#include "vulkan/engine.h"

// A software device can take minutes over one huge frame; longer than this is a hang.
#define WAIT_LIMIT_NS (600 * 1000000000ULL)

static metric_status create_queue(struct engine *engine, enum queue_role role, metric_error *error)
{
    const struct gpu *gpu = engine->gpu;
    const VkSemaphoreTypeCreateInfo timeline = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                             .pNext = &timeline};
    TRY(vulkan_check(gpu->CreateSemaphore(gpu->device, &semaphore, NULL, &engine->timelines[role]),
                     "create a semaphore", error));
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = gpu->queues[role].family,
    };
    TRY(vulkan_check(gpu->CreateCommandPool(gpu->device, &pool, NULL, &engine->command_pools[role]),
                     "create a command pool", error));
    const VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = engine->command_pools[role],
        .commandBufferCount = 1,
    };
    for (uint32_t b = 0; b < MAX_BATCHES; b++)
        TRY(vulkan_check(
            gpu->AllocateCommandBuffers(gpu->device, &buffer, &engine->batches[b].commands[role]),
            "allocate a command buffer", error));
    return METRIC_OK;
}

metric_status engine_create_queues(struct engine *engine, metric_error *error)
{
    const struct gpu *gpu = engine->gpu;
    TRY(create_queue(engine, QUEUE_COMPUTE, error));
    TRY(create_queue(engine, QUEUE_UPLOAD, error));
    // A start and an end for the upload and for each pass.
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2 * (1 + engine->pass_count),
    };
    for (uint32_t b = 0; engine->profile && b < MAX_BATCHES; b++) {
        VkQueryPool *pool = &engine->batches[b].timestamps;
        TRY(vulkan_check(gpu->CreateQueryPool(gpu->device, &queries, NULL, pool),
                         "create timestamps", error));
        gpu->ResetQueryPool(gpu->device, *pool, 0, queries.queryCount);
    }
    return METRIC_OK;
}

// Lavapipe's queue still touches a timeline after it has signalled it, so a fence behind the work
// is what shows that the timeline can be destroyed.
static void drain(struct engine *engine, enum queue_role role)
{
    struct gpu *gpu = engine->gpu;
    engine_wait(engine, role, engine->signalled[role], NULL);
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (gpu->CreateFence(gpu->device, &info, NULL, &fence) != VK_SUCCESS)
        return;
    pthread_mutex_lock(&gpu->lock);
    const VkResult result = gpu->QueueSubmit2(gpu->queues[role].handle, 0, NULL, fence);
    pthread_mutex_unlock(&gpu->lock);
    if (result == VK_SUCCESS)
        gpu->WaitForFences(gpu->device, 1, &fence, VK_TRUE, WAIT_LIMIT_NS);
    gpu->DestroyFence(gpu->device, fence, NULL);
}

void engine_destroy_queues(struct engine *engine)
{
    const struct gpu *gpu = engine->gpu;
    for (int role = 0; role < QUEUE_ROLES; role++) {
        if (engine->signalled[role])
            drain(engine, role);
    }
    for (int role = 0; role < QUEUE_ROLES; role++) {
        gpu->DestroyCommandPool(gpu->device, engine->command_pools[role], NULL);
        gpu->DestroySemaphore(gpu->device, engine->timelines[role], NULL);
    }
    for (uint32_t b = 0; b < MAX_BATCHES; b++)
        gpu->DestroyQueryPool(gpu->device, engine->batches[b].timestamps, NULL);
}

metric_status engine_begin(struct engine *engine, VkCommandBuffer commands, metric_error *error)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vulkan_check(engine->gpu->BeginCommandBuffer(commands, &info), "record commands", error);
}

static VkSemaphoreSubmitInfo timeline_point(VkSemaphore timeline, uint64_t value)
{
    return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                   .semaphore = timeline,
                                   .value = value,
                                   .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

metric_status engine_submit(struct engine *engine, enum queue_role role, VkCommandBuffer commands,
                            metric_error *error)
{
    struct gpu *gpu = engine->gpu;
    TRY(vulkan_check(gpu->EndCommandBuffer(commands), "record commands", error));
    const VkSemaphoreSubmitInfo uploaded =
        timeline_point(engine->timelines[QUEUE_UPLOAD], engine->signalled[QUEUE_UPLOAD]);
    const VkSemaphoreSubmitInfo done =
        timeline_point(engine->timelines[role], engine->signalled[role] + 1);
    const VkCommandBufferSubmitInfo work = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                            .commandBuffer = commands};
    const VkSubmitInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .waitSemaphoreInfoCount = role == QUEUE_COMPUTE,
        .pWaitSemaphoreInfos = &uploaded,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &work,
        .signalSemaphoreInfoCount = 1,
        .pSignalSemaphoreInfos = &done,
    };
    pthread_mutex_lock(&gpu->lock);
    const VkResult result = gpu->QueueSubmit2(gpu->queues[role].handle, 1, &info, VK_NULL_HANDLE);
    pthread_mutex_unlock(&gpu->lock);
    engine->signalled[role] += result == VK_SUCCESS;
    return vulkan_check(result, "submit work", error);
}

metric_status engine_wait(struct engine *engine, enum queue_role role, uint64_t value,
                          metric_error *error)
{
    struct gpu *gpu = engine->gpu;
    const VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &engine->timelines[role],
        .pValues = &value,
    };
    TRY(vulkan_check(gpu->WaitSemaphores(gpu->device, &info, WAIT_LIMIT_NS), "wait for its work",
                     error));
    if (atomic_load(&gpu->instance.complaints))
        return FAIL(error, METRIC_ERR_DEVICE, "Vulkan's validation layer complained");
    return METRIC_OK;
}

void engine_barrier(const struct engine *engine, VkCommandBuffer commands,
                    VkPipelineStageFlags2 after, VkPipelineStageFlags2 before)
{
    const VkMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = after,
        .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
        .dstStageMask = before,
        .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
    };
    const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &barrier};
    engine->gpu->CmdPipelineBarrier2(commands, &info);
}
