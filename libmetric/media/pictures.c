#include "media/pictures.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 64
};

metric_status metric_pictures_check_size(long long width, long long height, metric_error *error)
{
    if (width < 1 || height < 1 || width > METRIC_MAX_SIDE || height > METRIC_MAX_SIDE)
        return FAIL(error, METRIC_ERR_INPUT, "its picture size %lldx%lld is outside 1 to %d a side",
                    width, height, METRIC_MAX_SIDE);
    return METRIC_OK;
}

metric_status metric_target_open(struct target *target, metric_device *device, struct gpu_use use,
                                 metric_error *error)
{
    if (device)
        TRY(metric_picture_pool_create(device, &target->format, target->planes, &target->pool,
                                       error));
    return metric_converters_create(device, use, &target->converters, error);
}

void metric_target_close(struct target *target)
{
    metric_converters_destroy(&target->converters);
    metric_picture_pool_destroy(&target->pool);
}

struct metric_format metric_target_adapt(const struct target *target, struct metric_format format)
{
    if (target->planes == METRIC_PLANE_Y)
        format.layout = target->format.layout;
    return format;
}

metric_status metric_target_get(const struct target *target, struct metric_format format,
                                metric_picture **picture, metric_error *error)
{
    format = metric_target_adapt(target, format);
    if (target->pool && !memcmp(&format, &target->format, sizeof format))
        return metric_picture_pool_get(target->pool, picture, error);
    return metric_pictures_allocate(&format, target->planes, picture, error);
}

metric_status metric_pictures_allocate(const struct metric_format *format, uint32_t planes,
                                       metric_picture **picture, metric_error *error)
{
    struct metric_plane views[3] = {{0}};
    size_t offsets[3], size = 0;
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        const size_t stride = round_up(width * sample_bytes(format), ALIGNMENT);
        views[p].stride = planes >> p & 1 ? (ptrdiff_t)stride : 0;
        offsets[p] = size;
        size += (size_t)views[p].stride * height;
    }
    // The spare bytes are for scalers, which read and write whole vectors.
    uint8_t *memory = metric_allocate_aligned(size + ALIGNMENT);
    if (!memory)
        return FAIL_MEMORY(error);
    for (uint32_t p = 0; p < 3; p++)
        views[p].data = views[p].stride ? memory + offsets[p] : NULL;
    const metric_status status =
        metric_picture_wrap(format, views, metric_free_aligned, memory, picture, error);
    if (status != METRIC_OK)
        metric_free_aligned(memory);
    return status;
}

metric_status metric_pictures_check_depth(const metric_picture *picture, metric_error *error)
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
    if (!(bits >> format->depth))
        return METRIC_OK;
    return FAIL(error, METRIC_ERR_INPUT,
                "it has samples beyond the range of %u bits: the bit depth is wrong, or they are "
                "big-endian or top-aligned",
                format->depth);
}
