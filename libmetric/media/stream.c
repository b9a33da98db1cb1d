#include "media/stream.h"

#include "os/clock.h"
#include "os/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 20,
    MAX_HELD_BYTES = 256 << 20,
    WAIT_MS = 50,  // A wait for a pipe checks for cancellation this often.
    FOLLOW_MS = 2, // A stream that follows others through a shared pipe looks for bytes this often.
    SOLE_WAITS = 2 // A pipe must be silent for this many waits before its siblings are buffered.
};
_Static_assert(2 + METRIC_MAX_ENCODES <= INPUT_MAX_WAITS, "one wait must cover all the siblings");

static metric_status fail_to_read(int cause, metric_error *error)
{
    const metric_status status = cause == ECANCELED ? METRIC_ERR_CANCELLED
                                 : cause == ENOMEM  ? METRIC_ERR_MEMORY
                                                    : METRIC_ERR_INPUT;
    return FAIL(error, status, "cannot read it: %s", strerror(cause));
}

metric_status metric_stream_check(const struct stream *stream, metric_error *error)
{
    return stream->failure ? fail_to_read(stream->failure, error) : METRIC_OK;
}

metric_status metric_stream_check_cancel(const struct stream *stream, metric_error *error)
{
    return cancel_requested(stream->cancel) ? fail_to_read(ECANCELED, error) : METRIC_OK;
}

static void record_failure(struct stream *stream, int cause)
{
    stream->failure = cause;
    stream->drained = true;
}

metric_status metric_stream_open(struct stream *stream, const char *path,
                                 const struct cancel *cancel, metric_error *error)
{
    *stream = (struct stream){.path = path, .cancel = cancel};
    int cause = metric_input_open(path, &stream->descriptor);
    stream->is_open = !cause;
    if (!cause)
        cause = metric_descriptor_info(stream->descriptor, &stream->info);
    if (cause)
        return FAIL(error, METRIC_ERR_INPUT, "cannot open it: %s", strerror(cause));
    if (stream->info.kind == FILE_FOLDER)
        return FAIL(error, METRIC_ERR_INPUT, "it is a folder, not a file");
    stream->seekable = stream->info.kind == FILE_REGULAR;
    if (stream->seekable) {
        const uint64_t offset = metric_input_offset(stream->descriptor);
        stream->start = MIN(offset, stream->info.size);
        stream->size = stream->info.size - stream->start;
    }
    // A larger pipe needs fewer reads.
    if (stream->info.kind == FILE_PIPE)
        metric_input_grow_pipe(stream->descriptor, CHUNK_BYTES);
    return METRIC_OK;
}

struct stream metric_stream_borrow(const struct stream *file)
{
    return (struct stream){.path = file->path,
                           .descriptor = file->descriptor,
                           .segments = file->segments,
                           .seekable = true,
                           .start = file->start,
                           .size = file->size,
                           .cancel = file->cancel};
}

void metric_stream_use_segments(struct stream *stream, struct segments *segments)
{
    stream->segments = segments;
    stream->size = segments->size;
    metric_stream_seek(stream, 0);
}

void metric_stream_move(struct stream *from, struct stream *to)
{
    *to = *from;
    *from = metric_stream_borrow(to);
    from->seekable = to->seekable;
    from->info = to->info;
    from->tee = to->tee;
    from->moved_to = to;
}

void metric_stream_close(struct stream *stream)
{
    if (stream->is_open) {
        metric_input_close(stream->descriptor);
        metric_segments_destroy(&stream->segments);
        metric_tee_close(&stream->tee);
    }
    free(stream->held);
    *stream = (struct stream){0};
}

static size_t held_size(const struct stream *stream)
{
    return stream->held_to - stream->held_from;
}

// Makes room for `size` bytes after the held ones. If memory runs out, the stream fails.
static uint8_t *room_for(struct stream *stream, size_t size)
{
    if (stream->held && stream->held_from) {
        memmove(stream->held, stream->held + stream->held_from, held_size(stream));
        stream->held_to -= stream->held_from;
        stream->held_from = 0;
    }
    if (stream->held_to + size > stream->held_capacity) {
        const size_t capacity = 2 * (stream->held_to + size);
        if (RESIZE(stream->held, capacity, NULL) != METRIC_OK) {
            record_failure(stream, ENOMEM);
            return NULL;
        }
        stream->held_capacity = capacity;
    }
    return stream->held + stream->held_to;
}

static int read_file_at(const struct stream *stream, void *to, size_t size, uint64_t position,
                        size_t *got)
{
    return stream->segments
               ? metric_segments_read_at(stream->segments, to, size, position, got)
               : metric_input_read_at(stream->descriptor, to, size, stream->start + position, got);
}

