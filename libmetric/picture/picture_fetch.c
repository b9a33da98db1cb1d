// Brings a picture from a GPU's memory to the host.
#include "base/memory.h"
#include "picture/picture.h"

#include <metric/convert.h>

bool metric_picture_is_on_gpu(const metric_picture *picture)
{
    return picture && picture->resident;
}

// The memory is plain, so that the copy also survives a failure of the GPU.
static metric_status allocate_like(const metric_picture *picture, metric_picture **made,
                                   metric_error *error)
{
    uint32_t present = 0;
    for (uint32_t p = 0; p < 3; p++)
        present |= (uint32_t)metric_picture_has_plane(picture, p) << p;
    size_t offsets[3];
    // The spare bytes allow for scalers that read whole vectors.
    uint8_t *memory =
        metric_allocate_aligned(metric_format_lay_out(&picture->format, present, offsets) + 64);
    if (!memory)
        return FAIL_MEMORY(error);
    struct metric_plane planes[3] = {{0}};
    for (uint32_t p = 0; p < 3; p++) {
        if (present >> p & 1)
            planes[p] = (struct metric_plane){memory + offsets[p],
                                              metric_format_stride(&picture->format, p)};
    }
    const metric_status status =
        metric_picture_wrap(&picture->format, planes, metric_free_aligned, memory, made, error);
    if (status != METRIC_OK)
        metric_free_aligned(memory);
    return status;
}

metric_status metric_picture_fetch(metric_picture *picture, metric_picture **fetched,
                                   metric_error *error)
{
    if (!picture || !fetched)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_picture_fetch was given NULL");
    *fetched = picture->resident ? NULL : metric_picture_ref(picture);
    if (*fetched)
        return METRIC_OK;
    TRY(allocate_like(picture, fetched, error));
    const metric_status status = picture->resident->fetch(picture->resident, *fetched, error);
    if (status != METRIC_OK)
        metric_picture_unref(fetched);
    return status;
}
