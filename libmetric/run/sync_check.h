// Notices when an encode is out of step with its reference: offset, or dropping or repeating
// frames.
#ifndef METRIC_RUN_SYNC_CHECK_H
#define METRIC_RUN_SYNC_CHECK_H

#include "media/thumbnail.h"
#include "result/result.h"

// Differences of thumbnails below this many squared levels are noise.
#define SYNC_NOISE_FLOOR 0.02

struct sync_check;

// Each error that it finds is a warning, and is counted in its track. Release it with free().
metric_status metric_sync_check_create(struct track tracks[], uint32_t count, const struct log *log,
                                       struct sync_check **check, metric_error *error);
// Takes the next frame's thumbnail of each track, or NULL for an encode that has ended.
void metric_sync_check_add(struct sync_check *check, const struct thumbnail *const thumbnails[]);
void metric_sync_check_finish(struct sync_check *check);

// How badly two frames match, on a scale where a difference is the logarithm of a ratio.
double metric_sync_mismatch(const struct thumbnail *a, const struct thumbnail *b);

#endif
