// One pass of the scorers over a ladder, or over a shard's range of their frames.
#ifndef METRIC_RUN_RUN_H
#define METRIC_RUN_RUN_H

#include "run/files.h"
#include "run/maps.h"
#include "run/multi_device.h"
#include "run/part.h"
#include "run/recorder.h"
#include "run/shard_notes.h"
#include "run/sync_check.h"

struct run {
    const metric_files *files;
    struct inputs *inputs;
    uint64_t begin, end; // The frames to score. The last shard and a whole run end at UINT64_MAX.
    uint64_t expected;   // The frames of the whole run, or 0 if they are unknown.
    // A shard has notes for each input, from which the merge runs the sync check. A whole run has
    // the sync check instead.
    struct shard_notes *notes;
    struct sync_check *sync_check;
    struct recorder recorder;

    const struct devices *devices; // All the runs of one call share them.
    struct multi_device *scorers;
    struct maps maps;

    struct table table;
    struct totals totals;
    struct devices_used devices_used;
    double seconds;
    struct part_contents part; // A shard's. Its blocks point into this run and into the result.

    bool gpu_began, ended;
    uint64_t scored; // The frames of the range that have been sent.
};

// Sets up a whole run of one ladder. A shard then narrows it.
void metric_run_init(struct run *run, const metric_files *files, struct inputs *ladder);
// An estimate of the frames in the range, or 0 if there is none.
uint64_t metric_run_expected_frames(const struct run *run);
// An estimate of the run's share of metric_device_params.workload.
uint64_t metric_run_workload(const struct run *run);
// Creates the scorers, which gives the table its outputs. No map will replace a file in
// `read_files`.
metric_status metric_run_open(struct run *run, const struct devices *devices,
                              const struct texts *read_files, metric_error *error);
// Fails if one of the gate's conditions names nothing that the open run gives.
metric_status metric_run_check_gate(const struct run runs[], uint32_t count, metric_error *error);

metric_status metric_run_start(struct run *run, metric_error *error);
// Sends one frame or, after the last, waits for the scores and sets `ended`.
metric_status metric_run_step(struct run *run, metric_error *error);
// Works out the aggregates, and waits for the files' lengths.
metric_status metric_run_finish(struct run *run, metric_error *error);
// Moves what has been scored into the result.
metric_status metric_run_fill_result(struct run *run, struct result *result, metric_error *error);
// Closes the files and the scorers, which hold nearly all of a run's memory.
void metric_run_release(struct run *run);
// Takes a zeroed run too.
void metric_run_close(struct run *run);

#endif
