// The tables of scores that people read in a terminal.
#include "base/memory.h"
#include "os/path.h"
#include "report/escape.h"
#include "report/writers.h"
#include "result/encodes.h"
#include "result/frame_numbers.h"
#include "result/names.h"
#include "result/statistics.h"

#include <inttypes.h>

enum {
    WORST_COUNT = 3
};

struct layout {
    FILE *out;
    const struct metric_result *result;
    int width;          // This is the width of the first column.
    int group_width;    // This is 0 if there are no groups.
    bool single_images; // Whether each encode is one image, which has one score and no statistics.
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

static void put_labels(const struct layout *layout, const char *name, const char *group)
{
    put_padded(layout->out, name, layout->width);
    if (!layout->group_width)
        return;
    fputs("  ", layout->out);
    put_padded(layout->out, group, layout->group_width);
}

static bool is_on_hull(const struct metric_result *result, const char *key, uint32_t encode)
{
    for (uint32_t c = 0; c < result->curve_count; c++) {
        const struct metric_curve *curve = result->curves[c];
        for (uint32_t p = 0; p < curve->hull_count; p++) {
            if (curve->hull[p] == encode && !strcmp(curve->key, key))
                return true;
        }
    }
    return false;
}

// The last three columns show the worse end of the scores.
static void write_titles(const struct layout *layout, const struct metric_figures *kind)
{
    const struct metric_result *result = layout->result;
    const bool high = kind->lower_is_better;
    FILE *out = layout->out;
    put_labels(layout, kind->key, "group");
    if (layout->single_images)
        fprintf(out, " %11s %9s %9s %9s", "size", "bytes", "bit/pixel", "score");
    else
        fprintf(out, " %11s %9s %7s %9s %9s %9s %9s %9s", "size",
                result->by_bits_per_pixel ? "bit/pixel" : "kbit/s",
                result->pairs[0]->folder ? "images" : "frames", "mean", "harmonic",
                high ? "p95" : "p5", high ? "p99" : "p1", high ? "max" : "min");
    fprintf(out, "%s%s\n", layout->group_width ? "  hull" : "", high ? "  (lower is better)" : "");
}

static void put_score(FILE *out, double score)
{
    if (isnan(score))
        fprintf(out, " %9s", "-");
    else
        fprintf(out, " %9.3f", score);
}

static void put_statistics(FILE *out, const struct metric_figures *own)
{
    const bool high = own->lower_is_better;
    put_score(out, own->mean);
    put_score(out, own->harmonic_mean);
    put_score(out, high ? own->p95 : own->p5);
    put_score(out, high ? own->p99 : own->p1);
    put_score(out, high ? own->max : own->min);
}

static void write_scores(const struct layout *layout, const struct metric_figures *kind)
{
    const struct metric_result *result = layout->result;
    FILE *out = layout->out;
    write_titles(layout, kind);
    for (uint32_t e = 0; e < result->encode_count; e++) {
        const struct metric_encode *encode = result->encodes[e];
        const struct metric_figures *own = metric_encode_figures(encode, kind->key);
        if (!own)
            continue;
        char size[32] = "various", rate[32] = "-";
        if (encode->width)
            snprintf(size, sizeof size, "%ux%u", encode->width, encode->height);
        if (encode_rate(result, encode) > 0)
            snprintf(rate, sizeof rate, "%.*f", result->by_bits_per_pixel ? 3 : 0,
                     encode_rate(result, encode));
        put_labels(layout, encode->name, encode->group);
        if (layout->single_images) {
            char bytes[32] = "-";
            if (encode->bytes)
                snprintf(bytes, sizeof bytes, "%" PRIu64, encode->bytes);
            fprintf(out, " %11s %9s %9s", size, bytes, rate);
            put_score(out, own->mean);
        } else {
            fprintf(out, " %11s %9s %7" PRIu64, size, rate, encode->frames);
            put_statistics(out, own);
        }
        fputs(layout->group_width && is_on_hull(result, kind->key, e) ? "   yes\n" : "\n", out);
    }
    fputc('\n', out);
}

static void write_bd_rates(const struct layout *layout)
{
    const struct metric_result *result = layout->result;
    FILE *out = layout->out;
    bool started = false;
    for (uint32_t c = 0; c < result->curve_count; c++) {
        const struct metric_curve *curve = result->curves[c];
        const struct metric_figures *kind = metric_encode_figures(result->encodes[0], curve->key);
        if (!curve->anchor || !kind || !kind->is_headline)
            continue;
        if (!started) {
            fputs("BD-rate against ", out);
            metric_put_plain_text(out, curve->anchor, "");
            fputs(" (below 0 means fewer bits for the same score)\n", out);
        }
        started = true;
        put_labels(layout, curve->key, curve->group);
        if (curve->refusal) {
            fputs("  none: ", out);
            metric_put_plain_text(out, curve->refusal, "");
        } else {
            fprintf(out, " %+9.2f %%", curve->bd_rate);
        }
        fputc('\n', out);
    }
    fputs(started ? "\n" : "", out);
}

static void put_time(FILE *out, double seconds)
{
    const long long second = (long long)fmin(fmax(seconds, 0), 1e15);
    fprintf(out, "   %lld:%02lld:%02lld", second / 3600, second / 60 % 60, second % 60);
}

// Ends a heading. If the files number their frames differently, it says that the reference's
// numbers are used.
static void finish_heading(const struct layout *layout)
{
    const struct metric_result *result = layout->result;
    bool shifted = false;
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const struct metric_preparation *a = result->pairs[p]->reference->preparation;
        const struct metric_preparation *b = result->pairs[p]->encode->preparation;
        shifted |= a->skip || b->skip || a->frame_step || b->frame_step;
    }
    if (result->pairs[0]->reference->input->frame_rate <= 0)
        fputs(", assuming 25 frames/s", layout->out);
    fputs(shifted ? ", counted from the start of the reference's file\n" : "\n", layout->out);
}

