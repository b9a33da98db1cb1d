// Open files with their requests: what a run starts from, and what the public reading calls use.
#ifndef METRIC_RUN_FILES_H
#define METRIC_RUN_FILES_H

#include "run/inputs.h"
#include "run/requests.h"

struct metric_files {
    struct options options;
    struct requests requests; // Once the files are open, its scorer's parameters have the format.
    struct inputs inputs;
    bool started;
    metric_status read_status; // METRIC_OK until reading has ended or failed.
    metric_error read_error;
};

// metric_files_open() in two steps, so that a run can check its outputs between them. The first
// reads no file. Close the files even if one of them fails.
metric_status metric_files_create(const struct metric_files_params *params, metric_files **files,
                                  metric_error *error);
metric_status metric_files_probe(metric_files *files, metric_error *error);

#endif
