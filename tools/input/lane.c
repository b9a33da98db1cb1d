#include "input/lane.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

// Frames that are read ahead: enough for every thread, within a limit on memory.
enum {
    MIN_SLOTS = 2,
    MAX_SLOTS = 16,
    MAX_BYTES_AHEAD = 96 << 20
};

struct slot {
    bool ready;
    enum step step;
    struct lane_frame frame;
    metric_error error;
};

struct lane {
    struct lane_params params;
    pthread_t threads[MAX_SLOTS];
    uint32_t thread_count, slot_count;
    atomic_bool changed_format, changed_range;

    pthread_mutex_t source_lock; // held while a frame is found; taken before `lock`
    _Atomic uint64_t found, entry;
    atomic_bool exhausted;

    pthread_mutex_t lock;
    pthread_cond_t slot_freed, slot_ready;
    uint64_t issued, taken;
    bool counting, stopping;
    struct slot slots[MAX_SLOTS];
};

struct workspace {
    void *source;
    struct prepare_workspace prepare;
};

// Stops short of the first frame to give, so that the caller is still right to drop one.
static bool seek_once(struct lane *lane, metric_error *error)
{
    struct source *source = lane->params.source;
    if (!lane->params.seeks || lane->found || lane->params.skip < 2)
        return true;
    uint64_t reached = 0;
    const bool done = source->ops->seek(source, lane->params.skip - 1, &reached, error);
    lane->found = lane->entry = reached;
    return done;
}

// A stream can change its range as it goes. It is scored in the range that it began with.
static struct preparation prepare_for(struct lane *lane, enum range range)
{
    const struct source *source = lane->params.source;
    struct preparation preparation = lane->params.preparation;
    if (!range || range == source->video.range)
        return preparation;
    if (!atomic_exchange(&lane->changed_range, true))
        warning("%s changes to %s range in mid-stream; %s", source->path, range_names[range],
                lane->params.keep_range ? "the samples are compared as they are"
                                        : "each frame is converted as needed");
    if (!lane->params.keep_range)
        preparation.new_range = preparation.new_range ? RANGE_UNKNOWN : source->video.range;
    return preparation;
}

static enum step find_frame(struct lane *lane, const struct target *target, struct ticket *ticket,
                            metric_error *error)
{
    const struct lane_params *params = &lane->params;
    struct source *source = params->source;
    enum step step = STEP_END;
    if (!seek_once(lane, error))
        step = STEP_FAILED;
    else if (lane->found < params->skip + params->limit)
        step = !ticket && source->ops->count
                   ? source->ops->count(source, error)
                   : source->ops->advance(source, target, ticket ? ticket : &(struct ticket){0},
                                          error);
    lane->found += step == STEP_FRAME;
    lane->exhausted = step != STEP_FRAME;
    return step;
}

static bool finish_frame(struct lane *lane, struct ticket *ticket, struct workspace *workspace,
                         struct slot *slot)
{
    const struct lane_params *params = &lane->params;
    struct source *source = params->source;
    if (!source->ops->complete(source, params->target, ticket, &workspace->source, &slot->error))
        return false;
    const struct metric_format *format = metric_picture_format(ticket->picture);
    if (!same_size(format, &source->video.format) && !atomic_exchange(&lane->changed_format, true))
        warning("%s changes its size to %ux%u in mid-stream; each frame is scaled as needed",
                source->path, format->width, format->height);
    const struct preparation preparation = prepare_for(lane, ticket->range);
    if (!prepare_picture(&preparation, params->target, &workspace->prepare, &ticket->picture,
                         &slot->error))
        return false;
    slot->frame.picture = ticket->picture;
    slot->frame.seconds = ticket->seconds;
    slot->frame.coded_bytes = ticket->coded_bytes;
    slot->frame.coded_frames = ticket->coded_frames;
    thumbnail_make(ticket->picture, &slot->frame.thumbnail);
    return true;
}

// Waits for a free slot. NULL if the lane only counts now, or stops; *stop tells which.
static struct slot *claim_slot(struct lane *lane, bool *stop)
{
    pthread_mutex_lock(&lane->lock);
    while (!lane->stopping && !lane->counting && lane->issued - lane->taken == lane->slot_count)
        pthread_cond_wait(&lane->slot_freed, &lane->lock);
    *stop = lane->stopping || lane->exhausted;
    struct slot *slot =
        *stop || lane->counting ? NULL : &lane->slots[lane->issued++ % lane->slot_count];
    pthread_mutex_unlock(&lane->lock);
    return slot;
}

