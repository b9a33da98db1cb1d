// Shows one encode of a run to the writers of libvmaf's formats.
#include "report/report.h"

#include <stdlib.h>

struct view {
    const struct report *report;
    uint32_t *outputs; // by column
};

static const char *key_of(const void *context, uint32_t column)
{
    const struct view *view = context;
    return report_key(view->report, view->outputs[column]);
}

static uint64_t frame_number(const void *context, size_t row)
{
    const struct view *view = context;
    return row * view->report->table->step;
}

static struct series series_of(const struct view *view, uint32_t column)
{
    return table_series(view->report->table, view->report->encode, view->outputs[column]);
}

static bool score_at(const void *context, size_t row, uint32_t column, double *value)
{
    *value = series_at(series_of(context, column), row);
    return true;
}

static bool pool_column(const void *context, uint32_t column, struct metric_pooled *pooled)
{
    *pooled = series_pool(series_of(context, column));
    return true;
}

static const char *aggregate_at(const void *context, uint32_t index, double *value)
{
    const struct view *view = context;
    const struct table *table = view->report->table;
    if (index >= table->aggregate_count)
        return NULL;
    *value = table->aggregates[(size_t)view->report->encode * table->aggregate_count + index];
    return table->aggregate_names[index];
}

static void add_provenance(FILE *out, const void *context)
{
    const struct view *view = context;
    fputs(",\n  \"libmetric\": ", out);
    write_provenance(out, view->report);
}

static void write_sheet(FILE *out, const struct report *report,
                        void (*write)(FILE *, const struct sheet *))
{
    const struct table *table = report->table;
    const struct view view = {report, allocate(table->outputs, sizeof(uint32_t))};
    uint32_t columns = 0;
    for (int front = 1; front >= 0; front--) {
        for (uint32_t o = 0; o < table->outputs; o++) {
            if (front == (report->settings->threads && leads_with_threads(table->keys[o].feature)))
                view.outputs[columns++] = o;
        }
    }
    const struct sheet sheet = {
        .context = &view,
        .rows = table->lengths[report->encode],
        .columns = columns,
        .width = report->inputs->target.format.width,
        .height = report->inputs->target.format.height,
        .precision = report->precision,
        .fps = report->fps,
        .key = key_of,
        .frame_number = frame_number,
        .score = score_at,
        .pool = pool_column,
        .aggregate = aggregate_at,
        .more_json = report->settings->as_libvmaf ? NULL : add_provenance,
    };
    write(out, &sheet);
    free(view.outputs);
}

void write_xml(FILE *out, const void *context)
{
    write_sheet(out, context, sheet_write_xml);
}

void write_json(FILE *out, const void *context)
{
    write_sheet(out, context, sheet_write_json);
}

void write_csv(FILE *out, const void *context)
{
    write_sheet(out, context, sheet_write_csv);
}

void write_sub(FILE *out, const void *context)
{
    write_sheet(out, context, sheet_write_sub);
}
