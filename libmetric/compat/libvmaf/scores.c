#include "compat/libvmaf/scores.h"

#include "base/memory.h"
#include "plan/registry.h"

#include <stdlib.h>
#include <string.h>

// Returns the position of `index` in the series, or where it would be inserted.
static size_t position_of(const struct series *series, unsigned index)
{
    size_t low = 0, high = series->count;
    if (high && series->indices[high - 1] < index)
        return high;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (series->indices[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool metric_vmaf_series_get(const struct series *series, unsigned index, double *value)
{
    const size_t at = position_of(series, index);
    if (at == series->count || series->indices[at] != index)
        return false;
    *value = series->values[at];
    return true;
}

static int series_grow(struct series *series)
{
    const size_t capacity = 2 * series->capacity + 16;
    if (RESIZE(series->indices, capacity, NULL) || RESIZE(series->values, capacity, NULL))
        return -ENOMEM;
    series->capacity = capacity;
    return 0;
}

int metric_vmaf_series_put(struct series *series, unsigned index, double value)
{
    const size_t at = position_of(series, index), later = series->count - at;
    if (later && series->indices[at] == index)
        return 0;
    if (series->count == series->capacity)
        CHECK(series_grow(series));
    memmove(&series->indices[at + 1], &series->indices[at], later * sizeof index);
    memmove(&series->values[at + 1], &series->values[at], later * sizeof value);
    series->indices[at] = index;
    series->values[at] = value;
    series->count++;
    return 0;
}

void metric_vmaf_series_free(struct series *series)
{
    free(series->indices);
    free(series->values);
}

// Turns the name that model files give an output into its key in reports. Other names are keys.
static const char *key_of(const char *name)
{
    if (!strstr(name, "_feature_"))
        return name;
    for (const struct metric_feature *const *feature = metric_builtin_features; *feature;
         feature++) {
        for (uint32_t o = 0; o < (*feature)->output_count; o++) {
            const struct metric_feature_output *output = &(*feature)->outputs[o];
            if (output->model_name && !strcmp(output->model_name, name))
                return output->name;
        }
    }
    return name;
}

struct column *metric_vmaf_scores_find(const struct scores *scores, const char *name)
{
    const char *key = key_of(name);
    struct column *column = scores->columns;
    while (column && strcmp(column->key, key) != 0)
        column = column->next;
    return column;
}

static struct column **end_of(struct column **list)
{
    while (*list)
        list = &(*list)->next;
    return list;
}

struct column *metric_vmaf_scores_column(struct scores *scores, const char *name)
{
    struct column *column = metric_vmaf_scores_find(scores, name);
    if (column)
        return column;
    const char *key = key_of(name);
    const size_t size = strlen(key) + 1;
    column = calloc(1, sizeof *column + size);
    if (column)
        memcpy(column->key, key, size);
    return *end_of(&scores->columns) = column;
}

bool metric_vmaf_scores_get(const struct scores *scores, const char *name, unsigned index,
                            double *value)
{
    const struct column *column = metric_vmaf_scores_find(scores, name);
    return column && metric_vmaf_series_get(&column->series, index, value);
}

int metric_vmaf_scores_put(struct scores *scores, struct column *column, unsigned index,
                           double value)
{
    if (!column)
        return -ENOMEM;
    if (scores_select(scores, index))
        CHECK(metric_vmaf_series_put(&scores->rows, index, 0));
    return metric_vmaf_series_put(&column->series, index, value);
}

bool metric_vmaf_scores_pool(const struct scores *scores, const struct column *column, unsigned low,
                             unsigned high, struct metric_pooled *pooled)
{
    const uint64_t step = scores->subsample;
    size_t count = 0;
    for (uint64_t index = round_up(low, step); index <= high; index += step) {
        double value;
        if (!column || !metric_vmaf_series_get(&column->series, (unsigned)index, &value))
            return false;
        scores->rows.values[count++] = value;
    }
    return metric_pool_scores(scores->rows.values, count, 1, pooled, NULL) == METRIC_OK;
}

void metric_vmaf_scores_move_late_columns_back(struct scores *scores)
{
    struct column *late = NULL, **link = &scores->columns;
    while (*link) {
        struct column *column = *link;
        if (column->late) {
            *link = column->next;
            column->next = NULL;
            *end_of(&late) = column;
        } else {
            link = &column->next;
        }
    }
    *link = late;
}

void metric_vmaf_scores_free(struct scores *scores)
{
    while (scores->columns) {
        struct column *column = scores->columns;
        scores->columns = column->next;
        metric_vmaf_series_free(&column->series);
        free(column);
    }
    metric_vmaf_series_free(&scores->rows);
}
