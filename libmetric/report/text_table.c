// The table of scores that people read in a terminal.
#include "base/memory.h"
#include "report/escape.h"
#include "report/writers.h"
#include "result/statistics.h"

#include <inttypes.h>

enum {
    WORST_SECONDS = 3
};

static int character_count(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

static void put_padded(FILE *out, const char *text, int width)
{
    metric_put_plain_text(out, text, "");
    fprintf(out, "%*s", MAX(width - character_count(text), 0), "");
}

static metric_status write_scores(FILE *out, const struct metric_result *result, uint32_t output,
                                  int width, metric_error *error)
{
    const char *key = result->pairs[0]->outputs[output]->name;
    put_padded(out, key, width);
    fprintf(out, " %11s %9s %7s %9s %9s %9s %9s %9s\n", "size", "kbit/s", "frames", "mean",
            "harmonic", "p5", "p1", "min");
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const struct metric_pair *pair = result->pairs[p];
        const struct metric_input *input = pair->encode->input;
        struct digest digest;
        output = metric_pair_find_output(pair, key);
        if (output == pair->output_count)
            continue;
        TRY(metric_pair_digest(pair, output, &digest, error));
        char size[32], rate[32] = "-";
        snprintf(size, sizeof size, "%ux%u", input->format.width, input->format.height);
        if (pair->kilobits_per_second > 0)
            snprintf(rate, sizeof rate, "%.0f", pair->kilobits_per_second);
        put_padded(out, input->name, width);
        fprintf(out, " %11s %9s %7" PRIu64 " %9.3f %9.3f %9.3f %9.3f %9.3f\n", size, rate,
                pair->frames, digest.pooled.mean, digest.pooled.harmonic_mean, digest.p5, digest.p1,
                digest.pooled.min);
    }
    fputc('\n', out);
    return METRIC_OK;
}

static void write_worst_seconds(FILE *out, const struct metric_result *result, int width)
{
    fputs("Worst seconds (mean, worst frame)", out);
    if (result->pairs[0]->reference->input->frame_rate <= 0)
        fputs(", assuming 25 frames/s", out);
    fputc('\n', out);
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const struct metric_pair *pair = result->pairs[p];
        struct moment moments[WORST_SECONDS];
        const size_t count = metric_pair_worst_seconds(pair, moments, WORST_SECONDS);
        put_padded(out, pair->encode->input->name, width);
        for (size_t m = 0; m < count; m++) {
            const long long second = (long long)moments[m].second;
            fprintf(out, "   %lld:%02lld:%02lld (%.2f, #%" PRIu64 ")", second / 3600,
                    second / 60 % 60, second % 60, moments[m].mean,
                    pair->first_frame + moments[m].worst_row * pair->step);
        }
        fputc('\n', out);
    }
}

static void write_speed(FILE *out, const struct metric_result *result)
{
    fprintf(out, "\nScored at %.0f frames/s on ", result->frames_per_second);
    for (uint32_t d = 0; d < result->device_count; d++) {
        char device[METRIC_DEVICE_TEXT_SIZE];
        metric_device_describe(result->devices[d], device, sizeof device);
        fputs(d ? " and " : "", out);
        metric_put_plain_text(out, device, "");
    }
    fputc('\n', out);
}

metric_status metric_write_table(FILE *out, const void *subject, metric_error *error)
{
    const struct metric_result *result = subject;
    const struct metric_pair *first = result->pairs[0];
    int width = 0;
    for (uint32_t p = 0; p < result->pair_count; p++)
        width = MAX(width, character_count(result->pairs[p]->encode->input->name));
    for (uint32_t o = 0; o < first->output_count; o++) {
        if (metric_pair_is_headline(result, first, o))
            width = MAX(width, character_count(first->outputs[o]->name));
    }
    // The models' scores come before the features'.
    for (int models = 1; models >= 0; models--) {
        for (uint32_t o = 0; o < first->output_count; o++) {
            if (metric_pair_is_headline(result, first, o) &&
                models == (first->outputs[o]->model >= 0))
                TRY(write_scores(out, result, o, width, error));
        }
    }
    if (first->output_count)
        write_worst_seconds(out, result, width);
    write_speed(out, result);
    return METRIC_OK;
}
