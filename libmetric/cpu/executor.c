// Runs a plan's kernels on the worker pool. The threads work on each frame together, one barrier
// group at a time. While a group's last items finish, idle threads take items of later frames.
#include "cpu/executor.h"

#include "plan/arena.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// The frames in flight should hold SAMPLES_PER_THREAD samples for each thread, within the limits on
// slots and scratch.
enum {
    SAMPLES_PER_THREAD = 500000,
    MAX_SLOTS = 64,
    MAX_SCRATCH_BYTES = 512 << 20
};

// The state of one frame in flight. The slots form a ring: frame n uses slot n % depth.
struct slot {
    struct cpu_executor *executor;
    struct task task;
    struct frame *frame;
    uint8_t *scratch;
    // The running barrier group is the steps from first_step up to, but not including, end_step.
    uint32_t first_step, end_step;
};

struct cpu_executor {
    struct executor base;
    const struct plan *plan;
    enum backend backend;
    struct workers *workers;
    struct scratch_layout layout;
    struct arena local_arena; // Each thread has one region of `local`.
    uint8_t *local;
    uint64_t submitted;
    struct slot slots[];
};

static uint32_t step_items(const struct slot *slot, const struct plan_step *step)
{
    if (step->backend != slot->executor->backend || !step_encodes(step, slot->frame))
        return 0;
    return step->kernel.items;
}

typedef struct metric_plane history_planes[METRIC_MAX_HISTORY][3];

static struct metric_plane bind_history(const struct frame *frame, const struct plan_buffer *buffer,
                                        uint32_t encode, history_planes list)
{
    const uint32_t oldest = history_oldest(buffer, frame);
    for (uint32_t age = 0; age <= buffer->age; age++) {
        metric_picture *const *pictures = frame->aged[MIN(age, oldest)]->pictures;
        memcpy(list[age], pictures[picture_index(buffer->side, encode)]->planes, sizeof list[age]);
    }
    return (struct metric_plane){list, (ptrdiff_t)oldest + 1};
}

static struct metric_plane bind(const struct slot *slot, metric_buffer handle, uint32_t encode,
                                history_planes list)
{
    const struct cpu_executor *self = slot->executor;
    const struct plan_buffer *buffer = plan_buffer(self->plan, handle);
    if (buffer->kind == BUFFER_TABLE)
        return (struct metric_plane){buffer->table, 0};
    if (buffer->kind == BUFFER_HISTORY)
        return bind_history(slot->frame, buffer, encode, list);
    if (buffer->kind == BUFFER_SCRATCH) {
        const size_t offset = scratch_offset(&self->layout, self->plan, handle, encode);
        return (struct metric_plane){slot->scratch + offset, buffer->stride};
    }
    const struct frame *frame = slot->frame->aged[buffer->age];
    return frame->pictures[picture_index(buffer->side, encode)]->planes[buffer->plane];
}

static void run_item(void *context, uint32_t item, uint32_t thread)
{
    const struct slot *slot = context;
    const struct cpu_executor *self = slot->executor;
    const struct plan *plan = self->plan;
    const struct plan_step *step = &plan->steps[slot->first_step];
    for (; item >= step_items(slot, step); step++)
        item -= step_items(slot, step);

    assert(step < &plan->steps[slot->end_step]);
    assert(thread < self->local_arena.region_count);
    struct metric_job job = {.local = self->local + self->local_arena.regions[thread].offset,
                             .item = item};
    history_planes histories[METRIC_MAX_BINDINGS];
    for (uint64_t left = step->encodes; left; left &= left - 1, job.encode++) {
        const uint32_t encode = first_encode(left);
        for (uint32_t b = 0; b < METRIC_MAX_BINDINGS; b++) {
            if (step->bindings[b].buffer)
                job.planes[b] = bind(slot, step->bindings[b].buffer, encode, histories[b]);
        }
        job.sums = slot->frame->sums + (size_t)encode * plan->sum_count + step->first_sum;
        step->kernel.run(step->kernel.args, &job);
    }
}

// Moves on to the next barrier group that has work, and returns its number of items.
static uint32_t next_barrier_group(void *context)
{
    struct slot *slot = context;
    const struct plan *plan = slot->executor->plan;
    uint32_t items = 0;
    while (!items && slot->end_step < plan->step_count) {
        slot->first_step = slot->end_step;
        const uint32_t barrier_group = plan->steps[slot->first_step].barrier_group;
        while (slot->end_step < plan->step_count &&
               plan->steps[slot->end_step].barrier_group == barrier_group)
            items += step_items(slot, &plan->steps[slot->end_step++]);
    }
    return items;
}

static metric_status collect(struct executor *base, uint64_t count, metric_error *error)
{
    (void)error;
    struct cpu_executor *self = (struct cpu_executor *)base;
    for (; base->measured < self->submitted; base->measured++) {
        struct task *task = &self->slots[base->measured % base->depth].task;
        if (base->measured < count)
            metric_workers_wait(self->workers, task);
        else if (task_is_busy(task))
            break;
    }
    return METRIC_OK;
}

