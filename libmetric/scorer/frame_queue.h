// Finished frames that wait to be received: a ring that grows if the caller lets it fill.
#ifndef METRIC_SCORER_FRAME_QUEUE_H
#define METRIC_SCORER_FRAME_QUEUE_H

#include <stddef.h>
#include <stdint.h>

struct frame_queue {
    uint64_t *entries;
    size_t entry_words, capacity, first, count;
};

// Appends an entry for the caller to fill. Returns NULL if memory runs out.
uint64_t *metric_frame_queue_push(struct frame_queue *queue);
// Removes the first entry, which stays readable until the next push. The queue must not be empty.
const uint64_t *metric_frame_queue_pop(struct frame_queue *queue);

#endif
