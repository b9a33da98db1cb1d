// Finds black bars in a reference that an encode lacks.
#ifndef METRIC_RUN_BLACK_BARS_H
#define METRIC_RUN_BLACK_BARS_H

#include "run/preparation.h"

// Reads the start of the reference once more, and finds the rectangle that is not black in all of
// those frames. It has no width if they are all black.
metric_status metric_black_bars_find(const struct options *options,
                                     const struct metric_input *reference,
                                     struct metric_rectangle *picture, metric_error *error);
// Chooses the crop that gives the reference the encode's shape and cuts only bars away. It has no
// width if there is none.
struct metric_rectangle metric_black_bars_crop(const struct pair_plan *plan,
                                               struct metric_rectangle picture);

#endif
