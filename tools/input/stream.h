// The bytes of a file or a pipe, with a look ahead.
#ifndef TOOLS_INPUT_STREAM_H
#define TOOLS_INPUT_STREAM_H

#include "common/messages.h"

struct stream {
    int fd;
    bool seekable;
    uint64_t start, size; // of a seekable one, within its file
    uint64_t position;    // bytes consumed
    int failure;          // an errno
    int stop_fd;          // a wait ends, as a failure, once this can be read

    uint8_t *held; // read, but not yet consumed
    size_t held_from, held_to, held_capacity;
    bool drained;

    // One writer may feed several pipes, and be stuck on another while this one is awaited. As
    // long as these are set, a wait takes in what they offer.
    struct stream **siblings;
    uint32_t sibling_count;
};

// "-" is standard input. Does not wait for a pipe's writer. Close it even if this fails.
bool stream_open(struct stream *stream, const char *path, int stop_fd, metric_error *error);
void stream_close(struct stream *stream);

// These give less than was asked for only at the end, or on a failure.
size_t stream_peek(struct stream *stream, size_t size, const uint8_t **data);
// With a NULL destination, the bytes are skipped.
size_t stream_read(struct stream *stream, void *to, size_t size);

// For seekable streams. Any thread may read at a position; on a failure it sets errno.
void stream_seek(struct stream *stream, uint64_t position);
bool stream_read_at(const struct stream *stream, void *to, size_t size, uint64_t position);

#endif
