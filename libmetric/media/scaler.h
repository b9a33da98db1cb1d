// The scalers' names, and scaling with libswscale or libyuv where the core's converters cannot.
#ifndef METRIC_MEDIA_SCALER_H
#define METRIC_MEDIA_SCALER_H

#include "media/pictures.h"

// Published figures assume this scaler.
#define DEFAULT_SCALER "bicubic"

// Whether the core's converters have this scaler. If so, it sets their metric_filter.
bool metric_scaler_is_ours(const char *name, uint32_t *filter);

// Fills the planes that `to` has. `workspace` starts as NULL and belongs to the calling thread.
metric_status metric_scaler_run(const char *name, const metric_picture *from,
                                const metric_picture *to, void **workspace, metric_error *error);
void metric_scaler_free_workspace(void *workspace);

#endif
