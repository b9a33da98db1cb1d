// The summary of a whole run as JSON. It holds nothing that depends on where or how fast the run
// was scored, so that a merge gives the same bytes.
#include "base/memory.h"
#include "report/writers.h"
#include "result/encodes.h"
#include "result/frame_numbers.h"
#include "result/names.h"
#include "result/statistics.h"

#include <stdlib.h>
#include <zlib.h>

// The functions that pack one item of a list get their context through this struct.
struct scope {
    const struct metric_result *result;
    uint32_t precision;
    const struct metric_encode *encode;
    const struct metric_curve *curve;
    uint32_t shot;
};

static json_t *pack_number(const struct scope *scope, double value)
{
    return metric_json_number(metric_round(value, scope->precision));
}

static json_t *pack_count(uint64_t count)
{
    return count ? json_integer((json_int_t)count) : json_null();
}

static json_t *pack_statistics(const struct scope *scope, const struct metric_figures *figures)
{
    json_t *object = json_object();
    for (uint32_t f = 0; f < FIGURE_COUNT; f++)
        object = metric_json_add(object, metric_figure_names[f],
                                 pack_number(scope, metric_figure_at(figures, f)));
    return object;
}

static json_t *pack_figures(const struct scope *scope, bool aggregates)
{
    json_t *object = json_object();
    for (uint32_t f = 0; f < scope->encode->figure_count; f++) {
        const struct metric_figures *figures = scope->encode->figures[f];
        if (figures->is_aggregate == aggregates)
            object = metric_json_add(object, figures->key,
                                     aggregates ? pack_number(scope, figures->mean)
                                                : pack_statistics(scope, figures));
    }
    return object;
}

static json_t *pack_side_preparation(const struct metric_pair_side *side)
{
    return metric_json_add(metric_pack_preparation(side->preparation), "frames_skipped",
                           json_integer((json_int_t)side->preparation->skip));
}

static json_t *pack_pair_preparation(const struct metric_pair *pair)
{
    const struct metric_format *format = &pair->encode->preparation->format;
    return json_pack("{si si ss si sI so so}", "width", format->width, "height", format->height,
                     "layout", metric_layout_names[format->layout], "depth", format->depth,
                     "subsample", (json_int_t)pair->step, "reference",
                     pack_side_preparation(pair->reference), "encode",
                     pack_side_preparation(pair->encode));
}

static uint32_t add_to_checksum(uint32_t checksum, const char *text)
{
    return (uint32_t)crc32_z(checksum, (const Bytef *)text, strlen(text));
}

static json_t *pack_preparations(const struct metric_result *result,
                                 const struct metric_encode *encode)
{
    const struct metric_pair *const *pairs = result->pairs + encode->first_pair;
    if (!pairs[0]->folder)
        return pack_pair_preparation(pairs[0]);
    uint32_t checksum = 0;
    for (uint32_t p = 0; p < encode->pair_count; p++) {
        char text[1024] = "";
        json_t *own = pack_pair_preparation(pairs[p]);
        const bool dumped = own && json_dumpb(own, text, sizeof text - 1, JSON_COMPACT);
        json_decref(own);
        if (!dumped)
            return NULL;
        checksum = add_to_checksum(checksum, text);
    }
    return json_pack("{si so}", "images", encode->pair_count, "checksum",
                     json_sprintf("%08x", checksum));
}

json_t *metric_pack_encode_preparation(const struct metric_result *result,
                                       const struct metric_encode *encode)
{
    return metric_json_join(pack_preparations(result, encode),
                            json_pack("{so sb}", "encode_filter",
                                      metric_json_text(result->encode_filter), "no_film_grain",
                                      result->no_film_grain));
}

