#include "run/merge.h"

#include "base/total.h"
#include "run/announce.h"
#include "run/devices.h"
#include "run/recorder.h"
#include "run/requests.h"
#include "run/sync_check.h"

#include <stdlib.h>
#include <string.h>

// What one section of the parts adds up to. Its texts belong to the first part.
struct merge {
    const struct options *options;
    const struct parts *parts;
    uint32_t section;
    uint32_t count; // Of tracks.
    struct track *tracks;
    struct metric_model_info *models;
    struct texts features;
    struct table table;
    struct totals totals;
    struct sync_check *sync_check;
    struct recorder recorder;
    struct devices_used devices;
    double seconds;
};

static metric_status copy_texts(json_t *list, struct texts *texts, metric_error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(metric_texts_add(texts, json_string_value(json_array_get(list, i)), error));
    return METRIC_OK;
}

static const struct part *first_part(const struct merge *merge)
{
    return part_section(&merge->parts->all[0].part, merge->section);
}

static metric_status copy_settings(json_t *list, struct table *table, metric_error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct table_setting read;
        if (!metric_part_read_setting(json_array_get(list, i), &read))
            return FAIL_MEMORY(error);
        TRY(metric_table_add_setting(table, read.encode, &read.setting, error));
    }
    return METRIC_OK;
}

// Takes from the first part what all of them have in common.
static metric_status describe_run(struct merge *merge, metric_error *error)
{
    const struct part *first = first_part(merge);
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
        merge->tracks[i].position = first->inputs[i].track.position;
        merge->tracks[i].group = first->inputs[i].track.group;
        merge->tracks[i].preparation = first->inputs[i].track.preparation;
    }
    bool read = true;
    for (size_t m = 0; m < json_array_size(first->models); m++) {
        json_t *identity = json_array_get(json_object_get(first->job, "models"), m);
        read &= metric_part_read_model(json_array_get(first->models, m), &merge->models[m]);
        merge->models[m].checksum =
            (uint32_t)json_integer_value(json_object_get(identity, "model"));
    }
    for (uint32_t o = 0; o < table->output_count; o++)
        read &= metric_part_read_key(json_array_get(first->keys, o), &table->outputs[o]);
    if (!read)
        return FAIL_MEMORY(error);
    TRY(copy_settings(first->settings, table, error));
    TRY(copy_texts(first->features, &merge->features, error));
    TRY(copy_texts(first->totals, &merge->totals.names, error));
    return ALLOCATE(merge->totals.values, totals_value_count(&merge->totals), error);
}

static metric_status check_gate(const struct merge *merge, metric_error *error)
{
    // A part without frames names no aggregates.
    struct texts aggregates = {0};
    metric_status status = METRIC_OK;
    for (uint32_t p = 0; status == METRIC_OK && !aggregates.count && p < merge->parts->count; p++)
        status = copy_texts(part_section(&merge->parts->all[p].part, merge->section)->aggregates,
                            &aggregates, error);
    if (status == METRIC_OK)
        status = metric_gate_check(&merge->options->gate, &merge->table, &aggregates, error);
    metric_texts_free(&aggregates);
    return status;
}

