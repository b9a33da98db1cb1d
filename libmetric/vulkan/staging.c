// Copies pictures that are not in the device's own pools into memory that it can upload from.
#include "vulkan/engine.h"

#include <string.h>

// One thread copies at a fraction of the bus's speed, so a large picture is split.
enum {
    BAND_BYTES = 1 << 20
};

struct copy {
    const metric_picture *from;
    metric_picture *to;
    uint32_t planes, bands;
};

static void copy_band(void *context, uint32_t band, uint32_t thread)
{
    (void)thread;
    const struct copy *copy = context;
    const struct metric_format *format = &copy->from->format;
    for (uint32_t p = 0; p < 3; p++) {
        if (!(copy->planes >> p & 1))
            continue;
        const struct metric_plane *from = &copy->from->planes[p], *to = &copy->to->planes[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        const size_t bytes = (size_t)width * format_sample_bytes(format);
        for (ptrdiff_t y = height * band / copy->bands; y < height * (band + 1) / copy->bands; y++)
            memcpy((uint8_t *)to->data + y * to->stride, (uint8_t *)from->data + y * from->stride,
                   bytes);
    }
}

metric_status engine_stage(struct engine *engine, struct batch *batch, metric_error *error)
{
    const struct frame *frame = batch->frames[batch->count - 1];
    const uint32_t count = engine_picture_count(engine);
    for (uint32_t i = 0; i < count; i++) {
        struct copy copy = {frame->pictures[i], NULL, engine_planes(engine, i, frame->use),
                            (uint32_t)(engine_plane_bytes(engine, 0) / BAND_BYTES + 1)};
        if (!copy.planes || picture_is_pooled_on(copy.from, engine->device))
            continue;
        if (!engine->staging)
            TRY(metric_picture_pool_create(engine->device, &engine->plan->format,
                                           engine_planes(engine, 0, FRAME_SCORED) |
                                               engine_planes(engine, 1, FRAME_SCORED),
                                           &engine->staging, error));
        TRY(metric_picture_pool_get(engine->staging, &copy.to, error));
        batch->staged[(batch->count - 1) * count + i] = copy.to;
        struct task task = {
            .run = copy_band, .context = &copy, .owner = engine->owner, .items = copy.bands};
        workers_post(engine->device->workers, &task);
        workers_wait(engine->device->workers, &task);
    }
    return METRIC_OK;
}
