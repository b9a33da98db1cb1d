#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

metric_status metric_pool_percentile(const double *scores, size_t count, size_t stride,
                                     double percent, double *value, metric_error *error)
{
    if (!scores || !count || !value)
        return FAIL(error, METRIC_ERR_ARGUMENT, "there are no scores to pool");
    if (!(percent >= 0 && percent <= 100))
        return FAIL(error, METRIC_ERR_ARGUMENT, "a percentile must be from 0 to 100");
    double *sorted;
    TRY(ALLOCATE(sorted, count, error));
    bool has_nan = false;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = scores[i * stride];
        has_nan |= isnan(sorted[i]);
    }
    *value = NAN;
    if (!has_nan) {
        qsort(sorted, count, sizeof *sorted, compare_doubles);
        const double rank = percent * (double)(count - 1) / 100;
        const double below = sorted[(size_t)rank], above = sorted[(size_t)ceil(rank)];
        // Interpolating between two equal infinities would give NaN.
        *value = below == above ? below : below + (above - below) * (rank - floor(rank));
    }
    free(sorted);
    return METRIC_OK;
}
