#ifndef METRIC_CORE_PICTURE_H
#define METRIC_CORE_PICTURE_H

#include "core/device.h"

struct metric_picture {
    atomic_uint references;
    struct metric_format format;
    struct metric_plane planes[3];
    void (*release)(void *context); // for a wrapped picture
    void *context;
    metric_picture_pool *pool; // for a pooled one
    struct host_memory memory; // the block that holds the planes
    metric_picture *next_free;
};

metric_status format_check(const struct metric_format *format, metric_error *error);
uint32_t format_plane_count(const struct metric_format *format);
// The stride of a plane in pool pictures, and on the GPU.
uint32_t format_stride(const struct metric_format *format, uint32_t plane);
size_t format_plane_bytes(const struct metric_format *format, uint32_t plane);

static inline uint32_t format_sample_bytes(const struct metric_format *format)
{
    return format->depth > 8 ? 2 : 1;
}

bool picture_is_pooled_on(const metric_picture *picture, const metric_device *device);
void picture_pool_recycle(metric_picture *picture);

#endif
