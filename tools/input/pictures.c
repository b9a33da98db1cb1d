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
