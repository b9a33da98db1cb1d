// Reads a part's header, and trusts nothing in it. Members that it does not know are passed over.
#include "base/json_load.h"
#include "result/names.h"
#include "run/part.h"

#include <metric/files.h>

#include <errno.h>

// Returns the position among the NULL-terminated choices, or -1.
static int find_name(const char *const choices[], const char *name)
{
    for (int i = 0; choices[i]; i++) {
        if (!strcmp(choices[i], name))
            return i;
    }
    return -1;
}

static bool within(json_int_t value, json_int_t least, uint64_t most)
{
    return value >= least && value <= (json_int_t)most;
}

// A codec's and a scaler's name enter messages and reports as they are, so they must be plain
// words.
static bool is_word(const char *text)
{
    return !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.")];
}

static bool read_format(json_t *item, struct metric_format *format)
{
    json_int_t width, height, depth;
    const char *layout;
    if (json_unpack(item, "{sI sI sI ss}", "width", &width, "height", &height, "depth", &depth,
                    "layout", &layout))
        return false;
    const int index = find_name(metric_layout_names, layout);
    *format =
        (struct metric_format){(uint32_t)width, (uint32_t)height, (uint32_t)depth, (uint32_t)index};
    return within(width, 1, METRIC_MAX_SIDE) && within(height, 1, METRIC_MAX_SIDE) &&
           within(depth, 8, 16) && index >= 0;
}

static bool read_video(json_t *item, const struct part *part, bool is_encode, struct track *track)
{
    struct metric_input *input = &track->input;
    json_t *format, *scaler_item;
    const char *range_name, *new_range_name;
    json_int_t skip;
    int rotated, hdr;
    if (json_unpack(item, "{ss so ss sb sb sI so ss}", "codec", &input->codec, "format", &format,
                    "range", &range_name, "rotated", &rotated, "hdr", &hdr, "skip", &skip, "scaler",
                    &scaler_item, "new_range", &new_range_name) ||
        !read_format(format, &input->format))
        return false;
    const int range = find_name(metric_range_names, range_name),
              new_range = find_name(metric_range_names, new_range_name);
    const char *scaler = json_string_value(scaler_item);
    input->colour.range = (uint32_t)range;
    input->rotated = rotated;
    input->hdr = hdr;
    track->preparation = (struct metric_preparation){.format = part->format,
                                                     .scaler = scaler,
                                                     .skip = (uint64_t)skip,
                                                     .new_range = (uint32_t)new_range};
    if (!metric_part_read_preparation(item, is_encode, track))
        return false;
    struct metric_format own = cropped_format(input, &track->preparation);
    own.height *= MAX(track->preparation.background_count, 1U);
    return range >= 0 && new_range >= 0 && is_word(input->codec) && skip >= 0 &&
           (scaler ? is_word(scaler) : same_size(&own, &part->format));
}

static bool read_input(json_t *item, struct part_input *input)
{
    struct track *track = &input->track;
    json_int_t frames, coded_bytes, coded_frames, length;
    int damaged;
    if (json_unpack(item, "{ss sF sI sI sI sI sb sI sI sI}", "path", &track->input.path, "rate",
                    &track->input.frame_rate, "read_from", &input->read_from, "frames", &frames,
                    "first_seam", &input->first_seam, "next_seam", &input->next_seam, "damaged",
                    &damaged, "coded_bytes", &coded_bytes, "coded_frames", &coded_frames, "length",
                    &length))
        return false;
    track->input.name = input_name(track->input.path);
    track->input.damaged = damaged;
    track->input.doubtful = json_is_true(json_object_get(item, "doubtful"));
    track->frames = (uint64_t)frames;
    track->coded = (struct coded_data){(uint64_t)coded_bytes, (uint64_t)coded_frames};
    track->length = (uint64_t)length;
    return within(frames, 0, PART_MAX_FRAMES) && coded_bytes >= 0 && coded_frames >= 0 &&
           length >= 0 && metric_part_read_tags(item, track);
}

