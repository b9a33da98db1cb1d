#include "run/multi_device.h"

#include "media/pictures.h"
#include "os/clock.h"
#include "run/warning_filter.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

// Stretches start short, so that every device soon has work, and then grow, since a device drains
// at the end of each. All of a stretch's pictures may have to wait in memory.
enum {
    MIN_STRETCH = 8,
    MAX_STRETCH = 256,
    MAX_STRETCH_BYTES = 512 << 20
};

struct queued_frame {
    metric_picture *pictures[1 + METRIC_MAX_ENCODES];
    bool as_context;
};

// One device's scorer. Where there are several, each has a thread for the length of a stretch, and
// keeps that stretch's scores until the sender comes round to it again.
struct worker {
    metric_scorer *scorer;
    bool running;
    metric_status status;
    metric_error error;
    double busy_seconds;      // The thread's time in the scorer during this stretch.
    double seconds_per_frame; // Of the last finished stretch. Only the sender uses this.

    struct thread thread;
    metric_mutex lock;
    metric_condition changed;
    struct queued_frame *queue;
    uint32_t queued, capacity;
    bool closed; // No more frames will be queued in this stretch.
    atomic_bool abandoned;
};

struct multi_device {
    struct multi_device_params params;
    uint32_t pictures_per_frame;
    uint32_t before, after; // The frames of context that a stretch needs on each side.
    uint32_t longest;       // The longest stretch that fits in memory.
    uint64_t index;         // Of the next frame.
    uint64_t handover;      // The index of the next stretch's first frame.
    uint32_t turns;         // How many stretches have begun.
    struct worker *current, *previous;
    uint32_t context_due;         // The frames of context that the previous worker has yet to get.
    struct queued_frame *history; // The last `before` frames, each at its index modulo `before`.
    struct warning_filter warnings;
    uint32_t count;
    struct worker workers[];
};

static void hold(struct queued_frame *held, const struct queued_frame *frame, bool as_context)
{
    for (size_t i = 0; i < COUNT_OF(held->pictures); i++)
        held->pictures[i] = frame->pictures[i] ? metric_picture_ref(frame->pictures[i]) : NULL;
    held->as_context = as_context;
}

static void release(struct queued_frame *frame)
{
    for (size_t i = 0; i < COUNT_OF(frame->pictures); i++)
        metric_picture_unref(&frame->pictures[i]);
}

static metric_status send_frame(metric_scorer *scorer, const struct queued_frame *frame,
                                metric_error *error)
{
    return from_core((frame->as_context ? metric_scorer_send_context : metric_scorer_send)(
        scorer, frame->pictures[0], &frame->pictures[1], error));
}

static void run_stretch(void *context)
{
    struct worker *worker = context;
    worker->busy_seconds = 0;
    for (uint32_t done = 0, more = true; more; done++) {
        metric_mutex_lock(&worker->lock);
        while (done == worker->queued && !worker->closed)
            metric_condition_wait(&worker->changed, &worker->lock);
        more = done < worker->queued;
        metric_mutex_unlock(&worker->lock);
        const double started = metric_clock_seconds();
        if (worker->status == METRIC_OK && !worker->abandoned)
            worker->status = more ? send_frame(worker->scorer, &worker->queue[done], &worker->error)
                                  : metric_scorer_flush(worker->scorer, &worker->error);
        worker->busy_seconds += metric_clock_seconds() - started;
        if (more)
            release(&worker->queue[done]);
    }
}

// A NULL frame closes the stretch.
static void enqueue(struct worker *worker, const struct queued_frame *frame, bool as_context)
{
    metric_mutex_lock(&worker->lock);
    assert(!frame || worker->queued < worker->capacity);
    if (frame)
        hold(&worker->queue[worker->queued++], frame, as_context);
    worker->closed = !frame;
    metric_mutex_unlock(&worker->lock);
    metric_condition_signal(&worker->changed);
}

