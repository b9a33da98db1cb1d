// The first and last steps that a run and a merge share: checking where the reports go, and handing
// the result over.
#ifndef METRIC_RUN_DELIVERY_H
#define METRIC_RUN_DELIVERY_H

#include "run/decisions.h"

// It starts zeroed.
struct delivery {
    struct result *result;
    struct texts read_files; // Every file that is read. No output may replace one.
    struct texts report_paths;
    struct decisions decisions;
};

// Works out the paths of the encodes' reports, and notes the files that are given as read.
metric_status metric_delivery_name(struct delivery *delivery, const struct options *options,
                                   const char *reference, const char *const encodes[],
                                   uint32_t count, metric_error *error);
// Checks that the reports or the part can be written, and would replace no file that is read.
metric_status metric_delivery_check(const struct delivery *delivery, const struct options *options,
                                    metric_error *error);
// Makes that check, and creates the empty result.
metric_status metric_delivery_open(struct delivery *delivery, const struct options *options,
                                   metric_error *error);
// Draws the conclusions, writes the reports, and hands the result over with its warnings.
metric_status metric_delivery_finish(struct delivery *delivery, struct options *options,
                                     struct metric_result **result, metric_error *error);
void metric_delivery_free(struct delivery *delivery);

#endif
