// The scorer joins the parts: send, executors, sums, finish and models, receive.
#ifndef METRIC_API_SCORER_H
#define METRIC_API_SCORER_H

#include "api/outputs.h"
#include "core/executor.h"

// Finished frames that wait to be received: a ring that grows if the caller lets it fill.
struct outbox {
    uint64_t *entries; // each a frame's index, its scores, then its sums if they are kept
    size_t entry_words, capacity, first, count;
};

struct ring_entry {
    struct frame frame;
    double *scores; // outputs.count for each encode
    const metric_scorer *scorer;
    struct task finish; // an item for each encode
    uint64_t known;     // frames from this one on count as beyond the clip
};

// Only the caller's thread moves frames on; workers just run the items of tasks.
struct metric_scorer {
    metric_device *device;
    struct plan plan;
    struct outputs outputs;
    uint32_t subsample, flags;
    struct executor *cpu, *gpu; // either can be NULL

    struct ring_entry *ring;
    uint32_t ring_size;
    // Frames pass these marks in this order: each is at most the one before it.
    uint64_t sent, measured, finishing, scored;
    uint64_t released; // frames whose pictures have been let go
    bool ended;
    _Atomic uint64_t lengths[METRIC_MAX_ENCODES]; // UINT64_MAX until an encode ends

    double *values;         // outputs.value_count for each thread
    uint8_t *finish_memory; // plan.finish_memory for each thread
    notice_counts *notices; // for each instance

    struct metric_total *totals; // plan.sum_count for each encode
    double *aggregates;          // outputs.aggregate_count for each encode
    struct outbox outbox;
    struct metric_frame received;

    metric_status failure; // once set, it is the answer to every call
    metric_error cause;
};

// In flow.c: an item of a ring entry's task.
void scorer_finish_item(void *context, uint32_t item, uint32_t thread);

#endif
