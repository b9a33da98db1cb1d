// Only a feature knows how its aggregates follow from its totals, so a merge makes a scorer for
// that, which sees no picture.
#include "score/merge.h"

#include <string.h>

static bool has_feature(const metric_plugin *plugin, const char *request)
{
    const size_t length = strcspn(request, "=");
    const char *name;
    for (uint32_t f = 0; (name = metric_plugin_feature_name(plugin, f)); f++) {
        if (strlen(name) == length && !strncmp(name, request, length))
            return true;
    }
    return false;
}

static bool are_same_texts(char *const texts[], uint32_t count, json_t *list)
{
    bool same = count == json_array_size(list);
    for (uint32_t i = 0; same && i < count; i++)
        same = !strcmp(texts[i], json_string_value(json_array_get(list, i)));
    return same;
}

// With the features that are known here, and the models only if asked: their files and the plugins
// may be on another host, and seldom add to an aggregate.
static bool copy_requests(const struct run *run, bool with_models, struct settings *copy,
                          metric_error *error)
{
    const struct settings *settings = run->settings;
    for (uint32_t p = 0; p < settings->plugin_paths.count; p++)
        words_add(&copy->plugin_paths, settings->plugin_paths.items[p]);
    for (uint32_t m = 0; with_models && m < settings->model_count; m++) {
        if (!settings_add_model(copy, settings->models[m].text, error))
            return false;
    }
    if (!settings_load_models(copy, error))
        return false;
    for (uint32_t f = 0; f < settings->features.count; f++) {
        const char *request = settings->features.items[f];
        bool known = has_feature(NULL, request);
        for (uint32_t p = 0; p < copy->plugin_count; p++)
            known |= has_feature(copy->plugins[p], request);
        if (known)
            words_add(&copy->features, request);
    }
    return !writes_heat_maps(copy) || FAIL(error, "no shard can have written heat maps");
}

// The run's table gets the aggregates only if they are the ones that the part names.
static bool try_aggregating(const struct part *part, struct run *run, bool with_models,
                            metric_error *error)
{
    struct settings requests = {.as_libvmaf = part->as_libvmaf,
                                .no_cache = run->settings->no_cache};
    struct table found = {.encodes = run->table.encodes};
    struct totals wanted = {.encodes = found.encodes};
    metric_scorer *scorer = NULL;
    bool done = copy_requests(run, with_models, &requests, error) &&
                settings_create_scorer(&requests, run->devices.all[0],
                                       METRIC_SCORER_PARAMS(.format = part->format,
                                                            .coded_formats = run->inputs.coded,
                                                            .encodes = found.encodes),
                                       &scorer, error) &&
                metric_scorer_flush(scorer, error) == METRIC_OK;
    if (done) {
        totals_collect(&wanted, scorer);
        explain_failure(error,
                        "their features are not all known here; name any plugin with --plugin");
        done = are_same_texts(wanted.names, wanted.count, part->totals) &&
               totals_aggregate(&run->totals, scorer, &found, error) &&
               are_same_texts(found.aggregate_names, found.aggregate_count, part->aggregates);
    }
    done = done && totals_aggregate(&run->totals, scorer, &run->table, error);
    metric_scorer_destroy(&scorer);
    totals_free(&wanted);
    table_free(&found);
    settings_free(&requests);
    return done;
}

bool merge_aggregates(const struct parts *parts, struct run *run, metric_error *error)
{
    // A part without frames names none.
    const struct named_part *named = parts->all, *last = parts->all + parts->count - 1;
    while (named < last && !json_array_size(named->part.aggregates))
        named++;
    if (!json_array_size(named->part.aggregates))
        return true;
    run->devices.count = 1;
    return (metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1),
                               run->devices.all, error) == METRIC_OK &&
            (try_aggregating(&named->part, run, false, error) ||
             try_aggregating(&named->part, run, true, error))) ||
           FAIL_IN(error, "cannot work out the aggregates");
}
