// The scores of a run, and the statistics drawn from them.
#ifndef TOOLS_REPORT_TABLE_H
#define TOOLS_REPORT_TABLE_H

#include "common/messages.h"

// Row r is frame r * step. Times are added as frames are sent, and scores as they come back.
struct table {
    uint32_t encodes, outputs, step;
    size_t rows, timed_rows, capacity;
    double *scores;
    double *seconds;
    size_t lengths[METRIC_MAX_ENCODES]; // each encode's rows, once the run has ended
};

void table_add_time(struct table *table, double seconds);
void table_add_scores(struct table *table, const double *scores);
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

// The whole seconds with the lowest means, worst first. Returns how many there are.
size_t table_worst_seconds(const struct table *table, struct series series, struct moment *moments,
                           size_t capacity);

#endif
