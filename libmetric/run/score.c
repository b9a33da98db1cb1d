// The public calls that score and merge. Read a run from here, top down.
#include "base/params.h"
#include "os/locale.h"
#include "run/delivery.h"
#include "run/merge.h"
#include "run/shard.h"

#include <stdlib.h>

// All that one scoring call holds, so that one place can free it.
struct scoring {
    metric_files *files;
    struct delivery delivery;
    struct run run;
};

// Does all that needs no file.
static metric_status plan(struct scoring *scoring, const struct metric_files_params *params,
                          metric_error *error)
{
    TRY(metric_files_create(params, &scoring->files, error));
    const struct options *options = &scoring->files->options;
    TRY(metric_delivery_name(&scoring->delivery, options, options->params.reference,
                             options->params.encodes, options->params.encode_count, error));
    return metric_requests_list_files(&scoring->files->requests, &scoring->delivery.read_files,
                                      error);
}

static metric_status score(struct scoring *scoring, metric_error *error)
{
    const struct options *options = &scoring->files->options;
    const bool is_shard = options->params.shard_count;
    struct run *run = &scoring->run;
    TRY(metric_delivery_open(&scoring->delivery, options, error));
    struct result *result = scoring->delivery.result;
    TRY(metric_files_probe(scoring->files, error));
    metric_run_init(run, scoring->files);
    if (is_shard)
        TRY(metric_shard_plan(run, error));
    result->view.resumed =
        options->params.flags & METRIC_FILES_RESUME && metric_shard_is_finished(run);
    if (result->view.resumed)
        return METRIC_OK;
    TRY(metric_run_open(run, &scoring->delivery.read_files, error));
    TRY(metric_gate_check(&options->gate, &run->table, error));
    TRY(metric_run_score(run, error));
    if (is_shard)
        TRY(metric_shard_write(run, error));
    return metric_run_fill_result(run, result, error);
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
    metric_run_close(&scoring->run);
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
