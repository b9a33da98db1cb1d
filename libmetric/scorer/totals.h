// Sums added up over the frames of a range, for the features that summarize a clip.
#ifndef METRIC_SCORER_TOTALS_H
#define METRIC_SCORER_TOTALS_H

#include "base/total.h"
#include "plan/plan.h"

// For each encode: the number of frames, then a total for each sum. NULL if memory runs out.
struct metric_total *metric_totals_create(const struct plan *plan);
void metric_totals_clear(const struct plan *plan, struct metric_total *totals);
// Adds one encode's sums to its totals. `sums` holds those of all the frame's encodes.
void metric_totals_add_frame(const struct plan *plan, struct metric_total *totals, uint32_t encode,
                             const uint64_t *sums);
// The index-th of an encode's totals that aggregates are made from, or NULL past the last.
struct metric_total *metric_totals_find(const struct plan *plan, struct metric_total *totals,
                                        uint32_t encode, uint32_t index,
                                        char name[SUM_NAME_CAPACITY]);

static inline struct metric_total *totals_of(const struct plan *plan, struct metric_total *totals,
                                             uint32_t encode)
{
    return totals + (size_t)encode * (1 + plan->sum_count);
}

#endif
