#include "score/relay.h"

#include "score/echoes.h"

#include <stdlib.h>

// Stretches start short, so that every device soon has work, and then grow, since a device drains
// at the end of each. All of a stretch's pictures may have to wait in memory.
enum {
    MIN_STRETCH = 8,
    MAX_STRETCH = 256,
    MAX_STRETCH_BYTES = 512 << 20
};

struct order {
    metric_picture *pictures[1 + METRIC_MAX_ENCODES];
    bool as_context;
};

// A scorer. Beside others, it has a thread for the length of each stretch, and keeps that stretch's
// scores until the sender comes round to it again.
struct runner {
    metric_scorer *scorer;
    bool running, failed;
    metric_error error;
    double pace; // seconds spent on a frame of its last stretch; the sender's copy of `busy`

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct order *orders;
    uint32_t posted;
    bool closed;
    atomic_bool abandoned;
    double busy;
};

struct relay {
    struct relay_params params;
    uint32_t before, after, longest;
    uint64_t index, handover; // of the next frame, and of the next stretch's first
    uint32_t turns;
    struct runner *current, *previous;
    uint32_t owed;         // frames of context that the previous runner has yet to get
    struct order *history; // the last `before` frames, each at its index modulo that
    struct echoes echoes;
    uint32_t count;
    struct runner runners[];
};

static void hold(struct order *order, metric_picture *const pictures[], bool as_context)
{
    for (size_t i = 0; i < COUNT_OF(order->pictures); i++)
        order->pictures[i] = pictures[i] ? metric_picture_ref(pictures[i]) : NULL;
    order->as_context = as_context;
}

static void release(struct order *order)
{
    for (size_t i = 0; i < COUNT_OF(order->pictures); i++)
        metric_picture_unref(&order->pictures[i]);
}

static bool obey(metric_scorer *scorer, const struct order *order, metric_error *error)
{
    return (order->as_context ? metric_scorer_send_context : metric_scorer_send)(
               scorer, order->pictures[0], &order->pictures[1], error) == METRIC_OK;
}

static void run_stretch(void *context)
{
    struct runner *runner = context;
    runner->busy = 0;
    for (uint32_t done = 0, more = true; more; done++) {
        pthread_mutex_lock(&runner->lock);
        while (done == runner->posted && !runner->closed)
            pthread_cond_wait(&runner->changed, &runner->lock);
        more = done < runner->posted;
        pthread_mutex_unlock(&runner->lock);
        const double started = seconds_now();
        if (!runner->failed && !runner->abandoned)
            runner->failed = more
                                 ? !obey(runner->scorer, &runner->orders[done], &runner->error)
                                 : metric_scorer_flush(runner->scorer, &runner->error) != METRIC_OK;
        runner->busy += seconds_now() - started;
        if (more)
            release(&runner->orders[done]);
    }
}

// NULL closes the stretch.
static void post(struct runner *runner, metric_picture *const pictures[], bool as_context)
{
    pthread_mutex_lock(&runner->lock);
    if (pictures)
        hold(&runner->orders[runner->posted++], pictures, as_context);
    runner->closed = !pictures;
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_signal(&runner->changed);
}

static void await(struct runner *runner)
{
    post(runner, NULL, false);
    pthread_join(runner->thread, NULL);
    runner->running = false;
    runner->pace = runner->busy / MAX(runner->posted, 1);
}

static bool take_scores(const struct relay *relay, metric_scorer *scorer, metric_error *error)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(scorer, false, &frame, error)) == METRIC_OK) {
        if (!relay->params.take(relay->params.context, scorer, frame, error))
            return false;
    }
    if (status == METRIC_END)
        totals_collect(relay->params.totals, scorer);
    return status > 0;
}

static bool retire(const struct relay *relay, struct runner *runner, metric_error *error)
{
    if (!runner->running)
        return true;
    await(runner);
    if (runner->failed)
        *error = runner->error;
    return !runner->failed && take_scores(relay, runner->scorer, error);
}

// A slower device gets shorter stretches, so that the others need not wait for it.
static uint32_t choose_length(const struct relay *relay, const struct runner *runner,
                              uint32_t round)
{
    double share = 1;
    for (uint32_t r = 0; r < relay->count; r++) {
        const double pace = relay->runners[r].pace;
        share = pace > 0 && pace < runner->pace * share ? pace / runner->pace : share;
    }
    const uint32_t grown = MIN((uint32_t)MIN_STRETCH << MIN(round, 8), relay->longest);
    return MAX(MAX((uint32_t)(grown * share), MIN_STRETCH), relay->before + relay->after);
}

