// The bytes of a file or a pipe, which can be looked at before they are consumed.
#ifndef METRIC_MEDIA_STREAM_H
#define METRIC_MEDIA_STREAM_H

#include "base/memory.h"
#include "media/segments.h"
#include "media/tee.h"
#include "os/path.h"

// How a caller ends a wait. The function is called on any thread. A NULL pointer never cancels.
struct cancel {
    bool (*requested)(void *context);
    void *context;
};

static inline bool cancel_requested(const struct cancel *cancel)
{
    return cancel && cancel->requested && cancel->requested(cancel->context);
}

struct stream {
    const char *path;
    int descriptor;
    struct segments *segments; // If there are any, the bytes are theirs and not the descriptor's.
    bool is_open;              // Whether it owns the descriptor, the segments and the tee.
    struct file_info info;
    bool seekable;
    uint64_t start, size; // The part of its file that a seekable stream covers.
    uint64_t position;    // How many bytes have been consumed.
    int failure;          // The errno that ended the stream, or 0.
    bool drained;         // Whether the system has no more bytes to give.

    struct tee_reader *tee;  // If set, the pipe is shared with other streams.
    struct stream *moved_to; // If set, that stream reads the pipe in place of this one.

    const struct cancel *cancel;
    double next_cancel_check; // The clock's time at which a wait asks `cancel` again.

    uint8_t *held; // These bytes have been read from the system, but not yet consumed.
    size_t held_from, held_to, held_capacity;

    // One writer may feed several pipes, and be stuck on another while we wait for this one. As
    // long as these are set, a wait also buffers what the other pipes offer. The list may include
    // this stream, and has at most 1 + METRIC_MAX_ENCODES entries.
    struct stream **siblings;
    uint32_t sibling_count;
};

// "-" is standard input. This does not wait for a pipe's writer. `path` must outlive the stream.
// Close it even if this fails.
metric_status metric_stream_open(struct stream *stream, const char *path,
                                 const struct cancel *cancel, metric_error *error);
// Gives a second stream over the bytes of a seekable one, from their start. It needs no closing as
// long as it never peeks.
struct stream metric_stream_borrow(const struct stream *file);
// Takes the segments over, and gives their bytes from now on. The stream must be an open file's.
void metric_stream_use_segments(struct stream *stream, struct segments *segments);
// Moves an open stream. `from` still names its tee and stands for it in a list of siblings. If it
// is seekable, `from` can also be read as a borrowed one.
void metric_stream_move(struct stream *from, struct stream *to);
// A stream of zeros can be closed too.
void metric_stream_close(struct stream *stream);

// These two give less than was asked for only at the end, or on a failure. Reading to NULL skips
// the bytes.
size_t metric_stream_peek(struct stream *stream, size_t size, const uint8_t **data);
size_t metric_stream_read(struct stream *stream, void *to, size_t size);
// Gives METRIC_OK, or explains the stream's failure, which may be a cancellation.
metric_status metric_stream_check(const struct stream *stream, metric_error *error);
// Ends a long loop over the stream with METRIC_ERR_CANCELLED if the caller has asked for that.
metric_status metric_stream_check_cancel(const struct stream *stream, metric_error *error);

// These two need a seekable stream. Any number of threads can read at a position at once.
void metric_stream_seek(struct stream *stream, uint64_t position);
metric_status metric_stream_read_at(const struct stream *stream, void *to, size_t size,
                                    uint64_t position, metric_error *error);

#endif
