#include "result/gate.h"

#include "base/params.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Words a condition as the command's flag would have it.
static const char *word_condition(struct storage *storage, const struct metric_condition *condition)
{
    static const char *const names[] = {"mean", "harmonic_mean", "min"};
    char percentile[32];
    snprintf(percentile, sizeof percentile, "p%g", condition->percent);
    return metric_storage_adopt(
        storage,
        metric_print_text(
            "%s%s%s=%g", condition->key ? condition->key : "", condition->key ? ":" : "",
            condition->statistic < COUNT_OF(names) ? names[condition->statistic] : percentile,
            condition->limit));
}

metric_status metric_gate_init(struct gate *gate, const struct metric_condition *const conditions[],
                               uint32_t count, metric_error *error)
{
    *gate = (struct gate){.count = count};
    TRY(ALLOCATE(gate->conditions, count, error));
    for (uint32_t c = 0; c < count; c++) {
        struct metric_condition *condition = &gate->conditions[c];
        if (!conditions || !conditions[c])
            return FAIL(error, METRIC_ERR_ARGUMENT, "condition %u is NULL", c);
        TRY(metric_params_read(condition, sizeof *condition, conditions[c], error));
        if (condition->statistic > METRIC_STATISTIC_PERCENTILE || !isfinite(condition->limit) ||
            !(condition->percent >= 0 && condition->percent <= 100))
            return FAIL(error, METRIC_ERR_ARGUMENT,
                        "condition %u needs a known statistic, a finite limit, and a percent from "
                        "0 to 100",
                        c);
        if (!condition->text)
            condition->text = word_condition(&gate->storage, condition);
    }
    return metric_storage_check(&gate->storage, error);
}

static bool is_about(const struct metric_condition *condition, const struct metric_output *output)
{
    return condition->key ? !strcmp(output->name, condition->key) : output->model == 0;
}

metric_status metric_gate_check(const struct gate *gate, const struct table *table,
                                metric_error *error)
{
    for (const struct metric_condition *c = gate->conditions; c < gate->conditions + gate->count;
         c++) {
        bool found = false;
        for (uint32_t o = 0; o < table->output_count; o++)
            found |= is_about(c, &table->outputs[o]);
        if (found)
            continue;
        metric_explain(error, "--fail-below %s %s; the keys are:", c->text,
                       c->key ? "names no output" : "needs a KEY, since there is no model");
        for (uint32_t o = 0; o < table->output_count; o++)
            metric_explain_more(error, " %s", table->outputs[o].name);
        return METRIC_ERR_ARGUMENT;
    }
    return METRIC_OK;
}

static metric_status add_miss(struct texts *misses, const struct metric_pair *pair,
                              const char *reason, metric_error *error)
{
    metric_error miss;
    metric_explain(&miss, "%s fails the gate: %s", pair->encode->input->name, reason);
    return metric_texts_add(misses, miss.message, error);
}

static metric_status judge_condition(const struct metric_condition *condition,
                                     const struct metric_pair *pair, struct texts *misses,
                                     metric_error *error)
{
    uint32_t output = 0;
    while (output < pair->output_count && !is_about(condition, pair->outputs[output]))
        output++;
    double value;
    TRY(metric_pair_statistic(pair, output, (metric_statistic)condition->statistic,
                              condition->percent, &value, error));
    if (value >= condition->limit)
        return METRIC_OK;
    metric_error reason;
    metric_explain(&reason, "%s is missed; %s has %.6f", condition->text,
                   pair->outputs[output]->name, value);
    return add_miss(misses, pair, reason.message, error);
}

static metric_status judge_pair(const struct gate *gate, const struct metric_pair *pair,
                                struct texts *misses, metric_error *error)
{
    if (pair->mismatched)
        TRY(add_miss(misses, pair, "it is not as long as the reference, or one of them is damaged",
                     error));
    const bool doubtful = pair->encode->input->doubtful || pair->reference->input->doubtful;
    if ((doubtful || pair->encode->preparation->mismatches) && !gate->allows_mismatch)
        TRY(add_miss(misses, pair,
                     "it is stored in another way than the reference, as a warning explains; "
                     "--allow-mismatch passes over that",
                     error));
    if (pair->sync_errors)
        TRY(add_miss(misses, pair, "it is out of step with the reference", error));
    for (uint32_t c = 0; c < gate->count; c++)
        TRY(judge_condition(&gate->conditions[c], pair, misses, error));
    return METRIC_OK;
}

metric_status metric_gate_judge(const struct gate *gate, struct result *result, metric_error *error)
{
    for (uint32_t p = 0; gate->count && p < result->view.pair_count; p++) {
        struct metric_pair *pair = result->pairs[p];
        struct texts misses = {0};
        const metric_status status = judge_pair(gate, pair, &misses, error);
        pair->misses = metric_storage_texts(&result->storage, misses.items, misses.count);
        pair->miss_count = misses.count;
        result->view.gate_missed |= misses.count > 0;
        metric_texts_free(&misses);
        TRY(status);
    }
    return metric_storage_check(&result->storage, error);
}

void metric_gate_free(struct gate *gate)
{
    free(gate->conditions);
    metric_storage_free(&gate->storage);
}
