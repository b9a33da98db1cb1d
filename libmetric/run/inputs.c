#include "run/inputs.h"

#include "os/clock.h"
#include "result/names.h"
#include "run/preparation.h"

#include <stdlib.h>

// A pipe may never end, so the frames that were not scored are counted for only so long.
#define PIPE_COUNTING_SECONDS 2.0
#define POLLING_SECONDS 0.05

enum {
    MAX_READER_THREADS = 8
};

static bool should_stop(void *context)
{
    struct inputs *inputs = context;
    return inputs->closing || metric_options_poll(inputs->options, NULL) != METRIC_OK;
}

static struct reading reading_for(const struct metric_files_params *params, bool is_encode)
{
    const char *filter = is_encode ? params->encode_filter : params->reference_filter;
    return (struct reading){.filter = filter && filter[0] ? filter : NULL,
                            .stream = is_encode ? params->encode_stream : params->reference_stream,
                            .no_film_grain = params->flags & METRIC_FILES_NO_FILM_GRAIN,
                            .semiplanar = params->flags & METRIC_FILES_RAW_SEMIPLANAR,
                            .as_stored = params->flags & METRIC_FILES_AS_STORED};
}

static metric_status open_sources(struct inputs *inputs, const struct log *log, metric_error *error)
{
    const struct metric_files_params *params = &inputs->options->params;
    while (inputs->count <= params->encode_count) {
        const uint32_t i = inputs->count++;
        const char *path = i ? params->encodes[i - 1] : params->reference;
        struct source *source = &inputs->all[i].source;
        TRY(in_context(metric_source_open(source, path, log, &inputs->cancel, error),
                       input_name(path), error));
        source->reading = reading_for(params, i > 0);
        for (uint32_t earlier = 0; !source->stream.seekable && earlier < i; earlier++) {
            if (file_info_is_same(&inputs->all[earlier].source.stream.info, &source->stream.info))
                return FAIL(error, METRIC_ERR_INPUT, "%s is named twice, but can be read only once",
                            source->input.name);
        }
    }
    return METRIC_OK;
}

static metric_status probe_sources(struct inputs *inputs, metric_error *error)
{
    const struct options *options = inputs->options;
    const struct metric_format *raw = options->params.raw.width ? &options->params.raw : NULL;
    struct stream *streams[MAX_INPUTS];
    for (uint32_t i = 0; i < inputs->count; i++)
        streams[i] = &inputs->all[i].source.stream;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct source *source = &inputs->all[i].source;
        source->stream.siblings = streams;
        source->stream.sibling_count = inputs->count;
        const metric_status status =
            metric_source_probe(source, raw, options->device.threads, error);
        source->stream.siblings = NULL;
        source->stream.sibling_count = 0;
        TRY(in_context(status, source->input.name, error));
        inputs->tracks[i].input = source->input;
    }
    return METRIC_OK;
}

metric_status metric_inputs_open(struct inputs *inputs, const struct options *options,
                                 const struct log *log, metric_error *error)
{
    *inputs = (struct inputs){.options = options, .cancel = {should_stop, inputs}};
    inputs->frame_limit = options->params.frame_limit ? options->params.frame_limit : UINT64_MAX;
    TRY(ALLOCATE(inputs->all, 1 + options->params.encode_count, error));
    TRY(ALLOCATE(inputs->tracks, 1 + options->params.encode_count, error));
    TRY(open_sources(inputs, log, error));
    TRY(probe_sources(inputs, error));
    metric_preparation_decide(inputs->tracks, inputs->count, &options->params);
    for (uint32_t i = 1; i < inputs->count; i++)
        inputs->coded[i - 1] = metric_preparation_coded_format(&inputs->tracks[i]);
    inputs->target.format = inputs->tracks[0].preparation.format;
    return METRIC_OK;
}

void metric_inputs_close(struct inputs *inputs)
{
    inputs->closing = true;
    for (uint32_t i = 0; i < inputs->count; i++) {
        metric_reader_stop(&inputs->all[i].reader);
        metric_picture_unref(&inputs->all[i].frame.picture);
        metric_source_close(&inputs->all[i].source);
    }
    metric_target_close(&inputs->target);
    free(inputs->all);
    free(inputs->tracks);
}

metric_status metric_inputs_measure(struct inputs *inputs, metric_error *error)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct source *source = &inputs->all[i].source;
        TRY(in_context(metric_source_measure(source, error), source->input.name, error));
    }
    return METRIC_OK;
}

