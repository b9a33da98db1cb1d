#include "base/workers.h"

#include "base/error.h"
#include "os/thread.h"

#include <stdlib.h>

struct worker {
    struct workers *pool;
    struct thread thread;
};

struct workers {
    metric_mutex lock;
    metric_condition work_posted; // Idle workers wait on this.
    metric_condition round_ended; // metric_workers_wait() waits on this.
    struct task *queue;           // These tasks have items left to take.
    bool stopping;
    uint32_t started;
    struct worker workers[];
};

static void end_round(struct workers *pool, struct task *task)
{
    task->items = task->next_round ? task->next_round(task->context) : 0;
    task->taken = task->done = 0;
    if (task->items) {
        task->next = pool->queue;
        pool->queue = task;
        metric_condition_signal(&pool->work_posted);
    } else {
        atomic_store_explicit(&task->busy, false, memory_order_release);
    }
    metric_condition_broadcast(&pool->round_ended);
}

// Runs one item of the task at *link. The lock is held before and after.
static void run_item(struct workers *pool, struct task **link, uint32_t thread)
{
    struct task *task = *link;
    const uint32_t item = task->taken++;
    if (task->taken == task->items)
        *link = task->next;
    // Each thread wakes the next, so the thread that posts a task pays for only one wake-up.
    if (pool->queue)
        metric_condition_signal(&pool->work_posted);
    metric_mutex_unlock(&pool->lock);
    task->run(task->context, item, thread);
    metric_mutex_lock(&pool->lock);
    if (++task->done == task->items)
        end_round(pool, task);
}

static void work(void *context)
{
    struct worker *self = context;
    struct workers *pool = self->pool;
    metric_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->queue)
            run_item(pool, &pool->queue, (uint32_t)(self - pool->workers) + 1);
        else
            metric_condition_wait(&pool->work_posted, &pool->lock);
    }
    metric_mutex_unlock(&pool->lock);
}

metric_status metric_workers_create(uint32_t threads, struct workers **workers, metric_error *error)
{
    struct workers *pool = calloc(1, sizeof *pool + threads * sizeof pool->workers[0]);
    if (!pool)
        return FAIL_MEMORY(error);
    metric_mutex_init(&pool->lock);
    metric_condition_init(&pool->work_posted);
    metric_condition_init(&pool->round_ended);

    // If the system refuses to start a thread, the pool works with those that it has.
    for (; pool->started + 1 < threads; pool->started++) {
        struct worker *worker = &pool->workers[pool->started];
        worker->pool = pool;
        if (!metric_thread_start(&worker->thread, work, worker))
            break;
    }
    *workers = pool;
    return METRIC_OK;
}

void metric_workers_destroy(struct workers **workers)
{
    struct workers *pool = *workers;
    if (!pool)
        return;
    metric_mutex_lock(&pool->lock);
    pool->stopping = true;
    metric_condition_broadcast(&pool->work_posted);
    metric_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->started; i++)
        metric_thread_join(&pool->workers[i].thread);
    metric_condition_destroy(&pool->round_ended);
    metric_condition_destroy(&pool->work_posted);
    metric_mutex_destroy(&pool->lock);
    free(pool);
    *workers = NULL;
}

uint32_t metric_workers_thread_count(const struct workers *workers)
{
    return workers->started + 1;
}

void metric_workers_post(struct workers *workers, struct task *task)
{
    if (!task->items)
        return;
    task->next = NULL;
    task->taken = task->done = 0;
    atomic_store(&task->busy, true);
    metric_mutex_lock(&workers->lock);
    struct task **link = &workers->queue;
    while (*link)
        link = &(*link)->next;
    *link = task;
    metric_mutex_unlock(&workers->lock);
    metric_condition_signal(&workers->work_posted);
}

// Finds work for a waiting thread: the awaited task if it has items left, or else the first queued
// task with the same owner. Returns NULL if there is neither.
static struct task **find_own_work(struct workers *pool, const struct task *awaited)
{
    struct task **found = NULL;
    for (struct task **link = &pool->queue; *link; link = &(*link)->next) {
        if (*link == awaited)
            return link;
        if (!found && (*link)->owner == awaited->owner)
            found = link;
    }
    return found;
}

void metric_workers_wait(struct workers *workers, struct task *task)
{
    if (!task_is_busy(task))
        return;
    metric_mutex_lock(&workers->lock);
    while (task_is_busy(task)) {
        struct task **link = find_own_work(workers, task);
        if (link)
            run_item(workers, link, 0);
        else
            metric_condition_wait(&workers->round_ended, &workers->lock);
    }
    metric_mutex_unlock(&workers->lock);
}
