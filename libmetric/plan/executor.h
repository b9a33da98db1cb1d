// An executor turns pictures into sums, with the CPU's kernels or a GPU's passes.
#ifndef METRIC_PLAN_EXECUTOR_H
#define METRIC_PLAN_EXECUTOR_H

#include "picture/picture.h"
#include "plan/plan.h"

// A frame that has been sent and not yet measured. The scorer keeps it alive until then, with the
// pictures of the earlier frames that it reads.
struct frame {
    uint64_t index; // This is the frame's position in its clip.
    enum frame_use use;
    // aged[n] is the frame n frames earlier, or NULL if there is none. aged[0] is this frame.
    // It is filled as far as the plan's max_age.
    const struct frame *aged[METRIC_MAX_HISTORY];
    metric_picture **pictures; // The reference comes first, then the encodes.
    uint64_t *sums;            // Each encode has plan->sum_count sums.
};

struct executor_params {
    metric_device *device;
    const struct plan *plan;
    struct {
        uint32_t flags, batch, shape, verify;
    } scorer;          // These are copied from the scorer's parameters.
    const void *owner; // This tags the tasks that the executor posts to the workers.
};

// The interface that the CPU and Vulkan executors implement. One thread at a time may call it. An
// executor writes the sums of its own groups only.
struct executor {
    // Queues the next frame in order. Waits if there is no room for it.
    metric_status (*submit)(struct executor *self, struct frame *frame, metric_error *error);
    // Waits until `count` frames are measured, then brings `measured` up to date.
    metric_status (*collect)(struct executor *self, uint64_t count, metric_error *error);
    // Checks that no step wrote outside its buffers. It needs METRIC_SCORER_GUARD, and all frames
    // must have been measured.
    metric_status (*check_guards)(struct executor *self, metric_error *error);
    void (*destroy)(struct executor *self);
    // The number of frames whose sums are complete.
    uint64_t measured;
    uint32_t depth; // The executor wants this many frames in flight.
};

static inline void executor_destroy(struct executor **executor)
{
    if (*executor)
        (*executor)->destroy(*executor);
    *executor = NULL;
}

// Returns a bit for each encode that a step runs for in this frame. A step does not run if it reads
// a frame that is missing, or if the frame's use does not call for it.
static inline uint64_t step_encodes(const struct plan_step *step, const struct frame *frame)
{
    return frame->aged[step->age] && frame->use >= step->least_use ? step->encodes : 0;
}

// Returns the age of the oldest frame that the clip has in a history.
static inline uint32_t history_oldest(const struct plan_buffer *history, const struct frame *frame)
{
    uint32_t age = history->age;
    while (!frame->aged[age])
        age--;
    return age;
}

static inline uint32_t picture_index(enum metric_side side, uint32_t encode)
{
    return side == METRIC_REFERENCE ? 0 : 1 + encode;
}

#endif