// The model's string, with its file's checksum in place of the path.
static json_t *pack_model_identity(const void *subject, uint32_t index)
{
    const struct metric_model_info *model = ((const struct metric_result *)subject)->models[index];
    const char *path = model->checksum ? strstr(model->text, "path=") : NULL;
    path = path ? strstr(path + strlen("path="), model->label) : NULL;
    if (!path)
        return metric_json_text(model->text);
    char *text = metric_print_text("%.*s#%08x%s", (int)(path - model->text), model->text,
                                   model->checksum, path + strlen(model->label));
    json_t *identity = text ? metric_json_text(text) : NULL;
    free(text);
    return identity;
}

json_t *metric_pack_model_identities(const struct metric_result *result)
{
    return metric_json_list(result, result->model_count, pack_model_identity);
}

json_t *metric_pack_source_checksum(const struct metric_result *result,
                                    const struct metric_encode *encode)
{
    // The sum does not depend on the order of a folder's images.
    uint32_t sum = 0;
    for (uint32_t p = 0; p < encode->pair_count; p++)
        sum += result->pairs[encode->first_pair + p]->source_checksum;
    return json_sprintf("%08x", sum);
}

static json_t *pack_verdict(const void *subject, uint32_t index)
{
    const struct scope *scope = subject;
    const struct metric_verdict *verdict = scope->encode->verdicts[index];
    return json_pack("{so sb so so so so}", "condition", metric_json_text(verdict->condition),
                     "passed", verdict->passed, "key", metric_json_text(verdict->key), "value",
                     pack_number(scope, verdict->value), "limit",
                     pack_number(scope, verdict->limit), "message",
                     metric_json_text(verdict->message));
}

static json_t *pack_gate(const struct scope *scope)
{
    const struct metric_encode *encode = scope->encode;
    if (!encode->verdict_count)
        return json_null();
    return json_pack("{sb so}", "passed", !encode->gate_missed, "verdicts",
                     metric_json_list(scope, encode->verdict_count, pack_verdict));
}

static json_t *pack_image(const void *subject, uint32_t index)
{
    const struct scope *scope = subject;
    const struct metric_pair *pair = scope->result->pairs[scope->encode->first_pair + index];
    const struct metric_input *input = pair->encode->input, *source = pair->reference->input;
    const double pixels = (double)source->format.width * source->format.height;
    json_t *scores = json_object();
    for (uint32_t o = 0; o < pair->output_count; o++)
        scores = metric_json_add(scores, pair->outputs[o]->name,
                                 pack_number(scope, metric_pair_pool(pair, o).mean));
    for (uint32_t a = 0; a < pair->aggregate_count; a++)
        scores = metric_json_add(scores, pair->aggregate_names[a],
                                 pack_number(scope, pair->aggregates[a]));
    return json_pack("{so so si si so so so so}", "name", metric_json_text(input->name),
                     "reference", metric_json_text(source->name), "width", input->format.width,
                     "height", input->format.height, "bytes", pack_count(pair->bytes),
                     "bits_per_pixel",
                     pack_number(scope, known_or_nan(8 * (double)pair->bytes / pixels)), "scores",
                     scores, "preparation", pack_pair_preparation(pair));
}

static json_t *pack_encode(const void *subject, uint32_t index)
{
    struct scope scope = *(const struct scope *)subject;
    const struct metric_result *result = scope.result;
    const struct metric_encode *encode = scope.encode = result->encodes[index];
    json_t *object = json_pack(
        "{so so so so sI so so so so}", "name", metric_json_text(encode->name), "group",
        metric_json_text(encode->group), "width", pack_count(encode->width), "height",
        pack_count(encode->height), "frames", (json_int_t)encode->frames, "frame_rate",
        pack_number(&scope, known_or_nan(encode->frame_rate)), "bytes", pack_count(encode->bytes),
        "kbit_per_second", pack_number(&scope, known_or_nan(encode->kilobits_per_second)),
        "bits_per_pixel", pack_number(&scope, known_or_nan(encode->bits_per_pixel)));
    object = metric_json_join(
        object,
        json_pack("{so so so so so so so}", "scores", pack_figures(&scope, false), "aggregates",
                  pack_figures(&scope, true), "preparation",
                  metric_pack_encode_preparation(result, encode), "source_checksum",
                  metric_pack_source_checksum(result, encode), "warnings",
                  metric_json_texts(encode->warnings, encode->warning_count), "gate",
                  pack_gate(&scope), "on_hull",
                  encode_rate(result, encode) > 0 ? json_boolean(encode->on_hull) : json_null()));
    const struct metric_pair *first = result->pairs[encode->first_pair];
    if (!first->folder)
        return metric_json_add(object, "mismatches", metric_pack_mismatches(first));
    return metric_json_add(object, "images",
                           metric_json_list(&scope, encode->pair_count, pack_image));
}

