// Keeps the pictures of each encode's worst moments while the clip goes by, so that no input has
// to be read twice.
#ifndef TOOLS_REPORT_STILLS_H
#define TOOLS_REPORT_STILLS_H

#include "input/inputs.h"
#include "report/table.h"

struct still {
    size_t row;
    double score;
    metric_picture *reference, *encode; // NULL in an unused entry
    struct metric_map *maps;
    uint32_t map_count;
};

// Starts zeroed, but for `frame_count`.
struct stills {
    // How many of the worst frames to keep. With 0 it keeps three, each from a second of its own.
    uint32_t frame_count;
    uint32_t encodes;
    metric_picture **waiting; // for each frame without scores yet: the reference, then the encodes
    size_t waiting_count;
    struct still *worst; // for each encode in turn, worst first
};

// Holds the current frame's pictures until it is judged.
void stills_hold(struct stills *stills, const struct inputs *inputs);
// Judges the oldest frame that is held, by the table's newest row.
void stills_judge(struct stills *stills, const struct table *table, uint32_t output);
// An encode's index-th worst, or NULL past the last.
struct still *stills_at(const struct stills *stills, uint32_t encode, size_t index);
// Copies the values. The texts stay the feature's.
void still_add_map(struct still *still, const struct metric_map *map);
void stills_free(struct stills *stills);

// jpeg.c: the caller frees the result. `video` gives the range and the matrix.
uint8_t *encode_jpeg(const metric_picture *picture, const struct video *video, size_t *size);

#endif
