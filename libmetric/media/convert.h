// Carries out a preparation: a picture is scaled to the target's size and layout at its own depth,
// then shifted up to the target's depth, with its range converted if need be.
#ifndef METRIC_MEDIA_CONVERT_H
#define METRIC_MEDIA_CONVERT_H

#include "media/pictures.h"

#include <metric/result.h>

// What one thread keeps from picture to picture.
struct convert_workspace {
    void *scaler;
    uint16_t *levels;      // Maps old samples to new ones: one table for luma, then one for chroma.
    uint32_t levels_depth; // The old depth and the new range that the tables were made for.
    metric_range levels_range;
};

// Replaces *picture if it needs converting. The caller releases *picture even on a failure. Only
// the preparation's scaler and new range are read; the format is the target's.
metric_status metric_convert_picture(const struct metric_preparation *preparation,
                                     const struct target *target,
                                     struct convert_workspace *workspace, metric_picture **picture,
                                     metric_error *error);
void metric_convert_workspace_free(struct convert_workspace *workspace);

#endif
