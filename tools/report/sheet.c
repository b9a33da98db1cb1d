#include "report/sheet.h"

#include "report/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    POOLING_COUNT = 4
};

static const char *const pooling_names[POOLING_COUNT] = {"min", "max", "mean", "harmonic_mean"};

bool leads_with_threads(const char *feature)
{
    return feature && (!strcmp(feature, "psnr") || !strcmp(feature, "speed_temporal"));
}

const char *libvmaf_aggregate(const metric_scorer *scorer, uint32_t encode, uint32_t index,
                              double *value)
{
    const char *name, *previous = "";
    for (uint32_t own = 0, at = 0; at <= index; at++, previous = name) {
        name = metric_scorer_aggregate(scorer, encode, own, value);
        const char *due = !strcmp(previous, "apsnr_y")    ? "apsnr_cb"
                          : !strcmp(previous, "apsnr_cb") ? "apsnr_cr"
                                                          : NULL;
        if (due && (!name || strcmp(name, due) != 0)) {
            name = due;
            *value = -INFINITY;
        } else if (name) {
            own++;
        } else {
            return NULL;
        }
    }
    return previous;
}

// libvmaf gives more decimals where six would show a fraction as zeros.
static int decimals_for(double value)
{
    double fraction = fabs(value) - trunc(fabs(value));
    for (int i = 0; i < 6; i++)
        fraction *= 10;
    return fraction > 0 && fraction < 1 ? 16 : 6;
}

static void put_number(FILE *out, const struct sheet *sheet, double value)
{
    if (sheet->precision)
        fprintf(out, "%.*g", (int)sheet->precision, value);
    else
        fprintf(out, "%.*f", decimals_for(value), value);
}

// Returns how many values there are: all, or none.
static int pool_column(const struct sheet *sheet, uint32_t column, double values[POOLING_COUNT])
{
    struct metric_pooled pooled;
    if (!sheet->pool(sheet->context, column, &pooled))
        return 0;
    memcpy(values, (double[]){pooled.min, pooled.max, pooled.mean, pooled.harmonic_mean},
           POOLING_COUNT * sizeof *values);
    return POOLING_COUNT;
}

static void put_attribute(FILE *out, const struct sheet *sheet, const char *name, double value)
{
    put_xml_name(out, name);
    fputs("=\"", out);
    put_number(out, sheet, value);
    fputs("\" ", out);
}

void sheet_write_xml(FILE *out, const struct sheet *sheet)
{
    const void *context = sheet->context;
    double value;
    fprintf(out,
            "<VMAF version=\"" LIBVMAF_VERSION "\">\n"
            "  <params qualityWidth=\"%u\" qualityHeight=\"%u\" />\n"
            "  <fyi fps=\"%.2f\" />\n"
            "  <frames>\n",
            sheet->width, sheet->height, sheet->fps);
    for (size_t row = 0; row < sheet->rows; row++) {
        fprintf(out, "    <frame frameNum=\"%" PRIu64 "\" ", sheet->frame_number(context, row));
        for (uint32_t c = 0; c < sheet->columns; c++) {
            if (sheet->score(context, row, c, &value))
                put_attribute(out, sheet, sheet->key(context, c), value);
        }
        fputs("/>\n", out);
    }
    fputs("  </frames>\n  <pooled_metrics>\n", out);
    for (uint32_t c = 0; c < sheet->columns; c++) {
        double pooled[POOLING_COUNT];
        fputs("    <metric name=\"", out);
        put_markup_text(out, sheet->key(context, c));
        fputs("\" ", out);
        for (int m = 0, count = pool_column(sheet, c, pooled); m < count; m++)
            put_attribute(out, sheet, pooling_names[m], pooled[m]);
        fputs("/>\n", out);
    }
    fputs("  </pooled_metrics>\n  <aggregate_metrics ", out);
    const char *name;
    for (uint32_t a = 0; (name = sheet->aggregate(context, a, &value)); a++)
        put_attribute(out, sheet, name, value);
    fputs("/>\n</VMAF>\n", out);
}

