#include "vulkan/device/commands.h"

// A longer wait counts as a hang. A software device can take minutes over one huge frame.
static uint64_t wait_limit_ns(const struct gpu *gpu)
{
    return (gpu->adapter.info.software ? 600 : 60) * 1000000000ULL;
}

metric_status metric_semaphore_create(const struct gpu *gpu, VkSemaphoreType type,
                                      VkSemaphore *semaphore, metric_error *error)
{
    const VkSemaphoreTypeCreateInfo kind = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = type};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &kind};
    return VULKAN_CREATE(gpu->CreateSemaphore(gpu->device, &info, NULL, semaphore), *semaphore,
                         "create a semaphore", error);
}

void metric_semaphore_destroy(const struct gpu *gpu, VkSemaphore semaphore)
{
    if (!gpu->hung)
        gpu->DestroySemaphore(gpu->device, semaphore, NULL);
}

metric_status metric_timeline_create(const struct gpu *gpu, enum queue_role role,
                                     struct timeline *timeline, metric_error *error)
{
    timeline->role = role;
    return metric_semaphore_create(gpu, VK_SEMAPHORE_TYPE_TIMELINE, &timeline->semaphore, error);
}

// The caller holds the GPU's lock.
static VkResult submit(const struct gpu *gpu, enum queue_role role, const VkSubmitInfo2 *info,
                       VkFence fence)
{
    VkQueue queue = gpu->queues[role].handle;
    if (gpu->lock_queue)
        gpu->lock_queue(gpu->queue_context, queue);
    const VkResult result = gpu->QueueSubmit2(queue, info ? 1 : 0, info, fence);
    if (gpu->unlock_queue)
        gpu->unlock_queue(gpu->queue_context, queue);
    return result;
}

static void add_point(VkSemaphoreSubmitInfo *points, uint32_t *count,
                      struct metric_vulkan_semaphore point)
{
    if (point.semaphore)
        points[(*count)++] =
            (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                    .semaphore = point.semaphore,
                                    .value = point.value,
                                    .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

metric_status metric_timeline_submit(struct gpu *gpu, struct timeline *timeline,
                                     const struct submission *submission, uint64_t *value,
                                     metric_error *error)
{
    TRY(metric_vulkan_check(gpu->hung ? VK_TIMEOUT : gpu->EndCommandBuffer(submission->commands),
                            "record commands", error));
    VkSemaphoreSubmitInfo waits[MAX_WAITS], signals[2];
    const VkCommandBufferSubmitInfo work = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                            .commandBuffer = submission->commands};
    VkSubmitInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .pWaitSemaphoreInfos = waits,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &work,
        .pSignalSemaphoreInfos = signals,
    };
    for (int i = 0; i < MAX_WAITS; i++)
        add_point(waits, &info.waitSemaphoreInfoCount, submission->waits[i]);
    add_point(signals, &info.signalSemaphoreInfoCount, submission->signal);
    metric_mutex_lock(&gpu->lock);
    add_point(signals, &info.signalSemaphoreInfoCount,
              (struct metric_vulkan_semaphore){timeline->semaphore, timeline->last + 1});
    const VkResult result = submit(gpu, timeline->role, &info, VK_NULL_HANDLE);
    // If the device was lost, the work still counts as submitted until a wait for it returns.
    if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
        *value = ++timeline->last;
    metric_mutex_unlock(&gpu->lock);
    return metric_vulkan_check(result, "submit work", error);
}

static VkResult wait_for(struct gpu *gpu, const struct timeline *timeline, uint64_t value)
{
    const VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &timeline->semaphore,
        .pValues = &value,
    };
    const VkResult result =
        gpu->hung ? VK_TIMEOUT : gpu->WaitSemaphores(gpu->device, &info, wait_limit_ns(gpu));
    if (result == VK_TIMEOUT)
        gpu->hung = true;
    return result;
}

metric_status metric_timeline_wait(struct gpu *gpu, const struct timeline *timeline, uint64_t value,
                                   metric_error *error)
{
    TRY(metric_vulkan_check(wait_for(gpu, timeline, value), "wait for its work", error));
    if (atomic_load(&gpu->instance.complaints))
        return FAIL(error, METRIC_ERR_DEVICE, "Vulkan's validation layer complained");
    return METRIC_OK;
}

// Returns true if a wait's result shows that the work has stopped. A wait can also fail for lack of
// memory, which says nothing about the work.
static bool is_over(VkResult result)
{
    return result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST;
}

enum {
    WAIT_TRIES = 3
};

void metric_timeline_settle(struct gpu *gpu, const struct timeline *timeline, uint64_t value)
{
    for (int tries = 1; value && !is_over(wait_for(gpu, timeline, value)) && !gpu->hung; tries++) {
        if (tries == WAIT_TRIES)
            gpu->hung = true;
    }
}

// Lavapipe's queue still touches a timeline after it has signalled it. Only a fence submitted after
// the work shows that the timeline can be destroyed.
static bool wait_for_queue(struct gpu *gpu, enum queue_role role)
{
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (gpu->CreateFence(gpu->device, &info, NULL, &fence) != VK_SUCCESS)
        return false;
    metric_mutex_lock(&gpu->lock);
    VkResult result = submit(gpu, role, NULL, fence);
    metric_mutex_unlock(&gpu->lock);
    if (result == VK_SUCCESS) {
        int tries = 0;
        do
            result = gpu->WaitForFences(gpu->device, 1, &fence, VK_TRUE, wait_limit_ns(gpu));
        while (!is_over(result) && result != VK_TIMEOUT && ++tries < WAIT_TRIES);
        if (!is_over(result))
            gpu->hung = true;
    }
    if (!gpu->hung)
        gpu->DestroyFence(gpu->device, fence, NULL);
    return is_over(result);
}

void metric_timeline_destroy(struct gpu *gpu, struct timeline *timeline)
{
    metric_timeline_settle(gpu, timeline, timeline->last);
    // Only software devices get the fence. On a real GPU it would also wait for other scorers.
    const bool needs_fence = timeline->last && gpu->adapter.info.software;
    for (int tries = 0; needs_fence && !gpu->hung && tries < WAIT_TRIES; tries++) {
        if (wait_for_queue(gpu, timeline->role))
            break;
    }
    metric_semaphore_destroy(gpu, timeline->semaphore);
}

metric_status metric_command_pool_create(const struct gpu *gpu, enum queue_role role,
                                         VkCommandPool *pool, metric_error *error)
{
    const VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = gpu->queues[role].family,
    };
    return VULKAN_CREATE(gpu->CreateCommandPool(gpu->device, &info, NULL, pool), *pool,
                         "create a command pool", error);
}

void metric_command_pool_destroy(const struct gpu *gpu, VkCommandPool pool)
{
    if (!gpu->hung)
        gpu->DestroyCommandPool(gpu->device, pool, NULL);
}

metric_status metric_commands_allocate(const struct gpu *gpu, VkCommandPool pool,
                                       VkCommandBuffer *commands, metric_error *error)
{
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .commandBufferCount = 1,
    };
    return metric_vulkan_check(gpu->AllocateCommandBuffers(gpu->device, &info, commands),
                               "allocate a command buffer", error);
}

metric_status metric_commands_begin(const struct gpu *gpu, VkCommandBuffer commands,
                                    metric_error *error)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return metric_vulkan_check(gpu->BeginCommandBuffer(commands, &info), "record commands", error);
}

void metric_commands_barrier(const struct gpu *gpu, VkCommandBuffer commands,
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
    gpu->CmdPipelineBarrier2(commands, &info);
}
