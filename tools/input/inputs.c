#include "input/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A pipe may never end, so the frames that were not scored are counted for only so long.
#define PIPE_COUNTING_SECONDS 2.0

enum {
    MAX_READERS = 8
};

static bool is_same_pipe(const struct stream *a, const struct stream *b)
{
    struct stat first, second;
    return !a->seekable && !fstat(a->fd, &first) && !fstat(b->fd, &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") != 0 ? path : "standard input";
}

static bool open_streams(struct inputs *inputs, struct stream **streams, metric_error *error)
{
    const struct input_settings *settings = inputs->settings;
    while (inputs->count <= settings->encode_count) {
        const uint32_t i = inputs->count++;
        struct source *source = &inputs->all[i].source;
        const char *path = i ? settings->encodes[i - 1] : settings->reference;
        source->path = input_name(path);
        inputs->all[i].skip = i ? settings->skip_encodes : settings->skip_reference;
        streams[i] = &source->stream;
        if (!stream_open(streams[i], path, inputs->stop_pipe[0], error))
            return FAIL_IN(error, source->path);
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (is_same_pipe(streams[earlier], streams[i]))
                return FAIL(error, "%s is named twice, but can be read only once", source->path);
        }
    }
    return true;
}

bool inputs_open(struct inputs *inputs, const struct input_settings *settings, metric_error *error)
{
    *inputs = (struct inputs){.settings = settings};
    inputs->all = allocate(1 + settings->encode_count, sizeof *inputs->all);
    if (pipe2(inputs->stop_pipe, O_CLOEXEC))
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    inputs->open = true;
    struct stream *streams[1 + METRIC_MAX_ENCODES];
    if (!open_streams(inputs, streams, error))
        return false;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct source *source = &inputs->all[i].source;
        source->stream.siblings = streams;
        source->stream.sibling_count = inputs->count;
        const bool started = source_start(source, settings->raw.width ? &settings->raw : NULL,
                                          settings->threads, error);
        source->stream.siblings = NULL;
        source->stream.sibling_count = 0;
        if (!started)
            return FAIL_IN(error, source->path);
    }
    return inputs_harmonise(inputs, error);
}

bool inputs_measure(struct inputs *inputs, metric_error *error)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct source *source = &inputs->all[i].source;
        if (source->ops->measure && !source->ops->measure(source, error))
            return FAIL_IN(error, source->path);
    }
    return true;
}

uint64_t inputs_expected_frames(const struct inputs *inputs)
{
    uint64_t longest_encode = 0, reference = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->all[i];
        const uint64_t all = input->source.video.frames;
        const uint64_t frames = all ? MAX(all - MIN(all, input->skip), 1) : UINT64_MAX;
        reference = i ? reference : frames;
        longest_encode = i ? MAX(longest_encode, frames) : 0;
    }
    const uint64_t limit =
        inputs->settings->frame_limit ? inputs->settings->frame_limit : UINT64_MAX;
    const uint64_t frames = MIN(MIN(reference, longest_encode), limit);
    return frames == UINT64_MAX ? 0 : frames;
}

bool inputs_start(struct inputs *inputs, metric_device *device, uint32_t planes,
                  metric_error *error)
{
    struct target *target = &inputs->target;
    const bool chroma = planes & ~METRIC_PLANE_Y && target->format.layout != METRIC_LAYOUT_400;
    target->planes = chroma ? METRIC_PLANES_ALL : METRIC_PLANE_Y;
    if (device && metric_picture_pool_create(device, &target->format, target->planes, &target->pool,
                                             error) != METRIC_OK)
        return false;
    const uint32_t threads = device ? metric_device_get_info(device)->threads : MAX_READERS;
    const uint32_t limit = inputs->settings->frame_limit;
    const uint64_t end = MIN(limit ? limit : INT64_MAX, inputs->end ? inputs->end : INT64_MAX);
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->all[i];
        input->lane = lane_start(&(struct lane_params){
            .source = &input->source,
            .target = target,
            .preparation = input->preparation,
            .skip = input->skip + inputs->first,
            .limit = end - inputs->first,
            .seeks = inputs->seeks,
            .keep_range = inputs->settings->keep_range,
            .threads = MIN((threads + 1) / 2, MAX_READERS),
        });
    }
    return true;
}

enum step inputs_next(struct inputs *inputs, metric_error *error)
{
    uint32_t live = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->all[i];
        metric_picture_unref(&input->frame.picture);
        const enum step step = lane_take(input->lane, &input->frame, error);
        if (step == STEP_FAILED || (step == STEP_END && i == 0))
            return step;
        if (i) {
            inputs->encodes[i - 1] = input->frame.picture;
            live += step == STEP_FRAME;
        }
    }
    for (uint32_t i = 0; live && i < inputs->count; i++)
        inputs->all[i].taken += inputs->all[i].frame.picture != NULL;
    return live ? STEP_FRAME : STEP_END;
}

bool inputs_count(struct inputs *inputs, metric_error *error)
{
    for (uint32_t i = 0; i < inputs->count; i++)
        lane_start_counting(inputs->all[i].lane);
    const double deadline = seconds_now() + PIPE_COUNTING_SECONDS;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->all[i];
        uint64_t found = lane_count(input->lane, &input->length_known);
        while (!input->length_known &&
               (input->source.stream.seekable || seconds_now() < deadline)) {
            usleep(200);
            found = lane_count(input->lane, &input->length_known);
        }
        input->length = found - MIN(found, input->skip);
        if (!input->length && input->length_known)
            return FAIL(error, "%s has no whole frames%s", input->source.path,
                        input->skip ? " after those that are skipped" : "");
    }
    return true;
}

void inputs_compare_lengths(struct inputs *inputs)
{
    const struct input *reference = &inputs->all[0];
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->all[i];
        input->mismatched = input->source.damaged || reference->source.damaged;
        if (input->length == reference->length)
            continue;
        input->mismatched = true;
        warning("%s has %s%" PRIu64 " frames and %s has %s%" PRIu64 "%s; the first %" PRIu64
                " are scored",
                reference->source.path, reference->length_known ? "" : "at least ",
                reference->length, input->source.path, input->length_known ? "" : "at least ",
                input->length, input->skip || reference->skip ? ", after skipping" : "",
                input->taken);
    }
}

bool inputs_finish(struct inputs *inputs, metric_error *error)
{
    if (!inputs_count(inputs, error))
        return false;
    inputs_compare_lengths(inputs);
    return true;
}

static void stop_reading(struct inputs *inputs)
{
    if (!inputs->open)
        return;
    inputs->open = false;
    // Closing this end wakes every thread that waits for a pipe.
    close(inputs->stop_pipe[1]);
    for (uint32_t i = 0; i < inputs->count; i++) {
        lane_stop(&inputs->all[i].lane);
        metric_picture_unref(&inputs->all[i].frame.picture);
        source_close(&inputs->all[i].source);
    }
    close(inputs->stop_pipe[0]);
    metric_picture_pool_destroy(&inputs->target.pool);
}

void inputs_close(struct inputs *inputs)
{
    stop_reading(inputs);
    free(inputs->all);
    inputs->all = NULL;
}
