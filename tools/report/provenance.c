#include "input/scaler.h"
#include "report/escape.h"
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void put_text_member(FILE *out, const char *before, const char *key, const char *text)
{
    fprintf(out, "%s\"%s\": ", before, key);
    put_json_string(out, text);
}

static void put_format(FILE *out, const struct metric_format *format, enum range range)
{
    fprintf(out,
            "\"width\": %u, \"height\": %u, \"layout\": \"%s\", \"depth\": %u, \"range\": \"%s\"",
            format->width, format->height, layout_names[format->layout], format->depth,
            range_names[range]);
}

static void put_input(FILE *out, const char *key, const struct input *input)
{
    const struct video *video = &input->source.video;
    fprintf(out, ",\n    \"%s\": {", key);
    put_text_member(out, "", "path", input->source.path);
    put_text_member(out, ", ", "codec", video->codec);
    fputs(", ", out);
    put_format(out, &video->format, video->range);
    fprintf(out, ", \"rotated\": %s, \"frames_skipped\": %" PRIu64 ", \"frames\": ",
            video->rotated ? "true" : "false", input->skip);
    fprintf(out, input->length_known ? "%" PRIu64 "}" : "null}", input->length);
}

// What CAMBI is told of an encode that was scaled, unless its own options say otherwise.
static void put_coded_format(FILE *out, const struct report *report)
{
    const struct metric_format *coded = &report->inputs->coded[report->encode];
    bool has_cambi = false;
    for (uint32_t o = 0; o < report->table->outputs; o++) {
        const char *feature = report->table->keys[o].feature;
        has_cambi |= feature && !strcmp(feature, "cambi");
    }
    if (has_cambi && coded->width)
        fprintf(out,
                ",\n    \"cambi\": {\"enc_width\": %u, \"enc_height\": %u, \"enc_bitdepth\": %u}",
                coded->width, coded->height, coded->depth);
}

static void put_device(FILE *out, const char *before, const char *between,
                       const struct metric_device_info *device)
{
    put_text_member(out, before, "backend",
                    device->backend == METRIC_BACKEND_CPU ? "cpu" : "vulkan");
    put_text_member(out, between, "device", device->name);
    put_text_member(out, between, "driver", device->driver);
}

void write_provenance(FILE *out, const struct report *report)
{
    const struct settings *settings = report->settings;
    const struct input *reference = &report->inputs->all[0],
                       *encode = report_input(report, report->encode);
    const char *line = ",\n    ";
    fprintf(out, "{\n    \"format_version\": %d", REPORT_FORMAT_VERSION);
    put_text_member(out, line, "version", metric_version());
    put_input(out, "reference", reference);
    put_input(out, "encode", encode);
    fprintf(out, "%s\"scored\": {", line);
    put_format(out, &report->inputs->target.format, reference->source.video.range);
    fprintf(out, ", \"frames\": %" PRIu64 ", \"subsample\": %u}", encode->taken,
            report->table->step);

    char *scaler = encode->scaler ? scaler_describe(encode->scaler) : NULL;
    put_text_member(out, line, "scaler", scaler);
    free(scaler);
    put_coded_format(out, report);
    fprintf(out, "%s\"range_converted\": %s", line,
            encode->preparation.new_range ? "true" : "false");
    fprintf(out, "%s\"models\": [", line);
    for (uint32_t m = 0; m < settings->model_count; m++) {
        put_text_member(out, m ? ", {" : "{", "name", settings->models[m].params.name);
        put_text_member(out, ", ", "model", settings->models[m].text);
        fputc('}', out);
    }
    fprintf(out, "]%s\"features\": [", line);
    for (uint32_t f = 0; f < settings->features.count; f++) {
        fputs(f ? ", " : "", out);
        put_json_string(out, settings->features.items[f]);
    }
    fputc(']', out);
    put_device(out, line, line, report->device);
    for (uint32_t d = 0; report->device_count > 1 && d < report->device_count; d++) {
        put_device(out, d ? ", {" : ",\n    \"devices\": [{", ", ", &report->device[d]);
        fputs(d + 1 < report->device_count ? "}" : "}]", out);
    }
    fputs("\n  }", out);
}
