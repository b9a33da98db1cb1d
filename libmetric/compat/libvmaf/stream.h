// Feeds a context's pictures to a scorer, and stores its scores. libvmaf allows what one scorer
// does not: gaps in the indices, and new requests at any time. These, and a move to the GPU, end
// one range of pictures and start another, which changes no score.
#ifndef METRIC_COMPAT_LIBVMAF_STREAM_H
#define METRIC_COMPAT_LIBVMAF_STREAM_H

#include "compat/libvmaf/picture.h"
#include "compat/libvmaf/placement.h"
#include "compat/libvmaf/requests.h"
#include "compat/libvmaf/scores.h"

// A feature needs at most the sums of two earlier frames, which each look back two more.
enum {
    RECENT_PAIRS = 4
};

struct pair {
    metric_picture *reference, *encode;
};

void metric_vmaf_pair_release(struct pair *pair);

// A stage is one scorer. A new request or device needs a new stage.
struct stage {
    metric_scorer *scorer;
    metric_device *device;   // The stage borrows this.
    struct column **columns; // Each of the scorer's outputs has one.
    uint32_t request_count;
    uint32_t before, after; // The scorer needs this many pairs of context on each side.
};

struct stream {
    struct requests requests;
    struct placement placement;
    struct scores scores;
    bool threaded;
    struct metric_format format; // This is zeros before the first pair.
    struct stage stage;
    struct shared_pool shared;
    uint64_t next;                    // This index would continue the range.
    uint64_t received;                // The range's frames before this one are stored.
    struct pair recent[RECENT_PAIRS]; // These are next - 1, next - 2 and so on, or NULLs.
};

int metric_vmaf_stream_init(struct stream *stream, const VmafConfiguration *config);
void metric_vmaf_stream_free(struct stream *stream);

enum {
    STREAM_EARLY = 1
};

// The pictures are borrowed. Returns STREAM_EARLY, and does not take them, if a feature needs the
// pairs in order and this one's turn is yet to come.
int metric_vmaf_stream_read(struct stream *stream, struct pair pair, unsigned index);
int metric_vmaf_stream_flush(struct stream *stream);
bool metric_vmaf_stream_measures(const struct stream *stream, const struct column *column);
// Waits for, and stores, all that is final up to this index.
int metric_vmaf_stream_settle(struct stream *stream, unsigned index);

#endif
