// The steps that give a decoded frame the colours that a viewer sees, before it becomes YUV. Each
// replaces *frame, which the caller frees even on a failure.
#ifndef METRIC_MEDIA_RECOLOUR_H
#define METRIC_MEDIA_RECOLOUR_H

#include "media/profile.h"
#include "media/unpack.h"

enum transparency {
    OPAQUE,
    PARTLY_TRANSPARENT,
    WHOLLY_TRANSPARENT
};

enum transparency metric_frame_transparency(const AVFrame *frame);

// Gives packed RGBA of 8 bits, or of 16 for a deeper frame.
metric_status metric_recolour_to_rgba(AVFrame **frame, metric_error *error);
// RGB comes out as RGBA. YUV and grey keep their format.
metric_status metric_recolour_to_srgb(const struct profile *profile, AVFrame **frame,
                                      metric_error *error);
// Blends the frame onto mid-grey, which is 128 of 255 in RGB. Afterwards its alpha means nothing.
metric_status metric_recolour_blend(AVFrame **frame, metric_error *error);

#endif
