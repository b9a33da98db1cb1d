// The scorer joins the parts: send, executors, sums, finish and models, receive.
#ifndef METRIC_SCORER_SCORER_H
#define METRIC_SCORER_SCORER_H

#include "plan/executor.h"
#include "scorer/frame_queue.h"
#include "scorer/maps.h"
#include "scorer/outputs.h"
#include "scorer/totals.h"

// Holds one frame from the time it is sent until no later frame needs it as a neighbour.
struct ring_entry {
    struct frame frame;
    uint64_t position;
    double *scores; // outputs.count for each encode
    const metric_scorer *scorer;
    struct task finish;     // an item for each encode
    uint64_t known;         // positions from this one on count as beyond the clip
    notice_counts *notices; // `finish` counts its notices here.
};

// The frames since the last restart.
struct range {
    uint64_t first_position, first_index;
    bool ended;
    _Atomic uint64_t ends[METRIC_MAX_ENCODES]; // positions; UINT64_MAX until an encode ends
};

// Only the caller's thread moves frames on; workers just run the items of tasks. A frame's
// position counts all that the scorer was ever sent; its index is its place in its clip.
struct metric_scorer {
    metric_device *device;
    struct plan plan;
    struct outputs outputs;
    struct maps maps;
    uint32_t subsample, flags;
    uint32_t planes;            // A mask of the planes that the features read.
    struct executor *cpu, *gpu; // either can be NULL
    // The CPU reads the pictures, so those that lie on the GPU must be downloaded.
    bool reads_on_host;
    metric_picture_pool *planar; // for the pictures that have to be adapted

    struct ring_entry *ring;
    uint64_t *ring_sums;
    uint32_t ring_size;
    // These count the frames that have reached each stage, so each is at most the one before it.
    uint64_t sent, measured, finishing, scored;
    uint64_t released; // frames whose pictures have been let go
    struct range range;

    double *values;         // outputs.value_count for each thread
    uint8_t *finish_memory; // plan.finish_memory for each thread
    notice_counts *notices; // for each instance; then again, for frames that are only peeked at

    struct metric_total *totals;
    char total_name[SUM_NAME_CAPACITY];
    double *aggregates; // outputs.aggregate_count for each encode
    // An entry is a frame's index, its scores, its maps, then its sums if they are kept.
    struct frame_queue finished;
    struct metric_frame received, peeked;

    metric_status failure; // once set, it is the answer to every call
    metric_error cause;
};

// The functions below describe a failure in self->cause.

// scorer.c: if no GPU is at work, marks every output as computed on the CPU.
void metric_scorer_note_backend(metric_scorer *self);

// adapt.c: returns a new reference to the picture, or to a copy that the executors can read.
metric_status metric_scorer_adapt(metric_scorer *self, metric_picture *picture,
                                  metric_picture **adapted);

// flow.c
void metric_scorer_finish_item(void *context, uint32_t item, uint32_t thread);
void metric_scorer_begin_range(metric_scorer *self, uint64_t first_index);
// With NULL for `encodes` the reference stands in for them; a single NULL also ends that encode.
metric_status metric_scorer_enqueue(metric_scorer *self, metric_picture *reference,
                                    metric_picture *const encodes[], bool is_context);
// Scores all frames, as the last of their clip.
metric_status metric_scorer_drain(metric_scorer *self);
// Scores a frame as if the clip ended now. Sets *entry to NULL if the frame is already final, has
// not been sent, or is not to be scored.
metric_status metric_scorer_peek_entry(metric_scorer *self, uint64_t index,
                                       const struct ring_entry **entry);
metric_status metric_scorer_fill_queue(metric_scorer *self, bool wait);

static inline size_t scorer_score_count(const metric_scorer *self)
{
    return (size_t)self->plan.encodes * self->outputs.count;
}

// Returns how many frames before its own a frame may need, for their sums or their pictures.
static inline uint32_t scorer_frames_kept(const metric_scorer *self)
{
    return MAX(self->plan.max_age, METRIC_MAX_REACH);
}

// Returns the index in its clip of the next frame to be sent.
static inline uint64_t scorer_next_index(const metric_scorer *self)
{
    return self->range.first_index + (self->sent - self->range.first_position);
}

#endif
