// An open Vulkan device, shared by all its scorers and picture pools.
#ifndef METRIC_VULKAN_GPU_H
#define METRIC_VULKAN_GPU_H

#include "core/cache.h"
#include "vulkan/adapters.h"

#include <pthread.h>

#define DEVICE_FUNCTIONS(X)                                                                        \
    X(AllocateCommandBuffers)                                                                      \
    X(AllocateMemory)                                                                              \
    X(BeginCommandBuffer)                                                                          \
    X(BindBufferMemory)                                                                            \
    X(CmdBindPipeline)                                                                             \
    X(CmdCopyBuffer)                                                                               \
    X(CmdDispatch)                                                                                 \
    X(CmdFillBuffer)                                                                               \
    X(CmdPipelineBarrier2)                                                                         \
    X(CmdPushConstants)                                                                            \
    X(CmdWriteTimestamp2)                                                                          \
    X(CreateBuffer)                                                                                \
    X(CreateCommandPool)                                                                           \
    X(CreateComputePipelines)                                                                      \
    X(CreateFence)                                                                                 \
    X(CreatePipelineCache)                                                                         \
    X(CreatePipelineLayout)                                                                        \
    X(CreateQueryPool)                                                                             \
    X(CreateSemaphore)                                                                             \
    X(CreateShaderModule)                                                                          \
    X(DestroyBuffer)                                                                               \
    X(DestroyCommandPool)                                                                          \
    X(DestroyDevice)                                                                               \
    X(DestroyFence)                                                                                \
    X(DestroyPipeline)                                                                             \
    X(DestroyPipelineCache)                                                                        \
    X(DestroyPipelineLayout)                                                                       \
    X(DestroyQueryPool)                                                                            \
    X(DestroySemaphore)                                                                            \
    X(DestroyShaderModule)                                                                         \
    X(EndCommandBuffer)                                                                            \
    X(FreeMemory)                                                                                  \
    X(GetBufferDeviceAddress)                                                                      \
    X(GetBufferMemoryRequirements)                                                                 \
    X(GetDeviceQueue)                                                                              \
    X(GetPipelineCacheData)                                                                        \
    X(GetPipelineExecutableStatisticsKHR)                                                          \
    X(GetQueryPoolResults)                                                                         \
    X(GetSemaphoreCounterValue)                                                                    \
    X(MapMemory)                                                                                   \
    X(QueueSubmit2)                                                                                \
    X(ResetQueryPool)                                                                              \
    X(WaitForFences)                                                                               \
    X(WaitSemaphores)

enum {
    PUSH_CONSTANT_BYTES = 128
};

// Uploads share the compute queue on a device without a transfer-only family.
enum queue_role {
    QUEUE_COMPUTE,
    QUEUE_UPLOAD,
    QUEUE_ROLES
};

struct queue {
    VkQueue handle;
    uint32_t family;
    uint32_t timestamp_bits;
};

struct gpu {
    struct instance instance;
    struct adapter adapter;
    VkDevice device;
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)

    struct queue queues[QUEUE_ROLES];
    VkPhysicalDeviceMemoryProperties memory;
    uint64_t memory_limit; // for one scorer
    bool has_statistics;
    VkPipelineLayout layout;
    struct cache cache;

    pthread_mutex_t lock; // for the queues and the pipelines
    struct pipeline *pipelines;
};

#endif
