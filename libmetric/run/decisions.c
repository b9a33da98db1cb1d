#include "run/decisions.h"

#include "media/stream.h"
#include "result/curves.h"
#include "result/encodes.h"
#include "result/names.h"
#include "result/shots.h"

#include <stdlib.h>

// The text is valid until the stream is closed, which it must be even if this fails.
static metric_status read_text(struct stream *file, const char *path, const struct cancel *cancel,
                               size_t limit, const char **text, size_t *size, metric_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    TRY(metric_stream_open(file, path, cancel, error));
    const bool too_large = file->seekable && file->size > limit;
    const uint8_t *bytes = NULL;
    *size =
        too_large ? 0 : metric_stream_peek(file, (file->seekable ? file->size : limit) + 1, &bytes);
    TRY(metric_stream_check(file, error));
    if (too_large || *size > limit)
        return FAIL(error, METRIC_ERR_INPUT, "it is larger than the limit of %zu MiB", limit >> 20);
    if (!*size)
        return FAIL(error, METRIC_ERR_INPUT, "it is empty");
    if (memchr(bytes, 0, *size))
        return FAIL(error, METRIC_ERR_INPUT, "it is not text in UTF-8; save it in that encoding");
    const size_t mark = strlen(byte_order_mark);
    const size_t skipped = *size >= mark && !memcmp(bytes, byte_order_mark, mark) ? mark : 0;
    *text = (const char *)bytes + skipped;
    *size -= skipped;
    return METRIC_OK;
}

static metric_status about_file(metric_status status, const char *flag, const char *path,
                                metric_error *error)
{
    if (status < 0)
        metric_explain_context(error, "%s %s", flag, path);
    return status;
}

metric_status metric_decisions_open(struct decisions *decisions, const struct options *options,
                                    const char *const encodes[], const char *const groups[],
                                    uint32_t count, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    const struct cancel cancel = {params->cancelled, params->context};
    struct stream file;
    const char *text;
    size_t size;
    if (params->shots) {
        metric_status status =
            read_text(&file, params->shots, &cancel, SHOT_LIST_MAX_BYTES, &text, &size, error);
        if (status == METRIC_OK)
            status = metric_shot_list_parse(text, size, &decisions->shots, error);
        metric_stream_close(&file);
        TRY(about_file(status, "--shots", params->shots, error));
    }
    if (!params->baseline)
        return METRIC_OK;
    metric_status status =
        read_text(&file, params->baseline, &cancel, BASELINE_MAX_BYTES, &text, &size, error);
    if (status == METRIC_OK)
        status = metric_baseline_parse(&decisions->baseline, text, size, error);
    metric_stream_close(&file);
    for (uint32_t e = 0; status == METRIC_OK && e < count; e++)
        status = metric_baseline_check_encode(&decisions->baseline, input_name(encodes[e]),
                                              groups ? groups[e] : NULL, error);
    return about_file(status, "--baseline", params->baseline, error);
}

metric_status metric_decisions_make(struct decisions *decisions, const struct options *options,
                                    struct result *result, metric_error *error)
{
    TRY(metric_storage_check(&result->storage, error));
    TRY(metric_result_add_encodes(result, error));
    TRY(metric_result_add_shots(result, &decisions->shots, &options->log, error));
    TRY(metric_result_add_curves(result, &options->log, error));
    struct baseline_values earlier = {0};
    if (options->params.baseline)
        TRY(about_file(metric_baseline_look_up(&decisions->baseline, &options->gate, &result->view,
                                               &earlier, error),
                       "--baseline", options->params.baseline, error));
    return metric_gate_judge(&options->gate, &earlier, result, error);
}

void metric_decisions_free(struct decisions *decisions)
{
    free(decisions->shots.frames);
    metric_baseline_free(&decisions->baseline);
}
