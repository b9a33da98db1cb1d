#include "run/inputs.h"

#include "os/clock.h"
#include "result/names.h"
#include "run/announce.h"
#include "run/decoders.h"
#include "run/pairing.h"

#include <stdlib.h>

// A pipe or a filter graph may never end, so the frames that were not scored are counted for only
// so long.
#define PIPE_COUNTING_SECONDS 2.0
#define POLLING_SECONDS 0.05

enum {
    MAX_READER_THREADS = 8
};

metric_status metric_inputs_reopen(const struct options *options, const struct track tracks[],
                                   uint32_t count, struct inputs **inputs, metric_error *error)
{
    static const struct log silent = {0};
    TRY(ALLOCATE(*inputs, 1, error));
    struct inputs *self = *inputs;
    self->options = options;
    self->count = count;
    self->frame_limit = UINT64_MAX;
    self->target.format = tracks[0].preparation.format;
    for (uint32_t i = 0; i < count; i++) {
        self->tracks[i] = tracks[i];
        TRY(metric_run_input_open(options, tracks[i].input.path, &silent, &self->all[i], error));
        TRY(metric_run_input_probe(self->all, i + 1, i, error));
    }
    return METRIC_OK;
}

void metric_inputs_close(struct inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++)
        metric_run_input_close(&inputs->all[i]);
    metric_hardware_close(&inputs->hardware);
    metric_target_close(&inputs->target);
}

void metric_inputs_destroy(struct inputs **inputs)
{
    if (!*inputs)
        return;
    metric_inputs_close(*inputs);
    metric_texts_free(&(*inputs)->features);
    free(*inputs);
    *inputs = NULL;
}

metric_status metric_inputs_measure(struct inputs *inputs, metric_error *error)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct source *source = &inputs->all[i]->source;
        TRY(in_context(metric_source_measure(source, error), source->input.name, error));
    }
    return METRIC_OK;
}

// The frames that an input should give, or UINT64_MAX if that is unknown.
static uint64_t estimate_length(const struct inputs *inputs, uint32_t index)
{
    const uint64_t all = inputs->all[index]->source.frames;
    return all ? MAX(metric_pairing_length(&inputs->tracks[index].preparation, all), 1)
               : UINT64_MAX;
}

uint64_t metric_inputs_expected_frames(const struct inputs *inputs)
{
    uint64_t longest_encode = 0;
    for (uint32_t i = 1; i < inputs->count; i++)
        longest_encode = MAX(longest_encode, estimate_length(inputs, i));
    const uint64_t frames =
        MIN(MIN(estimate_length(inputs, 0), longest_encode), inputs->frame_limit);
    return frames == UINT64_MAX ? 0 : frames;
}

bool metric_inputs_suit_gpu(const struct inputs *inputs)
{
    bool suit = false;
    for (const struct track *track = inputs->tracks; track < inputs->tracks + inputs->count;
         track++) {
        const struct metric_preparation *preparation = &track->preparation;
        suit |= strcmp(track->input.codec, "y4m") != 0 && strcmp(track->input.codec, "raw") != 0;
        suit |= preparation->new_range || preparation->crop.width ||
                memcmp(&track->input.format, &preparation->format, sizeof preparation->format) != 0;
    }
    return suit;
}

static metric_status start_reader(struct inputs *inputs, uint32_t index, uint32_t threads,
                                  struct read_range range, metric_error *error)
{
    const struct metric_files_params *params = &inputs->options->params;
    const struct metric_preparation *preparation = &inputs->tracks[index].preparation;
    struct input *input = inputs->all[index];
    const uint64_t end = MIN(inputs->frame_limit, range.end);
    const uint64_t end_in_file =
        end == UINT64_MAX ? INT64_MAX : metric_pairing_frame(preparation, end - 1) + 1;
    input->next_frame = metric_pairing_frame(preparation, range.first);
    // The last frame that an encode skips is read too, to learn how much data the skipped ones
    // took.
    input->next_frame -= index && !range.first && input->next_frame;
    const struct reader_params reader = {
        .source = &input->source,
        .target = &inputs->target,
        .preparation = preparation,
        .scaler = params->scaler,
        .skip = input->next_frame,
        .limit = end_in_file - input->next_frame,
        .seeks = range.seeks,
        .keep_range = params->flags & METRIC_FILES_AS_STORED,
        .threads = input->source.input.image ? 1 : MIN((threads + 1) / 2, MAX_READER_THREADS),
    };
    return metric_reader_start(&reader, &input->reader, error);
}

