#include "input/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 20,
    MAX_HELD_BYTES = 256 << 20,
    PATIENCE_MS = 100
};

bool stream_open(struct stream *stream, const char *path, int stop_fd, metric_error *error)
{
    *stream = (struct stream){.stop_fd = stop_fd};
    stream->fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                        : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat facts;
    if (stream->fd < 0 || fstat(stream->fd, &facts))
        return FAIL(error, "cannot open it: %s", strerror(errno));
    if (S_ISDIR(facts.st_mode))
        return FAIL(error, "it is a folder, not a file");
    stream->seekable = S_ISREG(facts.st_mode);
    if (stream->seekable) {
        const off_t start = lseek(stream->fd, 0, SEEK_CUR);
        stream->start = (uint64_t)MIN(MAX(start, 0), facts.st_size);
        stream->size = (uint64_t)facts.st_size - stream->start;
    }
#ifdef F_SETPIPE_SZ
    // Fewer, larger reads; where this is refused, the usual size works too.
    if (S_ISFIFO(facts.st_mode))
        fcntl(stream->fd, F_SETPIPE_SZ, CHUNK_BYTES);
#endif
    return true;
}

void stream_close(struct stream *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    free(stream->held);
    *stream = (struct stream){.fd = -1};
}

static size_t held_size(const struct stream *stream)
{
    return stream->held_to - stream->held_from;
}

static uint8_t *room_for(struct stream *stream, size_t size)
{
    if (stream->held && stream->held_from) {
        memmove(stream->held, stream->held + stream->held_from, held_size(stream));
        stream->held_to -= stream->held_from;
        stream->held_from = 0;
    }
    if (stream->held_to + size > stream->held_capacity) {
        stream->held_capacity = 2 * (stream->held_to + size);
        stream->held = reallocate(stream->held, stream->held_capacity, 1);
    }
    return stream->held + stream->held_to;
}

// One call to the system, for the bytes after those that are held.
static size_t fetch(struct stream *stream, void *to, size_t size)
{
    const off_t at = (off_t)(stream->start + stream->position + held_size(stream));
    const ssize_t got =
        stream->seekable ? pread(stream->fd, to, size, at) : read(stream->fd, to, size);
    if (got < 0 && errno != EAGAIN && errno != EINTR)
        stream->failure = errno;
    stream->drained = got == 0 || stream->failure;
    return (size_t)MAX(got, 0);
}

static void hold_more(struct stream *stream, size_t size)
{
    const size_t got = fetch(stream, room_for(stream, size), size);
    stream->held_to += got;
}

// False once no more will come.
static bool await_bytes(struct stream *stream)
{
    for (bool patient = stream->sibling_count; !stream->seekable && !stream->drained;
         patient = false) {
        struct pollfd waits[2 + 1 + METRIC_MAX_ENCODES] = {{stream->fd, POLLIN, 0},
                                                           {stream->stop_fd, POLLIN, 0}};
        const uint32_t others = patient ? 0 : stream->sibling_count;
        for (uint32_t i = 0; i < others; i++) {
            const struct stream *other = stream->siblings[i];
            const bool open = other != stream && !other->seekable && !other->drained;
            waits[2 + i] = (struct pollfd){
                open && held_size(other) < MAX_HELD_BYTES ? other->fd : -1, POLLIN, 0};
        }
        const int ready = poll(waits, 2 + others, patient ? PATIENCE_MS : -1);
        if ((ready < 0 && errno != EINTR) || waits[1].revents) {
            stream->failure = ready < 0 ? errno : ECANCELED;
            stream->drained = true;
        }
        if (waits[0].revents)
            break;
        for (uint32_t i = 0; i < others; i++) {
            if (waits[2 + i].revents)
                hold_more(stream->siblings[i], CHUNK_BYTES);
        }
    }
    return !stream->drained;
}

size_t stream_peek(struct stream *stream, size_t size, const uint8_t **data)
{
    if (!stream->held)
        room_for(stream, 1);
    while (held_size(stream) < size && await_bytes(stream))
        hold_more(stream, size - held_size(stream));
    *data = stream->held + stream->held_from;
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
    size = fetch(stream, room_for(stream, size), size);
    stream->position += size;
    return size;
}

size_t stream_read(struct stream *stream, void *to, size_t size)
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

void stream_seek(struct stream *stream, uint64_t position)
{
    stream->position = position;
    stream->held_from = stream->held_to = 0;
    stream->drained = stream->failure;
}

bool stream_read_at(const struct stream *stream, void *to, size_t size, uint64_t position)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(stream->fd, (uint8_t *)to + done, size - done,
                                  (off_t)(stream->start + position + done));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(got, 0);
    }
    return true;
}