static bool read_inputs(struct part *part, json_t *inputs, json_t *videos)
{
    const size_t count = json_array_size(inputs);
    if (count < 2 || count > 1 + METRIC_MAX_ENCODES || json_array_size(videos) != count ||
        json_array_size(json_object_get(part->job, "files")) != count)
        return false;
    part->input_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        if (!read_video(json_array_get(videos, i), part, i > 0, &part->inputs[i].track) ||
            !read_input(json_array_get(inputs, i), &part->inputs[i]) ||
            part->inputs[i].track.frames > part->inputs[0].track.frames)
            return false;
    }
    json_t *positions = json_object_get(part->job, "encodes");
    for (size_t e = 0; e + 1 < count; e++) {
        const json_int_t position =
            positions ? json_integer_value(json_array_get(positions, e)) : (json_int_t)e;
        if (!within(position, 0, METRIC_MAX_ENCODES - 1))
            return false;
        part->inputs[1 + e].track.position = (uint32_t)position;
    }
    const uint64_t frames = part->inputs[0].track.frames, step = part->subsample;
    part->rows = (part->begin + frames + step - 1) / step - (part->begin + step - 1) / step;
    return frames <= part->end - part->begin;
}

bool metric_part_implies_lower_is_better(const struct metric_output *key)
{
    static const char *const features[] = {"cambi", "speed_chroma", "speed_temporal", NULL};
    return key->feature && (find_name(features, key->feature) >= 0 ||
                            (!strcmp(key->feature, "psnr") && !strncmp(key->name, "mse_", 4)));
}

bool metric_part_read_key(json_t *item, struct metric_output *key)
{
    json_t *feature;
    *key = (struct metric_output){.size = sizeof *key};
    if (json_unpack(item, "{ss so si}", "name", &key->name, "feature", &feature, "model",
                    &key->model))
        return false;
    key->feature = json_string_value(feature);
    const json_t *stated = json_object_get(item, "lower_is_better");
    key->lower_is_better = stated ? json_is_true(stated) : metric_part_implies_lower_is_better(key);
    return true;
}

bool metric_part_read_setting(json_t *item, struct table_setting *read)
{
    struct metric_setting *setting = &read->setting;
    *read = (struct table_setting){.setting.size = sizeof *setting};
    return !json_unpack(item, "[isss]", &read->encode, &setting->feature, &setting->name,
                        &setting->value);
}

bool metric_part_read_device(json_t *item, struct metric_device_info *device)
{
    const char *backend, *name, *driver;
    *device = (struct metric_device_info){.size = sizeof *device};
    if (json_unpack(item, "{ss ss ss si s[ii]}", "backend", &backend, "name", &name, "driver",
                    &driver, "threads", &device->threads, "vulkan", &device->vulkan_major,
                    &device->vulkan_minor))
        return false;
    device->backend = strcmp(backend, "cpu") != 0 ? METRIC_BACKEND_VULKAN : METRIC_BACKEND_CPU;
    snprintf(device->name, sizeof device->name, "%s", name);
    snprintf(device->driver, sizeof device->driver, "%s", driver);
    return true;
}

bool metric_part_read_model(json_t *item, struct metric_model_info *model)
{
    return !json_unpack(item, "{ss ss ss}", "text", &model->text, "name", &model->name, "label",
                        &model->label);
}

static bool are_texts(json_t *list)
{
    bool fit = json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        fit &= json_is_string(json_array_get(list, i));
    return fit;
}

static metric_status check_lengths(const struct part *part, size_t header_bytes,
                                   metric_error *error)
{
    json_t *const lists[] = {part->models,     part->features, part->keys,    part->totals,
                             part->aggregates, part->devices,  part->settings};
    bool fit = header_bytes <= PART_MAX_HEADER_BYTES;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        fit &= json_array_size(lists[i]) <= PART_MAX_ITEMS;
    return fit ? METRIC_OK
               : FAIL(error, METRIC_ERR_PART, "the limits are %d bytes, and %d items in a list",
                      PART_MAX_HEADER_BYTES, PART_MAX_ITEMS);
}

