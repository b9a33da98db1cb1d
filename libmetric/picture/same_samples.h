// This is inline and uses only public calls, because both libraries need it.
#ifndef METRIC_PICTURE_SAME_SAMPLES_H
#define METRIC_PICTURE_SAME_SAMPLES_H

#include <metric/metric.h>
#include <string.h>

// Compares the size, the depth and the planes that both pictures have. They are in host memory.
static inline bool have_same_samples(const metric_picture *a, const metric_picture *b)
{
    const struct metric_format *format = metric_picture_format(a),
                               *other = metric_picture_format(b);
    bool same = format->width == other->width && format->height == other->height &&
                format->depth == other->depth;
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane *ours = &metric_picture_planes(a)[p],
                                  *theirs = &metric_picture_planes(b)[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        for (ptrdiff_t y = 0; same && ours->data && theirs->data && y < height; y++)
            same = !memcmp((const uint8_t *)ours->data + y * ours->stride,
                           (const uint8_t *)theirs->data + y * theirs->stride,
                           (size_t)width << (format->depth > 8));
    }
    return same;
}

#endif
