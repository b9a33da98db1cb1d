// Where readers and converters get their pictures.
#ifndef METRIC_MEDIA_PICTURES_H
#define METRIC_MEDIA_PICTURES_H

#include "base/memory.h"
#include "media/converters.h"

// What the scorer takes. Pictures that already have this format come from its pool.
struct target {
    struct metric_format format;
    uint32_t planes;           // METRIC_PLANE_Y or METRIC_PLANES_ALL.
    metric_picture_pool *pool; // NULL means plain memory.
    struct converters *converters;
};

// A target for pictures in plain memory that keep their own layout and every plane.
static const struct target all_planes = {.planes = METRIC_PLANES_ALL};

// How a stored picture is made upright.
struct orientation {
    bool flip;   // Whether it is first flipped from top to bottom.
    int degrees; // How far it is then turned clockwise.
};

// Makes the pool and the converters of a target whose format and planes are set. `device` may be
// NULL. Close the target even if this fails.
metric_status metric_target_open(struct target *target, metric_device *device, struct gpu_use use,
                                 metric_error *error);
void metric_target_close(struct target *target);

// If the target has no chroma, the layout means nothing, so this replaces it with the target's.
struct metric_format metric_target_adapt(const struct target *target, struct metric_format format);
// Gets a picture with the target's planes, in the adapted format.
metric_status metric_target_get(const struct target *target, struct metric_format format,
                                metric_picture **picture, metric_error *error);
metric_status metric_pictures_allocate(const struct metric_format *format, uint32_t planes,
                                       metric_picture **picture, metric_error *error);
// Refuses a size that the library cannot score.
metric_status metric_pictures_check_size(long long width, long long height, metric_error *error);
// Refuses samples that are too large for the picture's depth.
metric_status metric_pictures_check_depth(const metric_picture *picture, metric_error *error);

static inline size_t sample_bytes(const struct metric_format *format)
{
    return format->depth > 8 ? 2 : 1;
}

static inline struct metric_format turned(struct metric_format format,
                                          struct orientation orientation)
{
    if (orientation.degrees % 180)
        return (struct metric_format){format.height, format.width, format.depth, format.layout};
    return format;
}

static inline void *row_of(const struct metric_plane *plane, uint32_t y)
{
    return (uint8_t *)plane->data + (ptrdiff_t)y * plane->stride;
}

#endif
