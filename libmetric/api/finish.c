// From a frame's sums to its scores: the one path that all back ends share.
#include "api/outputs.h"

static void finish_instance(const struct plan *plan, const struct plan_instance *instance,
                            const struct neighbours *neighbours, uint32_t encode, double *values)
{
    const struct plan_group *group = &plan->groups[instance->group];
    const uint64_t *own[2 * METRIC_MAX_REACH + 1] = {0}, *first[2 * METRIC_MAX_REACH + 1] = {0};
    for (uint32_t i = METRIC_MAX_REACH - group->behind; i <= METRIC_MAX_REACH + group->ahead; i++) {
        if (neighbours->sums[i]) {
            first[i] = neighbours->sums[i] + group->first_sum;
            own[i] = first[i] + (size_t)encode * plan->sum_count;
        }
    }
    const struct metric_window window = {neighbours->index, &own[METRIC_MAX_REACH],
                                         &first[METRIC_MAX_REACH]};
    const struct metric_request request = {instance->request.options, instance->variant};
    group->feature->finish(group->state, &request, &window, values);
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
        raw[m] = predict_raw(&model->members[m], features);
        scores[m] = predict_final(&model->members[m], raw[m]);
    }
    if (model->member_count > 1)
        predict_statistics(model, &raw[1], &scores[model->member_count]);
}

void outputs_score(const struct outputs *outputs, const struct neighbours *neighbours,
                   uint32_t encode, double *values, double *scores)
{
    const struct plan *plan = outputs->plan;
    for (size_t i = 0; i < plan->instance_count; i++)
        finish_instance(plan, &plan->instances[i], neighbours, encode,
                        &values[i * METRIC_MAX_OUTPUTS]);
    for (uint32_t m = 0; m < outputs->model_count; m++)
        predict_model(&outputs->models[m], values);
    for (uint32_t o = 0; o < outputs->count; o++)
        scores[o] = values[outputs->per_frame[o].value];
}

void outputs_summarize(const struct outputs *outputs, const struct metric_total *totals,
                       uint64_t frames, double *values, double *aggregates)
{
    const struct plan *plan = outputs->plan;
    for (size_t i = 0; i < plan->instance_count; i++) {
        const struct plan_instance *instance = &plan->instances[i];
        const struct plan_group *group = &plan->groups[instance->group];
        const struct metric_request request = {instance->request.options, instance->variant};
        if (group->feature->summarize)
            group->feature->summarize(group->state, &request, totals + group->first_sum, frames,
                                      &values[i * METRIC_MAX_OUTPUTS]);
    }
    for (uint32_t a = 0; a < outputs->aggregate_count; a++)
        aggregates[a] = values[outputs->aggregates[a].value];
}
