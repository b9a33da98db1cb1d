// The gate: conditions that every encode must meet.
#ifndef METRIC_RESULT_GATE_H
#define METRIC_RESULT_GATE_H

#include "result/result.h"

struct gate {
    struct metric_condition *conditions; // Each has a text.
    uint32_t count;
    bool allows_mismatch;
    struct storage storage;
};

// Checks and copies the caller's conditions. Free the gate even if this fails.
metric_status metric_gate_init(struct gate *gate, const struct metric_condition *const conditions[],
                               uint32_t count, metric_error *error);
// Fails if a condition names none of the table's outputs, which is known before a frame is scored.
metric_status metric_gate_check(const struct gate *gate, const struct table *table,
                                metric_error *error);
// Gives each of the result's pairs its misses.
metric_status metric_gate_judge(const struct gate *gate, struct result *result,
                                metric_error *error);
void metric_gate_free(struct gate *gate);

#endif
