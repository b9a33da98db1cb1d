#include "base/error.h"

metric_status metric_pool_scores(const double *scores, size_t count, size_t stride,
                                 struct metric_pooled *pooled, metric_error *error)
{
    if (!scores || !count || !pooled)
        return FAIL(error, METRIC_ERR_ARGUMENT, "there are no scores to pool");
    double min = scores[0], max = scores[0], sum = 0, inverses = 0;
    for (size_t i = 0; i < count; i++) {
        const double score = scores[i * stride];
        min = score < min ? score : min;
        max = score > max ? score : max;
        sum += score;
        inverses += 1 / (score + 1);
    }
    *pooled = (struct metric_pooled){min, max, sum / (double)count, (double)count / inverses - 1};
    return METRIC_OK;
}