static metric_status open_delivery(const struct merge merges[], uint32_t count,
                                   struct delivery *delivery, metric_error *error)
{
    const struct options *options = merges[0].options;
    const struct metric_files_params *params = &options->params;
    const char *encodes[METRIC_MAX_ENCODES], *groups[METRIC_MAX_ENCODES];
    uint32_t encode_count = 0;
    for (const struct merge *merge = merges; merge < merges + count; merge++) {
        for (uint32_t i = 1; i < merge->count; i++, encode_count++) {
            encodes[merge->tracks[i].position] = merge->tracks[i].input.path;
            groups[merge->tracks[i].position] = merge->tracks[i].group;
        }
        TRY(check_gate(merge, error));
    }
    TRY(metric_delivery_name(delivery, options, merges[0].tracks[0].input.path, encodes,
                             encode_count, error));
    for (uint32_t p = 0; p < params->part_count; p++)
        TRY(metric_texts_add(&delivery->read_files, params->parts[p], error));
    for (uint32_t p = 0; p < params->plugin_count; p++)
        TRY(metric_texts_add(&delivery->read_files, params->plugins[p], error));
    TRY(metric_delivery_open(delivery, options, error));
    return metric_decisions_open(&delivery->decisions, options, encodes, groups, encode_count,
                                 error);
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

// Hands each frame to the sync check and to the recorder, as a whole run does.
static metric_status replay_frames(struct merge *merge, const struct part *part,
                                   metric_error *error)
{
    struct thumbnail *aligned;
    TRY(ALLOCATE(aligned, merge->count, error));
    const size_t coded_size = merge->table.encodes * sizeof(struct coded_data);
    const bool has_coded = part->blocks[PART_CODED].size;
    for (uint32_t i = 1; !has_coded && i < merge->count; i++)
        merge->table.coded_unknown |= part->inputs[i].track.coded.frames > 0;
    metric_status status = METRIC_OK;
    for (uint64_t frame = 0; status == METRIC_OK && frame < part->inputs[0].track.frames; frame++) {
        struct coded_data coded[METRIC_MAX_ENCODES] = {0};
        if (has_coded)
            memcpy(coded, item_of(part, PART_CODED, frame, coded_size), coded_size);
        const struct thumbnail *thumbnails[1 + METRIC_MAX_ENCODES] = {0};
        for (uint32_t i = 0; i < merge->count; i++) {
            if (frame < part->inputs[i].track.frames)
                thumbnails[i] =
                    memcpy(&aligned[i], item_of(part, PART_THUMBNAILS + i, frame, sizeof *aligned),
                           sizeof *aligned);
        }
        metric_sync_check_add(merge->sync_check, thumbnails);
        status = metric_recorder_add(&merge->recorder, &merge->table, thumbnails, coded, error);
    }
    free(aligned);
    return status;
}

// A shard without frames has decoded nothing.
static void add_name(const char **whole, const char *shard, const struct track *track)
{
    if (track->frames && *whole && shard && strcmp(*whole, shard) != 0)
        *whole = "mixed";
}

static void add_track(struct track *whole, const struct track *shard, const struct log *log)
{
    if (shard->input.damaged && !whole->input.damaged)
        metric_warn(log, "%s is damaged or truncated; some frames may be missing or wrong",
                    whole->input.name);
    whole->input.damaged |= shard->input.damaged;
    whole->input.doubtful |= shard->input.doubtful;
    add_name(&whole->input.decoder, shard->input.decoder, shard);
    add_name(&whole->input.libav_version, shard->input.libav_version, shard);
    whole->skipped = whole->frames ? whole->skipped : shard->skipped;
    whole->coded = shard->frames ? shard->coded : whole->coded;
    whole->frames += shard->frames;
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
    return replay_frames(merge, part, error);
}

static bool is_same_part(const struct part *part, const struct part *other)
{
    while (part && other && part->checksum == other->checksum &&
           json_equal(part->header, other->header)) {
        part = part->next;
        other = other->next;
    }
    return !part && !other;
}

static metric_status add_named_part(struct merge *merge, const struct named_part *named,
                                    metric_error *error)
{
    TRY(metric_options_poll(merge->options, error));
    if (named->part.loaded)
        return add_part(merge, part_section(&named->part, merge->section), error);
    struct part part;
    metric_status status = metric_part_load(&part, named->path, NULL, error);
    if (status == METRIC_OK && !is_same_part(&part, &named->part))
        status = FAIL(error, METRIC_ERR_PART, "%s has changed during the merge", named->path);
    if (status == METRIC_OK)
        status = add_part(merge, part_section(&part, merge->section), error);
    metric_part_free(&part);
    return status;
}

// Gives the warnings that a whole run would, in the same order.
static metric_status add_parts(struct merge *merge, metric_error *error)
{
    const struct part *first = first_part(merge);
    const struct log *log = &merge->options->log;
    metric_announce_preparation(merge->tracks, merge->count, first->chroma, log);
    if (!first->no_prediction && json_array_size(first->models))
        metric_announce_hdr(merge->tracks, merge->count, log);
    metric_requests_announce(merge->models,
                             first->no_prediction ? 0 : (uint32_t)json_array_size(first->models),
                             first->subsample, &first->format, log);
    TRY(metric_sync_check_create(merge->tracks, merge->count, log, &merge->sync_check, error));
    for (uint32_t p = 0; p < merge->parts->count; p++)
        TRY(add_named_part(merge, &merge->parts->all[p], error));
    for (uint32_t i = 0; i < merge->count; i++) {
        if (!merge->tracks[i].frames)
            return FAIL(error, METRIC_ERR_PART, "the parts hold no frame of %s",
                        merge->tracks[i].input.name);
    }
    metric_sync_check_finish(merge->sync_check);
    TRY(metric_recorder_finish(&merge->recorder, error));
    metric_announce_lengths(merge->tracks, merge->count, log);
    return metric_merge_aggregates(merge->parts, merge->section, merge->options, &merge->totals,
                                   &merge->table, error);
}

// Returns one of the choices of how a file was read, or NULL. The reference is file 0.
static json_t *reading_of(const struct part *part, size_t file, const char *choice)
{
    json_t *item = json_array_get(json_object_get(part->job, "files"), file);
    return json_object_get(json_object_get(item, "reading"), choice);
}

static metric_status merge_sections(struct merge merges[], uint32_t count,
                                    struct delivery *delivery, metric_error *error)
{
    for (uint32_t m = 0; m < count; m++)
        TRY(describe_run(&merges[m], error));
    TRY(open_delivery(merges, count, delivery, error));
    metric_options_show_progress(merges[0].options, 0, 0);
    struct result *result = delivery->result;
    double seconds = 0, longest = 0;
    for (struct merge *merge = merges; merge < merges + count; merge++) {
        TRY(add_parts(merge, error));
        seconds += merge->seconds;
        longest = MAX(longest, (double)merge->tracks[0].frames);
        metric_result_add_devices(result, merge->devices.all, merge->devices.count);
        TRY(metric_result_add_pairs(result, &merge->table, merge->tracks, error));
    }
    const struct part *first = first_part(merges);
    result->view.reference_filter =
        metric_storage_text(&result->storage, json_string_value(reading_of(first, 0, "filter")));
    result->view.encode_filter =
        metric_storage_text(&result->storage, json_string_value(reading_of(first, 1, "filter")));
    result->view.no_film_grain = json_is_true(reading_of(first, 1, "no_film_grain"));
    result->view.threaded |= first->threaded;
    result->view.frames_per_second = seconds > 0 ? longest / seconds : 0;
    metric_result_set_requests(result, merges->models, (uint32_t)json_array_size(first->models),
                               merges->features.items, merges->features.count);
    return METRIC_OK;
}

static metric_status merge_parts(const struct parts *parts, const struct options *options,
                                 struct delivery *delivery, metric_error *error)
{
    const uint32_t count = part_section_count(&parts->all[0].part);
    struct merge *merges;
    TRY(ALLOCATE(merges, count, error));
    for (uint32_t m = 0; m < count; m++) {
        merges[m].options = options;
        merges[m].parts = parts;
        merges[m].section = m;
    }
    const metric_status status = merge_sections(merges, count, delivery, error);
    for (struct merge *merge = merges; merge < merges + count; merge++) {
        free(merge->sync_check);
        free(merge->recorder.finder);
        metric_totals_free(&merge->totals);
        metric_table_free(&merge->table);
        metric_texts_free(&merge->features);
        free(merge->models);
        free(merge->tracks);
    }
    free(merges);
    return status;
}

metric_status metric_merge(const struct options *options, struct delivery *delivery,
                           metric_error *error)
{
    struct parts parts = {0};
    metric_status status = metric_parts_gather(&parts, options, error);
    if (status == METRIC_OK)
        status = merge_parts(&parts, options, delivery, error);
    metric_parts_free(&parts);
    return status;
}