static json_t *pack_shot_scores(const struct scope *scope, const struct metric_encode *encode)
{
    const struct metric_pair *pair = scope->result->pairs[encode->first_pair];
    const struct metric_shot_rows *share = pair->shots[scope->shot];
    double *values = calloc(share->rows + 1, sizeof *values);
    json_t *object = values ? json_object() : NULL;
    for (uint32_t f = 0; object && share->rows && f < encode->figure_count; f++) {
        struct metric_figures figures = *encode->figures[f];
        if (!figures.is_compared || figures.is_aggregate)
            continue;
        const uint32_t output = metric_pair_find_output(pair, figures.key);
        for (size_t row = 0; row < share->rows; row++)
            values[row] = pair_score(pair, share->first_row + row, output);
        metric_figures_fill(&figures, values, share->rows);
        object = metric_json_add(object, figures.key, pack_statistics(scope, &figures));
    }
    free(values);
    return object;
}

static json_t *pack_shot_encode(const void *subject, uint32_t index)
{
    const struct scope *scope = subject;
    const struct metric_encode *encode = scope->result->encodes[index];
    const struct metric_pair *pair = scope->result->pairs[encode->first_pair];
    const struct metric_shot *shot = scope->result->shots[scope->shot];
    const struct metric_preparation *source = pair->reference->preparation;
    const uint64_t first = metric_pairing_length(source, shot->first_frame);
    const uint64_t end = metric_pairing_length(source, shot->first_frame + shot->frames);
    const uint64_t own = metric_pairing_frame(pair->encode->preparation, first);
    return json_pack(
        "{so so so so}", "name", metric_json_text(encode->name), "first_frame",
        first < MIN(end, pair->frames) ? json_integer((json_int_t)own) : json_null(),
        "kbit_per_second",
        pack_number(scope, known_or_nan(pair->shots[scope->shot]->kilobits_per_second)), "scores",
        pack_shot_scores(scope, encode));
}

static json_t *pack_shot(const void *subject, uint32_t index)
{
    struct scope scope = *(const struct scope *)subject;
    const struct metric_shot *shot = scope.result->shots[scope.shot = index];
    return json_pack("{sI sI so so so}", "first_frame", (json_int_t)shot->first_frame, "frames",
                     (json_int_t)shot->frames, "start_seconds", pack_number(&scope, shot->start),
                     "seconds", pack_number(&scope, shot->seconds), "encodes",
                     metric_json_list(&scope, scope.result->encode_count, pack_shot_encode));
}

static json_t *pack_hull_name(const void *subject, uint32_t index)
{
    const struct scope *scope = subject;
    return metric_json_text(scope->result->encodes[scope->curve->hull[index]]->name);
}

static json_t *pack_hulls(struct scope scope)
{
    json_t *list = json_array();
    for (uint32_t c = 0; c < scope.result->curve_count; c++) {
        const struct metric_curve *curve = scope.curve = scope.result->curves[c];
        if (curve->hull_count)
            list = metric_json_append(
                list, json_pack("{so so so}", "key", metric_json_text(curve->key), "group",
                                metric_json_text(curve->group), "encodes",
                                metric_json_list(&scope, curve->hull_count, pack_hull_name)));
    }
    return list;
}

