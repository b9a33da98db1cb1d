// A few hundred block means that tell one frame from its neighbours, whatever an encoder did.
#ifndef TOOLS_INPUT_THUMBNAIL_H
#define TOOLS_INPUT_THUMBNAIL_H

#include "input/pictures.h"

enum {
    THUMBNAIL_COLUMNS = 32,
    THUMBNAIL_ROWS = 18,
    THUMBNAIL_CELLS = THUMBNAIL_COLUMNS * THUMBNAIL_ROWS,
    THUMBNAIL_PEAK = 4095
};

// In sixteenths of an 8-bit level, with the picture's mean taken out. Parts store these.
struct thumbnail {
    int16_t cells[THUMBNAIL_CELLS];
};

void thumbnail_make(const metric_picture *picture, struct thumbnail *thumbnail);
// The mean squared difference, in squared 8-bit levels.
double thumbnail_distance(const struct thumbnail *a, const struct thumbnail *b);

// Whether an encode's change from one frame to the next explains most of the reference's.
bool thumbnails_move_alike(const struct thumbnail *encode_before, const struct thumbnail *encode,
                           const struct thumbnail *reference_before,
                           const struct thumbnail *reference);

#endif
