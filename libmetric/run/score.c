// The public calls that score and merge. Read a run from here, top down.
#include "base/params.h"
#include "os/locale.h"
#include "run/decoders.h"
#include "run/delivery.h"
#include "run/folders.h"
#include "run/merge.h"
#include "run/schedule.h"
#include "run/shard.h"

#include <stdlib.h>

// All that one scoring call holds, so that one place can free it.
struct scoring {
    metric_files *files;
    struct delivery delivery;
    struct devices devices;
    struct run *runs; // One for each ladder.
    uint32_t run_count;
    bool has_folders;
    struct folders folders;
};

// Does all that needs no file.
static metric_status plan(struct scoring *scoring, const struct metric_files_params *params,
                          metric_error *error)
{
    TRY(metric_files_create(params, &scoring->files, error));
    struct options *options = &scoring->files->options;
    scoring->has_folders = metric_folders_are_given(options);
    if (scoring->has_folders)
        TRY(metric_folders_adapt_options(options, error));
    TRY(metric_delivery_name(&scoring->delivery, options, options->params.reference,
                             options->params.encodes, options->params.encode_count, error));
    return metric_requests_list_files(&scoring->files->requests, &scoring->delivery.read_files,
                                      error);
}

// Only the probe finds a playlist's segments and numbered images, which no output may replace.
static metric_status protect_segments(struct scoring *scoring, metric_error *error)
{
    const struct ladders *ladders = &scoring->files->ladders;
    struct texts *files = &scoring->delivery.read_files;
    const uint32_t named = files->count;
    for (uint32_t l = 0; l < ladders->count; l++) {
        // Every ladder has the same reference.
        for (uint32_t i = l > 0; i < ladders->all[l]->count; i++) {
            const struct segments *segments = ladders->all[l]->all[i]->source.stream.segments;
            for (uint32_t s = 0; segments && s < segments->count; s++)
                TRY(metric_texts_add(files, segments->all[s].path, error));
            if (segments && segments->variant)
                TRY(metric_texts_add(files, segments->variant, error));
        }
    }
    return files->count == named
               ? METRIC_OK
               : metric_delivery_check(&scoring->delivery, &scoring->files->options, error);
}

static metric_status plan_runs(struct scoring *scoring, metric_error *error)
{
    const struct ladders *ladders = &scoring->files->ladders;
    TRY(ALLOCATE(scoring->runs, ladders->count, error));
    while (scoring->run_count < ladders->count) {
        struct run *run = &scoring->runs[scoring->run_count];
        metric_run_init(run, scoring->files, ladders->all[scoring->run_count++]);
        if (scoring->files->options.params.shard_count)
            TRY(metric_shard_plan(run, error));
    }
    return METRIC_OK;
}

// Opens the devices and every run's scorers, so that all that can be refused is refused early.
static metric_status open_runs(struct scoring *scoring, metric_error *error)
{
    const struct options *options = &scoring->files->options;
    uint64_t workload = 0;
    for (uint32_t r = 0; r < scoring->run_count; r++) {
        const struct run *run = &scoring->runs[r];
        workload += metric_run_workload(run);
        if (metric_decoders_need_queues(run->inputs, metric_run_expected_frames(run)))
            scoring->files->options.device.flags |= METRIC_DEVICE_VIDEO_DECODE;
    }
    TRY(metric_devices_open(&scoring->devices, options, workload, error));
    if ((scoring->devices.count > 1 || scoring->run_count > 1) &&
        metric_requests_write_heat_maps(&scoring->files->requests))
        return FAIL(error, METRIC_ERR_OPTION,
                    "heatmaps_path writes one file for the whole clip, so it needs one device, and "
                    "encodes that need the reference in one form");
    for (uint32_t r = 0; r < scoring->run_count; r++) {
        TRY(metric_run_open(&scoring->runs[r], &scoring->devices, &scoring->delivery.read_files,
                            error));
    }
    return metric_run_check_gate(scoring->runs, scoring->run_count, error);
}

static const char *keep_filter(struct result *result, const char *graph)
{
    return graph && graph[0] ? metric_storage_text(&result->storage, graph) : NULL;
}

static metric_status describe_requests(struct scoring *scoring, struct result *result,
                                       metric_error *error)
{
    const struct metric_files_params *params = &scoring->files->options.params;
    struct requests *requests = &scoring->files->requests;
    for (uint32_t m = 0; m < requests->model_count; m++) {
        const struct metric_model_params *model = requests->model_params[m];
        if (!model->version &&
            metric_checksum_path(model->path, &requests->model_infos[m].checksum) ==
                METRIC_ERR_MEMORY)
            return FAIL_MEMORY(error);
    }
    metric_result_set_requests(result, requests->model_infos, requests->model_count,
                               requests->scorer.features, requests->scorer.feature_count);
    result->view.reference_filter = keep_filter(result, params->reference_filter);
    result->view.encode_filter = keep_filter(result, params->encode_filter);
    result->view.no_film_grain = params->flags & METRIC_FILES_NO_FILM_GRAIN;
    return METRIC_OK;
}

