#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t row_size(const struct table *table)
{
    return (size_t)table->encodes * table->outputs;
}

void table_add_time(struct table *table, double seconds)
{
    if (table->timed_rows == table->capacity) {
        table->capacity = MAX(2 * table->capacity, 256);
        table->scores =
            reallocate(table->scores, table->capacity, row_size(table) * sizeof(double));
        table->seconds = reallocate(table->seconds, table->capacity, sizeof(double));
    }
    table->seconds[table->timed_rows++] = seconds;
}

void table_add_scores(struct table *table, const double *scores)
{
    memcpy(table->scores + table->rows++ * row_size(table), scores,
           row_size(table) * sizeof *scores);
}

void table_free(struct table *table)
{
    free(table->scores);
    free(table->seconds);
}

struct series table_series(const struct table *table, uint32_t encode, uint32_t output)
{
    return (struct series){table->scores + (size_t)encode * table->outputs + output,
                           table->lengths[encode], row_size(table)};
}

struct metric_pooled series_pool(struct series series)
{
    struct metric_pooled pooled = {NAN, NAN, NAN, NAN};
    metric_pool_scores(series.first, series.count, series.stride, &pooled, NULL);
    return pooled;
}

double series_percentile(struct series series, double percent)
{
    double *sorted = allocate(series.count, sizeof *sorted);
    bool ordered = true;
    for (size_t row = 0; row < series.count; row++) {
        sorted[row] = series_at(series, row);
        ordered &= !isnan(sorted[row]);
    }
    double result = NAN;
    if (ordered) {
        qsort(sorted, series.count, sizeof *sorted, compare_doubles);
        const double rank = percent * (double)(series.count - 1) / 100;
        const double below = sorted[(size_t)rank], above = sorted[(size_t)ceil(rank)];
        result = below == above ? below : below + (above - below) * (rank - floor(rank));
    }
    free(sorted);
    return result;
}

size_t table_worst_seconds(const struct table *table, struct series series, struct moment *moments,
                           size_t capacity)
{
    size_t count = 0;
    for (size_t first = 0, end; first < series.count; first = end) {
        struct moment moment = {floor(table->seconds[first]), 0, first};
        for (end = first; end < series.count && floor(table->seconds[end]) == moment.second;
             end++) {
            moment.mean += series_at(series, end);
            if (series_at(series, end) < series_at(series, moment.worst_row))
                moment.worst_row = end;
        }
        moment.mean /= (double)(end - first);
        size_t at = count;
        for (; at && moments[at - 1].mean > moment.mean; at--) {
            if (at < capacity)
                moments[at] = moments[at - 1];
        }
        if (at < capacity)
            moments[at] = moment;
        count = MIN(count + 1, capacity);
    }
    return count;
}
