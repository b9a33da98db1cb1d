// Turns a decoder's frame, in any pixel format, into an upright planar picture.
#ifndef METRIC_MEDIA_UNPACK_H
#define METRIC_MEDIA_UNPACK_H

#include "media/source.h"

#include <libavutil/frame.h>
#include <libswscale/swscale.h>

// How a stored picture is made upright.
struct orientation {
    bool flip;   // Whether it is first flipped from top to bottom.
    int degrees; // How far it is then turned clockwise.
};

// `matrix` may be NULL. Returns false, and sets no rotation, if the angle is not a right angle.
bool metric_orientation_from_matrix(const int32_t *matrix, struct orientation *orientation);

// The range of the picture that the frame becomes.
metric_range metric_unpack_range(const AVFrame *frame);
// Sets the input's format and colour tags.
metric_status metric_unpack_describe(const AVFrame *frame, struct orientation orientation,
                                     struct metric_input *input, metric_error *error);
// Makes the pending frame's picture, and takes over its decoded frame even on a failure. A planar
// frame that is upright becomes the picture without a copy.
metric_status metric_unpack_frame(struct pending_frame *pending, const struct metric_input *input,
                                  struct orientation orientation, const struct target *target,
                                  struct SwsContext **converter, metric_error *error);

#endif