static metric_status submit(struct executor *base, struct frame *frame, metric_error *error)
{
    struct cpu_executor *self = (struct cpu_executor *)base;
    const struct plan *plan = self->plan;
    if (self->submitted >= base->depth)
        TRY(collect(base, self->submitted - base->depth + 1, error));
    for (size_t e = 0; e < plan->encodes; e++) {
        for (uint32_t g = 0; g < plan->group_count; g++) {
            const struct plan_group *group = &plan->groups[g];
            if (group->on_gpu == (self->backend == BACKEND_TWIN))
                memset(frame->sums + e * plan->sum_count + group->first_sum, 0,
                       group->sum_count * sizeof(uint64_t));
        }
    }
    assert(self->submitted - base->measured < base->depth);
    struct slot *slot = &self->slots[self->submitted++ % base->depth];
    assert(!task_is_busy(&slot->task));
    slot->frame = frame;
    slot->end_step = 0;
    slot->task.items = next_barrier_group(slot);
    metric_workers_post(self->workers, &slot->task);
    return METRIC_OK;
}

static metric_status check_guards(struct executor *base, metric_error *error)
{
    struct cpu_executor *self = (struct cpu_executor *)base;
    for (uint32_t s = 0; s < base->depth; s++)
        TRY(metric_arena_check(&self->layout.arena, self->slots[s].scratch, error));
    return metric_arena_check(&self->local_arena, self->local, error);
}

static void destroy(struct executor *base)
{
    struct cpu_executor *self = (struct cpu_executor *)base;
    collect(base, self->submitted, NULL);
    for (uint32_t s = 0; s < base->depth; s++)
        metric_free_aligned(self->slots[s].scratch);
    metric_free_aligned(self->local);
    metric_arena_free(&self->local_arena);
    metric_scratch_layout_free(&self->layout);
    free(self);
}

static uint32_t choose_depth(const struct cpu_executor *self)
{
    const uint64_t threads = metric_workers_thread_count(self->workers);
    if (threads == 1)
        return 1;
    const struct metric_format *format = &self->plan->format;
    const uint64_t wanted = threads * SAMPLES_PER_THREAD / format->width / format->height;
    const uint64_t affordable = MAX_SCRATCH_BYTES / MAX(self->layout.arena.size, 1);
    const uint64_t depth = MIN(2 + MIN(wanted, 2 * threads), affordable);
    return (uint32_t)MIN(MAX(depth, 1), MAX_SLOTS);
}

// Without guards the memory is left untouched, so pages that no kernel uses cost nothing.
static uint8_t *allocate_working_memory(size_t size, bool guard)
{
    uint8_t *memory = metric_allocate_aligned(size);
    return memory && guard ? memset(memory, GUARD_VALUE, size) : memory;
}

static metric_status init(struct cpu_executor *self, const struct executor_params *params,
                          metric_error *error)
{
    const struct plan *plan = self->plan;
    const bool guard = params->scorer.flags & METRIC_SCORER_GUARD;
    TRY(metric_scratch_layout_init(&self->layout, plan, self->backend, guard, error));
    size_t local_size = 0;
    for (uint32_t s = 0; s < plan->step_count; s++) {
        if (plan->steps[s].backend == self->backend)
            local_size = MAX(local_size, plan->steps[s].kernel.local_size);
    }
    for (uint32_t t = 0; t < metric_workers_thread_count(self->workers); t++)
        metric_arena_place(&self->local_arena, local_size);
    self->local = allocate_working_memory(self->local_arena.size, guard);
    if (!self->local || self->local_arena.out_of_memory)
        return FAIL_MEMORY(error);

    self->base.depth = choose_depth(self);
    assert(self->base.depth >= 1 && self->base.depth <= MAX_SLOTS);
    for (uint32_t s = 0; s < self->base.depth; s++) {
        struct slot *slot = &self->slots[s];
        const size_t size = self->layout.arena.size;
        slot->executor = self;
        slot->task.run = run_item;
        slot->task.next_round = next_barrier_group;
        slot->task.context = slot;
        slot->task.owner = params->owner;
        slot->scratch = allocate_working_memory(size, guard);
        if (!slot->scratch)
            return FAIL_MEMORY(error);
    }
    return METRIC_OK;
}

metric_status metric_cpu_executor_create(const struct executor_params *params, enum backend backend,
                                         struct executor **executor, metric_error *error)
{
    struct cpu_executor *self = calloc(1, sizeof *self + MAX_SLOTS * sizeof self->slots[0]);
    if (!self)
        return FAIL_MEMORY(error);
    self->base = (struct executor){submit, collect, check_guards, destroy, 0, 0};
    self->plan = params->plan;
    self->backend = backend;
    self->workers = params->device->workers;
    const metric_status status = init(self, params, error);
    if (status == METRIC_OK)
        *executor = &self->base;
    else
        destroy(&self->base);
    return status;
}
