// Keeps the pictures of each encode's worst moments while the clip goes by, so that no input has
// to be read twice.
#ifndef TOOLS_REPORT_STILLS_H
#define TOOLS_REPORT_STILLS_H

#include "input/inputs.h"
#include "report/table.h"

enum {
    STILLS_PER_ENCODE = 3
};

struct still {
    size_t row;
    double score;
    metric_picture *reference, *encode; // NULL in an unused entry
};

struct stills {
    uint32_t encodes;
    metric_picture **waiting; // for each frame without scores yet: the reference, then the encodes
    size_t waiting_count;
    // The worst frames that lie at least a second apart, worst first.
    struct still worst[METRIC_MAX_ENCODES][STILLS_PER_ENCODE];
};

// Holds the current frame's pictures until it is judged.
void stills_hold(struct stills *stills, const struct inputs *inputs);
// Judges the oldest frame that is held, by the table's newest row.
void stills_judge(struct stills *stills, const struct table *table, uint32_t output);
void stills_free(struct stills *stills);

// jpeg.c: the caller frees the result. `video` gives the range and the matrix.
uint8_t *encode_jpeg(const metric_picture *picture, const struct video *video, size_t *size);

#endif
