// Uses models and feature requests without a scorer: lists a model's inputs, predicts from the
// caller's feature values, and checks a request.
#include "scorer/predict.h"

#include "os/locale.h"

#include <stdio.h>
#include <string.h>

// Whether one of the model's overrides, from `first` on, sets this option.
static bool is_overridden(const metric_model *model, uint32_t first,
                          const struct metric_feature *feature, const char *key)
{
    for (uint32_t i = first; i < model->override_count; i++) {
        const struct model_option *option = &model->overrides[i];
        if (!strcmp(option->feature, feature->name) && !strcmp(option->key, key))
            return true;
    }
    return false;
}

metric_status metric_input_request_init(struct input_request *self, const struct registry *registry,
                                        const metric_model *model, const struct model_input *input,
                                        bool lenient, const struct log *log, metric_error *error)
{
    const struct metric_feature *feature;
    TRY(metric_registry_find_output(registry, input->name, &feature, &self->output, error));
    if (feature->outputs[self->output].aggregate)
        return FAIL(error, METRIC_ERR_MODEL, "%s has no value for each frame", input->name);
    metric_request_init(&self->request, feature);
    for (uint32_t i = 0; i < input->option_count; i++) {
        const struct model_option *option = &input->options[i];
        const struct setting setting = {option->key, option->value, option->exact, true, true};
        if (!lenient || !is_overridden(model, 0, feature, option->key))
            TRY(metric_request_set(&self->request, &setting, log, error));
    }
    for (uint32_t i = 0; i < model->override_count; i++) {
        const struct model_option *option = &model->overrides[i];
        const struct setting setting = {option->key, option->value, false, lenient, false};
        if (!strcmp(option->feature, feature->name) &&
            (!lenient || !is_overridden(model, i + 1, feature, option->key)))
            TRY(metric_request_set(&self->request, &setting, log, error));
    }
    return metric_request_check(&self->request, error);
}

uint32_t metric_model_input_count(const metric_model *model, uint32_t member)
{
    return model && member < model->member_count ? model->members[member].input_count : 0;
}

// Holds what is needed to parse a feature request when there is no scorer.
struct scope {
    struct c_locale locale;
    struct registry registry;
};

// Returns `status`.
static metric_status scope_leave(struct scope *scope, metric_status status)
{
    metric_registry_free(&scope->registry);
    metric_c_locale_leave(&scope->locale);
    return status;
}

static metric_status scope_enter(struct scope *scope, metric_error *error)
{
    if (!metric_c_locale_enter(&scope->locale))
        return FAIL_MEMORY(error);
    const metric_status status = metric_registry_init(&scope->registry, NULL, 0, error);
    return status == METRIC_OK ? METRIC_OK : scope_leave(scope, status);
}

static metric_status name_input(const struct registry *registry, const metric_model *model,
                                const struct model_input *input, char *name, size_t capacity,
                                metric_error *error)
{
    struct input_request wanted;
    TRY(metric_input_request_init(&wanted, registry, model, input, true, &(struct log){0}, error));
    const struct metric_feature_output *output = &wanted.request.feature->outputs[wanted.output];
    char suffix[SUFFIX_CAPACITY] = "";
    if (!output->unsuffixed)
        metric_request_suffix(&wanted.request, suffix);
    const size_t length = (size_t)snprintf(name, capacity, "%s%s", output->name, suffix);
    return length < capacity
               ? METRIC_OK
               : FAIL(error, METRIC_ERR_ARGUMENT, "the name needs %zu bytes", length + 1);
}

metric_status metric_model_name_input(const metric_model *model, uint32_t member, uint32_t index,
                                      char *name, size_t capacity, metric_error *error)
{
    if (!name || index >= metric_model_input_count(model, member))
        return FAIL(error, METRIC_ERR_ARGUMENT, "member %u has no input %u, or `name` is NULL",
                    member, index);
    const struct model_input *input = &model->members[member].inputs[index];
    struct scope scope = {0};
    TRY(scope_enter(&scope, error));
    return scope_leave(&scope, name_input(&scope.registry, model, input, name, capacity, error));
}

metric_status metric_model_predict(const metric_model *model, const double *inputs, double *scores,
                                   uint32_t count, metric_error *error)
{
    if (!model || !inputs || !scores)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_model_predict was given NULL");
    const uint32_t members = count == 1 ? 1 : model->member_count;
    if (count != (members == 1 ? 1 : members + STAT_COUNT))
        return FAIL(error, METRIC_ERR_ARGUMENT, "a model of %u members cannot give %u scores",
                    model->member_count, count);
    double raw[MAX_MEMBERS];
    for (uint32_t m = 0; m < members; inputs += model->members[m++].input_count) {
        raw[m] = metric_predict_raw(&model->members[m], inputs);
        scores[m] = metric_predict_final(&model->members[m], raw[m]);
    }
    if (members > 1)
        metric_predict_statistics(model, &raw[1], &scores[members]);
    return METRIC_OK;
}

metric_status metric_feature_check_as(const char *request, bool lenient, metric_error *error)
{
    struct scope scope = {0};
    struct request parsed;
    TRY(scope_enter(&scope, error));
    return scope_leave(&scope, metric_request_parse(&parsed, &scope.registry, request, lenient,
                                                    &(struct log){0}, error));
}

metric_status metric_feature_check(const char *request, metric_error *error)
{
    if (!request)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_feature_check was given NULL");
    return metric_feature_check_as(request, false, error);
}
