#ifndef METRIC_PICTURE_PICTURE_H
#define METRIC_PICTURE_PICTURE_H

#include "base/device.h"

// Planes in a GPU's own memory, laid out as in a pool.
struct resident {
    const metric_device *device;
    uint64_t addresses[3]; // An absent plane has address 0.
    uint64_t ready;        // the point on the GPU's intake timeline at which they are written
    // Downloads the planes into the pool picture `to`.
    metric_status (*fetch)(const struct resident *self, const metric_picture *to,
                           metric_error *error);
};

struct metric_picture {
    atomic_uint references;
    struct metric_format format;
    struct metric_plane planes[3];
    bool semiplanar;
    const struct resident *resident; // or NULL
    void (*release)(void *context);  // for a wrapped picture
    void *context;
    metric_picture_pool *pool; // for a pooled one
    struct host_memory memory; // the block that holds the planes
    uint64_t *canary;          // This guard word follows the planes if the GPU owns the block.
    metric_picture *next_free;
};

metric_status metric_format_check(const struct metric_format *format, metric_error *error);
uint32_t metric_format_plane_count(const struct metric_format *format);
// The stride of a plane in pool pictures, and on the GPU.
uint32_t metric_format_stride(const struct metric_format *format, uint32_t plane);
size_t metric_format_plane_bytes(const struct metric_format *format, uint32_t plane);
// Places the planes that have a METRIC_PLANE_* bit one after the other, and returns their size.
size_t metric_format_lay_out(const struct metric_format *format, uint32_t planes,
                             size_t offsets[3]);

// Returns the METRIC_PLANE_* bits that exist in a format.
static inline uint32_t format_planes(const struct metric_format *format, uint32_t planes)
{
    return planes & ((1U << metric_format_plane_count(format)) - 1);
}

static inline uint32_t format_sample_bytes(const struct metric_format *format)
{
    return format->depth > 8 ? 2 : 1;
}

// Returns the offset of a pool picture's plane in its block of memory.
static inline size_t picture_plane_offset(const metric_picture *picture, uint32_t plane)
{
    return (size_t)((uint8_t *)picture->planes[plane].data - picture->memory.data);
}

bool metric_picture_has_plane(const metric_picture *picture, uint32_t plane);
// picture_copy.c. `to` is planar, and `planes` are METRIC_PLANE_* bits.
void metric_picture_copy_on_workers(struct workers *workers, const void *owner,
                                    const metric_picture *from, const metric_picture *to,
                                    uint32_t planes);

// picture_pool.c. Whether the device's GPU can upload the picture from where it is.
bool metric_picture_is_pooled_on(const metric_picture *picture, const metric_device *device);
// Tells whether the picture is still readable. A lost device may wipe mapped memory.
bool metric_picture_outlived_gpu(const metric_picture *picture);
void metric_picture_pool_recycle(metric_picture *picture);

#endif
