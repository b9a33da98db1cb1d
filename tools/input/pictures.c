#include "input/pictures.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 64
};

const char *const layout_names[] = {"420", "422", "444", "400", NULL};

struct metric_format target_adapt(const struct target *target, struct metric_format format)
{
    if (target->planes == METRIC_PLANE_Y)
        format.layout = target->format.layout;
    return format;
}

bool target_get(const struct target *target, struct metric_format format, metric_picture **picture,
                metric_error *error)
{
    format = target_adapt(target, format);
    if (target->pool && !memcmp(&format, &target->format, sizeof format))
        return metric_picture_pool_get(target->pool, picture, error) == METRIC_OK;
    return picture_allocate(&format, target->planes, picture, error);
}

bool picture_allocate(const struct metric_format *format, uint32_t planes, metric_picture **picture,
                      metric_error *error)
{
    struct metric_plane views[3] = {{0}};
    size_t offsets[3], size = 0;
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        const size_t stride =
            (width * sample_bytes(format) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        views[p].stride = planes >> p & 1 ? (ptrdiff_t)stride : 0;
        offsets[p] = size;
        size += (size_t)views[p].stride * height;
    }
    // Scalers read and write whole vectors.
    uint8_t *memory = aligned_alloc(ALIGNMENT, size + ALIGNMENT);
    if (!memory)
        return FAIL(error, "out of memory");
    for (uint32_t p = 0; p < 3; p++)
        views[p].data = views[p].stride ? memory + offsets[p] : NULL;
    if (metric_picture_wrap(format, views, free, memory, picture, error) == METRIC_OK)
        return true;
    free(memory);
    return false;
}

bool check_depth(const metric_picture *picture, metric_error *error)
{
    const struct metric_format *format = metric_picture_format(picture);
    uint16_t bits = 0;
    for (uint32_t p = 0; format->depth % 8 && p < 3; p++) {
        const struct metric_plane *plane = &metric_picture_planes(picture)[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        for (uint32_t y = 0; plane->data && y < height; y++) {
            const uint16_t *row = row_of(plane, y);
            for (size_t x = 0; x < width; x++)
                bits |= row[x];
        }
    }
    return !(bits >> format->depth) ||
           FAIL(error,
                "it has samples beyond the range of %u bits: the bit depth is wrong, or they are "
                "big-endian or top-aligned",
                format->depth);
}
