// Reads a model file's JSON.
#include "base/json_load.h"
#include "model/model.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MALFORMED(...) FAIL(error, METRIC_ERR_MODEL, __VA_ARGS__)

// A member that is null counts as absent.
static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && !strcmp(json_string_value(value), text);
}

static metric_status read_numbers(const json_t *array, const char *key, double *numbers,
                                  size_t count, metric_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_array_get(array, i);
        if (!json_is_number(number))
            return MALFORMED("%s must be a list of %zu numbers", key, count);
        numbers[i] = json_number_value(number);
    }
    return METRIC_OK;
}

static metric_status read_optional(const json_t *object, const char *key, bool *present,
                                   double *number, metric_error *error)
{
    const json_t *value = member(object, key);
    if (value && !json_is_number(value))
        return MALFORMED("%s must be a number", key);
    *present = value;
    *number = json_number_value(value);
    return METRIC_OK;
}

static metric_status read_options(struct model_input *input, json_t *object, metric_error *error)
{
    if (!json_is_object(object))
        return MALFORMED("feature_opts_dicts must be a list of objects");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        char number[32];
        const char *text = json_string_value(value);
        if (json_is_boolean(value)) {
            text = json_is_true(value) ? "true" : "false";
        } else if (json_is_number(value)) {
            snprintf(number, sizeof number, "%.17g", json_number_value(value));
            text = number;
        } else if (!text) {
            return MALFORMED("the option %s must be a number, a boolean or a string", key);
        }
        struct model_option *option = APPEND(input->options, input->option_count);
        if (!option)
            return FAIL_MEMORY(error);
        *option = (struct model_option){NULL, strdup(key), strdup(text), json_is_string(value)};
        if (!option->key || !option->value)
            return FAIL_MEMORY(error);
    }
    return METRIC_OK;
}

static metric_status read_inputs(struct regressor *regressor, const json_t *dict,
                                 metric_error *error)
{
    const json_t *names = member(dict, "feature_names");
    const json_t *options = member(dict, "feature_opts_dicts");
    const size_t count = json_array_size(names);
    if (!count || count > MAX_INPUTS)
        return MALFORMED("feature_names must be a list of 1 to %d names", MAX_INPUTS);
    if (options && (!json_is_array(options) || json_array_size(options) > count))
        return MALFORMED("feature_opts_dicts must be a list no longer than feature_names");
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return MALFORMED("feature_names must hold strings");
        struct model_input *input = &regressor->inputs[regressor->input_count++];
        input->name = strdup(name);
        if (!input->name)
            return FAIL_MEMORY(error);
        if (i < json_array_size(options))
            TRY(read_options(input, json_array_get(options, i), error));
    }
    return METRIC_OK;
}

static metric_status read_normalisation(struct regressor *regressor, const json_t *dict,
                                        metric_error *error)
{
    if (is_text(member(dict, "norm_type"), "none"))
        return METRIC_OK;
    if (!is_text(member(dict, "norm_type"), "linear_rescale"))
        return MALFORMED("norm_type must be linear_rescale or none");
    regressor->rescale = true;
    const size_t count = regressor->input_count + 1;
    TRY(read_numbers(member(dict, "slopes"), "slopes", regressor->slopes, count, error));
    if (regressor->slopes[0] == 0)
        return MALFORMED("the first of the slopes must not be 0");
    return read_numbers(member(dict, "intercepts"), "intercepts", regressor->intercepts, count,
                        error);
}

static metric_status find_only_input(const struct regressor *regressor, const char *part,
                                     uint32_t *index, metric_error *error)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < regressor->input_count; i++) {
        if (strstr(regressor->inputs[i].name, part)) {
            *index = i;
            found++;
        }
    }
    return found == 1 ? METRIC_OK
                      : MALFORMED("chroma_correction_parameter needs exactly one %s input", part);
}

static metric_status read_chroma_correction(struct regressor *regressor, const json_t *dict,
                                            metric_error *error)
{
    TRY(read_optional(dict, "chroma_correction_parameter", &regressor->corrects_chroma,
                      &regressor->chroma_correction, error));
    if (!regressor->corrects_chroma)
        return METRIC_OK;
    TRY(find_only_input(regressor, "adm3", &regressor->adm_input, error));
    return find_only_input(regressor, "speed_chroma", &regressor->speed_input, error);
}

static metric_status read_knots(struct transform *transform, const json_t *knots,
                                metric_error *error)
{
    if (!json_is_array(knots) || json_array_size(knots) > MAX_KNOTS)
        return MALFORMED("knots must be a list of at most %d pairs", MAX_KNOTS);
    transform->knot_count = (uint32_t)json_array_size(knots);
    for (uint32_t k = 0; k < transform->knot_count; k++) {
        double *knot = transform->knots[k];
        TRY(read_numbers(json_array_get(knots, k), "a knot", knot, 2, error));
        if (k && (knot[0] <= transform->knots[k - 1][0] || knot[1] < transform->knots[k - 1][1]))
            return MALFORMED("the knots are out of order");
    }
    return METRIC_OK;
}