// Reads the bytes that follow the held ones, with one call to the system.
static size_t fetch(struct stream *stream, void *to, size_t size)
{
    const uint64_t position = stream->position + held_size(stream);
    size_t got;
    const int cause = stream->seekable ? read_file_at(stream, to, size, position, &got)
                      : stream->tee
                          ? metric_tee_read(stream->tee, stream->descriptor, to, size, &got)
                          : metric_input_read(stream->descriptor, to, size, &got);
    if (cause && cause != EAGAIN)
        stream->failure = cause;
    stream->drained = (!cause && !got) || stream->failure;
    return got;
}

static void hold_more(struct stream *stream, size_t size)
{
    uint8_t *room = room_for(stream, size);
    if (room)
        stream->held_to += fetch(stream, room, size);
}

// The caller's function may be slow, so a busy pipe does not call it for every read.
static bool is_cancelled(struct stream *stream)
{
    const double now = metric_clock_seconds();
    if (now < stream->next_cancel_check)
        return false;
    stream->next_cancel_check = now + WAIT_MS / 1000.0;
    return cancel_requested(stream->cancel);
}

// Bytes that were buffered in a stream that has moved would be lost.
static struct stream *sibling_at(const struct stream *stream, uint32_t index)
{
    struct stream *sibling = stream->siblings[index];
    return sibling->moved_to ? sibling->moved_to : sibling;
}

// Waits until a read will not block. Returns false if no more bytes will come.
static bool await_bytes(struct stream *stream)
{
    for (uint64_t waits = 0; !stream->seekable && !stream->drained; waits++) {
        const enum tee_state state = stream->tee ? metric_tee_state(stream->tee) : TEE_NEEDS_PIPE;
        if (state == TEE_READY)
            break;
        int descriptors[2 + METRIC_MAX_ENCODES] = {state == TEE_FOLLOWING ? -1
                                                                          : stream->descriptor};
        bool ready[2 + METRIC_MAX_ENCODES] = {false};
        const uint32_t others = waits < SOLE_WAITS ? 0 : stream->sibling_count;
        for (uint32_t i = 0; i < others; i++) {
            const struct stream *other = sibling_at(stream, i);
            const bool flowing = other != stream && !other->seekable && !other->drained;
            descriptors[1 + i] =
                flowing && held_size(other) < MAX_HELD_BYTES ? other->descriptor : -1;
        }
        const int cause = is_cancelled(stream)
                              ? ECANCELED
                              : metric_input_wait(descriptors, ready, 1 + others,
                                                  state == TEE_FOLLOWING ? FOLLOW_MS : WAIT_MS);
        if (cause)
            record_failure(stream, cause);
        if (ready[0])
            break;
        for (uint32_t i = 0; i < others; i++) {
            if (!ready[1 + i])
                continue;
            hold_more(sibling_at(stream, i), CHUNK_BYTES);
            // The writer would stay stuck on that pipe, and this wait would never end.
            if (sibling_at(stream, i)->failure == ENOMEM)
                record_failure(stream, ENOMEM);
        }
    }
    return !stream->drained;
}

size_t metric_stream_peek(struct stream *stream, size_t size, const uint8_t **data)
{
    while (held_size(stream) < size && await_bytes(stream))
        hold_more(stream, size - held_size(stream));
    *data = stream->held ? stream->held + stream->held_from : (const uint8_t *)"";
    return MIN(held_size(stream), size);
}

static size_t skip(struct stream *stream, size_t size)
{
    if (stream->seekable) {
        size = MIN(size, stream->size - MIN(stream->position, stream->size));
        stream->position += size;
        return size;
    }
    if (!await_bytes(stream))
        return 0;
    size = MIN(size, CHUNK_BYTES);
    uint8_t *room = room_for(stream, size);
    size = room ? fetch(stream, room, size) : 0;
    stream->position += size;
    return size;
}

size_t metric_stream_read(struct stream *stream, void *to, size_t size)
{
    size_t done = MIN(held_size(stream), size);
    if (to && done)
        memcpy(to, stream->held + stream->held_from, done);
    stream->held_from += done;
    stream->position += done;
    if (!to && stream->seekable)
        return done + skip(stream, size - done);
    while (!to && done < size && !stream->drained)
        done += skip(stream, size - done);
    while (to && done < size && await_bytes(stream)) {
        const size_t got = fetch(stream, (uint8_t *)to + done, size - done);
        stream->position += got;
        done += got;
    }
    return done;
}

void metric_stream_seek(struct stream *stream, uint64_t position)
{
    stream->position = position;
    stream->held_from = stream->held_to = 0;
    stream->drained = stream->failure;
}

metric_status metric_stream_read_at(const struct stream *stream, void *to, size_t size,
                                    uint64_t position, metric_error *error)
{
    for (size_t done = 0, got; done < size; done += got) {
        const int cause =
            read_file_at(stream, (uint8_t *)to + done, size - done, position + done, &got);
        if (!got && cause != EAGAIN)
            return fail_to_read(cause ? cause : ENODATA, error);
    }
    return METRIC_OK;
}
