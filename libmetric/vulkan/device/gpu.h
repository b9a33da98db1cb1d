// An open Vulkan device, shared by all its scorers and picture pools.
#ifndef METRIC_VULKAN_DEVICE_GPU_H
#define METRIC_VULKAN_DEVICE_GPU_H

#include "base/cache.h"
#include "os/thread.h"
#include "vulkan/device/adapters.h"

#define DEVICE_FUNCTIONS(X)                                                                        \
    X(AllocateCommandBuffers)                                                                      \
    X(AllocateMemory)                                                                              \
    X(BeginCommandBuffer)                                                                          \
    X(BindBufferMemory)                                                                            \
    X(CmdBindPipeline)                                                                             \
    X(CmdCopyBuffer)                                                                               \
    X(CmdCopyImageToBuffer)                                                                        \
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
    X(FlushMappedMemoryRanges)                                                                     \
    X(FreeMemory)                                                                                  \
    X(GetBufferDeviceAddress)                                                                      \
    X(GetBufferMemoryRequirements)                                                                 \
    X(GetDeviceQueue2)                                                                             \
    X(GetMemoryFdKHR)                                                                              \
    X(GetMemoryHostPointerPropertiesEXT)                                                           \
    X(GetPipelineCacheData)                                                                        \
    X(GetPipelineExecutableStatisticsKHR)                                                          \
    X(GetQueryPoolResults)                                                                         \
    X(GetSemaphoreCounterValue)                                                                    \
    X(ImportSemaphoreFdKHR)                                                                        \
    X(MapMemory)                                                                                   \
    X(QueueSubmit2)                                                                                \
    X(ResetQueryPool)                                                                              \
    X(WaitForFences)                                                                               \
    X(WaitSemaphores)

enum {
    PUSH_CONSTANT_BYTES = 128
};

// The purpose of a queue. A role uses the compute queue if the device has no separate one for it.
enum queue_role {
    QUEUE_COMPUTE,
    QUEUE_UPLOAD,
    QUEUE_INTAKE, // This queue is always of the compute family.
    QUEUE_ROLES
};

struct queue {
    VkQueue handle;
    uint32_t family, index;
};

// A timeline semaphore that counts the finished submissions of one owner to one queue.
struct timeline {
    VkSemaphore semaphore;
    enum queue_role role;
    uint64_t last; // This is the last value that was submitted.
};

enum {
    MAX_VIDEO_EXTENSIONS = 5
};

// What a device of our own was created with, for those who share it.
struct creation {
    struct features features;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
    const char *video_extensions[MAX_VIDEO_EXTENSIONS];
    struct metric_vulkan_shared shared;
};

struct gpu {
    struct instance instance;
    struct adapter adapter;
    VkDevice device;
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)

    struct queue queues[QUEUE_ROLES];
    VkDeviceQueueCreateFlags queue_flags;
    VkPhysicalDeviceMemoryProperties memory;
    uint64_t memory_limit; // A scorer and the converted pictures share this many bytes.
    bool has_statistics;
    VkPipelineLayout layout;
    struct cache cache;

    struct creation creation;
    metric_mutex decode_lock; // It guards the decode queues, which only sharers use.

    // The owner of a borrowed device may supply these two callbacks and their context.
    void (*lock_queue)(void *context, VkQueue queue);
    void (*unlock_queue)(void *context, VkQueue queue);
    void *queue_context;
    // Work has timed out, and may still be running. Nothing more is submitted or waited for, and
    // Vulkan's objects are abandoned, since destroying one that is in use can crash or block.
    atomic_bool hung;
    atomic_bool converts_right; // The converters' self-test has passed.
    atomic_uint allocations;    // We count these, as a driver need not enforce its limit.

    metric_mutex lock; // The lock guards the queues and the fields below.
    struct timeline intake;
    uint64_t scorer_bytes, picture_bytes; // These are the shares of the limit; see budget.h.
    struct pipeline *pipelines;
    struct tuning *tunings;
    uint32_t tuning_count;
    uint64_t *passed; // Each key names a set of pipelines that passed the self-test.
    uint32_t passed_count;
    struct speedup *speedups;
    uint32_t speedup_count;
};

// Each of these functions fills in the instance, the adapter, the device, and the family and index
// of every queue.
metric_status metric_gpu_create_device(struct gpu *gpu, const struct metric_device_params *params,
                                       bool allow_software, metric_error *error);
metric_status metric_gpu_borrow_device(struct gpu *gpu, const struct metric_vulkan_params *given,
                                       metric_error *error);
// Completes creation.shared. This function is in sharing.c.
void metric_gpu_prepare_sharing(struct gpu *gpu);

#endif
