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
    uint32_t position; // This is an encode's index among those that the caller gave.
    const char *group; // This names an encode's group, or is NULL.
    uint64_t frames;   // This many frames were scored, before subsampling.
    uint64_t length;   // This and `length_known` are as in metric_pair_side.
    bool length_known;
    // These count the compressed data before the first scored frame, and up to the last.
    struct coded_data skipped, coded;
    uint32_t sync_errors;
    // Whether the mismatch of frame rates may be only one of labels, which the pictures can show.
    bool may_be_relabelled;

    uint64_t file_bytes; // This is the size of an image's file, headers included, or 0.
    const char *folder;  // This is set if the encode is one of a folder's images.
    // An encode can be in several ladders. Those after the first add outputs to its pair, and the
    // first may be there only for the maps.
    bool adds_outputs, is_for_maps_only;
};

// Frames that are paired by time can end a frame apart, as the rates need not divide evenly.
static inline bool tracks_match_in_length(const struct track *a, const struct track *b)
{
    const bool by_time = a->preparation.frame_step || b->preparation.frame_step;
    return MAX(a->length, b->length) - MIN(a->length, b->length) <= by_time;
}

// The frame rate that times and bit rates are worked out with.
static inline double assumed_frame_rate(const struct metric_input *input)
{
    return input->frame_rate > 0 ? input->frame_rate : 25;
}

// The kbit/s between two totals of a file's data, or 0 if no frame lies between them.
static inline double coded_rate(struct coded_data from, struct coded_data to,
                                const struct metric_input *input)
{
    if (to.frames <= from.frames || to.bytes < from.bytes)
        return 0;
    return (double)(to.bytes - from.bytes) * 8 / 1000 * assumed_frame_rate(input) /
           (double)(to.frames - from.frames);
}

// What a result keeps of a pair's frames, until it is divided into shots.
struct history {
    struct cuts cuts;
    struct coded_data skipped;
    // The total of the data up to and including frame f is at [f * stride]. It is NULL if unknown.
    const struct coded_data *coded;
    size_t stride;
};

// Tells which feature gives an aggregate.
struct aggregate_origin {
    const char *key, *feature;
};

// The public struct, and all that it points to.
struct result {
    struct metric_result view;
    struct metric_pair **pairs;     // The view points at these pairs, as constants.
    struct metric_encode **encodes; // The view points at these too.
    struct history *histories;      // Each pair has one.
    struct metric_device_info *devices;
    struct storage storage;
    metric_picture **pictures; // These references keep the stills' pictures alive.
    uint32_t picture_count;
    // These name the encodes' folders in which an image could not be scored.
    const char *const *failed_folders;
    uint32_t failed_folder_count;
    struct aggregate_origin *aggregate_origins;
    uint32_t aggregate_origin_count;
};

metric_status metric_result_create(struct result **result, metric_error *error);

// Adds a pair for each of the table's encodes, at its track's position, and takes the table's rows
// over. A shard's pairs get nothing that only the whole run can tell.
metric_status metric_result_add_pairs(struct result *result, struct table *table,
                                      const struct track tracks[], metric_error *error);
// The feature that gives an aggregate, or NULL if the result has no such aggregate.
const char *metric_result_aggregate_feature(const struct metric_result *view, const char *key);
// Copies the lists into the result. If memory runs out, the result's storage is marked as failed.
void metric_result_set_requests(struct result *result, const struct metric_model_info models[],
                                uint32_t model_count, const char *const features[],
                                uint32_t feature_count);
// Adds the devices that have scored a ladder, unless an earlier ladder has named them.
void metric_result_add_devices(struct result *result, const struct metric_device_info devices[],
                               uint32_t count);

#endif
