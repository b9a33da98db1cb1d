// The tables that people read.
#include "report/escape.h"
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORST_SECONDS = 3
};

double assumed_rate(const struct video *video)
{
    return video->rate > 0 ? video->rate : 25;
}

double report_bit_rate(const struct report *report, uint32_t encode)
{
    const struct input *input = report_input(report, encode);
    if (!input->frame.coded_frames)
        return 0;
    return (double)input->frame.coded_bytes * 8 / 1000 * assumed_rate(&input->source.video) /
           (double)input->frame.coded_frames;
}

struct digest report_digest(const struct report *report, uint32_t encode, uint32_t output)
{
    const struct series series = table_series(report->table, encode, output);
    return (struct digest){report_bit_rate(report, encode), series_pool(series),
                           series_percentile(series, 5), series_percentile(series, 1)};
}

// The models' scores, and the first output of each feature that was asked for by name.
bool report_is_headline(const struct report *report, uint32_t output)
{
    const struct metric_output *info = &report->table->keys[output];
    if (info->model >= 0 || output == report->main_output)
        return true;
    for (uint32_t o = 0; info->feature && o < output; o++) {
        const char *earlier = report->table->keys[o].feature;
        if (earlier && !strcmp(earlier, info->feature))
            return false;
    }
    const struct words *features = &report->settings->features;
    for (uint32_t f = 0; info->feature && f < features->count; f++) {
        const size_t length = strcspn(features->items[f], "=");
        if (length == strlen(info->feature) && !strncmp(features->items[f], info->feature, length))
            return true;
    }
    return false;
}

static int character_count(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

static void put_padded(FILE *out, const char *text, int width)
{
    put_plain_text(out, text, "");
    fprintf(out, "%*s", MAX(width - character_count(text), 0), "");
}

static void write_scores(FILE *out, const struct report *report, uint32_t output, int width)
{
    put_padded(out, report_key(report, output), width);
    fprintf(out, " %11s %9s %7s %9s %9s %9s %9s %9s\n", "size", "kbit/s", "frames", "mean",
            "harmonic", "p5", "p1", "min");
    for (uint32_t e = 0; e < report->table->encodes; e++) {
        const struct input *input = report_input(report, e);
        const struct digest digest = report_digest(report, e, output);
        char size[32], rate[32] = "-";
        snprintf(size, sizeof size, "%ux%u", input->source.video.format.width,
                 input->source.video.format.height);
        if (digest.kilobits_per_second > 0)
            snprintf(rate, sizeof rate, "%.0f", digest.kilobits_per_second);
        put_padded(out, input->source.path, width);
        fprintf(out, " %11s %9s %7" PRIu64 " %9.3f %9.3f %9.3f %9.3f %9.3f\n", size, rate,
                input->taken, digest.pooled.mean, digest.pooled.harmonic_mean, digest.p5, digest.p1,
                digest.pooled.min);
    }
    fputc('\n', out);
}

static void write_worst_seconds(FILE *out, const struct report *report, int width)
{
    const struct table *table = report->table;
    fputs("Worst seconds (mean, worst frame)", out);
    if (report->inputs->all[0].source.video.rate <= 0)
        fputs(", assuming 25 frames/s", out);
    fputc('\n', out);
    for (uint32_t e = 0; e < table->encodes; e++) {
        struct moment moments[WORST_SECONDS];
        const size_t count =
            table_worst_seconds(table, e, report->main_output, moments, WORST_SECONDS);
        put_padded(out, report_input(report, e)->source.path, width);
        for (size_t m = 0; m < count; m++) {
            const long long second = (long long)moments[m].second;
            fprintf(out, "   %lld:%02lld:%02lld (%.2f, #%zu)", second / 3600, second / 60 % 60,
                    second % 60, moments[m].mean, moments[m].worst_row * table->step);
        }
        fputc('\n', out);
    }
}

void write_summary(FILE *out, const void *context)
{
    const struct report *report = context;
    const struct table *table = report->table;
    int width = 0;
    for (uint32_t e = 0; e < table->encodes; e++)
        width = MAX(width, character_count(report_input(report, e)->source.path));
    for (uint32_t o = 0; o < table->outputs; o++)
        width =
            MAX(width, report_is_headline(report, o) ? character_count(report_key(report, o)) : 0);
    for (int models = 1; models >= 0; models--) {
        for (uint32_t o = 0; o < table->outputs; o++) {
            if (report_is_headline(report, o) && models == (table->keys[o].model >= 0))
                write_scores(out, report, o, width);
        }
    }
    if (table->outputs)
        write_worst_seconds(out, report, width);
    fprintf(out, "\nScored at %.0f frames/s on ", report->fps);
    for (uint32_t d = 0; d < report->device_count; d++) {
        char *device = describe_device(&report->device[d]);
        fputs(d ? " and " : "", out);
        put_plain_text(out, device, "");
        free(device);
    }
    fputc('\n', out);
}

// False if the model is no collection.
static bool find_statistic(const struct report *report, const char *model, const char *suffix,
                           double *mean)
{
    const struct table *table = report->table;
    const size_t length = strlen(model);
    for (uint32_t o = 0; o < table->outputs; o++) {
        const struct metric_output *key = &table->keys[o];
        if (key->model < 0 && !key->feature && !strncmp(key->name, model, length) &&
            !strcmp(key->name + length, suffix)) {
            *mean = series_pool(table_series(table, 0, o)).mean;
            return true;
        }
    }
    return false;
}

void write_libvmaf_summary(FILE *out, const void *context)
{
    const struct report *report = context;
    const struct table *table = report->table;
    const struct model_string *models = report->settings->models;
    for (uint32_t o = 0; o < table->outputs; o++) {
        if (table->keys[o].model >= 0)
            fprintf(out, "%s: %f\n", model_string_label(&models[table->keys[o].model]),
                    series_pool(table_series(table, 0, o)).mean);
    }
    for (uint32_t m = 0; m < report->settings->model_count; m++) {
        const char *name = models[m].params.name, *label = model_string_label(&models[m]);
        double bagging, low, high, deviation;
        if (find_statistic(report, name, "_bagging", &bagging) &&
            find_statistic(report, name, "_ci_p95_lo", &low) &&
            find_statistic(report, name, "_ci_p95_hi", &high) &&
            find_statistic(report, name, "_stddev", &deviation))
            fprintf(out, "%s: %f, ci.p95: [%f, %f], stddev: %f\n", label, bagging, low, high,
                    deviation);
    }
}
