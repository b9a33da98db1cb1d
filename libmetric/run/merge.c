#include "run/merge.h"

#include "base/total.h"
#include "run/devices.h"
#include "run/preparation.h"
#include "run/requests.h"
#include "run/sync_check.h"

#include <stdlib.h>
#include <string.h>

// What the parts add up to. Its texts belong to the first part.
struct merge {
    const struct options *options;
    struct parts parts;
    uint32_t count; // Of tracks.
    struct track *tracks;
    struct metric_model_info *models;
    struct texts features;
    struct table table;
    struct totals totals;
    struct sync_check *sync_check;
    struct devices_used devices;
    double seconds;
};

static metric_status copy_texts(json_t *list, struct texts *texts, metric_error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(metric_texts_add(texts, json_string_value(json_array_get(list, i)), error));
    return METRIC_OK;
}

// Takes from the first part what all of them have in common.
static metric_status describe_run(struct merge *merge, metric_error *error)
{
    const struct part *first = &merge->parts.all[0].part;
    struct table *table = &merge->table;
    merge->count = first->input_count;
    *table = (struct table){.encodes = merge->count - 1,
                            .step = first->subsample,
                            .output_count = (uint32_t)json_array_size(first->keys)};
    merge->totals.encodes = table->encodes;
    TRY(ALLOCATE(merge->tracks, merge->count, error));
    TRY(ALLOCATE(merge->models, json_array_size(first->models), error));
    TRY(ALLOCATE(table->outputs, table->output_count, error));
    for (uint32_t i = 0; i < merge->count; i++) {
        merge->tracks[i].input = first->inputs[i].track.input;
        merge->tracks[i].input.damaged = false;
        merge->tracks[i].preparation = first->inputs[i].track.preparation;
    }
    bool read = true;
    for (size_t m = 0; m < json_array_size(first->models); m++)
        read &= metric_part_read_model(json_array_get(first->models, m), &merge->models[m]);
    for (uint32_t o = 0; o < table->output_count; o++)
        read &= metric_part_read_key(json_array_get(first->keys, o), &table->outputs[o]);
    if (!read)
        return FAIL_MEMORY(error);
    TRY(copy_texts(first->features, &merge->features, error));
    TRY(copy_texts(first->totals, &merge->totals.names, error));
    return ALLOCATE(merge->totals.values, totals_value_count(&merge->totals), error);
}

static metric_status open_delivery(const struct merge *merge, struct delivery *delivery,
                                   metric_error *error)
{
    const struct metric_files_params *params = &merge->options->params;
    const char *encodes[METRIC_MAX_ENCODES];
    for (uint32_t i = 1; i < merge->count; i++)
        encodes[i - 1] = merge->tracks[i].input.path;
    TRY(metric_delivery_name(delivery, merge->options, merge->tracks[0].input.path, encodes,
                             merge->count - 1, error));
    TRY(metric_gate_check(&merge->options->gate, &merge->table, error));
    for (uint32_t p = 0; p < params->part_count; p++)
        TRY(metric_texts_add(&delivery->read_files, params->parts[p], error));
    for (uint32_t p = 0; p < params->plugin_count; p++)
        TRY(metric_texts_add(&delivery->read_files, params->plugins[p], error));
    return metric_delivery_open(delivery, merge->options, error);
}

// Each kind of device is named once, however many parts it has scored.
static metric_status add_devices(struct devices_used *used, const struct part *part,
                                 metric_error *error)
{
    for (size_t d = 0; d < json_array_size(part->devices) && used->count < METRIC_MAX_DEVICES;
         d++) {
        struct metric_device_info *device = &used->all[used->count];
        if (!metric_part_read_device(json_array_get(part->devices, d), device))
            return FAIL_MEMORY(error);
        const struct metric_device_info *known = used->all;
        while (strcmp(known->name, device->name) != 0 || strcmp(known->driver, device->driver) != 0)
            known++;
        used->count += known == device;
    }
    return METRIC_OK;
}

static const void *item_of(const struct part *part, size_t block, size_t index, size_t size)
{
    return (const char *)part->blocks[block].bytes + index * size;
}

static metric_status check_sync(struct merge *merge, const struct part *part, metric_error *error)
{
    struct thumbnail *aligned;
    TRY(ALLOCATE(aligned, merge->count, error));
    for (uint64_t frame = 0; frame < part->inputs[0].track.frames; frame++) {
        const struct thumbnail *thumbnails[1 + METRIC_MAX_ENCODES] = {0};
        for (uint32_t i = 0; i < merge->count; i++) {
            if (frame < part->inputs[i].track.frames)
                thumbnails[i] =
                    memcpy(&aligned[i], item_of(part, PART_THUMBNAILS + i, frame, sizeof *aligned),
                           sizeof *aligned);
        }
        metric_sync_check_add(merge->sync_check, thumbnails);
    }
    free(aligned);
    return METRIC_OK;
}

