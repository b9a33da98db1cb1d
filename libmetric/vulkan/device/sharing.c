// Lets a video decoder work on a device of our own.
#include "base/device.h"
#include "vulkan/device/gpu.h"

// Decoders have a lock of their own, so that they never hold up the scoring.
static metric_mutex *lock_of(struct gpu *gpu, uint32_t family)
{
    return family == gpu->queues[QUEUE_COMPUTE].family ? &gpu->lock : &gpu->decode_lock;
}

static void lock_queues(metric_device *device, uint32_t family)
{
    metric_mutex_lock(lock_of(device->gpu, family));
}

static void unlock_queues(metric_device *device, uint32_t family)
{
    metric_mutex_unlock(lock_of(device->gpu, family));
}

void metric_gpu_prepare_sharing(struct gpu *gpu)
{
    struct metric_vulkan_shared *shared = &gpu->creation.shared;
    shared->size = sizeof *shared;
    shared->instance = gpu->instance.handle;
    shared->physical_device = gpu->adapter.handle;
    shared->device = gpu->device;
    shared->get_instance_proc_addr = gpu->instance.GetInstanceProcAddr;
    shared->features = &gpu->creation.features.core;
    shared->video_extensions = gpu->creation.video_extensions;
    shared->compute_family = gpu->queues[QUEUE_COMPUTE].family;
    shared->lock_queues = lock_queues;
    shared->unlock_queues = unlock_queues;
}

metric_status metric_vulkan_device_share(metric_device *device,
                                         const struct metric_vulkan_shared **shared,
                                         metric_error *error)
{
    if (!device || !shared)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_vulkan_device_share was given NULL");
    if (!device->gpu || device->is_borrowed)
        return FAIL(error, METRIC_ERR_NO_DEVICE,
                    "only a Vulkan device that libmetric created can be shared");
    *shared = &device->gpu->creation.shared;
    return METRIC_OK;
}
