// Finds the constant offset between two files from the thumbnails of their first frames.
#ifndef METRIC_RUN_OFFSET_SEARCH_H
#define METRIC_RUN_OFFSET_SEARCH_H

#include "media/thumbnail.h"

// More frames are read only while the start, such as a black leader, leaves the answer open.
enum {
    MAX_ALIGN_OFFSET = 150,
    FIRST_FRAMES = 2 * MAX_ALIGN_OFFSET,
    MOST_FRAMES = 8 * FIRST_FRAMES
};

// An offset beats a smaller one if the frames gain this much on average.
#define GAIN_MARGIN 0.05

// The thumbnails of a file's first frames.
struct opening {
    struct thumbnail frames[MOST_FRAMES];
    int count;
};

struct found_offset {
    int offset;
    bool certain; // Whether more frames could not change the answer.
    bool hidden;  // Only the light changes, and that tells no offset, though one would matter.
};

struct found_offset metric_offset_find(const struct opening *reference,
                                       const struct opening *encode);
// How much better `rival` matches the frame than `best` does. It is bounded, so that no single
// frame decides: in a still scene, one can match by chance.
double metric_offset_gain(const struct thumbnail *frame, const struct thumbnail *rival,
                          const struct thumbnail *best);

#endif
