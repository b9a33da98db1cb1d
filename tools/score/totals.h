// The integers that aggregates are made from, added up over ranges of frames.
#ifndef TOOLS_SCORE_TOTALS_H
#define TOOLS_SCORE_TOTALS_H

#include "report/table.h"

struct totals {
    uint32_t encodes, count;
    char **names;
    struct metric_total *values; // for each encode, all of them
};

// Set `encodes` first, and name them all before adding.
void totals_add_name(struct totals *totals, const char *name);
void totals_add(struct totals *totals, size_t index, struct metric_total total);
// Adds those of a scorer that has been flushed. The first one also gives the names.
void totals_collect(struct totals *totals, const metric_scorer *scorer);
// Has the scorer work out the table's aggregates from them.
bool totals_aggregate(const struct totals *totals, metric_scorer *scorer, struct table *table,
                      metric_error *error);
// libvmaf reports APSNR for chroma that it has not measured, as minus infinity.
void totals_add_absent_chroma(struct table *table);
void totals_free(struct totals *totals);

#endif