static void join_worker(struct worker *worker)
{
    enqueue(worker, NULL, false);
    metric_thread_join(&worker->thread);
    worker->running = false;
    worker->seconds_per_frame = worker->busy_seconds / MAX(worker->queued, 1);
}

static metric_status take_scores(const struct multi_device *multi, metric_scorer *scorer,
                                 metric_error *error)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(scorer, false, &frame, error)) == METRIC_OK)
        multi->params.take(multi->params.context, scorer, frame);
    if (status == METRIC_END)
        return metric_totals_collect(multi->params.totals, scorer, error);
    return status == METRIC_AGAIN ? METRIC_OK : status;
}

static metric_status finish_stretch(const struct multi_device *multi, struct worker *worker,
                                    metric_error *error)
{
    if (!worker->running)
        return METRIC_OK;
    join_worker(worker);
    if (worker->status != METRIC_OK)
        return FAIL(error, worker->status, "%s", worker->error.message);
    return take_scores(multi, worker->scorer, error);
}

// A slower device gets shorter stretches, so that the others need not wait for it.
static uint32_t choose_length(const struct multi_device *multi, const struct worker *worker,
                              uint32_t round)
{
    double share = 1;
    for (uint32_t w = 0; w < multi->count; w++) {
        const double other = multi->workers[w].seconds_per_frame;
        if (other > 0 && other < worker->seconds_per_frame * share)
            share = other / worker->seconds_per_frame;
    }
    const uint32_t grown = MIN((uint32_t)MIN_STRETCH << MIN(round, 8), multi->longest);
    return MAX(MAX((uint32_t)(grown * share), MIN_STRETCH), multi->before + multi->after);
}

// Gives the next worker a stretch, which begins with `context` frames from the history.
static metric_status begin_stretch(struct multi_device *multi, uint32_t context,
                                   metric_error *error)
{
    assert(context <= multi->index);
    const uint32_t round = multi->turns / multi->count;
    struct worker *worker = multi->current = &multi->workers[multi->turns % multi->count];
    TRY(finish_stretch(multi, worker, error));
    TRY(metric_scorer_restart(worker->scorer, multi->index - context, error));
    if (multi->count == 1)
        return METRIC_OK;
    multi->handover = multi->index + choose_length(multi, worker, round);
    multi->turns++;
    worker->queued = 0;
    worker->closed = false;
    worker->running = metric_thread_start(&worker->thread, run_stretch, worker);
    if (!worker->running)
        return FAIL(error, METRIC_ERR_MEMORY, "cannot start a thread for a device");
    for (uint64_t index = multi->index - context; index < multi->index; index++)
        enqueue(worker, &multi->history[index % multi->before], true);
    return METRIC_OK;
}

metric_status metric_multi_device_start(struct multi_device *multi, uint64_t index,
                                        metric_error *error)
{
    multi->index = index;
    return begin_stretch(multi, 0, error);
}

// The first frames of a stretch are also the context after the stretch before it.
static void complete_previous(struct multi_device *multi, const struct queued_frame *frame)
{
    if (multi->context_due) {
        enqueue(multi->previous, frame, true);
        multi->context_due--;
    }
    if (multi->previous && !multi->context_due) {
        enqueue(multi->previous, NULL, false);
        multi->previous = NULL;
    }
}

metric_status metric_multi_device_send(struct multi_device *multi, metric_picture *const pictures[],
                                       bool as_context, metric_error *error)
{
    struct queued_frame frame = {.as_context = as_context};
    for (uint32_t i = 0; i < multi->pictures_per_frame; i++)
        frame.pictures[i] = pictures[i];
    if (multi->count == 1) {
        TRY(send_frame(multi->current->scorer, &frame, error));
        return take_scores(multi, multi->current->scorer, error);
    }
    if (multi->index >= multi->handover && !as_context) {
        assert(!multi->context_due);
        multi->previous = multi->current;
        multi->context_due = multi->after;
        TRY(begin_stretch(multi, multi->before, error));
    }
    complete_previous(multi, &frame);
    enqueue(multi->current, &frame, as_context);
    if (multi->before) {
        release(&multi->history[multi->index % multi->before]);
        hold(&multi->history[multi->index % multi->before], &frame, true);
    }
    multi->index++;
    return METRIC_OK;
}