static void put_member(FILE *out, const struct sheet *sheet, int indent, const char *name,
                       double value)
{
    fprintf(out, "%*s", indent, "");
    put_json_string(out, name);
    fputs(": ", out);
    if (isfinite(value))
        put_number(out, sheet, value);
    else
        fputs("null", out);
}

static void put_json_frame(FILE *out, const struct sheet *sheet, size_t row)
{
    fprintf(out, "\n    {\n      \"frameNum\": %" PRIu64 ",\n      \"metrics\": {\n",
            sheet->frame_number(sheet->context, row));
    const char *comma = "", *line_end = "";
    for (uint32_t c = 0; c < sheet->columns; c++) {
        double value;
        if (!sheet->score(sheet->context, row, c, &value))
            continue;
        fprintf(out, "%s%s", comma, line_end);
        put_member(out, sheet, 8, sheet->key(sheet->context, c), value);
        comma = ",";
        line_end = isfinite(value) ? "\n" : "";
    }
    fprintf(out, "%s      }\n    }", line_end);
}

void sheet_write_json(FILE *out, const struct sheet *sheet)
{
    const void *context = sheet->context;
    fprintf(out, "{\n  \"version\": \"" LIBVMAF_VERSION "\",\n  \"fps\": %.2f,\n  \"frames\": [",
            sheet->fps);
    for (size_t row = 0; row < sheet->rows; row++) {
        fputs(row ? "," : "", out);
        put_json_frame(out, sheet, row);
    }
    fputs("\n  ],\n  \"pooled_metrics\": {", out);
    for (uint32_t c = 0; c < sheet->columns; c++) {
        double pooled[POOLING_COUNT];
        fputs(c ? ",\n    " : "\n    ", out);
        put_json_string(out, sheet->key(context, c));
        fputs(": {", out);
        for (int m = 0, count = pool_column(sheet, c, pooled); m < count; m++) {
            fputs(m ? ",\n" : "\n", out);
            put_member(out, sheet, 6, pooling_names[m], pooled[m]);
        }
        fputs("\n    }", out);
    }
    fputs("\n  },\n  \"aggregate_metrics\": {", out);
    double value;
    const char *name;
    for (uint32_t a = 0; (name = sheet->aggregate(context, a, &value)); a++) {
        fputs(a ? ",\n" : "\n", out);
        put_member(out, sheet, 4, name, value);
    }
    fputs("\n  }", out);
    if (sheet->more_json)
        sheet->more_json(out, context);
    fputs("\n}\n", out);
}

void sheet_write_csv(FILE *out, const struct sheet *sheet)
{
    fputs("Frame,", out);
    for (uint32_t c = 0; c < sheet->columns; c++) {
        put_csv_field(out, sheet->key(sheet->context, c));
        fputc(',', out);
    }
    fputc('\n', out);
    for (size_t row = 0; row < sheet->rows; row++) {
        fprintf(out, "%" PRIu64 ",", sheet->frame_number(sheet->context, row));
        for (uint32_t c = 0; c < sheet->columns; c++) {
            double value;
            if (sheet->score(sheet->context, row, c, &value))
                put_number(out, sheet, value);
            fputc(',', out);
        }
        fputc('\n', out);
    }
}

void sheet_write_sub(FILE *out, const struct sheet *sheet)
{
    for (size_t row = 0; row < sheet->rows; row++) {
        const uint64_t frame = sheet->frame_number(sheet->context, row);
        fprintf(out, "{%" PRIu64 "}{%" PRIu64 "}frame: %" PRIu64 "|", frame, frame + 1, frame);
        for (uint32_t c = 0; c < sheet->columns; c++) {
            double value;
            if (!sheet->score(sheet->context, row, c, &value))
                continue;
            put_plain_text(out, sheet->key(sheet->context, c), "|{}");
            fputs(": ", out);
            put_number(out, sheet, value);
            fputc('|', out);
        }
        fputc('\n', out);
    }
}
