#ifndef METRIC_PICTURE_PICTURE_H
#define METRIC_PICTURE_PICTURE_H

#include "base/device.h"

// The planes of a picture that is in a GPU's own memory. They have the layout of a pool picture.
struct resident {
    const metric_device *device;
    uint64_t addresses[3]; // An absent plane has address 0.
    // The planes are written once the GPU's intake timeline reaches this value.
    uint64_t ready;
    // Downloads the planes that `to` has. It has the layout of a pool picture.
    metric_status (*fetch)(const struct resident *self, const metric_picture *to,
                           metric_error *error);
    // These two are optional. They do what their namesakes in convert.h do, without a download.
    metric_status (*thumbnail)(const struct resident *self, int16_t *means, metric_error *error);
    metric_status (*checksums)(const struct resident *self, uint32_t *rows, metric_error *error);
};

// A picture wraps the caller's memory, belongs to a pool, or is resident on a GPU.
struct metric_picture {
    atomic_uint references;
    struct metric_format format;
    struct metric_plane planes[3];
    bool semiplanar;
    const struct resident *resident; // This is NULL for a picture in host memory.
    void (*release)(void *context);  // A wrapped picture calls this when it is freed.
    void *context;
    metric_picture_pool *pool; // This is NULL unless a pool owns the picture.
    struct host_memory memory; // A pool picture's planes lie in this block.
    uint64_t *canary;          // This guard word follows the planes if the GPU owns the block.
    metric_picture *next_free;
};

metric_status metric_format_check(const struct metric_format *format, metric_error *error);
uint32_t metric_format_plane_count(const struct metric_format *format);
// Returns the stride that a plane has in pool pictures and on the GPU.
uint32_t metric_format_stride(const struct metric_format *format, uint32_t plane);
size_t metric_format_plane_bytes(const struct metric_format *format, uint32_t plane);
// Lays out the planes whose METRIC_PLANE_* bits are set, one after another. Returns the total size.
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
// Copies the planes whose METRIC_PLANE_* bits are set into `to`, which must be planar.
void metric_picture_copy_on_workers(struct workers *workers, const void *owner,
                                    const metric_picture *from, const metric_picture *to,
                                    uint32_t planes);

// Returns true if the device's GPU can upload the picture without a staging copy.
bool metric_picture_is_pooled_on(const metric_picture *picture, const metric_device *device);
// Returns true if the picture is still readable after a GPU failure. A lost device may wipe mapped
// memory.
bool metric_picture_outlived_gpu(const metric_picture *picture);
void metric_picture_pool_recycle(metric_picture *picture);

#endif
