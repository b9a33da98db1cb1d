// Prepares pictures for upload: copies those that the GPU cannot read, and flushes the host's
// writes.
#include "vulkan/executor/executor.h"

static metric_status stage(struct vulkan_executor *self, const metric_picture *picture,
                           uint32_t planes, metric_picture **staged, metric_error *error)
{
    if (!self->staging)
        TRY(metric_picture_pool_create(self->device, &self->plan->format,
                                       executor_planes(self, 0, FRAME_SCORED) |
                                           executor_planes(self, 1, FRAME_SCORED),
                                       &self->staging, error));
    TRY(metric_picture_pool_get(self->staging, staged, error));
    if (!metric_picture_is_pooled_on(*staged, self->device))
        return FAIL(error, METRIC_ERR_MEMORY, "there is no memory that the GPU can upload from");
    metric_picture_copy_on_workers(self->device->workers, self->owner, picture, *staged, planes);
    return METRIC_OK;
}

metric_status metric_vulkan_executor_stage(struct vulkan_executor *self, struct batch *batch,
                                           metric_error *error)
{
    const struct frame *frame = batch->frames[batch->count - 1];
    const uint32_t count = executor_picture_count(self);
    for (uint32_t i = 0; i < count; i++) {
        const metric_picture *picture = frame->pictures[i];
        const uint32_t planes = executor_planes(self, i, frame->use);
        metric_picture **staged = &batch->staged[(batch->count - 1) * count + i];
        if (picture->resident)
            self->last_intake = MAX(self->last_intake, picture->resident->ready);
        if (picture->resident || !planes)
            continue;
        if (!metric_picture_is_pooled_on(picture, self->device))
            TRY(stage(self, picture, planes, staged, error));
        TRY(metric_buffer_flush_picture(self->gpu, *staged ? *staged : picture, planes, error));
    }
    return METRIC_OK;
}
