#include "result/statistics.h"

#include "base/memory.h"
#include "result/names.h"

#include <math.h>

uint32_t metric_pair_find_output(const struct metric_pair *pair, const char *name)
{
    uint32_t output = 0;
    while (output < pair->output_count && strcmp(pair->outputs[output]->name, name) != 0)
        output++;
    return output;
}

struct metric_pooled metric_pair_pool(const struct metric_pair *pair, uint32_t output)
{
    struct metric_pooled pooled = {NAN, NAN, NAN, NAN};
    if (pair->rows)
        metric_pool_scores(pair->scores + output, pair->rows, pair->stride, &pooled, NULL);
    return pooled;
}

metric_status metric_pair_statistic(const struct metric_pair *pair, uint32_t output,
                                    metric_statistic statistic, double percent, double *value,
                                    metric_error *error)
{
    if (!pair || !value)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "a statistic needs a pair and a place for its value");
    if (output >= pair->output_count || !pair->rows)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the pair has no scores for output %u", output);
    switch (statistic) {
    case METRIC_STATISTIC_MEAN:
        *value = metric_pair_pool(pair, output).mean;
        return METRIC_OK;
    case METRIC_STATISTIC_HARMONIC_MEAN:
        *value = metric_pair_pool(pair, output).harmonic_mean;
        return METRIC_OK;
    case METRIC_STATISTIC_MAX:
        return metric_pool_percentile(pair->scores + output, pair->rows, pair->stride, 100, value,
                                      error);
    case METRIC_STATISTIC_MIN:
    case METRIC_STATISTIC_PERCENTILE:
        // Unlike the pooled minimum, percentile 0 is NaN if any score is, and so fails a gate.
        return metric_pool_percentile(pair->scores + output, pair->rows, pair->stride,
                                      statistic == METRIC_STATISTIC_MIN ? 0 : percent, value,
                                      error);
    }
    return FAIL(error, METRIC_ERR_ARGUMENT, "there is no statistic %d", (int)statistic);
}

metric_status metric_pair_digest(const struct metric_pair *pair, uint32_t output,
                                 struct digest *digest, metric_error *error)
{
    digest->pooled = metric_pair_pool(pair, output);
    TRY(metric_pair_statistic(pair, output, METRIC_STATISTIC_PERCENTILE, 5, &digest->p5, error));
    return metric_pair_statistic(pair, output, METRIC_STATISTIC_PERCENTILE, 1, &digest->p1, error);
}

bool metric_pair_is_headline(const struct metric_result *result, const struct metric_pair *pair,
                             uint32_t output)
{
    const char *feature = pair->outputs[output]->feature;
    if (pair->outputs[output]->model >= 0 || output == pair->main_output)
        return true;
    for (uint32_t o = 0; feature && o < output; o++) {
        if (pair->outputs[o]->feature && !strcmp(pair->outputs[o]->feature, feature))
            return false;
    }
    return feature && any_request_names(result->features, result->feature_count, feature);
}

bool metric_output_is_worse(const struct metric_output *output, double score, double other)
{
    return output->lower_is_better ? score > other : score < other;
}

size_t metric_pair_worst_seconds(const struct metric_pair *pair, struct moment moments[],
                                 size_t capacity)
{
    const uint32_t main = pair->main_output;
    const struct metric_output *output = pair->outputs[main];
    size_t count = 0;
    for (size_t first = 0, end; first < pair->rows; first = end) {
        struct moment moment = {floor(pair->seconds[first]), 0, first};
        for (end = first; end < pair->rows && floor(pair->seconds[end]) == moment.second; end++) {
            const double score = pair_score(pair, end, main);
            moment.mean += score;
            if (metric_output_is_worse(output, score, pair_score(pair, moment.worst_row, main)))
                moment.worst_row = end;
        }
        moment.mean /= (double)(end - first);
        size_t at = count;
        for (; at && metric_output_is_worse(output, moment.mean, moments[at - 1].mean); at--) {
            if (at < capacity)
                moments[at] = moments[at - 1];
        }
        if (at < capacity)
            moments[at] = moment;
        count = MIN(count + 1, capacity);
    }
    return count;
}
