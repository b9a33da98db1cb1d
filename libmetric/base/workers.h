// A pool of threads that runs the items of tasks, oldest task first.
#ifndef METRIC_BASE_WORKERS_H
#define METRIC_BASE_WORKERS_H

#include <metric/metric.h>

#include <stdatomic.h>

struct workers;

// A task is a number of items that may run in any order, on any thread. The caller sets the fields
// up to `items`, and the pool uses the rest.
struct task {
    // `thread` is below the pool's thread count, and unique among one owner's running items.
    void (*run)(void *context, uint32_t item, uint32_t thread);
    // If this is set, the pool calls it under its lock when all items are done. It returns the
    // number of items in another round, which runs before all waiting tasks, or 0 to end the task.
    uint32_t (*next_round)(void *context);
    void *context;
    const void *owner; // A waiting thread helps only with tasks of the same owner.
    uint32_t items;

    struct task *next;
    uint32_t taken, done;
    atomic_bool busy;
};

// `threads` includes the calling thread, which runs items while it waits for a task.
metric_status metric_workers_create(uint32_t threads, struct workers **workers,
                                    metric_error *error);
void metric_workers_destroy(struct workers **workers);
uint32_t metric_workers_thread_count(const struct workers *workers);

void metric_workers_post(struct workers *workers, struct task *task);
void metric_workers_wait(struct workers *workers, struct task *task);

static inline bool task_is_busy(struct task *task)
{
    return atomic_load_explicit(&task->busy, memory_order_acquire);
}

#endif
