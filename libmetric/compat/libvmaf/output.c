// Writes a context's scores in libvmaf's formats.
#include "compat/libvmaf/context.h"

#include "os/locale.h"
#include "os/path.h"
#include "report/vmaf_format.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct view {
    const VmafContext *vmaf;
    const struct column **columns; // These are the columns that hold a score.
};

static const char *key_of(const void *context, uint32_t column)
{
    const struct view *view = context;
    return view->columns[column]->key;
}

static uint64_t frame_number(const void *context, size_t row)
{
    const struct view *view = context;
    return view->vmaf->stream.scores.rows.indices[row];
}

static bool score_at(const void *context, size_t row, uint32_t column, double *value)
{
    const struct view *view = context;
    return metric_vmaf_series_get(&view->columns[column]->series, (unsigned)frame_number(view, row),
                                  value);
}

static bool pool_column(const void *context, uint32_t column, struct metric_pooled *pooled)
{
    const struct view *view = context;
    const size_t pairs = view->vmaf->pairs.count;
    return pairs && metric_vmaf_scores_pool(&view->vmaf->stream.scores, view->columns[column], 0,
                                            (unsigned)(pairs - 1), pooled);
}

static const char *aggregate_at(const void *context, uint32_t index, double *value)
{
    const struct view *view = context;
    const metric_scorer *scorer = view->vmaf->stream.stage.scorer;
    return scorer ? metric_scorer_aggregate(scorer, 0, index, value) : NULL;
}

static double rate_of(const VmafContext *vmaf)
{
    const clock_t ticks = (vmaf->flushed ? vmaf->flush_time : clock()) - vmaf->first_read;
    return ticks > 0 ? (double)vmaf->pairs.count * CLOCKS_PER_SEC / (double)ticks : 0;
}

static int write_file(const char *path, enum VmafOutputFormat format,
                      const struct vmaf_report *report)
{
    struct c_locale locale;
    if (!metric_c_locale_enter(&locale))
        return -ENOMEM;
    FILE *out = metric_path_open(path, "w");
    bool failed = !out;
    if (out) {
        metric_vmaf_format_write(out, (enum vmaf_format)format, report);
        failed = ferror(out);
        failed |= fclose(out) != 0;
    }
    const int code = failed ? REFUSE("cannot write %s: %s", path, strerror(errno)) : 0;
    metric_c_locale_leave(&locale);
    return code;
}

static int write_output(VmafContext *vmaf, const char *path, enum VmafOutputFormat format)
{
    const struct scores *scores = &vmaf->stream.scores;
    CHECK(metric_vmaf_stream_settle(&vmaf->stream, UINT_MAX));
    struct vmaf_report report = {
        .rows = scores->rows.count,
        .width = vmaf->stream.format.width,
        .height = vmaf->stream.format.height,
        .fps = rate_of(vmaf),
        .lists_absent_chroma = true,
        .key = key_of,
        .frame_number = frame_number,
        .score = score_at,
        .pool = pool_column,
        .aggregate = aggregate_at,
    };
    size_t capacity = 1;
    for (const struct column *column = scores->columns; column; column = column->next)
        capacity++;
    const struct view view = {vmaf, calloc(capacity, sizeof(struct column *))};
    if (!view.columns)
        return -ENOMEM;
    for (const struct column *column = scores->columns; column; column = column->next) {
        if (column->series.count)
            view.columns[report.columns++] = column;
    }
    report.context = &view;
    const int code = write_file(path, format, &report);
    free(view.columns);
    return code;
}

int vmaf_write_output(VmafContext *vmaf, const char *path, enum VmafOutputFormat format)
{
    if (!vmaf || !path || format < VMAF_OUTPUT_FORMAT_XML || format > VMAF_OUTPUT_FORMAT_SUB)
        return -EINVAL;
    RETURN_LOCKED(vmaf, write_output(vmaf, path, format));
}