// False when there is no more to do.
static bool work_once(struct lane *lane, struct workspace *workspace)
{
    struct ticket ticket = {0};
    bool stop;
    pthread_mutex_lock(&lane->source_lock);
    struct slot *slot = claim_slot(lane, &stop);
    if (slot) {
        slot->step = STEP_FRAME;
        while (slot->step == STEP_FRAME && lane->found < lane->params.skip)
            slot->step = find_frame(lane, NULL, &(struct ticket){0}, &slot->error);
        if (slot->step == STEP_FRAME)
            slot->step = find_frame(lane, lane->params.target, &ticket, &slot->error);
    } else if (!stop) {
        find_frame(lane, NULL, NULL, &(metric_error){""});
    }
    pthread_mutex_unlock(&lane->source_lock);
    if (!slot)
        return !stop;

    if (slot->step == STEP_FRAME && !finish_frame(lane, &ticket, workspace, slot)) {
        metric_picture_unref(&ticket.picture);
        slot->step = STEP_FAILED;
    }
    pthread_mutex_lock(&lane->lock);
    slot->ready = true;
    const bool awaited = slot == &lane->slots[lane->taken % lane->slot_count];
    pthread_mutex_unlock(&lane->lock);
    if (awaited)
        pthread_cond_signal(&lane->slot_ready);
    return true;
}

static void work(void *context)
{
    struct lane *lane = context;
    struct workspace workspace = {0};
    while (work_once(lane, &workspace))
        ;
    if (workspace.source)
        lane->params.source->ops->free_workspace(workspace.source);
    prepare_workspace_free(&workspace.prepare);
}

struct lane *lane_start(const struct lane_params *params)
{
    struct lane *lane = allocate(1, sizeof *lane);
    lane->params = *params;
    const struct metric_format *format = &params->target->format;
    const size_t planes = params->target->planes == METRIC_PLANE_Y ? 1 : 2;
    const size_t fitting =
        MAX_BYTES_AHEAD / (planes * format->width * format->height * sample_bytes(format));
    lane->slot_count = (uint32_t)MIN(MAX(fitting, MIN_SLOTS), MAX_SLOTS);
    pthread_mutex_init(&lane->source_lock, NULL);
    pthread_mutex_init(&lane->lock, NULL);
    pthread_cond_init(&lane->slot_freed, NULL);
    pthread_cond_init(&lane->slot_ready, NULL);
    while (lane->thread_count < MIN(params->threads, lane->slot_count) &&
           thread_start(&lane->threads[lane->thread_count], work, lane))
        lane->thread_count++;
    return lane;
}

enum step lane_take(struct lane *lane, struct lane_frame *frame, metric_error *error)
{
    if (!lane->thread_count) {
        explain_failure(error, "cannot start a thread to read %s", lane->params.source->path);
        return STEP_FAILED;
    }
    pthread_mutex_lock(&lane->lock);
    struct slot *slot = &lane->slots[lane->taken % lane->slot_count];
    while (!slot->ready)
        pthread_cond_wait(&lane->slot_ready, &lane->lock);
    // The end, or a failure, stays in its slot.
    const enum step step = slot->step;
    if (step == STEP_FRAME) {
        *frame = slot->frame;
        slot->frame.picture = NULL;
        slot->ready = false;
        lane->taken++;
    } else if (step == STEP_FAILED) {
        explain_failure(error, "%s: %s", lane->params.source->path, slot->error.message);
    }
    pthread_mutex_unlock(&lane->lock);
    pthread_cond_signal(&lane->slot_freed);
    return step;
}

static void raise_flag(struct lane *lane, bool *flag)
{
    pthread_mutex_lock(&lane->lock);
    *flag = true;
    pthread_cond_broadcast(&lane->slot_freed);
    pthread_mutex_unlock(&lane->lock);
}

void lane_start_counting(struct lane *lane)
{
    raise_flag(lane, &lane->counting);
}

uint64_t lane_count(struct lane *lane, bool *final)
{
    *final = lane->exhausted;
    return lane->found;
}

uint64_t lane_entry(const struct lane *lane)
{
    return lane->entry;
}

void lane_stop(struct lane **lane)
{
    struct lane *self = *lane;
    *lane = NULL;
    if (!self)
        return;
    raise_flag(self, &self->stopping);
    for (uint32_t t = 0; t < self->thread_count; t++)
        pthread_join(self->threads[t], NULL);
    for (uint32_t s = 0; s < self->slot_count; s++)
        metric_picture_unref(&self->slots[s].frame.picture);
    pthread_cond_destroy(&self->slot_ready);
    pthread_cond_destroy(&self->slot_freed);
    pthread_mutex_destroy(&self->lock);
    pthread_mutex_destroy(&self->source_lock);
    free(self);
}
