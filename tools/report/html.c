// One page that needs nothing else. Users' text enters only as JSON, which the script shows as
// text.
#include "input/scaler.h"
#include "report/escape.h"
#include "report/palette.h"
#include "report/report.h"

#include <math.h>
#include <stdlib.h>

// Made by the build from the files in page/.
extern const char page_markup[], page_style[], page_script[];

static void put_floats(FILE *out, struct series series)
{
    float *values = allocate(series.count, sizeof *values);
    for (size_t row = 0; row < series.count; row++)
        values[row] = (float)series_at(series, row);
    fputc('"', out);
    put_base64(out, values, series.count * sizeof *values);
    fputc('"', out);
    free(values);
}

static void put_figure(FILE *out, const char *key, double value)
{
    fprintf(out, isfinite(value) ? "\"%s\":%.10g," : "\"%s\":null,", key, value);
}

static void put_picture(FILE *out, const char *key, const struct report *report,
                        const metric_picture *picture)
{
    size_t size;
    uint8_t *jpeg = encode_jpeg(picture, &report->inputs->all[0].source.video, &size);
    fprintf(out, ",\"%s\":\"", key);
    put_base64(out, jpeg, size);
    fputc('"', out);
    free(jpeg);
}

static void put_map(FILE *out, const struct metric_map *map)
{
    fputs("{\"name\":", out);
    put_json_string(out, map->name);
    fputs(",\"meaning\":", out);
    put_json_string(out, map->meaning ? map->meaning : "");
    fprintf(out, ",\"columns\":%u,\"rows\":%u,\"block\":%u,", map->columns, map->rows, map->block);
    put_figure(out, "best", scale_of(map).best);
    put_figure(out, "worst", scale_of(map).worst);
    fputs("\"values\":\"", out);
    put_base64(out, map->values, sizeof(float) * map->columns * map->rows);
    fputs("\"}", out);
}

static void put_still(FILE *out, const struct report *report, const struct still *still)
{
    const struct metric_format *format = metric_picture_format(still->encode);
    fprintf(out, "{\"row\":%zu,\"width\":%u,\"height\":%u", still->row, format->width,
            format->height);
    put_picture(out, "reference", report, still->reference);
    put_picture(out, "encode", report, still->encode);
    fputs(",\"maps\":[", out);
    for (uint32_t m = 0; m < still->map_count; m++) {
        fputs(m ? "," : "", out);
        put_map(out, &still->maps[m]);
    }
    fputs("]}", out);
}

static void put_input(FILE *out, const struct input *input)
{
    fputs("\"path\":", out);
    put_json_string(out, input->source.path);
    fprintf(out, ",\"codec\":\"%s\",\"width\":%u,\"height\":%u,\"frames\":%llu",
            input->source.video.codec, input->source.video.format.width,
            input->source.video.format.height, (unsigned long long)input->taken);
}

static void put_metrics(FILE *out, const struct report *report, uint32_t encode)
{
    const char *separator = "";
    for (uint32_t o = 0; o < report->table->outputs; o++) {
        if (!report_is_headline(report, o))
            continue;
        const struct digest digest = report_digest(report, encode, o);
        fprintf(out, "%s{\"key\":", separator);
        put_json_string(out, report_key(report, o));
        fprintf(out, ",\"main\":%d,", o == report->main_output);
        put_figure(out, "kbps", digest.kilobits_per_second);
        put_figure(out, "mean", digest.pooled.mean);
        put_figure(out, "harmonic", digest.pooled.harmonic_mean);
        put_figure(out, "p5", digest.p5);
        put_figure(out, "p1", digest.p1);
        put_figure(out, "min", digest.pooled.min);
        fputs("\"scores\":", out);
        put_floats(out, table_series(report->table, encode, o));
        fputc('}', out);
        separator = ",";
    }
}

static void put_encode(FILE *out, const struct report *report, uint32_t encode)
{
    const struct input *input = report_input(report, encode);
    fputs(encode ? ",\n{" : "\n{", out);
    put_input(out, input);
    char *scaler = input->scaler ? scaler_describe(input->scaler) : format_text("%s", "");
    fprintf(out,
            ",\"scaler\":\"%s\",\"rangeConverted\":%d,\"mismatched\":%d,\"slips\":%u,\"metrics\":[",
            scaler, !!input->preparation.new_range, input->mismatched, input->slips);
    free(scaler);
    put_metrics(out, report, encode);
    fputs("],\"stills\":[", out);
    const struct still *still;
    for (size_t s = 0; (still = stills_at(report->stills, encode, s)); s++) {
        fputs(s ? "," : "", out);
        put_still(out, report, still);
    }
    fputs("]}", out);
}

static void put_data(FILE *out, const struct report *report)
{
    const struct table *table = report->table;
    char *device = describe_device(report->device);
    fprintf(out, "{\"version\":\"%s\",\"step\":%u,\"device\":", metric_version(), table->step);
    put_json_string(out, device);
    free(device);
    fputs(",\"models\":[", out);
    for (uint32_t m = 0; m < report->settings->model_count; m++) {
        fputs(m ? "," : "", out);
        put_json_string(out, report->settings->models[m].text);
    }
    fputs("],\"reference\":{", out);
    put_input(out, &report->inputs->all[0]);
    fputs("},\"seconds\":", out);
    put_floats(out, (struct series){table->seconds, table->rows, 1});
    fputs(",\"palette\":[", out);
    for (int s = 0; s < PALETTE_STOPS; s++)
        fprintf(out, "%s[%u,%u,%u]", s ? "," : "", palette_stops[s][0], palette_stops[s][1],
                palette_stops[s][2]);
    fputs("],\"encodes\":[", out);
    for (uint32_t e = 0; e < table->encodes; e++)
        put_encode(out, report, e);
    fputs("]}", out);
}

void write_html(FILE *out, const void *context)
{
    fprintf(out, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            page_markup, page_style);
    put_data(out, context);
    fprintf(out, "</script>\n<script>\n%s</script>\n", page_script);
}
