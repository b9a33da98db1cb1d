// Percentiles of sorted values, so that several can be taken from one sort.
#ifndef METRIC_BASE_PERCENTILE_H
#define METRIC_BASE_PERCENTILE_H

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static inline int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// If any value is NaN, they all become NaN, and so does each percentile.
static inline void sort_for_percentiles(double values[], size_t count)
{
    bool has_nan = false;
    for (size_t i = 0; i < count; i++)
        has_nan |= isnan(values[i]);
    for (size_t i = 0; has_nan && i < count; i++)
        values[i] = NAN;
    if (!has_nan)
        qsort(values, count, sizeof *values, compare_doubles);
}

static inline double percentile_of_sorted(const double sorted[], size_t count, double percent)
{
    const double rank = percent * (double)(count - 1) / 100;
    const double below = sorted[(size_t)rank], above = sorted[(size_t)ceil(rank)];
    // Interpolating from an infinity would give NaN.
    return below == above || isinf(below) ? below : below + (above - below) * (rank - floor(rank));
}

#endif
