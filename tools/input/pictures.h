// Where readers and converters get their pictures.
#ifndef TOOLS_INPUT_PICTURES_H
#define TOOLS_INPUT_PICTURES_H

#include "common/messages.h"

// Indexed by metric_layout; ends with NULL.
extern const char *const layout_names[];

// What the scorer takes. Pictures that already have this format come from its pool.
struct target {
    struct metric_format format;
    uint32_t planes;
    metric_picture_pool *pool;
};

// Without chroma the layout means nothing, and it becomes the target's.
struct metric_format target_adapt(const struct target *target, struct metric_format format);
// A picture with the target's planes, in the adapted format.
bool target_get(const struct target *target, struct metric_format format, metric_picture **picture,
                metric_error *error);
bool picture_allocate(const struct metric_format *format, uint32_t planes, metric_picture **picture,
                      metric_error *error);
// Refuses samples that are too large for the picture's depth.
bool check_depth(const metric_picture *picture, metric_error *error);

static inline size_t sample_bytes(const struct metric_format *format)
{
    return format->depth > 8 ? 2 : 1;
}

static inline void *row_of(const struct metric_plane *plane, uint32_t y)
{
    return (uint8_t *)plane->data + (ptrdiff_t)y * plane->stride;
}

static inline bool same_size(const struct metric_format *a, const struct metric_format *b)
{
    return a->width == b->width && a->height == b->height;
}

#endif
