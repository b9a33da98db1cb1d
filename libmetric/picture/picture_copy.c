// Copies a picture's planes on all threads, and makes semi-planar ones planar on the way.
#include "base/error.h"
#include "picture/picture.h"

#include <string.h>

// One thread cannot copy as fast as the GPU uploads, so a large picture is split into bands.
enum {
    BAND_BYTES = 1 << 20
};

struct copy {
    const metric_picture *from;
    const metric_picture *to;
    uint32_t planes, bands;
};

// Callers pass a constant `step`, so that the compiler can vectorise the inlined loops.
static inline void gather(void *restrict to, const void *restrict from, size_t count, size_t step,
                          uint32_t depth)
{
    for (size_t x = 0; depth == 8 && x < count; x++)
        ((uint8_t *)to)[x] = ((const uint8_t *)from)[x * step];
    for (size_t x = 0; depth > 8 && x < count; x++)
        ((uint16_t *)to)[x] = ((const uint16_t *)from)[x * step] >> (16 - depth);
}

static void copy_rows(const struct copy *copy, uint32_t plane, uint32_t band)
{
    const struct metric_format *format = &copy->from->format;
    const bool semiplanar = copy->from->semiplanar;
    const struct metric_plane *from = &copy->from->planes[semiplanar ? plane > 0 : plane];
    const struct metric_plane *to = &copy->to->planes[plane];
    const size_t bytes = format_sample_bytes(format);
    uint32_t width, height;
    metric_plane_size(format, plane, &width, &height);
    for (ptrdiff_t y = height * band / copy->bands; y < height * (band + 1) / copy->bands; y++) {
        const uint8_t *source = (uint8_t *)from->data + y * from->stride;
        uint8_t *target = (uint8_t *)to->data + y * to->stride;
        if (semiplanar && plane)
            gather(target, source + (plane - 1) * bytes, width, 2, format->depth);
        else if (semiplanar)
            gather(target, source, width, 1, format->depth);
        else
            memcpy(target, source, width * bytes);
    }
}

static void copy_band(void *context, uint32_t band, uint32_t thread)
{
    (void)thread;
    const struct copy *copy = context;
    for (uint32_t plane = 0; plane < 3; plane++) {
        if (copy->planes >> plane & 1)
            copy_rows(copy, plane, band);
    }
}

void metric_picture_copy_on_workers(struct workers *workers, const void *owner,
                                    const metric_picture *from, const metric_picture *to,
                                    uint32_t planes)
{
    struct copy copy = {from, to, planes,
                        (uint32_t)(metric_format_plane_bytes(&from->format, 0) / BAND_BYTES + 1)};
    struct task task = {.run = copy_band, .context = &copy, .owner = owner, .items = copy.bands};
    metric_workers_post(workers, &task);
    metric_workers_wait(workers, &task);
}

metric_status metric_picture_copy(const metric_picture *from, metric_picture *to,
                                  metric_error *error)
{
    if (!from || !to)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_picture_copy was given NULL");
    if (from == to || from->resident || to->resident || to->semiplanar)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "a copy needs two pictures in host memory, and the second must be planar");
    if (memcmp(&from->format, &to->format, sizeof to->format) != 0)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the two pictures differ in format");
    struct copy copy = {from, to, 0, 1};
    for (uint32_t plane = 0; plane < 3; plane++) {
        if (!metric_picture_has_plane(to, plane))
            continue;
        if (!metric_picture_has_plane(from, plane))
            return FAIL(error, METRIC_ERR_ARGUMENT, "the picture to copy lacks plane %u", plane);
        copy.planes |= 1U << plane;
    }
    copy_band(&copy, 0, 0);
    return METRIC_OK;
}
