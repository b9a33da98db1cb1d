// Makes the picture that the colour metrics get of an image or of RGB: planes G, B and R.
#ifndef METRIC_MEDIA_RGB_H
#define METRIC_MEDIA_RGB_H

#include "media/source.h"

#include <metric/result.h>

// Replaces the frame's picture, which has the planes G, B and R if the input is RGB, and is
// otherwise YUV or grey in `range`. It keeps its size, but is twice as high if the preparation has
// two backgrounds. The caller releases the picture even on a failure.
metric_status metric_rgb_render(const struct source *source, metric_range range,
                                const struct metric_preparation *preparation,
                                struct pending_frame *frame, metric_error *error);

#endif
