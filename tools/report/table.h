// The scores of a run, and the statistics drawn from them.
#ifndef TOOLS_REPORT_TABLE_H
#define TOOLS_REPORT_TABLE_H

#include "common/messages.h"

// Row r is frame r * step, counted from a shard's first row. Times are added as frames are sent,
// and scores as they come back.
struct table {
    uint32_t encodes, outputs, step;
    struct metric_output *keys; // for each output
    size_t rows, timed_rows, capacity;
    double *scores;
    double *seconds;

    // Once the run has ended.
    size_t lengths[METRIC_MAX_ENCODES]; // each encode's rows
    uint32_t aggregate_count;
    char **aggregate_names;
    double *aggregates; // for each encode, all of them
};

// Copies the texts.
void table_add_key(struct table *table, const struct metric_output *key);
// The first model's score, or else the first output.
uint32_t table_main_output(const struct table *table);
// How many of the frames before this one have a row.
uint64_t table_rows_before(const struct table *table, uint64_t frame);
bool table_add_time(struct table *table, double seconds, metric_error *error);
void table_add_scores(struct table *table, const void *scores);
// `values` has one for each encode.
void table_insert_aggregate(struct table *table, uint32_t index, const char *name,
                            const double *values);
void table_free(struct table *table);

// One output of one encode.
struct series {
    const double *first;
    size_t count, stride;
};

static inline double series_at(struct series series, size_t row)
{
    return series.first[row * series.stride];
}

struct series table_series(const struct table *table, uint32_t encode, uint32_t output);

// A series must not be empty.
struct metric_pooled series_pool(struct series series);
// Interpolates between the nearest ranks. NaN if any score is.
double series_percentile(struct series series, double percent);

struct moment {
    double second; // whole
    double mean;
    size_t worst_row;
};

// Lower is worse, except for CAMBI.
bool table_is_worse(const struct table *table, uint32_t output, double score, double other);
// The whole seconds with the worst means, worst first. Returns how many there are.
size_t table_worst_seconds(const struct table *table, uint32_t encode, uint32_t output,
                           struct moment *moments, size_t capacity);

#endif
