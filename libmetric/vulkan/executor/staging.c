// Readies pictures for upload: copies those that the device cannot read, and flushes.
#include "vulkan/executor/engine.h"

static metric_status stage(struct engine *engine, const metric_picture *picture, uint32_t planes,
                           metric_picture **staged, metric_error *error)
{
    if (!engine->staging)
        TRY(metric_picture_pool_create(engine->device, &engine->plan->format,
                                       engine_planes(engine, 0, FRAME_SCORED) |
                                           engine_planes(engine, 1, FRAME_SCORED),
                                       &engine->staging, error));
    TRY(metric_picture_pool_get(engine->staging, staged, error));
    if (!metric_picture_is_pooled_on(*staged, engine->device))
        return FAIL(error, METRIC_ERR_MEMORY, "there is no memory that the GPU can upload from");
    metric_picture_copy_on_workers(engine->device->workers, engine->owner, picture, *staged,
                                   planes);
    return METRIC_OK;
}

static metric_status flush(const struct engine *engine, const metric_picture *picture,
                           uint32_t planes, metric_error *error)
{
    for (uint32_t p = 0; p < 3; p++) {
        if (planes >> p & 1)
            TRY(metric_buffer_flush(engine->gpu, picture->memory.handle,
                                    picture_plane_offset(picture, p),
                                    metric_format_plane_bytes(&picture->format, p), error));
    }
    return METRIC_OK;
}

metric_status metric_engine_stage(struct engine *engine, struct batch *batch, metric_error *error)
{
    const struct frame *frame = batch->frames[batch->count - 1];
    const uint32_t count = engine_picture_count(engine);
    for (uint32_t i = 0; i < count; i++) {
        const metric_picture *picture = frame->pictures[i];
        const uint32_t planes = engine_planes(engine, i, frame->use);
        metric_picture **staged = &batch->staged[(batch->count - 1) * count + i];
        if (picture->resident)
            engine->last_intake = MAX(engine->last_intake, picture->resident->ready);
        if (picture->resident || !planes)
            continue;
        if (!metric_picture_is_pooled_on(picture, engine->device))
            TRY(stage(engine, picture, planes, staged, error));
        TRY(flush(engine, *staged ? *staged : picture, planes, error));
    }
    return METRIC_OK;
}