metric_status metric_inputs_start(struct inputs *inputs, metric_device *device, uint32_t planes,
                                  struct read_range range, metric_error *error)
{
    struct target *target = &inputs->target;
    const bool chroma = planes & ~METRIC_PLANE_Y && target->format.layout != METRIC_LAYOUT_400;
    target->planes = chroma ? METRIC_PLANES_ALL : METRIC_PLANE_Y;
    inputs->gpu.log = &inputs->options->log;
    TRY(metric_target_open(target, device, inputs->gpu, error));
    metric_decoders_assign(inputs, range);
    const uint32_t threads = device ? metric_device_get_info(device)->threads : MAX_READER_THREADS;
    inputs->next_index = range.first;
    for (uint32_t i = 0; i < inputs->count; i++)
        TRY(start_reader(inputs, i, threads, range, error));
    return METRIC_OK;
}

void metric_inputs_announce(const struct inputs *inputs)
{
    const struct log *log = &inputs->options->log;
    const struct metric_format *raw = &inputs->options->params.raw;
    // What is done to YUV does not touch the scores of a ladder that is only for maps.
    if (!inputs->tracks[1].is_for_maps_only)
        metric_announce_preparation(inputs->tracks, inputs->count,
                                    inputs->target.planes != METRIC_PLANE_Y, log);
    for (uint32_t i = 0; raw->width && i < inputs->count; i++) {
        const struct metric_input *input = &inputs->tracks[i].input;
        if (!strcmp(input->codec, "y4m") && memcmp(raw, &input->format, sizeof *raw) != 0)
            metric_warn(log, "%s is read as its Y4M header says, not as the raw format given",
                        input->name);
    }
}

metric_status metric_inputs_advance(struct inputs *inputs, uint32_t input, uint64_t index,
                                    metric_error *error)
{
    struct input *self = inputs->all[input];
    struct track *track = &inputs->tracks[input];
    const uint64_t wanted = metric_pairing_frame(&track->preparation, index);
    for (; self->next_frame <= wanted; self->next_frame++) {
        metric_picture_unref(&self->frame.picture);
        TRY(metric_reader_take(self->reader, &self->frame, error));
        if (!index && self->next_frame < wanted)
            track->skipped = (struct coded_data){self->frame.coded_bytes, self->frame.coded_frames};
    }
    return METRIC_OK;
}

metric_status metric_inputs_next(struct inputs *inputs, metric_error *error)
{
    TRY(metric_options_poll(inputs->options, error));
    uint32_t live_encodes = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const metric_status status = metric_inputs_advance(inputs, i, inputs->next_index, error);
        inputs->pictures[i] = inputs->all[i]->frame.picture;
        if (status < 0 || (status == METRIC_END && i == 0))
            return status;
        live_encodes += i && status == METRIC_OK;
    }
    for (uint32_t i = 0; live_encodes && i < inputs->count; i++) {
        const struct reader_frame *frame = &inputs->all[i]->frame;
        if (!frame->picture)
            continue;
        inputs->tracks[i].frames++;
        inputs->tracks[i].coded = (struct coded_data){frame->coded_bytes, frame->coded_frames};
    }
    inputs->next_index += live_encodes > 0;
    return live_encodes ? METRIC_OK : METRIC_END;
}

void metric_inputs_start_counting(struct inputs *inputs)
{
    if (inputs->all[0]->source.stream.tee)
        metric_tee_follow(inputs->all[0]->source.stream.tee);
    for (uint32_t i = 0; i < inputs->count; i++)
        metric_reader_start_counting(inputs->all[i]->reader);
}

static metric_status find_length(struct inputs *inputs, uint32_t index, double pipe_deadline,
                                 metric_error *error)
{
    const struct input *input = inputs->all[index];
    struct track *track = &inputs->tracks[index];
    uint64_t found;
    bool may_be_endless;
    do {
        track->length_known = metric_reader_await_count(input->reader, POLLING_SECONDS, &found);
        TRY(metric_options_poll(inputs->options, error));
        TRY(metric_reader_check_count(input->reader, error));
        track->length = metric_pairing_length(&track->preparation, found);
        // A slow graph is waited for until it is clear that it gives more than was scored.
        may_be_endless = !input->source.stream.seekable ||
                         (input->source.reading.filter && track->length > inputs->next_index + 1);
    } while (!track->length_known && (!may_be_endless || metric_clock_seconds() < pipe_deadline));
    if (!track->length && track->length_known)
        return FAIL(error, METRIC_ERR_INPUT, "%s has no whole frames%s", track->input.name,
                    track->preparation.skip ? " after those that are skipped" : "");
    return METRIC_OK;
}

metric_status metric_inputs_finish(struct inputs *inputs, bool counting, metric_error *error)
{
    const double pipe_deadline = metric_clock_seconds() + PIPE_COUNTING_SECONDS;
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (counting)
            TRY(find_length(inputs, i, pipe_deadline, error));
        inputs->tracks[i].input.damaged = inputs->all[i]->source.damaged;
        inputs->tracks[i].input.doubtful |= inputs->all[i]->source.input.doubtful;
        inputs->tracks[i].input.decoder = inputs->all[i]->source.decoder;
    }
    return METRIC_OK;
}
