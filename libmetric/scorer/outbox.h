// Finished frames that wait to be received: a ring that grows if the caller lets it fill.
#ifndef METRIC_SCORER_OUTBOX_H
#define METRIC_SCORER_OUTBOX_H

#include <stddef.h>
#include <stdint.h>

struct outbox {
    uint64_t *entries;
    size_t entry_words, capacity, first, count;
};

// The new last entry, or NULL if memory runs out.
uint64_t *metric_outbox_add(struct outbox *box);
// Removes the first entry, which stays readable until the next is added.
const uint64_t *metric_outbox_take(struct outbox *box);

#endif
