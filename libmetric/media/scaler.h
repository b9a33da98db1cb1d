// Brings a picture to another size and chroma layout, at its own depth.
#ifndef METRIC_MEDIA_SCALER_H
#define METRIC_MEDIA_SCALER_H

#include "media/pictures.h"

// The scaler to use when none is named, or NULL if the user has to choose.
const char *metric_scaler_default(bool resizes);

// Fills the planes that `to` has. `workspace` starts as NULL and belongs to the calling thread.
metric_status metric_scaler_run(const char *name, const metric_picture *from,
                                const metric_picture *to, void **workspace, metric_error *error);
void metric_scaler_free_workspace(void *workspace);

#endif
