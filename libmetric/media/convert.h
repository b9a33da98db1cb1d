// Carries out a preparation: a picture is made upright, cropped, scaled to the target's size and
// layout at its own depth, then shifted up to the target's depth, with its range converted if need
// be. The core's converters do this, on the GPU if the target allows; see converters.h.
#ifndef METRIC_MEDIA_CONVERT_H
#define METRIC_MEDIA_CONVERT_H

#include "media/pictures.h"

#include <metric/result.h>

// What one thread keeps from picture to picture.
struct convert_workspace {
    void *scaler;
};

// Replaces *picture, which may be on a GPU, if it needs converting. The caller releases *picture
// even on a failure. `orientation` is what is still to be done to make it upright. Only the
// preparation's crop, scaler and new range are read; the format is the target's.
metric_status metric_convert_picture(const struct metric_preparation *preparation,
                                     struct orientation orientation, const struct target *target,
                                     struct convert_workspace *workspace, metric_picture **picture,
                                     metric_error *error);
void metric_convert_workspace_free(struct convert_workspace *workspace);

#endif