// Gives the next runner a stretch, after that many frames of context from the history.
static bool begin_turn(struct relay *relay, uint32_t context, metric_error *error)
{
    const uint32_t round = relay->turns / relay->count;
    struct runner *runner = relay->current = &relay->runners[relay->turns % relay->count];
    if (!retire(relay, runner, error) ||
        metric_scorer_restart(runner->scorer, relay->index - context, error) != METRIC_OK)
        return false;
    if (relay->count == 1)
        return true;
    relay->handover = relay->index + choose_length(relay, runner, round);
    relay->turns++;
    runner->posted = 0;
    runner->closed = false;
    runner->running = thread_start(&runner->thread, run_stretch, runner);
    if (!runner->running)
        return FAIL(error, "cannot start a thread for a device");
    for (uint64_t index = relay->index - context; index < relay->index; index++)
        post(runner, relay->history[index % relay->before].pictures, true);
    return true;
}

bool relay_start(struct relay *relay, uint64_t index, metric_error *error)
{
    relay->index = index;
    return begin_turn(relay, 0, error);
}

static void pay_context(struct relay *relay, const struct order *order)
{
    if (relay->owed) {
        post(relay->previous, order->pictures, true);
        relay->owed--;
    }
    if (relay->previous && !relay->owed) {
        post(relay->previous, NULL, false);
        relay->previous = NULL;
    }
}

bool relay_send(struct relay *relay, const struct inputs *inputs, bool as_context,
                metric_error *error)
{
    struct order order = {.as_context = as_context};
    for (uint32_t i = 0; i < inputs->count; i++)
        order.pictures[i] = inputs->all[i].frame.picture;
    if (relay->count == 1)
        return obey(relay->current->scorer, &order, error) &&
               take_scores(relay, relay->current->scorer, error);

    if (relay->index >= relay->handover && !as_context) {
        relay->previous = relay->current;
        relay->owed = relay->after;
        if (!begin_turn(relay, relay->before, error))
            return false;
    }
    pay_context(relay, &order);
    post(relay->current, order.pictures, as_context);
    if (relay->before) {
        release(&relay->history[relay->index % relay->before]);
        hold(&relay->history[relay->index % relay->before], order.pictures, true);
    }
    relay->index++;
    return true;
}

bool relay_finish(struct relay *relay, metric_error *error)
{
    metric_scorer *scorer = relay->current->scorer;
    if (relay->count == 1)
        return metric_scorer_flush(scorer, error) == METRIC_OK && take_scores(relay, scorer, error);
    post(relay->current, NULL, false);
    for (uint32_t r = 0; r < relay->count; r++) {
        if (!retire(relay, &relay->runners[(relay->turns + r) % relay->count], error))
            return false;
    }
    return true;
}

static void size_stretches(struct relay *relay, const struct metric_scorer_params *params)
{
    const metric_scorer *scorer = relay_scorer(relay);
    const struct metric_format *format = &params->format;
    const size_t planes = metric_scorer_planes(scorer) == METRIC_PLANE_Y ? 1 : 2;
    const size_t frame_bytes =
        planes * format->width * format->height * sample_bytes(format) * (1 + params->encodes);
    metric_scorer_context(scorer, &relay->before, &relay->after);
    relay->longest = (uint32_t)MIN(MAX_STRETCH_BYTES / frame_bytes, MAX_STRETCH);
    relay->history = allocate(relay->before, sizeof *relay->history);
    for (uint32_t r = 0; relay->count > 1 && r < relay->count; r++)
        relay->runners[r].orders =
            allocate(MAX_STRETCH + 2 * (relay->before + relay->after), sizeof(struct order));
}

metric_status relay_create(const struct relay_params *params, struct relay **relay,
                           metric_error *error)
{
    const struct devices *devices = params->devices;
    struct relay *self = *relay =
        allocate(1, sizeof *self + devices->count * sizeof(struct runner));
    self->params = *params;
    echoes_init(&self->echoes);
    while (self->count < devices->count) {
        struct runner *runner = &self->runners[self->count];
        pthread_mutex_init(&runner->lock, NULL);
        pthread_cond_init(&runner->changed, NULL);
        struct metric_scorer_params scorer = *params->scorer;
        scorer.warn = devices->count > 1 ? echoes_warn : warn_for_library;
        scorer.warn_context = &self->echoes;
        const metric_status status = settings_try_scorer(
            params->settings, devices->all[self->count++], &scorer, &runner->scorer, error);
        if (status != METRIC_OK)
            return status;
    }
    self->echoes.suffix = " (counted in one stretch of the clip, and not said again)";
    size_stretches(self, params->scorer);
    return METRIC_OK;
}

metric_scorer *relay_scorer(const struct relay *relay)
{
    return relay->runners[0].scorer;
}

void relay_destroy(struct relay **relay)
{
    struct relay *self = *relay;
    *relay = NULL;
    if (!self)
        return;
    for (struct runner *runner = self->runners; runner < self->runners + self->count; runner++) {
        runner->abandoned = true;
        if (runner->running)
            await(runner);
        metric_scorer_destroy(&runner->scorer);
        pthread_cond_destroy(&runner->changed);
        pthread_mutex_destroy(&runner->lock);
        free(runner->orders);
    }
    for (uint32_t i = 0; i < self->before; i++)
        release(&self->history[i]);
    free(self->history);
    echoes_free(&self->echoes);
    free(self);
}
