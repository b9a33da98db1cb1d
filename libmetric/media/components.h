// Copies a decoded frame's RGB or alpha into a planar picture, without converting it.
#ifndef METRIC_MEDIA_COMPONENTS_H
#define METRIC_MEDIA_COMPONENTS_H

#include "media/unpack.h"

// Whether the frame's RGB is plain integers of one depth, which the next function needs.
bool metric_components_are_plain(const AVFrame *frame);
// Gives the planes G, B and R at the frame's own depth.
metric_status metric_components_copy_rgb(const AVFrame *frame, metric_picture **picture,
                                         metric_error *error);
// Gives a 4:0:0 picture.
metric_status metric_components_copy_alpha(const AVFrame *frame, metric_picture **picture,
                                           metric_error *error);

#endif
