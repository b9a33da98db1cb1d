// Puts the result of a whole run together from its parts.
#ifndef METRIC_RUN_MERGE_H
#define METRIC_RUN_MERGE_H

#include "run/delivery.h"
#include "run/parts.h"
#include "run/totals.h"

// Opens the delivery and fills its result.
metric_status metric_merge(const struct options *options, struct delivery *delivery,
                           metric_error *error);

// merge_aggregates.c works out the table's aggregates from the totals of one section of all the
// parts.
metric_status metric_merge_aggregates(const struct parts *parts, uint32_t section,
                                      const struct options *options, const struct totals *totals,
                                      struct table *table, metric_error *error);

#endif
