#include "score/merge.h"

#include "score/part_header.h"

#include <stdlib.h>
#include <string.h>

static const char *text_at(json_t *list, size_t index)
{
    return json_string_value(json_array_get(list, index));
}

static void describe_requests(const struct part *part, struct settings *settings)
{
    while (settings->model_count)
        model_string_free(&settings->models[--settings->model_count]);
    settings->models =
        reallocate(settings->models, json_array_size(part->models), sizeof *settings->models);
    while (settings->model_count < json_array_size(part->models)) {
        struct model_string *model = &settings->models[settings->model_count];
        *model = (struct model_string){0};
        part_header_model(json_array_get(part->models, settings->model_count++), &model->text,
                          &model->params.name, &model->params.version);
    }
    settings->features.count = 0;
    for (size_t f = 0; f < json_array_size(part->features); f++)
        words_add(&settings->features, text_at(part->features, f));
    settings->subsample = part->subsample;
    settings->no_prediction = part->no_prediction;
    settings->threads = MAX(settings->threads, part->threaded);
    settings->encodes.count = 0;
    for (uint32_t i = 1; i < part->input_count; i++)
        words_add(&settings->encodes, part->inputs[i].path);
    settings->input = (struct input_settings){.reference = part->inputs[0].path,
                                              .encodes = settings->encodes.items,
                                              .encode_count = settings->encodes.count};
}

static void describe_inputs(const struct part *part, struct inputs *inputs)
{
    inputs->count = part->input_count;
    inputs->all = allocate(inputs->count, sizeof *inputs->all);
    inputs->target =
        (struct target){part->format, part->chroma ? METRIC_PLANES_ALL : METRIC_PLANE_Y, NULL};
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct part_input *stored = &part->inputs[i];
        struct input *input = &inputs->all[i];
        input->source.path = input_name(stored->path);
        input->source.video = stored->video;
        input->preparation.new_range = stored->new_range;
        input->scaler = stored->scaler;
        input->skip = (uint64_t)stored->skip;
        if (i && !same_size(&stored->video.format, &part->format))
            inputs->coded[i - 1] = stored->video.format;
    }
}

// Each kind of device is named once, however many parts it has scored.
static void note_devices(const struct part *part, struct run *run)
{
    for (size_t d = 0; d < json_array_size(part->devices) && run->roster.count < MAX_DEVICES; d++) {
        struct metric_device_info *device = &run->roster.all[run->roster.count];
        part_header_device(json_array_get(part->devices, d), device);
        const struct metric_device_info *known = run->roster.all;
        while (strcmp(known->name, device->name) != 0 || strcmp(known->driver, device->driver) != 0)
            known++;
        run->roster.count += known == device;
    }
}

void merge_describe(const struct parts *parts, struct run *run)
{
    const struct part *first = &parts->all[0].part;
    describe_requests(first, run->settings);
    run->inputs.settings = &run->settings->input;
    describe_inputs(first, &run->inputs);
    run->table.encodes = run->totals.encodes = first->input_count - 1;
    run->table.step = first->subsample;
    for (size_t o = 0; o < json_array_size(first->keys); o++) {
        struct metric_output key;
        part_header_key(json_array_get(first->keys, o), &key);
        table_add_key(&run->table, &key);
    }
    for (size_t t = 0; t < json_array_size(first->totals); t++)
        totals_add_name(&run->totals, text_at(first->totals, t));
}

static const void *item_of(const struct part *part, size_t block, size_t index, size_t size)
{
    return (const char *)part->blocks[block].bytes + index * size;
}

// Shows the run the part's frames, as if it were reading them.
static void replay_frames(const struct part *part, struct run *run)
{
    for (json_int_t frame = 0; frame < part->inputs[0].frames; frame++) {
        for (uint32_t i = 0; i < part->input_count; i++) {
            struct input *input = &run->inputs.all[i];
            if (frame >= part->inputs[i].frames)
                continue;
            const size_t size = sizeof input->frame.thumbnail;
            memcpy(&input->frame.thumbnail, item_of(part, PART_THUMBNAILS + i, (size_t)frame, size),
                   size);
            input->frame.coded_bytes = (uint64_t)part->inputs[i].coded_bytes;
            input->frame.coded_frames = (uint64_t)part->inputs[i].coded_frames;
            input->taken++;
        }
        slips_add(run->slips);
    }
}

static bool absorb(const struct part *part, struct run *run, metric_error *error)
{
    struct table *table = &run->table;
    for (size_t row = 0; row < part->rows; row++) {
        double seconds;
        memcpy(&seconds, item_of(part, PART_SECONDS, row, sizeof seconds), sizeof seconds);
        if (!table_add_time(table, seconds, error))
            return false;
        table_add_scores(table, item_of(part, PART_SCORES, row,
                                        sizeof(double) * table->encodes * table->outputs));
    }
    for (size_t t = 0; t < (size_t)table->encodes * run->totals.count; t++) {
        struct metric_total total;
        memcpy(&total, item_of(part, PART_TOTALS, t, sizeof total), sizeof total);
        totals_add(&run->totals, t, total);
    }
    for (uint32_t i = 0; i < part->input_count; i++) {
        struct input *input = &run->inputs.all[i];
        if (part->inputs[i].damaged && !atomic_exchange(&input->source.damaged, true))
            warning("%s is damaged or truncated; some frames may be missing or wrong",
                    input->source.path);
        // The last part has counted them.
        input->length = (uint64_t)part->inputs[i].length;
        input->length_known = true;
    }
    replay_frames(part, run);
    if (part->inputs[0].frames)
        note_devices(part, run);
    run->seconds += part->seconds;
    return true;
}

static bool absorb_named(const struct named_part *named, struct run *run, metric_error *error)
{
    if (named->part.loaded)
        return absorb(&named->part, run, error);
    struct part part;
    const bool absorbed =
        part_load(&part, named->path, error) &&
        ((part.checksum == named->part.checksum && json_equal(part.header, named->part.header)) ||
         FAIL(error, "%s has changed during the merge", named->path)) &&
        absorb(&part, run, error);
    part_free(&part);
    return absorbed;
}

bool merge_scores(const struct parts *parts, struct run *run, metric_error *error)
{
    run_announce(run);
    run->slips = slips_create(&run->inputs);
    for (uint32_t p = 0; p < parts->count; p++) {
        if (!absorb_named(&parts->all[p], run, error))
            return false;
    }
    for (uint32_t i = 0; i < run->inputs.count; i++) {
        if (!run->inputs.all[i].taken)
            return FAIL(error, "the parts hold no frame of %s", run->inputs.all[i].source.path);
    }
    run_conclude(run);
    return true;
}
