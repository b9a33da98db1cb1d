// One pass of the scorers over open files, or over a shard's range of their frames.
#ifndef METRIC_RUN_RUN_H
#define METRIC_RUN_RUN_H

#include "run/maps.h"
#include "run/multi_device.h"
#include "run/shard_notes.h"
#include "run/sync_check.h"

struct run {
    metric_files *files;
    uint64_t begin, end; // The frames to score. The last shard and a whole run end at UINT64_MAX.
    uint64_t expected;   // The frames of the whole run, or 0 if they are unknown.
    // A shard has notes for each input, from which the merge runs the sync check. A whole run has
    // the sync check instead.
    struct shard_notes *notes;
    struct sync_check *sync_check;

    struct devices devices;
    struct multi_device *scorers;
    struct maps maps;

    struct table table;
    struct totals totals;
    struct devices_used devices_used;
    double seconds;
};

// Sets up a whole run of files that have been probed. A shard then narrows it.
void metric_run_init(struct run *run, metric_files *files);
// Opens the devices and the scorers, which gives the table its outputs. No map will replace a file
// in `read_files`.
metric_status metric_run_open(struct run *run, const struct texts *read_files, metric_error *error);
metric_status metric_run_score(struct run *run, metric_error *error);
// Moves what has been scored into the result.
metric_status metric_run_fill_result(struct run *run, struct result *result, metric_error *error);
// Takes a zeroed run too.
void metric_run_close(struct run *run);

#endif
