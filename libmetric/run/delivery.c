#include "run/delivery.h"

#include "report/destinations.h"
#include "report/output.h"
#include "result/encodes.h"

metric_status metric_delivery_name(struct delivery *delivery, const struct options *options,
                                   const char *reference, const char *const encodes[],
                                   uint32_t count, metric_error *error)
{
    for (uint32_t i = 0; i <= count; i++)
        TRY(metric_texts_add(&delivery->read_files, i ? encodes[i - 1] : reference, error));
    if (options->params.shots)
        TRY(metric_texts_add(&delivery->read_files, options->params.shots, error));
    if (options->params.baseline)
        TRY(metric_texts_add(&delivery->read_files, options->params.baseline, error));
    if (options->params.shard_count)
        return METRIC_OK;
    return metric_reports_name(&options->reports, encodes, count, &delivery->report_paths, error);
}

metric_status metric_delivery_check(const struct delivery *delivery, const struct options *options,
                                    metric_error *error)
{
    const struct texts *files = &delivery->read_files;
    if (options->params.shard_count)
        return metric_output_check(options->params.part, files->items, files->count, error);
    return metric_reports_check(&options->reports, &delivery->report_paths, files->items,
                                files->count, error);
}

metric_status metric_delivery_open(struct delivery *delivery, const struct options *options,
                                   metric_error *error)
{
    TRY(metric_delivery_check(delivery, options, error));
    TRY(metric_result_create(&delivery->result, error));
    delivery->result->view.is_shard = options->params.shard_count;
    delivery->result->view.threaded = options->device.threads;
    return METRIC_OK;
}

static metric_status copy_warnings(struct result *result, struct options *options,
                                   metric_error *error)
{
    metric_mutex_lock(&options->log_lock);
    result->view.warnings =
        metric_storage_texts(&result->storage, options->warnings.items, options->warnings.count);
    result->view.warning_count = options->warnings.count;
    result->storage.failed |= options->lost_warning;
    metric_mutex_unlock(&options->log_lock);
    return metric_storage_check(&result->storage, error);
}

metric_status metric_delivery_finish(struct delivery *delivery, struct options *options,
                                     struct metric_result **result, metric_error *error)
{
    struct result *ours = delivery->result;
    const struct texts *files = &delivery->read_files, *paths = &delivery->report_paths;
    ours->view.files = metric_storage_texts(&ours->storage, files->items, files->count);
    ours->view.file_count = files->count;
    for (uint32_t p = 0; p < paths->count; p++)
        ours->pairs[p]->report = metric_storage_text(&ours->storage, paths->items[p]);
    if (!ours->view.is_shard)
        TRY(metric_decisions_make(&delivery->decisions, options, ours, error));
    TRY(copy_warnings(ours, options, error));
    if (!ours->view.is_shard) {
        TRY(metric_result_share_warnings(ours, error));
        TRY(metric_options_poll(options, error));
        TRY(metric_reports_write(&options->reports, paths, &ours->view, error));
    }
    *result = &ours->view;
    delivery->result = NULL;
    return METRIC_OK;
}

void metric_delivery_free(struct delivery *delivery)
{
    struct metric_result *result = delivery->result ? &delivery->result->view : NULL;
    metric_result_destroy(&result);
    metric_decisions_free(&delivery->decisions);
    metric_texts_free(&delivery->read_files);
    metric_texts_free(&delivery->report_paths);
}
