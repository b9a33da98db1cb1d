#include "scorer/outbox.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static uint64_t *entry_at(const struct outbox *box, size_t position)
{
    return box->entries + (box->first + position) % box->capacity * box->entry_words;
}

uint64_t *metric_outbox_add(struct outbox *box)
{
    if (box->count == box->capacity) {
        const size_t capacity = MAX(2 * box->capacity, 4);
        const size_t entry_bytes = box->entry_words * sizeof(uint64_t);
        uint64_t *entries = malloc(capacity * entry_bytes);
        if (!entries)
            return NULL;
        for (size_t i = 0; i < box->count; i++)
            memcpy(entries + i * box->entry_words, entry_at(box, i), entry_bytes);
        free(box->entries);
        box->entries = entries;
        box->capacity = capacity;
        box->first = 0;
    }
    return entry_at(box, box->count++);
}

const uint64_t *metric_outbox_take(struct outbox *box)
{
    const uint64_t *entry = entry_at(box, 0);
    box->first = (box->first + 1) % box->capacity;
    box->count--;
    return entry;
}
