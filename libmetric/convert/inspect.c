// Thumbnails and checksums of pictures, wherever those are. If the GPU fails to make one, the CPU
// does, provided that the picture can still be fetched.
#include "base/error.h"
#include "convert/converter.h"

static metric_status check(const metric_picture *picture, const void *result, metric_error *error)
{
    if (!picture || !result)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the picture or the place for the result is NULL");
    if (picture->semiplanar || !metric_picture_has_plane(picture, 0))
        return FAIL(error, METRIC_ERR_ARGUMENT, "the picture is semi-planar, or has no luma");
    return METRIC_OK;
}

metric_status metric_picture_thumbnail(metric_picture *picture, int16_t *means, metric_error *error)
{
    TRY(check(picture, means, error));
    const struct resident *resident = picture->resident;
    if (resident && resident->thumbnail && resident->thumbnail(resident, means, error) == METRIC_OK)
        return METRIC_OK;
    metric_picture *fetched;
    TRY(metric_picture_fetch(picture, &fetched, error));
    metric_convert_thumbnail(&fetched->format, fetched->planes, means);
    metric_picture_unref(&fetched);
    return METRIC_OK;
}

metric_status metric_picture_row_checksums(metric_picture *picture, uint32_t *checksums,
                                           metric_error *error)
{
    TRY(check(picture, checksums, error));
    const struct resident *resident = picture->resident;
    if (resident && resident->checksums &&
        resident->checksums(resident, checksums, error) == METRIC_OK)
        return METRIC_OK;
    metric_picture *fetched;
    TRY(metric_picture_fetch(picture, &fetched, error));
    metric_convert_checksums(&fetched->format, fetched->planes, checksums);
    metric_picture_unref(&fetched);
    return METRIC_OK;
}
