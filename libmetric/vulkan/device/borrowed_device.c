// Checks and adopts the caller's logical device.
#include "base/params.h"
#include "vulkan/device/gpu.h"

static metric_status adopt_queue(struct gpu *gpu, enum queue_role role,
                                 const struct metric_vulkan_queue *given, metric_error *error)
{
    if (!given) {
        gpu->queues[role] = gpu->queues[QUEUE_COMPUTE];
        return METRIC_OK;
    }
    const struct adapter *adapter = &gpu->adapter;
    // Compute and graphics queues can also transfer, even if they do not say so.
    const VkQueueFlags able =
        role == QUEUE_UPLOAD ? VK_QUEUE_TRANSFER_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT
                             : VK_QUEUE_COMPUTE_BIT;
    if (given->family >= adapter->family_count ||
        given->index >= adapter->families[given->family].queueCount ||
        !(adapter->families[given->family].queueFlags & able))
        return FAIL(error, METRIC_ERR_ARGUMENT, "%s has no queue %u in family %u that can %s",
                    adapter->info.name, given->index, given->family,
                    role == QUEUE_UPLOAD ? "transfer" : "compute");
    if (role == QUEUE_INTAKE && given->family != gpu->queues[QUEUE_COMPUTE].family)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the intake queue is not of the compute family");
    gpu->queues[role] = (struct queue){.family = given->family, .index = given->index};
    return METRIC_OK;
}

metric_status metric_gpu_borrow_device(struct gpu *gpu, const struct metric_vulkan_params *given,
                                       metric_error *error)
{
    struct metric_vulkan_params params;
    TRY(metric_params_read(&params, sizeof params, given, error));
    if (!params.instance || !params.physical_device || !params.device || !params.features ||
        !params.compute_queue)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "the instance, both devices, the features and the compute queue must be given");
    if (!params.lock_queue != !params.unlock_queue)
        return FAIL(error, METRIC_ERR_ARGUMENT, "lock_queue and unlock_queue go together");
    TRY(metric_instance_borrow(&gpu->instance, params.instance, params.get_instance_proc_addr,
                               error));
    gpu->adapter.handle = params.physical_device;
    metric_adapter_describe(&gpu->instance, params.features, &gpu->adapter);
    if (gpu->adapter.info.missing[0])
        return FAIL(error, METRIC_ERR_NO_DEVICE, "the VkDevice on %s lacks %s",
                    gpu->adapter.info.name, gpu->adapter.info.missing);
    if (!metric_features_allow_device_scope(params.features))
        return FAIL(error, METRIC_ERR_NO_DEVICE,
                    "the VkDevice on %s has vulkanMemoryModel, but lacks "
                    "vulkanMemoryModelDeviceScope",
                    gpu->adapter.info.name);
    TRY(adopt_queue(gpu, QUEUE_COMPUTE, params.compute_queue, error));
    TRY(adopt_queue(gpu, QUEUE_UPLOAD, params.upload_queue, error));
    TRY(adopt_queue(gpu, QUEUE_INTAKE, params.intake_queue, error));
    gpu->queue_flags = params.queue_flags;
    gpu->lock_queue = params.lock_queue;
    gpu->unlock_queue = params.unlock_queue;
    gpu->queue_context = params.queue_context;
    gpu->device = params.device;
    return METRIC_OK;
}