// The frames that an input should have after its skip, or UINT64_MAX if that is unknown.
static uint64_t estimate_length(const struct inputs *inputs, uint32_t index)
{
    const uint64_t all = inputs->all[index].source.frames;
    return all ? MAX(all - MIN(all, inputs->tracks[index].preparation.skip), 1) : UINT64_MAX;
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

metric_status metric_inputs_start(struct inputs *inputs, metric_device *device, uint32_t planes,
                                  struct read_range range, metric_error *error)
{
    const struct metric_files_params *params = &inputs->options->params;
    struct target *target = &inputs->target;
    const bool chroma = planes & ~METRIC_PLANE_Y && target->format.layout != METRIC_LAYOUT_400;
    target->planes = chroma ? METRIC_PLANES_ALL : METRIC_PLANE_Y;
    TRY(metric_target_open(target, device, inputs->on_gpu, error));
    const uint32_t threads = device ? metric_device_get_info(device)->threads : MAX_READER_THREADS;
    // The readers add the skip to this, so it leaves room.
    const uint64_t end = MIN(MIN(inputs->frame_limit, range.end), INT64_MAX);
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct metric_preparation *preparation = &inputs->tracks[i].preparation;
        const struct reader_params reader = {
            .source = &inputs->all[i].source,
            .target = target,
            .preparation = preparation,
            .scaler = params->scaler,
            .skip = preparation->skip + range.first,
            .limit = end - range.first,
            .seeks = range.seeks,
            .keep_range = params->flags & METRIC_FILES_KEEP_RANGE,
            .threads = MIN((threads + 1) / 2, MAX_READER_THREADS),
        };
        TRY(metric_reader_start(&reader, &inputs->all[i].reader, error));
    }
    return METRIC_OK;
}

void metric_inputs_announce(const struct inputs *inputs)
{
    const struct log *log = &inputs->options->log;
    const struct metric_format *raw = &inputs->options->params.raw;
    metric_preparation_announce(inputs->tracks, inputs->count,
                                inputs->target.planes != METRIC_PLANE_Y, log);
    for (uint32_t i = 0; raw->width && i < inputs->count; i++) {
        const struct metric_input *input = &inputs->tracks[i].input;
        if (!strcmp(input->codec, "y4m") && memcmp(raw, &input->format, sizeof *raw) != 0)
            metric_warn(log, "%s is read as its Y4M header says, not as the raw format given",
                        input->name);
    }
}

metric_status metric_inputs_next(struct inputs *inputs, metric_error *error)
{
    TRY(metric_options_poll(inputs->options, error));
    uint32_t live_encodes = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->all[i];
        metric_picture_unref(&input->frame.picture);
        const metric_status status = metric_reader_take(input->reader, &input->frame, error);
        inputs->pictures[i] = input->frame.picture;
        if (status < 0 || (status == METRIC_END && i == 0))
            return status;
        live_encodes += i && status == METRIC_OK;
    }
    for (uint32_t i = 0; live_encodes && i < inputs->count; i++) {
        const struct reader_frame *frame = &inputs->all[i].frame;
        inputs->tracks[i].frames += frame->picture != NULL;
        inputs->tracks[i].coded_bytes = frame->coded_bytes;
        inputs->tracks[i].coded_frames = frame->coded_frames;
    }
    return live_encodes ? METRIC_OK : METRIC_END;
}

static metric_status find_length(struct inputs *inputs, uint32_t index, double pipe_deadline,
                                 metric_error *error)
{
    const struct input *input = &inputs->all[index];
    struct track *track = &inputs->tracks[index];
    uint64_t found;
    do {
        track->length_known = metric_reader_await_count(input->reader, POLLING_SECONDS, &found);
        TRY(metric_options_poll(inputs->options, error));
        TRY(metric_reader_check_count(input->reader, error));
    } while (!track->length_known &&
             (input->source.stream.seekable || metric_clock_seconds() < pipe_deadline));
    const uint64_t skip = track->preparation.skip;
    track->length = found - MIN(found, skip);
    if (!track->length && track->length_known)
        return FAIL(error, METRIC_ERR_INPUT, "%s has no whole frames%s", track->input.name,
                    skip ? " after those that are skipped" : "");
    return METRIC_OK;
}

metric_status metric_inputs_finish(struct inputs *inputs, bool count_rest, metric_error *error)
{
    for (uint32_t i = 0; count_rest && i < inputs->count; i++)
        metric_reader_start_counting(inputs->all[i].reader);
    const double pipe_deadline = metric_clock_seconds() + PIPE_COUNTING_SECONDS;
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (count_rest)
            TRY(find_length(inputs, i, pipe_deadline, error));
        inputs->tracks[i].input.damaged = inputs->all[i].source.damaged;
    }
    return METRIC_OK;
}
