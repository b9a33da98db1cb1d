// Open files with their requests: what a run starts from, and what the public reading calls use.
#ifndef METRIC_RUN_FILES_H
#define METRIC_RUN_FILES_H

#include "run/ladders.h"

struct metric_files {
    struct options options;
    struct requests requests;
    struct ladders ladders;

    // The state of the public reading calls.
    uint32_t current; // The ladder that they are about.
    bool started;
    metric_status read_status; // METRIC_OK until reading has ended or failed.
    metric_error read_error;
};

// metric_files_open() in two steps, so that a run can check its outputs between them. The first
// reads no file. Close the files even if one of them fails.
metric_status metric_files_create(const struct metric_files_params *params, metric_files **files,
                                  metric_error *error);
metric_status metric_files_probe(metric_files *files, metric_error *error);
// As metric_files_count_frames(), for one ladder.
metric_status metric_files_count_ladder(const metric_files *files, struct inputs *ladder,
                                        uint64_t *frames, metric_error *error);

#endif