metric_status metric_multi_device_finish(struct multi_device *multi, metric_error *error)
{
    if (multi->count == 1) {
        TRY(metric_scorer_flush(multi->current->scorer, error));
        return take_scores(multi, multi->current->scorer, error);
    }
    enqueue(multi->current, NULL, false);
    for (uint32_t w = 0; w < multi->count; w++)
        TRY(finish_stretch(multi, &multi->workers[(multi->turns + w) % multi->count], error));
    return METRIC_OK;
}

static metric_status allocate_queues(struct multi_device *multi, const struct metric_format *format,
                                     metric_error *error)
{
    const metric_scorer *scorer = metric_multi_device_scorer(multi);
    const size_t planes = metric_scorer_planes(scorer) == METRIC_PLANE_Y ? 1 : 2;
    const size_t frame_bytes =
        planes * format->width * format->height * sample_bytes(format) * multi->pictures_per_frame;
    metric_scorer_context(scorer, &multi->before, &multi->after);
    multi->longest = (uint32_t)MIN(MAX_STRETCH_BYTES / frame_bytes, MAX_STRETCH);
    TRY(ALLOCATE(multi->history, multi->before, error));
    for (uint32_t w = 0; multi->count > 1 && w < multi->count; w++) {
        struct worker *worker = &multi->workers[w];
        worker->capacity = MAX_STRETCH + 2 * (multi->before + multi->after) + 1;
        TRY(ALLOCATE(worker->queue, worker->capacity, error));
    }
    return METRIC_OK;
}

metric_status metric_multi_device_create(const struct multi_device_params *params,
                                         struct multi_device **multi, metric_error *error)
{
    const struct devices *devices = params->devices;
    struct multi_device *self = *multi =
        calloc(1, sizeof *self + devices->count * sizeof(struct worker));
    if (!self)
        return FAIL_MEMORY(error);
    self->params = *params;
    self->pictures_per_frame = 1 + params->scorer->encodes;
    metric_warning_filter_init(&self->warnings, params->log);
    struct metric_scorer_params scorer = *params->scorer;
    scorer.warn = devices->count > 1 ? metric_warning_filter_warn : params->log->warn;
    scorer.warn_context = devices->count > 1 ? &self->warnings : params->log->context;
    while (self->count < devices->count) {
        struct worker *worker = &self->workers[self->count];
        metric_mutex_init(&worker->lock);
        metric_condition_init(&worker->changed);
        TRY(from_core(
            metric_scorer_create(devices->all[self->count++], &scorer, &worker->scorer, error)));
    }
    self->warnings.suffix = " (counted in one stretch of the clip, and not said again)";
    return allocate_queues(self, &scorer.format, error);
}

metric_scorer *metric_multi_device_scorer(const struct multi_device *multi)
{
    return multi->workers[0].scorer;
}

void metric_multi_device_destroy(struct multi_device **multi)
{
    struct multi_device *self = *multi;
    *multi = NULL;
    if (!self)
        return;
    for (struct worker *worker = self->workers; worker < self->workers + self->count; worker++) {
        worker->abandoned = true;
        if (worker->running)
            join_worker(worker);
        metric_scorer_destroy(&worker->scorer);
        metric_condition_destroy(&worker->changed);
        metric_mutex_destroy(&worker->lock);
        free(worker->queue);
    }
    for (uint32_t i = 0; self->history && i < self->before; i++)
        release(&self->history[i]);
    free(self->history);
    metric_warning_filter_free(&self->warnings);
    free(self);
}
