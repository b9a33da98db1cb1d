#include "score/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void totals_add_name(struct totals *totals, const char *name)
{
    totals->names = reallocate(totals->names, totals->count + 1, sizeof *totals->names);
    totals->names[totals->count++] = format_text("%s", name);
}

void totals_add(struct totals *totals, size_t index, struct metric_total total)
{
    if (!totals->values)
        totals->values = allocate((size_t)totals->encodes * totals->count, sizeof total);
    struct metric_total *sum = &totals->values[index];
    sum->low += total.low;
    sum->high += total.high + (sum->low < total.low);
}

void totals_collect(struct totals *totals, const metric_scorer *scorer)
{
    struct metric_total total;
    for (const char *name;
         !totals->values && (name = metric_scorer_total(scorer, 0, totals->count, &total));)
        totals_add_name(totals, name);
    for (uint32_t i = 0; i < totals->encodes * totals->count; i++) {
        if (metric_scorer_total(scorer, i / totals->count, i % totals->count, &total))
            totals_add(totals, i, total);
    }
}

bool totals_aggregate(const struct totals *totals, metric_scorer *scorer, struct table *table,
                      metric_error *error)
{
    metric_status status = metric_scorer_restart(scorer, 0, error);
    for (uint32_t i = 0; status == METRIC_OK && i < totals->encodes * totals->count; i++)
        status = metric_scorer_add_total(scorer, i / totals->count, i % totals->count,
                                         &totals->values[i], error);
    if (status != METRIC_OK || metric_scorer_flush(scorer, error) != METRIC_OK)
        return false;
    for (uint32_t a = 0;; a++) {
        // An encode has none if it ended before a shard's range.
        const char *name = NULL;
        double values[METRIC_MAX_ENCODES] = {0};
        for (uint32_t e = 0; e < totals->encodes; e++) {
            const char *own = metric_scorer_aggregate(scorer, e, a, &values[e]);
            name = own ? own : name;
        }
        if (!name)
            return true;
        table_insert_aggregate(table, a, name, values);
    }
}

void totals_add_absent_chroma(struct table *table)
{
    double absent[METRIC_MAX_ENCODES];
    for (uint32_t e = 0; e < table->encodes; e++)
        absent[e] = -INFINITY;
    for (uint32_t a = 0; a < table->aggregate_count; a++) {
        const char *next = a + 1 < table->aggregate_count ? table->aggregate_names[a + 1] : "";
        if (!strcmp(table->aggregate_names[a], "apsnr_y") && strcmp(next, "apsnr_cb") != 0) {
            table_insert_aggregate(table, a + 1, "apsnr_cb", absent);
            table_insert_aggregate(table, a + 2, "apsnr_cr", absent);
        }
    }
}

void totals_free(struct totals *totals)
{
    for (uint32_t t = 0; t < totals->count; t++)
        free(totals->names[t]);
    free(totals->names);
    free(totals->values);
    *totals = (struct totals){0};
}