static json_t *pack_bd_rates(const struct scope *scope)
{
    json_t *list = json_array();
    for (uint32_t c = 0; c < scope->result->curve_count; c++) {
        const struct metric_curve *curve = scope->result->curves[c];
        if (curve->anchor)
            list = metric_json_append(list, json_pack("{so so so so so}", "key",
                                                      metric_json_text(curve->key), "anchor",
                                                      metric_json_text(curve->anchor), "group",
                                                      metric_json_text(curve->group), "percent",
                                                      pack_number(scope, curve->bd_rate), "message",
                                                      metric_json_text(curve->refusal)));
    }
    return list;
}

// The feature that gives an output; NULL for a model's output.
static const char *feature_of(const struct metric_result *result, const char *key)
{
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const uint32_t output = metric_pair_find_output(result->pairs[p], key);
        if (output < result->pairs[p]->output_count)
            return result->pairs[p]->outputs[output]->feature;
    }
    return NULL;
}

json_t *metric_pack_key(const struct metric_result *result, const struct metric_figures *figures)
{
    const char *feature = figures->is_aggregate
                              ? metric_result_aggregate_feature(result, figures->key)
                              : feature_of(result, figures->key);
    json_t *requests = json_array();
    for (uint32_t f = 0; feature && f < result->feature_count; f++) {
        if (request_names(result->features[f], feature))
            requests = metric_json_append(requests, metric_json_text(result->features[f]));
    }
    return json_pack("{sb so}", "lower_is_better", figures->lower_is_better, "requests", requests);
}

static json_t *pack_keys(const struct metric_result *result)
{
    json_t *object = json_object();
    const struct metric_figures *figures;
    for (struct key_cursor at = {0}; (figures = metric_result_next_key(result, &at));)
        object = metric_json_add(object, figures->key, metric_pack_key(result, figures));
    return object;
}

static json_t *pack_reference(const struct scope *scope)
{
    const struct metric_pair *pair = scope->result->pairs[0];
    const struct metric_input *input = pair->reference->input;
    if (pair->folder)
        return json_null();
    return json_pack("{so si si so}", "name", metric_json_text(input->name), "width",
                     input->format.width, "height", input->format.height, "frame_rate",
                     pack_number(scope, input->image ? NAN : known_or_nan(input->frame_rate)));
}

json_t *metric_pack_summary(const struct metric_result *result, uint32_t precision)
{
    const struct scope scope = {.result = result, .precision = precision};
    json_t *object = json_pack(
        "{si ss so so so so so so}", "format_version", SUMMARY_FORMAT_VERSION, "version",
        metric_version(), "precision", pack_count(precision), "reference", pack_reference(&scope),
        "models", metric_pack_models(result), "model_identities",
        metric_pack_model_identities(result), "features",
        metric_json_texts(result->features, result->feature_count), "keys", pack_keys(result));
    object =
        metric_json_add(object, "reference_filter", metric_json_text(result->reference_filter));
    return metric_json_join(
        object,
        json_pack("{so ss so so so so}", "encodes",
                  metric_json_list(&scope, result->encode_count, pack_encode), "shots_count_in",
                  "reference", "shots", metric_json_list(&scope, result->shot_count, pack_shot),
                  "hulls", pack_hulls(scope), "bd_rate", pack_bd_rates(&scope), "failures",
                  metric_json_texts(result->failures, result->failure_count)));
}

metric_status metric_write_summary_json(FILE *out, const void *subject, metric_error *error)
{
    const struct summary *summary = subject;
    const size_t digits = (size_t)summary_digits(summary->precision);
    TRY(metric_json_write(out, metric_pack_summary(summary->result, summary->precision),
                          JSON_INDENT(2) | JSON_REAL_PRECISION(digits), 0, error));
    fputc('\n', out);
    return METRIC_OK;
}
