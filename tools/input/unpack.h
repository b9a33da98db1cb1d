// From a decoder's frame, in any pixel format, to an upright planar picture.
#ifndef TOOLS_INPUT_UNPACK_H
#define TOOLS_INPUT_UNPACK_H

#include "input/source.h"

#include <libavutil/frame.h>
#include <libswscale/swscale.h>

struct orientation {
    bool flip;   // top to bottom, first
    int degrees; // then clockwise
};

// `matrix` may be NULL. False, with no rotation, if the angle is not a right one.
bool orientation_from_matrix(const int32_t *matrix, struct orientation *orientation);

// The range of the picture that the frame becomes.
enum range unpack_range(const AVFrame *frame);
// Sets the video's format and colour properties.
bool unpack_describe(const AVFrame *frame, struct orientation orientation, struct video *video,
                     metric_error *error);
// Takes the frame over. A planar frame that is upright becomes the picture without a copy.
bool unpack_frame(AVFrame *frame, const struct video *video, struct orientation orientation,
                  const struct target *target, struct SwsContext **converter,
                  metric_picture **picture, metric_error *error);

#endif
