// Makes the picture that the colour metrics get of an image or of RGB: planes G, B and R.
#ifndef METRIC_MEDIA_RGB_H
#define METRIC_MEDIA_RGB_H

#include "media/pictures.h"

#include <metric/result.h>

// Replaces *picture, which has the planes G, B and R if the input is RGB, and is otherwise YUV or
// grey in `range`. It keeps its size, but is twice as high if the preparation has two backgrounds.
// `alpha` may be NULL. The caller releases *picture even on a failure.
metric_status metric_rgb_render(const struct metric_input *input, metric_range range,
                                const struct metric_preparation *preparation,
                                const metric_picture *alpha, metric_picture **picture,
                                metric_error *error);

#endif
