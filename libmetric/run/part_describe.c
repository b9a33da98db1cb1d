// Makes a part's header.
#include "report/json.h"
#include "result/names.h"
#include "run/part.h"
#include "run/shard.h"

static json_t *pack_format(const struct metric_format *format)
{
    return json_pack("{si si si ss}", "width", format->width, "height", format->height, "depth",
                     format->depth, "layout", metric_layout_names[format->layout]);
}

static json_t *pack_file(const void *subject, uint32_t i)
{
    const struct run *run = subject;
    const struct source *source = &run->inputs->all[i]->source;
    const struct reading *reading = &source->reading;
    json_t *file = json_pack("{sI sI}", "size", (json_int_t)source->stream.size, "checksum",
                             (json_int_t)run->notes[i].file_checksum);
    if (!reading->filter && !reading->stream && !reading->no_film_grain && !reading->semiplanar)
        return file;
    return metric_json_join(
        file, json_pack("{s{so si sb sb}}", "reading", "filter", metric_json_text(reading->filter),
                        "stream", reading->stream, "no_film_grain", reading->no_film_grain,
                        "semiplanar", reading->semiplanar));
}

static json_t *pack_video(const void *subject, uint32_t i)
{
    const struct track *track = (const struct track *)subject + i;
    const struct metric_input *input = &track->input;
    const struct metric_preparation *preparation = &track->preparation;
    json_t *video =
        json_pack("{ss so ss sb sb sI so ss}", "codec", input->codec, "format",
                  pack_format(&input->format), "range", metric_range_names[input->colour.range],
                  "rotated", input->rotated, "hdr", input->hdr, "skip",
                  (json_int_t)preparation->skip, "scaler", metric_json_text(preparation->scaler),
                  "new_range", metric_range_names[preparation->new_range]);
    return metric_json_join(video, metric_part_pack_preparation(track, i > 0));
}

// A file is known by its contents, since its path differs from host to host. A pipe cannot be read
// again, and is null.
static json_t *identify_file(const char *path)
{
    uint32_t checksum;
    const metric_status status = metric_checksum_path(path, &checksum);
    return status == METRIC_OK           ? json_integer(checksum)
           : status == METRIC_ERR_MEMORY ? NULL
                                         : json_null();
}

static json_t *pack_model(const void *subject, uint32_t m)
{
    const struct metric_model_params *params = ((const struct requests *)subject)->model_params[m];
    return json_pack("{so so si so}", "model",
                     params->version ? metric_json_text(params->version)
                                     : identify_file(params->path),
                     "name", metric_json_text(params->name), "flags", params->flags, "overrides",
                     metric_json_texts(params->overrides, params->override_count));
}

static json_t *pack_position(const void *subject, uint32_t e)
{
    return json_integer(((const struct inputs *)subject)->tracks[1 + e].position);
}

json_t *metric_part_pack_job(const struct run *run)
{
    const struct metric_files_params *params = &run->files->options.params;
    const struct requests *requests = &run->files->requests;
    const struct inputs *inputs = run->inputs;
    json_t *job = json_pack(
        "{si sI so so so so so sI sI sb sb}", "shards", params->shard_count, "frames",
        (json_int_t)run->expected, "files", metric_json_list(run, inputs->count, pack_file),
        "videos", metric_json_list(inputs->tracks, inputs->count, pack_video), "format",
        pack_format(&inputs->target.format), "models",
        metric_json_list(requests, requests->model_count, pack_model), "features",
        metric_json_texts(params->features, params->feature_count), "subsample",
        (json_int_t)run->table.step, "frame_cnt", (json_int_t)params->frame_limit, "no_prediction",
        (params->scorer_flags & METRIC_SCORER_NO_PREDICTION) != 0, "as_libvmaf",
        (params->scorer_flags & METRIC_SCORER_LENIENT) != 0);
    if (run->files->ladders.count == 1)
        return job;
    return metric_json_join(
        job,
        json_pack("{so}", "encodes", metric_json_list(inputs, inputs->count - 1, pack_position)));
}

static json_t *pack_plugin(const void *subject, uint32_t p)
{
    return identify_file(((const char *const *)subject)[p]);
}