static void write_worst_seconds(const struct layout *layout)
{
    const struct metric_result *result = layout->result;
    fputs("Worst seconds (mean, worst frame)", layout->out);
    finish_heading(layout);
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const struct metric_pair *pair = result->pairs[p];
        struct moment moments[WORST_COUNT];
        const size_t count =
            metric_pair_worst_seconds(pair, pair->main_output, moments, WORST_COUNT);
        put_padded(layout->out, pair->encode->input->name, layout->width);
        for (size_t m = 0; m < count; m++) {
            put_time(layout->out, moments[m].second);
            fprintf(layout->out, " (%.2f, #%" PRIu64 ")", moments[m].mean,
                    reference_frame_of(pair, moments[m].worst_row));
        }
        fputc('\n', layout->out);
    }
}

static void write_worst_shots(const struct layout *layout)
{
    const struct metric_result *result = layout->result;
    fprintf(layout->out, "\nWorst shots of %u (mean, frames)", result->shot_count);
    finish_heading(layout);
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const struct metric_pair *pair = result->pairs[p];
        struct moment moments[WORST_COUNT];
        const size_t count =
            metric_pair_worst_shots(result, pair, pair->main_output, moments, WORST_COUNT);
        put_padded(layout->out, pair->encode->input->name, layout->width);
        for (size_t m = 0; m < count; m++) {
            const struct metric_shot *shot = result->shots[moments[m].index];
            put_time(layout->out, shot->start);
            fprintf(layout->out, " (%.2f, #%" PRIu64 "-%" PRIu64 ")", moments[m].mean,
                    shot->first_frame, shot->first_frame + shot->frames - 1);
        }
        fputc('\n', layout->out);
    }
}

// Images in different subfolders can have the same name.
static const char *path_in_folder(const struct metric_pair *pair)
{
    const char *path = pair->encode->input->name + strlen(pair->folder);
    return path + strspn(path, PATH_SEPARATORS);
}

static void write_worst_images(const struct layout *layout)
{
    const struct metric_result *result = layout->result;
    fputs("Worst images\n", layout->out);
    for (uint32_t e = 0; e < result->encode_count; e++) {
        const struct metric_encode *encode = result->encodes[e];
        struct moment moments[WORST_COUNT];
        size_t count = 0;
        for (uint32_t p = encode->first_pair; p < encode->first_pair + encode->pair_count; p++) {
            const struct metric_pair *pair = result->pairs[p];
            const struct moment image = {.mean = metric_pair_pool(pair, pair->main_output).mean,
                                         .index = p};
            count = metric_moments_insert(moments, count, WORST_COUNT, image,
                                          pair->outputs[pair->main_output]);
        }
        put_padded(layout->out, encode->name, layout->width);
        for (size_t m = 0; m < count; m++) {
            fputs("   ", layout->out);
            metric_put_plain_text(layout->out, path_in_folder(result->pairs[moments[m].index]), "");
            fprintf(layout->out, " (%.2f)", moments[m].mean);
        }
        fputc('\n', layout->out);
    }
}

static void write_speed(FILE *out, const struct metric_result *result)
{
    fprintf(out, "Scored at %.0f frames/s on ", result->frames_per_second);
    for (uint32_t d = 0; d < result->device_count; d++) {
        char device[METRIC_DEVICE_TEXT_SIZE];
        metric_device_describe(result->devices[d], device, sizeof device);
        fputs(d ? " and " : "", out);
        metric_put_plain_text(out, device, "");
    }
    fputc('\n', out);
}

static struct layout lay_out(FILE *out, const struct metric_result *result)
{
    struct layout layout = {
        .out = out, .result = result, .single_images = result->by_bits_per_pixel};
    for (uint32_t p = 0; p < result->pair_count; p++)
        layout.single_images &= result->pairs[p]->encode->input->image && !result->pairs[p]->folder;
    for (uint32_t e = 0; e < result->encode_count; e++) {
        const struct metric_encode *encode = result->encodes[e];
        layout.width = MAX(layout.width, character_count(encode->name));
        if (encode->group)
            layout.group_width = MAX(MAX(layout.group_width, character_count("group")),
                                     character_count(encode->group));
    }
    const struct metric_figures *kind;
    for (struct key_cursor at = {0}; (kind = metric_result_next_key(result, &at));)
        layout.width = MAX(layout.width, kind->is_headline ? character_count(kind->key) : 0);
    return layout;
}

metric_status metric_write_table(FILE *out, const void *subject, metric_error *error)
{
    (void)error;
    const struct metric_result *result = subject;
    const struct layout layout = lay_out(out, result);
    // The models' scores come before the features'.
    for (int models = 1; models >= 0; models--) {
        const struct metric_figures *kind;
        for (struct key_cursor at = {0}; (kind = metric_result_next_key(result, &at));) {
            if (kind->is_headline && models == kind->is_model)
                write_scores(&layout, kind);
        }
    }
    write_bd_rates(&layout);
    if (result->pairs[0]->output_count && !layout.single_images) {
        (result->pairs[0]->folder ? write_worst_images : write_worst_seconds)(&layout);
        if (result->shot_count > 1)
            write_worst_shots(&layout);
        fputc('\n', out);
    }
    write_speed(out, result);
    return METRIC_OK;
}
