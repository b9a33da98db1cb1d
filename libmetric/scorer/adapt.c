// Turns the pictures that a scorer's executors cannot read into planar ones in host memory.
#include "scorer/scorer.h"

static bool is_readable(const metric_scorer *self, const metric_picture *picture)
{
    if (picture->resident)
        return picture->resident->device == self->device && !self->reads_on_host;
    const bool low_aligned = picture->format.depth % 8 == 0;
    return !picture->semiplanar || (low_aligned && self->planes == METRIC_PLANE_Y);
}

metric_status metric_scorer_adapt(metric_scorer *self, metric_picture *picture,
                                  metric_picture **adapted)
{
    if (is_readable(self, picture)) {
        *adapted = metric_picture_ref(picture);
        return METRIC_OK;
    }
    if (!self->planar)
        TRY(metric_picture_pool_create(self->device, &self->plan.format, self->planes,
                                       &self->planar, &self->cause));
    TRY(metric_picture_pool_get(self->planar, adapted, &self->cause));
    if (picture->resident)
        return picture->resident->fetch(picture->resident, *adapted, &self->cause);
    metric_picture_copy_on_workers(self->device->workers, self, picture, *adapted, self->planes);
    return METRIC_OK;
}
