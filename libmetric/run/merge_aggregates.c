// Only a feature knows how its aggregates follow from its totals, so a merge makes a scorer for
// that, which sees no picture.
#include "result/names.h"
#include "run/devices.h"
#include "run/merge.h"
#include "run/requests.h"

// One attempt to make that scorer, with all that has to be freed after it.
struct attempt {
    struct texts models, features;
    struct requests requests;
    metric_device *cpu;
    metric_scorer *scorer;
    struct totals totals;
};

static bool is_known_feature(const struct metric_scorer_params *params, const char *request)
{
    for (uint32_t p = 0; p <= params->plugin_count; p++) {
        const char *name;
        for (uint32_t f = 0;
             (name = metric_plugin_feature_name(p ? params->plugins[p - 1] : NULL, f)); f++) {
            if (request_names(request, name))
                return true;
        }
    }
    return false;
}

static bool are_same_texts(const struct texts *texts, json_t *list)
{
    bool same = texts->count == json_array_size(list);
    for (uint32_t i = 0; same && i < texts->count; i++)
        same = !strcmp(texts->items[i], json_string_value(json_array_get(list, i)));
    return same;
}

// Requests those of the part's features that are known here. Model files and plugins may be on
// another host, and seldom add to an aggregate.
static metric_status load_requests(struct attempt *attempt, const struct part *part,
                                   const struct options *options, bool with_models,
                                   metric_error *error)
{
    struct metric_model_info model;
    for (size_t m = 0; with_models && m < json_array_size(part->models); m++) {
        if (!metric_part_read_model(json_array_get(part->models, m), &model))
            return FAIL_MEMORY(error);
        TRY(metric_texts_add(&attempt->models, model.text, error));
    }
    const struct metric_files_params params = {
        .models = attempt->models.items,
        .model_count = attempt->models.count,
        .plugins = options->params.plugins,
        .plugin_count = options->params.plugin_count,
        .scorer_flags = METRIC_SCORER_NO_PREDICTION | (part->lenient ? METRIC_SCORER_LENIENT : 0),
    };
    struct metric_scorer_params *scorer = &attempt->requests.scorer;
    TRY(from_core(metric_requests_parse(&attempt->requests, &params, &(struct log){0}, error)));
    TRY(metric_requests_load(&attempt->requests, options, error));
    for (size_t f = 0; f < json_array_size(part->features); f++) {
        const char *request = json_string_value(json_array_get(part->features, f));
        if (is_known_feature(scorer, request))
            TRY(metric_texts_add(&attempt->features, request, error));
    }
    scorer->features = attempt->features.items;
    scorer->feature_count = attempt->features.count;
    if (metric_requests_write_heat_maps(&attempt->requests))
        return FAIL(error, METRIC_ERR_PART, "no shard can have written heat maps");
    return METRIC_OK;
}

// Fails unless the scorer has the very totals and aggregates that the part names.
static metric_status aggregate(struct attempt *attempt, const struct part *part,
                               const struct totals *totals, struct table *table,
                               metric_error *error)
{
    struct metric_format coded[METRIC_MAX_ENCODES];
    for (uint32_t e = 0; e < table->encodes; e++)
        coded[e] = part->inputs[1 + e].track.preparation.coded;
    struct metric_scorer_params params = attempt->requests.scorer;
    params.format = part->format;
    params.coded_formats = coded;
    const struct track *reference = &part->inputs[0].track;
    params.frame_rate = reference->input.frame_rate / MAX(reference->preparation.frame_step, 1);
    params.flags |= part->stills ? METRIC_SCORER_STILLS : 0;
    params.encodes = attempt->totals.encodes = table->encodes;
    TRY(from_core(metric_scorer_create(attempt->cpu, &params, &attempt->scorer, error)));
    TRY(metric_scorer_flush(attempt->scorer, error));
    TRY(metric_totals_collect(&attempt->totals, attempt->scorer, error));
    metric_texts_free(&table->aggregate_names);
    metric_texts_free(&table->aggregate_features);
    if (are_same_texts(&attempt->totals.names, part->totals))
        TRY(metric_totals_aggregate(totals, attempt->scorer, table, error));
    if (are_same_texts(&table->aggregate_names, part->aggregates))
        return METRIC_OK;
    return FAIL(error, METRIC_ERR_PART,
                "their features are not all known here; name any plugin with --plugin");
}

static metric_status try_aggregating(const struct part *part, const struct options *options,
                                     bool with_models, const struct totals *totals,
                                     struct table *table, metric_error *error)
{
    struct attempt attempt = {0};
    metric_status status = metric_devices_open_cpu(options, 1, &attempt.cpu, error);
    if (status == METRIC_OK)
        status = load_requests(&attempt, part, options, with_models, error);
    if (status == METRIC_OK)
        status = aggregate(&attempt, part, totals, table, error);
    metric_totals_free(&attempt.totals);
    metric_scorer_destroy(&attempt.scorer);
    metric_device_close(&attempt.cpu);
    metric_requests_free(&attempt.requests);
    metric_texts_free(&attempt.models);
    metric_texts_free(&attempt.features);
    return status;
}

metric_status metric_merge_aggregates(const struct parts *parts, uint32_t section,
                                      const struct options *options, const struct totals *totals,
                                      struct table *table, metric_error *error)
{
    // A part without frames names no aggregates.
    const struct named_part *named = parts->all, *last = parts->all + parts->count - 1;
    while (named < last && !json_array_size(part_section(&named->part, section)->aggregates))
        named++;
    if (!json_array_size(part_section(&named->part, section)->aggregates))
        return METRIC_OK;
    metric_status status =
        try_aggregating(part_section(&named->part, section), options, false, totals, table, error);
    if (status != METRIC_OK && status != METRIC_ERR_MEMORY)
        status = try_aggregating(part_section(&named->part, section), options, true, totals, table,
                                 error);
    return in_context(status, "cannot work out the aggregates", error);
}
