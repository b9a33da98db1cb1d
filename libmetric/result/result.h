// Puts a result together. A run and a merge both do so from a table and its tracks.
#ifndef METRIC_RESULT_RESULT_H
#define METRIC_RESULT_RESULT_H

#include "base/log.h"
#include "result/table.h"

#include <metric/result.h>

// What is known of one file in a run. In an array of tracks the reference comes first.
struct track {
    struct metric_input input;
    struct metric_preparation preparation;
    uint64_t frames; // How many were scored, before subsampling.
    uint64_t length; // As in metric_pair_side.
    bool length_known;
    uint64_t coded_bytes, coded_frames; // The compressed data up to the last scored frame.
    uint32_t sync_errors;
};

// The frame rate that times and bit rates are worked out with.
static inline double assumed_frame_rate(const struct metric_input *input)
{
    return input->frame_rate > 0 ? input->frame_rate : 25;
}

// The public struct, and all that it points to.
struct result {
    struct metric_result view;
    struct metric_pair **pairs; // The view lists the same, as constants.
    struct storage storage;
    metric_picture **pictures; // The stills' references.
    uint32_t picture_count;
};

metric_status metric_result_create(struct result **result, metric_error *error);

// Warns about each encode that is not as long as the reference.
void metric_tracks_compare_lengths(const struct track tracks[], uint32_t count,
                                   const struct log *log);

// Adds a pair for each of the table's encodes, and takes the table's rows over. A shard's pairs get
// nothing that only the whole run can tell.
metric_status metric_result_add_pairs(struct result *result, struct table *table,
                                      const struct track tracks[], metric_error *error);
// Adds a still to the index-th pair. It copies the maps that `drawn` has just drawn, unless that is
// NULL.
metric_status metric_result_add_still(struct result *result, uint32_t index, uint64_t row,
                                      metric_picture *reference, metric_picture *encode,
                                      metric_scorer *drawn, metric_error *error);
// These two copy their lists. A lack of memory shows in the storage.
void metric_result_set_requests(struct result *result, const struct metric_model_info models[],
                                uint32_t model_count, const char *const features[],
                                uint32_t feature_count);
void metric_result_set_devices(struct result *result, const struct metric_device_info devices[],
                               uint32_t count);

#endif
