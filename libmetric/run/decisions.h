// Goes from a result's scores to what is concluded from them: encodes, shots, curves and verdicts.
#ifndef METRIC_RUN_DECISIONS_H
#define METRIC_RUN_DECISIONS_H

#include "report/baseline.h"
#include "run/options.h"

// The files that the caller gave for that. It starts zeroed.
struct decisions {
    struct cuts shots;
    struct baseline baseline;
};

// Reads the files, so that their faults show before any frame is scored. `groups` may be NULL.
metric_status metric_decisions_open(struct decisions *decisions, const struct options *options,
                                    const char *const encodes[], const char *const groups[],
                                    uint32_t count, metric_error *error);
// It can give warnings, so the result does not have its own yet.
metric_status metric_decisions_make(struct decisions *decisions, const struct options *options,
                                    struct result *result, metric_error *error);
void metric_decisions_free(struct decisions *decisions);

#endif