json_t *metric_part_pack_plugins(const struct run *run)
{
    const struct metric_files_params *params = &run->files->options.params;
    return metric_json_list(params->plugins, params->plugin_count, pack_plugin);
}

static json_t *pack_key(const void *subject, uint32_t o)
{
    const struct metric_output *key = (const struct metric_output *)subject + o;
    const bool lower = key->lower_is_better;
    return json_pack("{so so si so*}", "name", metric_json_text(key->name), "feature",
                     metric_json_text(key->feature), "model", key->model, "lower_is_better",
                     lower == metric_part_implies_lower_is_better(key) ? NULL
                                                                       : json_boolean(lower));
}

static json_t *pack_input(const void *subject, uint32_t i)
{
    const struct run *run = subject;
    const struct reader *reader = run->inputs->all[i]->reader;
    const struct track *track = &run->inputs->tracks[i];
    json_t *input = json_pack(
        "{so sf sI sI sI sI sb sb sI sI sI}", "path", metric_json_text(track->input.path), "rate",
        track->input.frame_rate, "read_from",
        (json_int_t)(reader ? metric_reader_entry(reader) : 0), "frames", (json_int_t)track->frames,
        "first_seam", (json_int_t)run->notes[i].first_seam, "next_seam",
        (json_int_t)run->notes[i].next_seam, "damaged", track->input.damaged, "doubtful",
        track->input.doubtful, "coded_bytes", (json_int_t)track->coded.bytes, "coded_frames",
        (json_int_t)track->coded.frames, "length", (json_int_t)track->length);
    return metric_json_join(input, metric_part_pack_tags(track));
}

static json_t *pack_model_string(const void *subject, uint32_t m)
{
    const struct metric_model_info *model = (const struct metric_model_info *)subject + m;
    return json_pack("{so so so}", "text", metric_json_text(model->text), "name",
                     metric_json_text(model->name), "label", metric_json_text(model->label));
}

static json_t *pack_device(const void *subject, uint32_t d)
{
    const struct metric_device_info *device = (const struct metric_device_info *)subject + d;
    return json_pack("{ss so so si s[ii]}", "backend", backend_name(device), "name",
                     metric_json_text(device->name), "driver", metric_json_text(device->driver),
                     "threads", device->threads, "vulkan", device->vulkan_major,
                     device->vulkan_minor);
}

static json_t *pack_setting(const void *subject, uint32_t s)
{
    const struct table_setting *item = (const struct table_setting *)subject + s;
    return json_pack("[isso]", item->encode, item->setting.feature, item->setting.name,
                     metric_json_text(item->setting.value));
}

json_t *metric_part_pack_header(const struct run *run)
{
    const metric_files *files = run->files;
    const struct table *table = &run->table;
    const struct texts *totals = &run->totals.names, *aggregates = &table->aggregate_names;
    const bool chroma =
        metric_scorer_planes(metric_multi_device_scorer(run->scorers)) & ~METRIC_PLANE_Y;
    json_t *job =
        metric_json_join(metric_part_pack_job(run),
                         json_pack("{so so}", "keys",
                                   metric_json_list(table->outputs, table->output_count, pack_key),
                                   "totals", metric_json_texts(totals->items, totals->count)));
    return json_pack("{ss si so so so so so sf sb sb so so sb}", "made_by", metric_version(),
                     "shard", files->options.params.shard_index, "job", job, "inputs",
                     metric_json_list(run, run->inputs->count, pack_input), "model_strings",
                     metric_json_list(files->requests.model_infos, files->requests.model_count,
                                      pack_model_string),
                     "aggregates", metric_json_texts(aggregates->items, aggregates->count),
                     "devices",
                     metric_json_list(run->devices_used.all, run->devices_used.count, pack_device),
                     "seconds", run->seconds, "threaded", files->options.device.threads != 0,
                     "chroma", chroma, "plugins", metric_part_pack_plugins(run), "settings",
                     metric_json_list(table->settings, table->setting_count, pack_setting),
                     "stills", (run->inputs->scorer.flags & METRIC_SCORER_STILLS) != 0);
}
