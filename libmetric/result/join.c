#include "result/join.h"

#include "result/names.h"

#include <stdlib.h>
#include <string.h>

static void *concatenate(struct storage *storage, const void *first, size_t first_count,
                         const void *second, size_t second_count, size_t size)
{
    char *both = metric_storage_adopt(storage, calloc(first_count + second_count + 1, size));
    if (both && first_count)
        memcpy(both, first, first_count * size);
    if (both && second_count)
        memcpy(both + first_count * size, second, second_count * size);
    return both;
}

static void join_scores(struct storage *storage, struct metric_pair *pair,
                        const struct metric_pair *added)
{
    const size_t own = pair->output_count, stride = own + added->output_count;
    double *scores = metric_storage_adopt(storage, calloc(pair->rows * stride + 1, sizeof *scores));
    for (size_t row = 0; scores && row < pair->rows; row++) {
        memcpy(scores + row * stride, pair->scores + row * pair->stride, own * sizeof *scores);
        memcpy(scores + row * stride + own, added->scores + row * added->stride,
               added->output_count * sizeof *scores);
    }
    pair->scores = scores;
    pair->stride = stride;
}

metric_status metric_result_join(struct result *result, struct metric_pair *pair,
                                 const struct metric_pair *added, metric_error *error)
{
    struct storage *storage = &result->storage;
    TRY(metric_storage_check(storage, error));
    if (added->rows != pair->rows)
        return FAIL(error, METRIC_ERR_INPUT, "%s or its reference changed while it was read",
                    pair->encode->input->name);
    const bool has_model = pair->output_count && pair->outputs[pair->main_output]->model >= 0;
    if (!has_model && request_names(result->view.features[0], added->outputs[0]->feature))
        pair->main_output = pair->output_count;
    join_scores(storage, pair, added);
#define JOIN(list, count, type)                                                                    \
    pair->list =                                                                                   \
        concatenate(storage, pair->list, pair->count, added->list, added->count, sizeof(type))
    JOIN(outputs, output_count, struct metric_output *);
    JOIN(aggregate_names, aggregate_count, char *);
    JOIN(aggregates, aggregate_count, double);
    JOIN(aggregates_lower_is_better, aggregate_count, bool);
    JOIN(settings, setting_count, struct metric_setting *);
#undef JOIN
    pair->output_count += added->output_count;
    pair->aggregate_count += added->aggregate_count;
    pair->setting_count += added->setting_count;
    return metric_storage_check(storage, error);
}
