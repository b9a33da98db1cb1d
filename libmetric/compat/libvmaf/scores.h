// A context's scores, by name and picture index: measured, imported or predicted.
#ifndef METRIC_COMPAT_LIBVMAF_SCORES_H
#define METRIC_COMPAT_LIBVMAF_SCORES_H

#include "compat/libvmaf/log.h"

// A series holds values sorted by their index, which can be any number.
struct series {
    unsigned *indices;
    double *values;
    size_t count, capacity;
};

bool metric_vmaf_series_get(const struct series *series, unsigned index, double *value);
// Leaves a value that is there already.
int metric_vmaf_series_put(struct series *series, unsigned index, double value);
void metric_vmaf_series_free(struct series *series);

struct column {
    struct column *next;
    struct series series;
    bool late; // libvmaf has nothing for it before the flush, so its reports list it last.
    char key[];
};

struct scores {
    struct column *columns; // These are in the order of the report.
    struct series rows;     // These indices have a score. Pooling uses the values as scratch.
    unsigned subsample;     // Only multiples of this are scored. It is at least 1.
};

static inline bool scores_select(const struct scores *scores, uint64_t index)
{
    return index % scores->subsample == 0;
}

// `name` is a key, or what model files call it. The first function returns NULL if there is no such
// column. The second adds the column then, and returns NULL only if memory runs out.
struct column *metric_vmaf_scores_find(const struct scores *scores, const char *name);
struct column *metric_vmaf_scores_column(struct scores *scores, const char *name);

bool metric_vmaf_scores_get(const struct scores *scores, const char *name, unsigned index,
                            double *value);
// `column` may be NULL, for a failure of metric_vmaf_scores_column(). Leaves a value that is there
// already.
int metric_vmaf_scores_put(struct scores *scores, struct column *column, unsigned index,
                           double value);

// Returns false if the range selects nothing, or lacks a score.
bool metric_vmaf_scores_pool(const struct scores *scores, const struct column *column, unsigned low,
                             unsigned high, struct metric_pooled *pooled);
void metric_vmaf_scores_move_late_columns_back(struct scores *scores);
void metric_vmaf_scores_free(struct scores *scores);

#endif
