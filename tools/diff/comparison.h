// Scores one set of requests on the CPU and in several runs on Vulkan, and compares them frame by
// frame.
#ifndef TOOLS_DIFF_COMPARISON_H
#define TOOLS_DIFF_COMPARISON_H

#include "diff/diff_result.h"

// One of the scorers on a Vulkan device.
struct vulkan_run {
    metric_scorer *scorer;
    struct diff_result *result;
    uint32_t number;   // The runs on each device count from 1.
    uint64_t received; // The number of frames that have been compared.
};

// A comparison starts zeroed, and owns its scorers.
struct comparison {
    const metric_files *files;
    uint32_t encodes;
    metric_scorer *baseline; // This scorer runs on the CPU.
    struct vulkan_run *runs;
    uint32_t run_count;
    // How many outputs, maps and sums are compared for each encode.
    uint32_t outputs, maps, sums;
    // Where the maps and the sums stand among a result's rows. The outputs' rows come first.
    uint32_t first_map_row, sum_row;

    // The CPU's frames that some run has yet to deliver.
    struct expected *oldest, *newest;
    uint64_t dropped; // The number of frames that have left that list.
};

// Adds a run, and returns the place where the caller puts the run's scorer.
metric_scorer **comparison_add_run(struct comparison *comparison, struct diff_result *result,
                                   uint32_t number);
// Sends a frame's pictures to every scorer, and compares what is ready. NULL flushes the scorers.
bool comparison_feed(struct comparison *comparison, metric_picture *const pictures[],
                     metric_error *error);
// Call this after the flush. The aggregates' rows start at `first_row`, and are added as needed.
void comparison_compare_aggregates(const struct comparison *comparison, uint32_t first_row);
void comparison_free(struct comparison *comparison);

#endif
