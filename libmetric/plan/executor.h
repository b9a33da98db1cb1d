// An executor turns pictures into sums, with the CPU's kernels or a GPU's passes.
#ifndef METRIC_PLAN_EXECUTOR_H
#define METRIC_PLAN_EXECUTOR_H

#include "picture/picture.h"
#include "plan/plan.h"

// A frame in flight. The scorer keeps it, and its older frames' pictures, until it is measured.
struct frame {
    uint64_t index; // in its clip
    enum frame_use use;
    const struct frame *aged[METRIC_MAX_REACH + 1]; // this frame, and those before it, or NULL
    metric_picture **pictures;                      // the reference, then the encodes
    uint64_t *sums;                                 // plan->sum_count for each encode
};

struct executor_params {
    metric_device *device;
    const struct plan *plan;
    struct {
        uint32_t flags, batch, shape, verify;
    } scorer;          // These are copied from the scorer's parameters.
    const void *owner; // This tags the tasks that the executor posts to the workers.
};

// Called by one thread at a time. An executor writes the sums of its own groups only.
struct executor {
    // Frames come in order. Waits if there is no room for another.
    metric_status (*submit)(struct executor *self, struct frame *frame, metric_error *error);
    // Waits until `count` frames are measured, then brings `measured` up to date.
    metric_status (*collect)(struct executor *self, uint64_t count, metric_error *error);
    // With METRIC_SCORER_GUARD, once all frames are measured.
    metric_status (*check_guards)(struct executor *self, metric_error *error);
    void (*destroy)(struct executor *self);
    uint64_t measured;
    uint32_t depth; // The executor wants this many frames in flight.
};

static inline void executor_destroy(struct executor **executor)
{
    if (*executor)
        (*executor)->destroy(*executor);
    *executor = NULL;
}

// A bit for each of a frame's encodes that a step runs for.
static inline uint64_t step_encodes(const struct plan_step *step, const struct frame *frame)
{
    return frame->aged[step->age] && frame->use >= step->least_use ? step->encodes : 0;
}

static inline uint32_t picture_index(enum metric_side side, uint32_t encode)
{
    return side == METRIC_REFERENCE ? 0 : 1 + encode;
}

#endif
