// libvmaf's four report formats, byte for byte.
#include "report/escape.h"
#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const pooling_names[] = {"min", "max", "mean", "harmonic_mean"};

// libvmaf gives more decimals where six would show a fraction as zeros.
static int decimals_for(double value)
{
    double fraction = fabs(value) - trunc(fabs(value));
    for (int i = 0; i < 6; i++)
        fraction *= 10;
    return fraction > 0 && fraction < 1 ? 16 : 6;
}

static void put_number(FILE *out, const struct report *report, double value)
{
    if (report->precision)
        fprintf(out, "%.*g", (int)report->precision, value);
    else
        fprintf(out, "%.*f", decimals_for(value), value);
}

// The outputs in the order of the report's keys.
struct columns {
    const struct report *report;
    uint32_t count;
    uint32_t *outputs;
    size_t rows;
};

static struct columns list_columns(const struct report *report)
{
    const struct table *table = report->table;
    struct columns columns = {report, 0, allocate(table->outputs, sizeof(uint32_t)),
                              table->lengths[report->encode]};
    // When libvmaf is given threads, it lists PSNR first.
    for (int front = 1; front >= 0; front--) {
        for (uint32_t o = 0; o < table->outputs; o++) {
            const char *feature = metric_scorer_output(report->scorer, o)->feature;
            if (front == (report->settings->threads && feature && !strcmp(feature, "psnr")))
                columns.outputs[columns.count++] = o;
        }
    }
    return columns;
}

static const char *key_of(const struct columns *columns, uint32_t column)
{
    return report_key(columns->report, columns->outputs[column]);
}

static struct series series_of(const struct columns *columns, uint32_t column)
{
    return table_series(columns->report->table, columns->report->encode, columns->outputs[column]);
}

static void pool_column(const struct columns *columns, uint32_t column, double values[4])
{
    const struct metric_pooled pooled = series_pool(series_of(columns, column));
    memcpy(values, (double[]){pooled.min, pooled.max, pooled.mean, pooled.harmonic_mean},
           4 * sizeof *values);
}

static size_t frame_number(const struct report *report, size_t row)
{
    return row * report->table->step;
}

static void put_attribute(FILE *out, const struct report *report, const char *name, double value)
{
    put_xml_name(out, name);
    fputs("=\"", out);
    put_number(out, report, value);
    fputs("\" ", out);
}

void write_xml(FILE *out, const void *context)
{
    const struct report *report = context;
    const struct metric_format *format = &report->inputs->target.format;
    struct columns columns = list_columns(report);
    fprintf(out,
            "<VMAF version=\"" LIBVMAF_VERSION "\">\n"
            "  <params qualityWidth=\"%u\" qualityHeight=\"%u\" />\n"
            "  <fyi fps=\"%.2f\" />\n"
            "  <frames>\n",
            format->width, format->height, report->fps);
    for (size_t row = 0; row < columns.rows; row++) {
        fprintf(out, "    <frame frameNum=\"%zu\" ", frame_number(report, row));
        for (uint32_t c = 0; c < columns.count; c++)
            put_attribute(out, report, key_of(&columns, c), series_at(series_of(&columns, c), row));
        fputs("/>\n", out);
    }
    fputs("  </frames>\n  <pooled_metrics>\n", out);
    for (uint32_t c = 0; c < columns.count; c++) {
        double pooled[4];
        pool_column(&columns, c, pooled);
        fputs("    <metric name=\"", out);
        put_markup_text(out, key_of(&columns, c));
        fputs("\" ", out);
        for (size_t m = 0; m < COUNT_OF(pooled); m++)
            put_attribute(out, report, pooling_names[m], pooled[m]);
        fputs("/>\n", out);
    }
    fputs("  </pooled_metrics>\n  <aggregate_metrics ", out);
    double value;
    const char *name;
    for (uint32_t a = 0;
         (name = metric_scorer_aggregate(report->scorer, report->encode, a, &value)); a++)
        put_attribute(out, report, name, value);
    fputs("/>\n</VMAF>\n", out);
    free(columns.outputs);
}

