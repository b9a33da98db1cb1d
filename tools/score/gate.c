#include "score/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_statistic(struct condition *condition, const char *name, const char *end)
{
    static const char *const names[] = {"mean", "harmonic_mean", "min"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        condition->statistic = (enum statistic)i;
        if (strlen(names[i]) == (size_t)(end - name) && !strncmp(name, names[i], strlen(names[i])))
            return true;
    }
    condition->statistic = STAT_PERCENTILE;
    if (name[0] != 'p' || name + 1 == end)
        return false;
    char *after;
    condition->percent = strtod(name + 1, &after);
    return after == end && condition->percent >= 0 && condition->percent <= 100;
}

bool gate_add(void *target, const char *flag, const char *text, metric_error *error)
{
    struct gate *gate = target;
    struct condition condition = {.text = text};
    // A key may hold any character, so the text is taken apart from its end.
    const char *equals = strrchr(text, '='), *colon = strrchr(text, ':');
    char *end = NULL;
    if (equals)
        condition.least = strtod(equals + 1, &end);
    if (!equals || end == equals + 1 || *end || !isfinite(condition.least) || colon == text ||
        !parse_statistic(&condition, colon ? colon + 1 : text, equals))
        return FAIL(error,
                    "--%s needs [KEY:]STAT=VALUE, where STAT is mean, harmonic_mean, min or p0 to "
                    "p100, not \"%s\"",
                    flag, text);
    condition.key_length = colon ? (int)(colon - text) : 0;
    gate->conditions = reallocate(gate->conditions, gate->count + 1, sizeof condition);
    gate->conditions[gate->count++] = condition;
    return true;
}

static bool bind(struct condition *condition, const struct table *table, metric_error *error)
{
    const size_t length = (size_t)condition->key_length;
    explain_failure(error, "--fail-below %s %s; the keys are:", condition->text,
                    length ? "names no output" : "needs a KEY, since there is no model");
    for (uint32_t o = 0; o < table->outputs; o++) {
        const struct metric_output *output = &table->keys[o];
        condition->output = o;
        if (length
                ? strlen(output->name) == length && !strncmp(output->name, condition->text, length)
                : output->model == 0)
            return true;
        explain_failure(error, "%s %s", error->message, output->name);
    }
    return false;
}

bool gate_bind(struct gate *gate, const struct table *table, metric_error *error)
{
    for (uint32_t c = 0; c < gate->count; c++) {
        if (!bind(&gate->conditions[c], table, error))
            return false;
    }
    return true;
}

static double measure(const struct condition *condition, struct series series)
{
    const struct metric_pooled pooled = series_pool(series);
    if (condition->statistic == STAT_MEAN)
        return pooled.mean;
    if (condition->statistic == STAT_HARMONIC_MEAN)
        return pooled.harmonic_mean;
    return series_percentile(series, condition->statistic == STAT_MIN ? 0 : condition->percent);
}

static void miss(const struct listener *misses, const struct input *input, const char *reason)
{
    metric_error error;
    explain_failure(&error, "%s fails the gate: %s", input->source.path, reason);
    misses->warn(misses->context, error.message);
}

void gate_judge(const struct gate *gate, const struct report *report, const struct listener *misses)
{
    for (uint32_t e = 0; gate->count && e < report->table->encodes; e++) {
        const struct input *input = report_input(report, e);
        if (input->mismatched)
            miss(misses, input, "it is not as long as the reference, or one of them is damaged");
        if (input->slips)
            miss(misses, input, "it is out of step with the reference");
        for (const struct condition *c = gate->conditions; c < gate->conditions + gate->count;
             c++) {
            const double value = measure(c, table_series(report->table, e, c->output));
            if (value >= c->least)
                continue;
            char *reason = format_text("%s is missed; %s has %.6f", c->text,
                                       report_key(report, c->output), value);
            miss(misses, input, reason);
            free(reason);
        }
    }
}
