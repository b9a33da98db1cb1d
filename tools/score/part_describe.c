// Writes a part's header. Jansson's packing fails for a NULL member, so a lack of memory shows at
// the top.
#include "report/escape.h"
#include "score/part_header.h"
#include "score/run.h"

#include <stdlib.h>
#include <string.h>

// Bytes that are not UTF-8 are replaced as the reports replace them.
static json_t *pack_text(const char *text)
{
    if (!text)
        return json_null();
    char *quoted = NULL;
    size_t size;
    FILE *out = open_memstream(&quoted, &size);
    if (out)
        put_json_string(out, text);
    json_t *value = out && !fclose(out) ? json_loads(quoted, JSON_DECODE_ANY, NULL) : NULL;
    free(quoted);
    return value;
}

static json_t *pack_list(const struct run *run, uint32_t count,
                         json_t *(*pack)(const struct run *, uint32_t))
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        if (json_array_append_new(list, pack(run, i))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *pack_format(const struct metric_format *format)
{
    return json_pack("{si si si ss}", "width", format->width, "height", format->height, "depth",
                     format->depth, "layout", layout_names[format->layout]);
}

static json_t *pack_file(const struct run *run, uint32_t i)
{
    return json_pack("{sI sI}", "size", (json_int_t)run->inputs.all[i].source.stream.size,
                     "checksum", (json_int_t)run->traces[i].file_checksum);
}

static json_t *pack_video(const struct run *run, uint32_t i)
{
    const struct input *input = &run->inputs.all[i];
    const struct video *video = &input->source.video;
    return json_pack("{ss so ss sb sb sI ss? ss}", "codec", video->codec, "format",
                     pack_format(&video->format), "range", range_names[video->range], "rotated",
                     video->rotated, "hdr", video->hdr, "skip", (json_int_t)input->skip, "scaler",
                     input->scaler, "new_range", range_names[input->preparation.new_range]);
}

// A file is known by its content, since its path differs from host to host. A pipe cannot be read
// again, and is null.
static json_t *identify_file(const char *path)
{
    struct stream file;
    uint32_t checksum;
    const bool sampled = stream_open(&file, path, -1, &(metric_error){""}) && file.seekable &&
                         sample_file(&file, &checksum);
    stream_close(&file);
    return sampled ? json_integer(checksum) : json_null();
}

static json_t *pack_model(const struct run *run, uint32_t m)
{
    const struct metric_model_params *params = &run->settings->models[m].params;
    json_t *overrides = json_array();
    for (uint32_t o = 0; o < params->override_count; o++)
        json_array_append_new(overrides, pack_text(params->overrides[o]));
    return json_pack("{so so si so}", "model",
                     params->version ? pack_text(params->version) : identify_file(params->path),
                     "name", pack_text(params->name), "flags", params->flags, "overrides",
                     overrides);
}

static json_t *pack_feature(const struct run *run, uint32_t f)
{
    return pack_text(run->settings->features.items[f]);
}

json_t *part_header_job(const struct run *run, uint32_t shards)
{
    const struct settings *settings = run->settings;
    const struct inputs *inputs = &run->inputs;
    return json_pack("{si sI so so so so so sI sI sb sb}", "shards", shards, "frames",
                     (json_int_t)run->expected, "files", pack_list(run, inputs->count, pack_file),
                     "videos", pack_list(run, inputs->count, pack_video), "format",
                     pack_format(&inputs->target.format), "models",
                     pack_list(run, settings->model_count, pack_model), "features",
                     pack_list(run, settings->features.count, pack_feature), "subsample",
                     (json_int_t)MAX(settings->subsample, 1), "frame_cnt",
                     (json_int_t)settings->input.frame_limit, "no_prediction",
                     settings->no_prediction, "as_libvmaf", settings->as_libvmaf);
}

static json_t *pack_plugin(const struct run *run, uint32_t p)
{
    return identify_file(run->settings->plugin_paths.items[p]);
}

json_t *part_header_plugins(const struct run *run)
{
    return pack_list(run, run->settings->plugin_paths.count, pack_plugin);
}

static json_t *pack_key(const struct run *run, uint32_t o)
{
    const struct metric_output *key = &run->table.keys[o];
    return json_pack("{so so si}", "name", pack_text(key->name), "feature", pack_text(key->feature),
                     "model", key->model);
}

static json_t *pack_total(const struct run *run, uint32_t t)
{
    return pack_text(run->totals.names[t]);
}

static json_t *pack_aggregate(const struct run *run, uint32_t a)
{
    return pack_text(run->table.aggregate_names[a]);
}

static json_t *pack_input(const struct run *run, uint32_t i)
{
    const struct input *input = &run->inputs.all[i];
    const struct trace *trace = &run->traces[i];
    const char *path = i ? run->settings->input.encodes[i - 1] : run->settings->input.reference;
    return json_pack("{so sf sI sI sI sI sb sI sI sI}", "path", pack_text(path), "rate",
                     input->source.video.rate, "read_from",
                     (json_int_t)(input->lane ? lane_entry(input->lane) : 0), "frames",
                     (json_int_t)trace->frames, "first_seam", (json_int_t)trace->first_seam,
                     "next_seam", (json_int_t)trace->next_seam, "damaged",
                     (int)input->source.damaged, "coded_bytes", (json_int_t)trace->coded_bytes,
                     "coded_frames", (json_int_t)trace->coded_frames, "length",
                     (json_int_t)input->length);
}

static json_t *pack_model_string(const struct run *run, uint32_t m)
{
    const struct model_string *model = &run->settings->models[m];
    return json_pack("{so so so}", "text", pack_text(model->text), "name",
                     pack_text(model->params.name), "label", pack_text(model_string_label(model)));
}

static json_t *pack_device(const struct run *run, uint32_t d)
{
    const struct metric_device_info *device = &run->roster.all[d];
    return json_pack("{ss so so si s[ii]}", "backend",
                     device->backend == METRIC_BACKEND_CPU ? "cpu" : "vulkan", "name",
                     pack_text(device->name), "driver", pack_text(device->driver), "threads",
                     device->threads, "vulkan", device->vulkan_major, device->vulkan_minor);
}

char *part_header_text(const struct run *run, uint32_t index, uint32_t shards)
{
    const struct settings *settings = run->settings;
    const bool chroma = metric_scorer_planes(relay_scorer(run->relay)) & ~METRIC_PLANE_Y;
    json_t *job = part_header_job(run, shards);
    const bool whole =
        !json_object_set_new(job, "keys", pack_list(run, run->table.outputs, pack_key)) &&
        !json_object_set_new(job, "totals", pack_list(run, run->totals.count, pack_total));
    json_t *header = json_pack(
        "{ss si so so so so so sf sb sb so}", "made_by", metric_version(), "shard", index, "job",
        job, "inputs", pack_list(run, run->inputs.count, pack_input), "model_strings",
        pack_list(run, settings->model_count, pack_model_string), "aggregates",
        pack_list(run, run->table.aggregate_count, pack_aggregate), "devices",
        pack_list(run, run->roster.count, pack_device), "seconds", run->seconds, "threaded",
        settings->threads != 0, "chroma", chroma, "plugins", part_header_plugins(run));
    char *text = whole && header ? json_dumps(header, JSON_COMPACT) : NULL;
    json_decref(header);
    return text;
}
