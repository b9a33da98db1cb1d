// Computes a frame's scores from its sums. All back ends share this code.
#include "scorer/outputs.h"

#include <inttypes.h>

static void finish_instance(const struct plan *plan, size_t index,
                            const struct neighbours *neighbours, uint32_t encode,
                            const struct finisher *finisher)
{
    const struct plan_instance *instance = &plan->instances[index];
    const struct plan_group *group = plan_group_of(plan, instance, encode);
    if (!plan_group_finishes(group, neighbours->use))
        return;
    const uint64_t *own[2 * METRIC_MAX_REACH + 1] = {0}, *first[2 * METRIC_MAX_REACH + 1] = {0};
    for (uint32_t i = METRIC_MAX_REACH - group->behind; i <= METRIC_MAX_REACH + group->ahead; i++) {
        if (neighbours->sums[i]) {
            const uint64_t *sums = neighbours->sums[i] + group->first_sum;
            first[i] = sums + (size_t)first_encode(group->encodes) * plan->sum_count;
            own[i] = sums + (size_t)encode * plan->sum_count;
        }
    }
    uint64_t *totals = neighbours->sums[METRIC_MAX_REACH] + (size_t)encode * plan->sum_count +
                       group->first_sum + group->first_total;
    const struct metric_window window = {neighbours->index,
                                         &own[METRIC_MAX_REACH],
                                         &first[METRIC_MAX_REACH],
                                         finisher->memory,
                                         encode,
                                         group->total_count ? totals : NULL};
    const struct metric_request request = {instance->request.options, instance->variant};
    const uint32_t notices = group->feature->finish(group->state, &request, &window,
                                                    &finisher->values[index * METRIC_MAX_OUTPUTS]);
    for (uint32_t n = 0; n < METRIC_MAX_NOTICES; n++) {
        if (notices >> n & 1)
            finisher->notices[index][n]++;
    }
}

metric_status metric_outputs_read_notices(const struct outputs *outputs, notice_counts *notices,
                                          bool last, metric_error *error)
{
    const struct plan *plan = outputs->plan;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        const struct metric_feature *feature = plan->instances[i].request.feature;
        for (uint32_t n = 0; n < METRIC_MAX_NOTICES; n++) {
            const uint64_t count = notices[i][n];
            if (count && feature->notices[n].status != METRIC_OK)
                return FAIL(error, feature->notices[n].status, "%s: %s", feature->name,
                            feature->notices[n].text);
            if (count && last)
                metric_warn(&plan->log, "%s, in %" PRIu64 " frame%s: %s", feature->name, count,
                            count == 1 ? "" : "s", feature->notices[n].text);
        }
    }
    return METRIC_OK;
}

static void predict_model(const struct bound_model *bound, double *values)
{
    const metric_model *model = bound->model;
    double *scores = &values[bound->first_value];
    double raw[MAX_MEMBERS];
    for (uint32_t m = 0; m < model->member_count; m++) {
        double features[MAX_INPUTS];
        for (uint32_t i = 0; i < model->members[m].input_count; i++)
            features[i] = values[bound->inputs[m][i]];
        raw[m] = metric_predict_raw(&model->members[m], features);
        scores[m] = metric_predict_final(&model->members[m], raw[m]);
    }
    if (model->member_count > 1)
        metric_predict_statistics(model, &raw[1], &scores[model->member_count]);
}

void metric_outputs_score(const struct outputs *outputs, const struct neighbours *neighbours,
                          uint32_t encode, const struct finisher *finisher, double *scores)
{
    const struct plan *plan = outputs->plan;
    double *values = finisher->values;
    for (size_t i = 0; i < plan->instance_count; i++)
        finish_instance(plan, i, neighbours, encode, finisher);
    if (neighbours->use != FRAME_SCORED)
        return;
    for (uint32_t m = 0; m < outputs->model_count; m++)
        predict_model(&outputs->models[m], values);
    for (uint32_t o = 0; o < outputs->count; o++)
        scores[o] = values[outputs->per_frame[o].value];
}

void metric_outputs_summarize(const struct outputs *outputs, uint32_t encode,
                              const struct metric_total *totals, uint64_t frames, double *values,
                              double *aggregates)
{
    const struct plan *plan = outputs->plan;
    for (size_t i = 0; i < plan->instance_count; i++) {
        const struct plan_instance *instance = &plan->instances[i];
        const struct plan_group *group = plan_group_of(plan, instance, encode);
        const struct metric_request request = {instance->request.options, instance->variant};
        if (group->feature->summarize)
            group->feature->summarize(group->state, &request,
                                      totals + group->first_sum + group->first_total, frames,
                                      &values[i * METRIC_MAX_OUTPUTS]);
    }
    for (uint32_t a = 0; a < outputs->aggregate_count; a++)
        aggregates[a] = values[outputs->aggregates[a].value];
}