static void put_member(FILE *out, const struct report *report, int indent, const char *name,
                       double value)
{
    fprintf(out, "%*s", indent, "");
    put_json_string(out, name);
    fputs(": ", out);
    if (isfinite(value))
        put_number(out, report, value);
    else
        fputs("null", out);
}

static void put_json_frames(FILE *out, const struct columns *columns)
{
    fputs("  \"frames\": [", out);
    for (size_t row = 0; row < columns->rows; row++) {
        fprintf(out, "%s\n    {\n      \"frameNum\": %zu,\n      \"metrics\": {\n", row ? "," : "",
                frame_number(columns->report, row));
        for (uint32_t c = 0; c < columns->count; c++) {
            const double value = series_at(series_of(columns, c), row);
            put_member(out, columns->report, 8, key_of(columns, c), value);
            fprintf(out, "%s%s", c + 1 < columns->count ? "," : "", isfinite(value) ? "\n" : "");
        }
        fputs("      }\n    }", out);
    }
    fputs("\n  ],\n", out);
}

void write_json(FILE *out, const void *context)
{
    const struct report *report = context;
    struct columns columns = list_columns(report);
    fprintf(out, "{\n  \"version\": \"" LIBVMAF_VERSION "\",\n  \"fps\": %.2f,\n", report->fps);
    put_json_frames(out, &columns);
    fputs("  \"pooled_metrics\": {", out);
    for (uint32_t c = 0; c < columns.count; c++) {
        double pooled[4];
        pool_column(&columns, c, pooled);
        fputs(c ? ",\n    " : "\n    ", out);
        put_json_string(out, key_of(&columns, c));
        for (size_t m = 0; m < COUNT_OF(pooled); m++) {
            fputs(m ? ",\n" : ": {\n", out);
            put_member(out, report, 6, pooling_names[m], pooled[m]);
        }
        fputs("\n    }", out);
    }
    fputs("\n  },\n  \"aggregate_metrics\": {", out);
    double value;
    const char *name;
    for (uint32_t a = 0;
         (name = metric_scorer_aggregate(report->scorer, report->encode, a, &value)); a++) {
        fputs(a ? ",\n" : "\n", out);
        put_member(out, report, 4, name, value);
    }
    fputs("\n  }", out);
    if (!report->settings->as_libvmaf) {
        fputs(",\n  \"libmetric\": ", out);
        write_provenance(out, report);
    }
    fputs("\n}\n", out);
    free(columns.outputs);
}

void write_csv(FILE *out, const void *context)
{
    const struct report *report = context;
    struct columns columns = list_columns(report);
    fputs("Frame,", out);
    for (uint32_t c = 0; c < columns.count; c++) {
        put_csv_field(out, key_of(&columns, c));
        fputc(',', out);
    }
    fputc('\n', out);
    for (size_t row = 0; row < columns.rows; row++) {
        fprintf(out, "%zu,", frame_number(report, row));
        for (uint32_t c = 0; c < columns.count; c++) {
            put_number(out, report, series_at(series_of(&columns, c), row));
            fputc(',', out);
        }
        fputc('\n', out);
    }
    free(columns.outputs);
}

void write_sub(FILE *out, const void *context)
{
    const struct report *report = context;
    struct columns columns = list_columns(report);
    for (size_t row = 0; row < columns.rows; row++) {
        const size_t frame = frame_number(report, row);
        fprintf(out, "{%zu}{%zu}frame: %zu|", frame, frame + 1, frame);
        for (uint32_t c = 0; c < columns.count; c++) {
            put_plain_text(out, key_of(&columns, c), "|{}");
            fputs(": ", out);
            put_number(out, report, series_at(series_of(&columns, c), row));
            fputc('|', out);
        }
        fputc('\n', out);
    }
    free(columns.outputs);
}
