#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t row_size(const struct table *table)
{
    return (size_t)table->encodes * table->outputs;
}

void table_add_key(struct table *table, const struct metric_output *key)
{
    table->keys = reallocate(table->keys, table->outputs + 1, sizeof *key);
    struct metric_output *copy = &table->keys[table->outputs++];
    *copy = *key;
    copy->name = format_text("%s", key->name);
    copy->feature = key->feature ? format_text("%s", key->feature) : NULL;
}

uint32_t table_main_output(const struct table *table)
{
    for (uint32_t o = 0; o < table->outputs; o++) {
        if (table->keys[o].model == 0)
            return o;
    }
    return 0;
}

uint64_t table_rows_before(const struct table *table, uint64_t frame)
{
    return (frame + table->step - 1) / table->step;
}

bool table_add_time(struct table *table, double seconds, metric_error *error)
{
    if (table->timed_rows == table->capacity) {
        const size_t capacity = MAX(2 * table->capacity, 16);
        if (!resize(&table->scores, capacity, row_size(table) * sizeof(double), error) ||
            !resize(&table->seconds, capacity, sizeof(double), error))
            return false;
        table->capacity = capacity;
    }
    table->seconds[table->timed_rows++] = seconds;
    return true;
}

void table_add_scores(struct table *table, const void *scores)
{
    memcpy(table->scores + table->rows++ * row_size(table), scores,
           row_size(table) * sizeof(double));
}

void table_insert_aggregate(struct table *table, uint32_t index, const char *name,
                            const double *values)
{
    const size_t count = ++table->aggregate_count;
    char **names = table->aggregate_names =
        reallocate(table->aggregate_names, count, sizeof *names);
    memmove(&names[index + 1], &names[index], (count - 1 - index) * sizeof *names);
    names[index] = format_text("%s", name);
    double *all = allocate(table->encodes * count, sizeof *all);
    for (size_t i = 0, old = 0; i < table->encodes * count; i++)
        all[i] = i % count == index ? values[i / count] : table->aggregates[old++];
    free(table->aggregates);
    table->aggregates = all;
}

void table_free(struct table *table)
{
    for (uint32_t o = 0; o < table->outputs; o++) {
        free((char *)table->keys[o].name);
        free((char *)table->keys[o].feature);
    }
    for (uint32_t a = 0; a < table->aggregate_count; a++)
        free(table->aggregate_names[a]);
    free(table->keys);
    free(table->scores);
    free(table->seconds);
    free(table->aggregate_names);
    free(table->aggregates);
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

bool table_is_worse(const struct table *table, uint32_t output, double score, double other)
{
    const char *feature = table->keys[output].feature;
    const bool measures_damage = feature && !strcmp(feature, "cambi");
    return measures_damage ? score > other : score < other;
}

size_t table_worst_seconds(const struct table *table, uint32_t encode, uint32_t output,
                           struct moment *moments, size_t capacity)
{
    const struct series series = table_series(table, encode, output);
    size_t count = 0;
    for (size_t first = 0, end; first < series.count; first = end) {
        struct moment moment = {floor(table->seconds[first]), 0, first};
        for (end = first; end < series.count && floor(table->seconds[end]) == moment.second;
             end++) {
            moment.mean += series_at(series, end);
            if (table_is_worse(table, output, series_at(series, end),
                               series_at(series, moment.worst_row)))
                moment.worst_row = end;
        }
        moment.mean /= (double)(end - first);
        size_t at = count;
        for (; at && table_is_worse(table, output, moment.mean, moments[at - 1].mean); at--) {
            if (at < capacity)
                moments[at] = moments[at - 1];
        }
        if (at < capacity)
            moments[at] = moment;
        count = MIN(count + 1, capacity);
    }
    return count;
}
