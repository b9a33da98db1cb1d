#include "result/table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

uint32_t metric_table_main_output(const struct table *table)
{
    for (uint32_t o = 0; o < table->output_count; o++) {
        if (table->outputs[o].model == 0)
            return o;
    }
    return 0;
}

metric_status metric_table_add_time(struct table *table, double seconds, metric_error *error)
{
    if (table->timed_rows == table->capacity) {
        const size_t capacity = MAX(2 * table->capacity, 16);
        TRY(RESIZE(table->scores, capacity * table_stride(table), error));
        TRY(RESIZE(table->seconds, capacity, error));
        table->capacity = capacity;
    }
    table->seconds[table->timed_rows++] = seconds;
    return METRIC_OK;
}

void metric_table_add_scores(struct table *table, const void *scores)
{
    assert(table->rows < table->timed_rows);
    memcpy(table->scores + table->rows++ * table_stride(table), scores,
           table_stride(table) * sizeof(double));
}

metric_status metric_table_add_aggregate(struct table *table, const struct metric_output *output,
                                         const double *values, metric_error *error)
{
    const size_t used = (size_t)table->aggregate_names.count * table->encodes;
    TRY(RESIZE(table->aggregates, used + table->encodes, error));
    memcpy(table->aggregates + used, values, table->encodes * sizeof *values);
    TRY(RESIZE(table->aggregates_lower_is_better, table->aggregate_names.count + 1, error));
    table->aggregates_lower_is_better[table->aggregate_names.count] = output->lower_is_better;
    TRY(metric_texts_add(&table->aggregate_features, output->feature ? output->feature : "",
                         error));
    return metric_texts_add(&table->aggregate_names, output->name, error);
}

metric_status metric_table_add_setting(struct table *table, uint32_t encode,
                                       const struct metric_setting *setting, metric_error *error)
{
    struct table_setting *added = APPEND(table->settings, table->setting_count);
    if (!added)
        return FAIL_MEMORY(error);
    *added = (struct table_setting){encode, *setting};
    return METRIC_OK;
}

void metric_table_free(struct table *table)
{
    free(table->settings);
    free(table->outputs);
    free(table->scores);
    free(table->seconds);
    metric_texts_free(&table->aggregate_names);
    metric_texts_free(&table->aggregate_features);
    free(table->aggregates);
    free(table->aggregates_lower_is_better);
    free(table->coded);
    free(table->cuts.frames);
    *table = (struct table){0};
}
