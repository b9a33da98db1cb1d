// The integers that aggregates are made from, added up over ranges of frames.
#ifndef METRIC_RUN_TOTALS_H
#define METRIC_RUN_TOTALS_H

#include "result/table.h"

// It starts zeroed, apart from the number of encodes.
struct totals {
    uint32_t encodes;
    struct texts names;
    struct metric_total *values; // Each encode's in turn, in the order of the names.
};

static inline size_t totals_value_count(const struct totals *totals)
{
    return (size_t)totals->encodes * totals->names.count;
}

// Adds the totals of a scorer that has been flushed. The first scorer also gives the names.
metric_status metric_totals_collect(struct totals *totals, const metric_scorer *scorer,
                                    metric_error *error);
// Restarts the scorer, and has it work out the table's aggregates from the totals.
metric_status metric_totals_aggregate(const struct totals *totals, metric_scorer *scorer,
                                      struct table *table, metric_error *error);
void metric_totals_free(struct totals *totals);

#endif
