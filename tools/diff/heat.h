// One set of requests, scored on the CPU and in several runs on Vulkan, and compared frame by
// frame.
#ifndef TOOLS_DIFF_HEAT_H
#define TOOLS_DIFF_HEAT_H

#include "diff/verdict.h"
#include "input/inputs.h"

struct trial {
    metric_scorer *scorer;
    struct verdict *verdict;
    uint32_t run;
    uint64_t received;
};

// Starts zeroed. It owns the scorers.
struct heat {
    const struct inputs *inputs;
    metric_scorer *baseline;
    struct trial *trials;
    uint32_t trial_count;
    // What is compared, and the verdicts' rows for it; those of the outputs come first.
    uint32_t outputs, maps, sums;
    uint32_t first_map_row, sum_row;

    struct expected *oldest, *newest;
    uint64_t dropped; // frames that have left the list
};

// Returns where to put its scorer.
metric_scorer **heat_add_trial(struct heat *heat, struct verdict *verdict, uint32_t run);
// Sends the inputs' current frame to every scorer, or flushes them all, and compares what is ready.
bool heat_feed(struct heat *heat, bool flush, metric_error *error);
// After the flush. Their rows start at `first_row`, and are added as needed.
void heat_compare_aggregates(const struct heat *heat, uint32_t first_row);
void heat_free(struct heat *heat);

#endif