static metric_status score_folders(struct scoring *scoring, metric_error *error)
{
    metric_files *files = scoring->files;
    TRY(metric_requests_load(&files->requests, &files->options, error));
    TRY(describe_requests(scoring, scoring->delivery.result, error));
    return metric_folders_score(&scoring->folders, files, scoring->delivery.result, error);
}

static metric_status score(struct scoring *scoring, metric_error *error)
{
    const struct options *options = &scoring->files->options;
    if (scoring->has_folders)
        TRY(metric_folders_list(&scoring->folders, options, &scoring->delivery.read_files, error));
    TRY(metric_delivery_open(&scoring->delivery, options, error));
    TRY(metric_decisions_open(&scoring->delivery.decisions, options, options->params.encodes,
                              options->params.groups, options->params.encode_count, error));
    struct result *result = scoring->delivery.result;
    if (scoring->has_folders)
        return score_folders(scoring, error);
    TRY(metric_files_probe(scoring->files, error));
    TRY(protect_segments(scoring, error));
    TRY(plan_runs(scoring, error));
    result->view.resumed = options->params.flags & METRIC_FILES_RESUME &&
                           metric_shard_is_finished(scoring->runs, scoring->run_count);
    if (result->view.resumed)
        return METRIC_OK;
    TRY(open_runs(scoring, error));
    TRY(describe_requests(scoring, result, error));
    TRY(metric_schedule_runs(scoring->runs, scoring->run_count, result, error));
    return result->view.is_shard ? metric_shard_write(scoring->runs, error) : METRIC_OK;
}

// With a NULL result, this only checks the parameters.
static metric_status score_files(const struct metric_files_params *params,
                                 struct metric_result **result, metric_error *error)
{
    struct scoring *scoring;
    TRY(ALLOCATE(scoring, 1, error));
    metric_status status = plan(scoring, params, error);
    if (status == METRIC_OK && result)
        status = score(scoring, error);
    if (status == METRIC_OK && result)
        status =
            metric_delivery_finish(&scoring->delivery, &scoring->files->options, result, error);
    for (uint32_t r = 0; r < scoring->run_count; r++)
        metric_run_close(&scoring->runs[r]);
    free(scoring->runs);
    metric_folders_free(&scoring->folders);
    metric_devices_close(&scoring->devices);
    metric_delivery_free(&scoring->delivery);
    metric_files_close(&scoring->files);
    free(scoring);
    return status;
}

// With a NULL result, this only checks the parameters.
static metric_status merge_files(const struct metric_files_params *params,
                                 struct metric_result **result, metric_error *error)
{
    struct options options;
    struct delivery delivery = {0};
    metric_status status = metric_options_init(&options, params, FOR_MERGING, error);
    if (status == METRIC_OK && result)
        status = metric_merge(&options, &delivery, error);
    if (status == METRIC_OK && result)
        status = metric_delivery_finish(&delivery, &options, result, error);
    metric_delivery_free(&delivery);
    metric_options_free(&options);
    return status;
}

static metric_status call_in_c_locale(enum purpose purpose,
                                      const struct metric_files_params *params,
                                      struct metric_result **result, metric_error *error)
{
    struct c_locale locale;
    if (!metric_c_locale_enter(&locale))
        return FAIL_MEMORY(error);
    // Some steps read the message that an earlier one left.
    metric_error ours = {""};
    const metric_status status =
        (purpose == FOR_MERGING ? merge_files : score_files)(params, result, &ours);
    metric_c_locale_leave(&locale);
    return status == METRIC_OK ? METRIC_OK : FAIL(error, status, "%s", ours.message);
}

static metric_status call_for_result(enum purpose purpose, const struct metric_files_params *params,
                                     struct metric_result **result, metric_error *error)
{
    if (!result)
        return FAIL(error, METRIC_ERR_ARGUMENT, "there is no place for the result");
    *result = NULL;
    return call_in_c_locale(purpose, params, result, error);
}

metric_status metric_files_score(const struct metric_files_params *params,
                                 struct metric_result **result, metric_error *error)
{
    return call_for_result(FOR_SCORING, params, result, error);
}

metric_status metric_files_merge(const struct metric_files_params *params,
                                 struct metric_result **result, metric_error *error)
{
    return call_for_result(FOR_MERGING, params, result, error);
}

metric_status metric_files_check(const struct metric_files_params *params, metric_error *error)
{
    struct metric_files_params ours;
    TRY(metric_params_read(&ours, sizeof ours, params, error));
    return call_in_c_locale(ours.parts ? FOR_MERGING : FOR_SCORING, params, NULL, error);
}