static bool check_lists(const struct part *part)
{
    bool fit = are_texts(part->features) && are_texts(part->totals) &&
               are_texts(part->aggregates) && json_array_size(part->totals) &&
               json_array_size(part->keys) && json_array_size(part->devices);
    for (size_t i = 0; i < json_array_size(part->keys); i++) {
        struct metric_output key;
        fit &= metric_part_read_key(json_array_get(part->keys, i), &key) &&
               key.model < (int)json_array_size(part->models);
    }
    for (size_t i = 0; i < json_array_size(part->settings); i++)
        fit &=
            metric_part_read_setting(json_array_get(part->settings, i), &(struct table_setting){0});
    for (size_t i = 0; i < json_array_size(part->devices); i++)
        fit &= metric_part_read_device(json_array_get(part->devices, i),
                                       &(struct metric_device_info){0});
    for (size_t i = 0; i < json_array_size(part->models); i++)
        fit &=
            metric_part_read_model(json_array_get(part->models, i), &(struct metric_model_info){0});
    return fit;
}

static metric_status read_header(struct part *part, size_t size, metric_error *error)
{
    json_error_t cause;
    json_t *inputs, *videos, *format;
    json_int_t index, count, frames, subsample;
    int threaded, chroma, no_prediction, as_libvmaf;
    if (json_unpack_ex(part->header, &cause, 0, "{ss sI so so so so so sF sb sb}", "made_by",
                       &part->made_by, "shard", &index, "job", &part->job, "inputs", &inputs,
                       "model_strings", &part->models, "aggregates", &part->aggregates, "devices",
                       &part->devices, "seconds", &part->seconds, "threaded", &threaded, "chroma",
                       &chroma) ||
        json_unpack_ex(part->job, &cause, 0, "{sI sI so so so sI sb sb so so}", "shards", &count,
                       "frames", &frames, "videos", &videos, "format", &format, "features",
                       &part->features, "subsample", &subsample, "no_prediction", &no_prediction,
                       "as_libvmaf", &as_libvmaf, "keys", &part->keys, "totals", &part->totals))
        return FAIL(error, METRIC_ERR_PART, "%s", cause.text);
    if (!within(count, 1, METRIC_MAX_SHARDS) || !within(index, 0, (uint64_t)count - 1) ||
        !within(frames, 0, PART_MAX_FRAMES) || !within(subsample, 1, UINT32_MAX) ||
        !read_format(format, &part->format))
        return FAIL(error, METRIC_ERR_PART, "a number is out of range");
    part->plugins = json_object_get(part->header, "plugins");
    part->settings = json_object_get(part->header, "settings");
    part->stills = json_is_true(json_object_get(part->header, "stills"));
    part->index = (uint32_t)index;
    part->count = (uint32_t)count;
    part->subsample = (uint32_t)subsample;
    part->threaded = threaded;
    part->chroma = chroma;
    part->no_prediction = no_prediction;
    part->lenient = as_libvmaf;
    metric_part_range(part->index, part->count, (uint64_t)frames, &part->begin, &part->end);
    TRY(check_lengths(part, size, error));
    TRY(ALLOCATE(part->inputs, MIN(json_array_size(inputs), 1 + METRIC_MAX_ENCODES), error));
    if (!read_inputs(part, inputs, videos))
        return FAIL(error, METRIC_ERR_PART, "its inputs are wrong");
    return check_lists(part) ? METRIC_OK
                             : FAIL(error, METRIC_ERR_PART, "one of its lists is wrong");
}

static metric_status check_extent(const char *text, size_t size, metric_error *error)
{
    const struct json_extent extent = metric_json_measure(text, size);
    if (extent.depth > PART_MAX_HEADER_DEPTH)
        return FAIL(error, METRIC_ERR_PART, "it is nested deeper than the limit of %d levels",
                    PART_MAX_HEADER_DEPTH);
    if (extent.values > PART_MAX_HEADER_VALUES)
        return FAIL(error, METRIC_ERR_PART,
                    "it is over the limit of %d values; a list may have %d items",
                    PART_MAX_HEADER_VALUES, PART_MAX_ITEMS);
    return METRIC_OK;
}

metric_status metric_part_parse_header(struct part *part, const char *text, size_t size,
                                       metric_error *error)
{
    json_error_t cause;
    TRY(check_extent(text, size, error));
    TRY(metric_json_load(text, size, JSON_REJECT_DUPLICATES, &part->header, &cause, error));
    if (!part->header)
        return FAIL(error, METRIC_ERR_PART, "%s", cause.text);
    // Unpacking allocates too, and a lack of memory must not pass for a damaged part.
    errno = 0;
    const metric_status status = read_header(part, size, error);
    return status != METRIC_OK && errno == ENOMEM ? FAIL_MEMORY(error) : status;
}
