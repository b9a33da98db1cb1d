#include "run/totals.h"

#include "base/total.h"
#include "run/options.h"

#include <stdlib.h>

metric_status metric_totals_collect(struct totals *totals, const metric_scorer *scorer,
                                    metric_error *error)
{
    struct metric_total total;
    if (!totals->values) {
        for (const char *name;
             (name = metric_scorer_total(scorer, 0, totals->names.count, &total));)
            TRY(metric_texts_add(&totals->names, name, error));
        TRY(ALLOCATE(totals->values, totals_value_count(totals), error));
    }
    const uint32_t count = totals->names.count;
    for (uint32_t i = 0; i < totals->encodes * count; i++) {
        if (metric_scorer_total(scorer, i / count, i % count, &total))
            total_add(&totals->values[i], total);
    }
    return METRIC_OK;
}

metric_status metric_totals_aggregate(const struct totals *totals, metric_scorer *scorer,
                                      struct table *table, metric_error *error)
{
    const uint32_t count = totals->names.count;
    TRY(metric_scorer_restart(scorer, 0, error));
    for (uint32_t i = 0; i < totals->encodes * count; i++)
        TRY(from_core(
            metric_scorer_add_total(scorer, i / count, i % count, &totals->values[i], error)));
    TRY(metric_scorer_flush(scorer, error));
    for (uint32_t a = 0;; a++) {
        // An encode has no aggregates if it ended before a shard's range.
        const char *name = NULL;
        double values[METRIC_MAX_ENCODES] = {0};
        for (uint32_t e = 0; e < totals->encodes; e++) {
            const char *own = metric_scorer_aggregate(scorer, e, a, &values[e]);
            name = own ? own : name;
        }
        if (!name)
            return METRIC_OK;
        TRY(metric_table_add_aggregate(table, metric_scorer_aggregate_output(scorer, a), values,
                                       error));
    }
}

void metric_totals_free(struct totals *totals)
{
    metric_texts_free(&totals->names);
    free(totals->values);
    totals->values = NULL;
}
