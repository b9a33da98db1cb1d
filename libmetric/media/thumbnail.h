// A few hundred block means that tell one frame from its neighbours, whatever an encoder did.
#ifndef METRIC_MEDIA_THUMBNAIL_H
#define METRIC_MEDIA_THUMBNAIL_H

#include "media/pictures.h"

enum {
    THUMBNAIL_COLUMNS = 32,
    THUMBNAIL_ROWS = 18,
    THUMBNAIL_CELLS = THUMBNAIL_COLUMNS * THUMBNAIL_ROWS,
    THUMBNAIL_PEAK = 4095
};

// Each cell is a block's mean minus the picture's mean, in sixteenths of an 8-bit level. The files
// that shards write store these cells.
struct thumbnail {
    int16_t cells[THUMBNAIL_CELLS];
};

void metric_thumbnail_make(const metric_picture *picture, struct thumbnail *thumbnail);
// The mean squared difference, in squared 8-bit levels.
double metric_thumbnail_distance(const struct thumbnail *a, const struct thumbnail *b);

// Whether an encode's change from one frame to the next explains most of the reference's.
bool metric_thumbnails_move_alike(const struct thumbnail *encode_before,
                                  const struct thumbnail *encode,
                                  const struct thumbnail *reference_before,
                                  const struct thumbnail *reference);

#endif