static metric_status read_transform(struct transform *transform, const json_t *object,
                                    uint32_t flags, metric_error *error)
{
    static const char *const terms[] = {"p0", "p1", "p2"};
    if (!object)
        return METRIC_OK;
    if (!json_is_object(object))
        return MALFORMED("score_transform must be an object");
    const json_t *enabled = member(object, "enabled");
    if (enabled && !json_is_boolean(enabled))
        return MALFORMED("enabled must be true or false");
    transform->enabled = json_is_true(enabled) || flags & METRIC_MODEL_ENABLE_TRANSFORM;
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        TRY(read_optional(object, terms[i], &transform->has_term[i], &transform->terms[i], error));
    transform->at_most_input = is_text(member(object, "out_lte_in"), "true");
    transform->at_least_input = is_text(member(object, "out_gte_in"), "true");
    const json_t *knots = member(object, "knots");
    return knots ? read_knots(transform, knots, error) : METRIC_OK;
}

static metric_status read_member(metric_model *model, const json_t *object, uint32_t flags,
                                 metric_error *error)
{
    const json_t *dict = member(object, "model_dict"), *type = member(dict, "model_type");
    if (!json_is_object(dict))
        return MALFORMED("there is no model_dict object");
    struct regressor *regressor = APPEND(model->members, model->member_count);
    if (!regressor)
        return FAIL_MEMORY(error);
    regressor->bootstrap =
        is_text(type, "BOOTSTRAP_LIBSVMNUSVR") || is_text(type, "RESIDUEBOOTSTRAP_LIBSVMNUSVR");
    if (!regressor->bootstrap && !is_text(type, "LIBSVMNUSVR"))
        return MALFORMED("model_type must be LIBSVMNUSVR or one of its bootstrap forms");
    TRY(read_inputs(regressor, dict, error));
    TRY(read_normalisation(regressor, dict, error));
    TRY(read_chroma_correction(regressor, dict, error));
    TRY(read_transform(&regressor->transform, member(dict, "score_transform"), flags, error));
    const json_t *clip = member(dict, "score_clip");
    if (clip)
        TRY(read_numbers(clip, "score_clip", regressor->clip, 2, error));
    regressor->clips = clip && !(flags & METRIC_MODEL_DISABLE_CLIP);
    const char *text = json_string_value(member(dict, "model"));
    if (!text)
        return MALFORMED("there is no regressor text under the key \"model\"");
    return metric_svm_parse(&regressor->svm, text, regressor->input_count, error);
}

static metric_status read_collection(metric_model *model, json_t *root, uint32_t flags,
                                     metric_error *error)
{
    uint32_t count = 0;
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        count += key[0] && !key[strspn(key, "0123456789")];
    }
    if (count < 2 || count > MAX_MEMBERS)
        return MALFORMED("a collection must have 2 to %d members", MAX_MEMBERS);
    size_t numbers = 0;
    for (uint32_t m = 0; m < count; m++) {
        char key[16];
        snprintf(key, sizeof key, "%u", m);
        metric_status status = read_member(model, member(root, key), flags, error);
        if (status == METRIC_OK && !model->members[m].bootstrap)
            status = MALFORMED("it is not of a bootstrap type");
        if (status != METRIC_OK) {
            metric_explain_context(error, "member %u", m);
            return status;
        }
        numbers += (size_t)model->members[m].svm.count * (model->members[m].input_count + 1);
        if (numbers > MAX_COLLECTION_NUMBERS)
            return MALFORMED("its support vectors have more than %d numbers",
                             MAX_COLLECTION_NUMBERS);
    }
    return METRIC_OK;
}

// The text is checked before it is parsed, because parsing takes stack for each level of nesting
// and some 200 bytes for each value.
static metric_status check_json_size(const char *text, size_t size, metric_error *error)
{
    const struct json_extent extent = metric_json_measure(text, size);
    if (extent.depth > MAX_JSON_DEPTH)
        return MALFORMED("its JSON is nested more than %d deep", MAX_JSON_DEPTH);
    if (extent.values > MAX_JSON_VALUES)
        return MALFORMED("its JSON has more than %d values", MAX_JSON_VALUES);
    return METRIC_OK;
}

metric_status metric_model_parse(metric_model *model, const char *text, size_t size, uint32_t flags,
                                 metric_error *error)
{
    if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
        return MALFORMED("the file is UTF-16; save it as UTF-8");
    const size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    TRY(check_json_size(text, size, error));
    json_error_t problem;
    json_t *root;
    TRY(metric_json_load(text + mark, size - mark, JSON_DECODE_INT_AS_REAL, &root, &problem,
                         error));
    if (!root)
        return MALFORMED("not JSON at line %d: %s", problem.line, problem.text);
    const metric_status status = !member(root, "model_dict") && member(root, "0")
                                     ? read_collection(model, root, flags, error)
                                     : read_member(model, root, flags, error);
    json_decref(root);
    return status;
}
