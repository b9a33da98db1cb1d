#include "media/tee.h"

#include "base/memory.h"
#include "os/input.h"
#include "os/thread.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_READ_BYTES = 1 << 20
};

struct tee {
    metric_mutex lock; // It guards this struct and its readers.
    struct tee_reader *readers;
    bool sealed, ended;
    uint8_t *held;
    size_t size, capacity;
    uint64_t start; // The position in the pipe of the first byte that is held.
};

struct tee_reader {
    struct tee *tee;
    struct tee_reader *next;
    uint64_t position;
    bool follows;
};

metric_status metric_tee_create(struct tee_reader **reader, metric_error *error)
{
    struct tee *tee;
    TRY(ALLOCATE(tee, 1, error));
    if (ALLOCATE(*reader, 1, error) != METRIC_OK) {
        free(tee);
        return METRIC_ERR_MEMORY;
    }
    metric_mutex_init(&tee->lock);
    tee->readers = *reader;
    (*reader)->tee = tee;
    return METRIC_OK;
}

metric_status metric_tee_add(struct tee_reader *other, struct tee_reader **reader,
                             metric_error *error)
{
    struct tee *tee = other->tee;
    TRY(ALLOCATE(*reader, 1, error));
    metric_mutex_lock(&tee->lock);
    assert(!tee->sealed);
    **reader = (struct tee_reader){.tee = tee, .next = tee->readers};
    tee->readers = *reader;
    metric_mutex_unlock(&tee->lock);
    return METRIC_OK;
}

void metric_tee_seal(struct tee_reader *reader)
{
    metric_mutex_lock(&reader->tee->lock);
    reader->tee->sealed = true;
    metric_mutex_unlock(&reader->tee->lock);
}

void metric_tee_follow(struct tee_reader *reader)
{
    metric_mutex_lock(&reader->tee->lock);
    reader->follows = true;
    metric_mutex_unlock(&reader->tee->lock);
}

void metric_tee_close(struct tee_reader **reader)
{
    if (!*reader)
        return;
    struct tee *tee = (*reader)->tee;
    metric_mutex_lock(&tee->lock);
    struct tee_reader **link = &tee->readers;
    while (*link != *reader)
        link = &(*link)->next;
    *link = (*reader)->next;
    const bool was_last = !tee->readers;
    metric_mutex_unlock(&tee->lock);
    free(*reader);
    *reader = NULL;
    if (!was_last)
        return;
    metric_mutex_destroy(&tee->lock);
    free(tee->held);
    free(tee);
}

static enum tee_state state_of(const struct tee_reader *reader)
{
    const struct tee *tee = reader->tee;
    if (reader->position < tee->start + tee->size || tee->ended)
        return TEE_READY;
    for (const struct tee_reader *other = tee->readers; reader->follows && other;
         other = other->next) {
        if (!other->follows)
            return TEE_FOLLOWING;
    }
    return TEE_NEEDS_PIPE;
}

enum tee_state metric_tee_state(struct tee_reader *reader)
{
    metric_mutex_lock(&reader->tee->lock);
    const enum tee_state state = state_of(reader);
    metric_mutex_unlock(&reader->tee->lock);
    return state;
}

// Drops the bytes that every reader has had, once they are the greater part.
static void drop_consumed(struct tee *tee)
{
    uint64_t slowest = tee->start + tee->size;
    for (const struct tee_reader *reader = tee->readers; reader; reader = reader->next)
        slowest = MIN(slowest, reader->position);
    const size_t consumed = (size_t)(slowest - tee->start);
    if (!tee->sealed || !consumed || consumed < tee->size / 2)
        return;
    tee->size -= consumed;
    memmove(tee->held, tee->held + consumed, tee->size);
    tee->start = slowest;
}

static int read_pipe(struct tee *tee, int descriptor, size_t size)
{
    // Another reader may have emptied the pipe since this one waited for it.
    bool ready = false;
    int cause = metric_input_wait(&descriptor, &ready, 1, 0);
    if (cause || !ready)
        return cause;
    drop_consumed(tee);
    if (tee->size + size > tee->capacity) {
        if (RESIZE(tee->held, 2 * (tee->size + size), NULL) != METRIC_OK)
            return ENOMEM;
        tee->capacity = 2 * (tee->size + size);
    }
    size_t got;
    cause = metric_input_read(descriptor, tee->held + tee->size, size, &got);
    tee->size += got;
    tee->ended = !cause && !got;
    return cause;
}

int metric_tee_read(struct tee_reader *reader, int descriptor, void *to, size_t size, size_t *got)
{
    struct tee *tee = reader->tee;
    metric_mutex_lock(&tee->lock);
    int cause = state_of(reader) == TEE_NEEDS_PIPE
                    ? read_pipe(tee, descriptor, MIN(size, MAX_READ_BYTES))
                    : 0;
    *got = cause ? 0 : (size_t)MIN(size, tee->start + tee->size - reader->position);
    if (*got)
        memcpy(to, tee->held + (reader->position - tee->start), *got);
    reader->position += *got;
    cause = cause || *got || tee->ended ? cause : EAGAIN;
    metric_mutex_unlock(&tee->lock);
    return cause;
}
