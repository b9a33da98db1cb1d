// The gate: conditions that every encode must meet.
#ifndef METRIC_RESULT_GATE_H
#define METRIC_RESULT_GATE_H

#include "result/result.h"

struct gate {
    struct metric_condition *conditions; // Each has a text.
    uint32_t count;
    bool needs_baseline, allows_mismatch;
    struct storage storage;
};

// What an earlier summary says, for the conditions that compare with it.
struct baseline_values {
    const double *values; // That of encode e and condition c is at [e * gate->count + c].
    uint32_t precision;   // The summary's. Today's values are rounded in the same way.
};

// Checks and copies the caller's conditions. Free the gate even if this fails.
metric_status metric_gate_init(struct gate *gate, const struct metric_condition *const conditions[],
                               uint32_t count, metric_error *error);
// Fails if a condition names none of the table's outputs and none of these aggregates, which is
// known before a frame is scored.
metric_status metric_gate_check(const struct gate *gate, const struct table *table,
                                const struct texts *aggregates, metric_error *error);
// Gives each of the result's encodes its verdicts, and its first pair the misses.
metric_status metric_gate_judge(const struct gate *gate, const struct baseline_values *baseline,
                                struct result *result, metric_error *error);
void metric_gate_free(struct gate *gate);

// The flag that gives such a condition.
const char *metric_condition_flag(const struct metric_condition *condition);
// The figures that a condition is about. It fails if the encode has none.
metric_status metric_condition_find_figures(const struct metric_condition *condition,
                                            const struct metric_encode *encode,
                                            const struct metric_figures **figures,
                                            metric_error *error);
// What a summary calls the condition's statistic; NULL for a percentile that it does not have.
const char *metric_condition_figure_name(const struct metric_condition *condition);

#endif
