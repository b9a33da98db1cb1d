#include "base/percentile.h"

#include "base/memory.h"

metric_status metric_pool_percentile(const double *scores, size_t count, size_t stride,
                                     double percent, double *value, metric_error *error)
{
    if (!scores || !count || !value)
        return FAIL(error, METRIC_ERR_ARGUMENT, "there are no scores to pool");
    if (!(percent >= 0 && percent <= 100))
        return FAIL(error, METRIC_ERR_ARGUMENT, "a percentile must be from 0 to 100");
    double *sorted;
    TRY(ALLOCATE(sorted, count, error));
    for (size_t i = 0; i < count; i++)
        sorted[i] = scores[i * stride];
    sort_for_percentiles(sorted, count);
    *value = percentile_of_sorted(sorted, count, percent);
    free(sorted);
    return METRIC_OK;
}
