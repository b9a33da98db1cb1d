#include "scorer/frame_queue.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static uint64_t *entry_at(const struct frame_queue *queue, size_t position)
{
    assert(queue->first < queue->capacity && position < queue->capacity);
    return queue->entries + (queue->first + position) % queue->capacity * queue->entry_words;
}

uint64_t *metric_frame_queue_push(struct frame_queue *queue)
{
    if (queue->count == queue->capacity) {
        const size_t capacity = MAX(2 * queue->capacity, 4);
        const size_t entry_bytes = queue->entry_words * sizeof(uint64_t);
        uint64_t *entries = malloc(capacity * entry_bytes);
        if (!entries)
            return NULL;
        for (size_t i = 0; i < queue->count; i++)
            memcpy(entries + i * queue->entry_words, entry_at(queue, i), entry_bytes);
        free(queue->entries);
        queue->entries = entries;
        queue->capacity = capacity;
        queue->first = 0;
    }
    return entry_at(queue, queue->count++);
}

const uint64_t *metric_frame_queue_pop(struct frame_queue *queue)
{
    assert(queue->count > 0);
    const uint64_t *entry = entry_at(queue, 0);
    queue->first = (queue->first + 1) % queue->capacity;
    queue->count--;
    return entry;
}
