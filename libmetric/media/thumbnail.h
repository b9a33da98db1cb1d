// A few hundred block means that tell one frame from its neighbours, whatever an encoder did.
#ifndef METRIC_MEDIA_THUMBNAIL_H
#define METRIC_MEDIA_THUMBNAIL_H

#include "media/pictures.h"

#include <metric/convert.h>

enum {
    THUMBNAIL_COLUMNS = METRIC_THUMBNAIL_COLUMNS,
    THUMBNAIL_ROWS = METRIC_THUMBNAIL_ROWS,
    THUMBNAIL_CELLS = THUMBNAIL_COLUMNS * THUMBNAIL_ROWS,
    THUMBNAIL_PEAK = 4095
};

// Each cell is a block's mean minus the picture's mean, in sixteenths of an 8-bit level. The files
// that shards write store these cells.
struct thumbnail {
    int16_t cells[THUMBNAIL_CELLS];
};

// For a picture on a GPU this waits until it is converted, so call it as late as possible.
metric_status metric_thumbnail_make(metric_picture *picture, struct thumbnail *thumbnail,
                                    metric_error *error);
// The mean squared difference, in squared 8-bit levels.
double metric_thumbnail_distance(const struct thumbnail *a, const struct thumbnail *b);

// Whether an encode's change from one frame to the next explains most of the reference's.
bool metric_thumbnails_move_alike(const struct thumbnail *encode_before,
                                  const struct thumbnail *encode,
                                  const struct thumbnail *reference_before,
                                  const struct thumbnail *reference);

#endif