static void add_track(struct track *whole, const struct track *shard, const struct log *log)
{
    if (shard->input.damaged && !whole->input.damaged)
        metric_warn(log, "%s is damaged or truncated; some frames may be missing or wrong",
                    whole->input.name);
    whole->input.damaged |= shard->input.damaged;
    whole->frames += shard->frames;
    whole->coded_bytes = shard->frames ? shard->coded_bytes : whole->coded_bytes;
    whole->coded_frames = shard->frames ? shard->coded_frames : whole->coded_frames;
    // The last part has counted the frames.
    whole->length = shard->length;
    whole->length_known = true;
}

static metric_status add_part(struct merge *merge, const struct part *part, metric_error *error)
{
    struct table *table = &merge->table;
    for (size_t row = 0; row < part->rows; row++) {
        double seconds;
        memcpy(&seconds, item_of(part, PART_SECONDS, row, sizeof seconds), sizeof seconds);
        TRY(metric_table_add_time(table, seconds, error));
        metric_table_add_scores(
            table, item_of(part, PART_SCORES, row, sizeof(double) * table_stride(table)));
    }
    for (size_t t = 0; t < totals_value_count(&merge->totals); t++) {
        struct metric_total total;
        memcpy(&total, item_of(part, PART_TOTALS, t, sizeof total), sizeof total);
        total_add(&merge->totals.values[t], total);
    }
    for (uint32_t i = 0; i < merge->count; i++)
        add_track(&merge->tracks[i], &part->inputs[i].track, &merge->options->log);
    if (part->inputs[0].track.frames)
        TRY(add_devices(&merge->devices, part, error));
    merge->seconds += part->seconds;
    return check_sync(merge, part, error);
}

static metric_status add_named_part(struct merge *merge, const struct named_part *named,
                                    metric_error *error)
{
    TRY(metric_options_poll(merge->options, error));
    if (named->part.loaded)
        return add_part(merge, &named->part, error);
    struct part part;
    metric_status status = metric_part_load(&part, named->path, NULL, error);
    if (status == METRIC_OK &&
        (part.checksum != named->part.checksum || !json_equal(part.header, named->part.header)))
        status = FAIL(error, METRIC_ERR_PART, "%s has changed during the merge", named->path);
    if (status == METRIC_OK)
        status = add_part(merge, &part, error);
    metric_part_free(&part);
    return status;
}

// Gives the warnings that a whole run would, in the same order.
static metric_status add_parts(struct merge *merge, metric_error *error)
{
    const struct part *first = &merge->parts.all[0].part;
    const struct log *log = &merge->options->log;
    metric_options_show_progress(merge->options, 0, 0);
    metric_preparation_announce(merge->tracks, merge->count, first->chroma, log);
    metric_requests_announce(merge->models,
                             first->no_prediction ? 0 : (uint32_t)json_array_size(first->models),
                             first->subsample, &first->format, log);
    TRY(metric_sync_check_create(merge->tracks, merge->count, log, &merge->sync_check, error));
    for (uint32_t p = 0; p < merge->parts.count; p++)
        TRY(add_named_part(merge, &merge->parts.all[p], error));
    for (uint32_t i = 0; i < merge->count; i++) {
        if (!merge->tracks[i].frames)
            return FAIL(error, METRIC_ERR_PART, "the parts hold no frame of %s",
                        merge->tracks[i].input.name);
    }
    metric_sync_check_finish(merge->sync_check);
    metric_tracks_compare_lengths(merge->tracks, merge->count, log);
    return metric_merge_aggregates(&merge->parts, merge->options, &merge->totals, &merge->table,
                                   error);
}

static metric_status run_merge(struct merge *merge, struct delivery *delivery, metric_error *error)
{
    TRY(metric_parts_gather(&merge->parts, merge->options, error));
    TRY(describe_run(merge, error));
    TRY(open_delivery(merge, delivery, error));
    TRY(add_parts(merge, error));
    const struct part *first = &merge->parts.all[0].part;
    struct result *result = delivery->result;
    result->view.threaded |= first->threaded;
    result->view.frames_per_second =
        merge->seconds > 0 ? (double)merge->tracks[0].frames / merge->seconds : 0;
    metric_result_set_requests(result, merge->models, (uint32_t)json_array_size(first->models),
                               merge->features.items, merge->features.count);
    metric_result_set_devices(result, merge->devices.all, merge->devices.count);
    return metric_result_add_pairs(result, &merge->table, merge->tracks, error);
}

metric_status metric_merge(const struct options *options, struct delivery *delivery,
                           metric_error *error)
{
    struct merge *merge;
    TRY(ALLOCATE(merge, 1, error));
    merge->options = options;
    const metric_status status = run_merge(merge, delivery, error);
    free(merge->sync_check);
    metric_totals_free(&merge->totals);
    metric_table_free(&merge->table);
    metric_texts_free(&merge->features);
    free(merge->models);
    free(merge->tracks);
    metric_parts_free(&merge->parts);
    free(merge);
    return status;
}
