// What gop_scheduler.c shares with gop_segment.c, which decodes its segments.
#ifndef METRIC_MEDIA_GOP_SEGMENT_H
#define METRIC_MEDIA_GOP_SEGMENT_H

#include "media/entry_points.h"
#include "media/gop_scheduler.h"

enum {
    MAX_DECODERS = 16,
    // A decoder that has no other to keep up with stops when this many of its frames wait.
    LONE_FRAMES = 8
};

// Packets or frames, first in and first out.
struct queue {
    struct queue_node *first, *last;
    uint32_t count;
};

// Returns false if memory runs out.
bool metric_queue_push(struct queue *queue, void *item);
// Returns NULL if the queue is empty.
void *metric_queue_pop(struct queue *queue);

// One or more GOPs. The scheduler's lock guards all of it.
struct gop_segment {
    struct gop_segment *next;
    // The times of its key frame and of the next segment's, or AV_NOPTS_VALUE.
    int64_t from, until;
    bool is_first;
    uint64_t expected; // How many of its packets should give a frame.
    struct queue packets, frames;
    // A B-frame is shown before a frame that it was made from, and inherits that frame's damage. So
    // this many of the last frames are held back until a frame of another kind has proved sound.
    uint32_t held;
    bool closed;   // It has been given all its packets.
    bool starving; // Its decoder waits for a packet.
    // METRIC_OK while it is being decoded, and then METRIC_END or the fault that ended it.
    metric_status status;
    metric_error error;
};

struct gop_scheduler {
    struct gop_scheduler_params params;
    AVCodecParameters *video;

    // Only the caller's thread uses these.
    struct entry_points entry_points;
    // An open GOP's leading frames come after its key frame, but need the segment before. So that
    // segment stays open for a while, and is given the key frame if any such frame turns up.
    struct gop_segment *previous;
    AVPacket *key;
    bool ended, fell_behind;
    uint32_t wanted_decoders, thread_count;
    struct thread threads[MAX_DECODERS];

    metric_mutex lock; // It guards the fields below.
    metric_condition for_caller, for_decoders;
    struct gop_segment *head, *unclaimed, *tail;
    uint32_t segment_count, idle_threads, running_threads;
    uint32_t waiting; // The packets and frames in all the queues.
    bool stopping;
};

static inline bool has_frame(const struct gop_segment *segment)
{
    return segment->frames.count > segment->held;
}

// The life of a decoder's thread. It takes the scheduler.
void metric_gop_decode_segments(void *context);

#endif
