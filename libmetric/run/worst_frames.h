// Keeps the pictures of each encode's worst frames while the clip goes by, so that no input has to
// be read twice.
#ifndef METRIC_RUN_WORST_FRAMES_H
#define METRIC_RUN_WORST_FRAMES_H

#include "result/table.h"

enum {
    WORST_MOMENTS = 3
};

struct worst_frame {
    size_t row;
    double score;
    metric_picture *reference, *encode; // Both are NULL in an unused entry.
};

// It starts zeroed, and keeps nothing until it is initialised.
struct worst_frames {
    uint32_t encodes, capacity;
    uint32_t *outputs, output_count; // The indices of the outputs that each have worst frames.
    bool one_per_second;
    struct worst_frame *entries; // By encode and then by output, worst first.
    metric_picture **waiting; // The pictures of the frames that have no scores yet, oldest first.
    size_t waiting_count;
};

// Adds an output to judge by, before the initialisation.
metric_status metric_worst_frames_add_output(struct worst_frames *worst, uint32_t output,
                                             metric_error *error);
// Keeps `count` frames for each encode and output.
metric_status metric_worst_frames_init(struct worst_frames *worst, uint32_t encodes, uint32_t count,
                                       bool one_per_second, metric_error *error);
// Holds a frame's pictures, the reference's first, until the frame is judged.
metric_status metric_worst_frames_hold(struct worst_frames *worst, metric_picture *const pictures[],
                                       metric_error *error);
// Judges the oldest frame that is held, by the table's newest row.
void metric_worst_frames_judge(struct worst_frames *worst, const struct table *table);
// Returns an encode's index-th worst frame by outputs[judge], or NULL past the last.
const struct worst_frame *metric_worst_frames_at(const struct worst_frames *worst, uint32_t encode,
                                                 uint32_t judge, uint32_t index);
void metric_worst_frames_free(struct worst_frames *worst);

#endif
