// Notes in a table what a result needs of each frame beside its scores: where the cuts are, how
// much compressed data has gone by, and what the source looks like. A run and a merge both use it.
#ifndef METRIC_RUN_RECORDER_H
#define METRIC_RUN_RECORDER_H

#include "result/table.h"
#include "run/cut_finder.h"

// It starts zeroed. Release the finder with free().
struct recorder {
    struct cut_finder *finder;
    size_t capacity;
};

// Takes the next frame's thumbnail of each track, or NULL for an encode that has ended, and the
// data of each encode up to that frame.
metric_status metric_recorder_add(struct recorder *recorder, struct table *table,
                                  const struct thumbnail *const thumbnails[],
                                  const struct coded_data coded[], metric_error *error);
metric_status metric_recorder_finish(struct recorder *recorder, metric_error *error);

#endif
