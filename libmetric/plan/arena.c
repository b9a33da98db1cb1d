#include "plan/arena.h"

#include <stdlib.h>

size_t metric_arena_place(struct arena *arena, size_t size)
{
    const size_t offset = MAX(arena->size, GUARD_BYTES);
    struct arena_region *region = APPEND(arena->regions, arena->region_count);
    if (region)
        *region = (struct arena_region){offset, size};
    else
        arena->out_of_memory = true;
    arena->size = offset + round_up(size, GUARD_BYTES) + GUARD_BYTES;
    return offset;
}

metric_status metric_arena_check(const struct arena *arena, const uint8_t *memory,
                                 metric_error *error)
{
    size_t at = 0;
    for (uint32_t r = 0; r <= arena->region_count; r++) {
        const bool last = r == arena->region_count;
        for (; at < (last ? arena->size : arena->regions[r].offset); at++) {
            if (memory[at] != GUARD_VALUE)
                return FAIL(error, METRIC_ERR_DEVICE,
                            "a guard byte was overwritten at offset %zu, after %u buffers", at, r);
        }
        at += last ? 0 : arena->regions[r].size;
    }
    return METRIC_OK;
}

void metric_arena_free(struct arena *arena)
{
    free(arena->regions);
    *arena = (struct arena){0};
}

static void place_scratch(struct scratch_layout *layout, const struct plan *plan,
                          metric_buffer handle, uint64_t encodes)
{
    const struct plan_buffer *buffer = plan_buffer(plan, handle);
    size_t *offsets = &layout->offsets[(size_t)(handle - 1) * plan->encodes];
    const size_t *first = &offsets[first_encode(encodes)];
    if (buffer->kind != BUFFER_SCRATCH || *first)
        return;
    for (; encodes; encodes &= encodes - 1) {
        const bool shared = *first && buffer->side == METRIC_REFERENCE;
        offsets[first_encode(encodes)] =
            shared ? *first : metric_arena_place(&layout->arena, buffer->size);
    }
}

metric_status metric_scratch_layout_init(struct scratch_layout *layout, const struct plan *plan,
                                         enum backend backend, metric_error *error)
{
    layout->offsets = calloc((size_t)plan->buffer_count * plan->encodes + 1, sizeof(size_t));
    if (!layout->offsets)
        return FAIL_MEMORY(error);
    for (uint32_t s = 0; s < plan->step_count; s++) {
        const struct plan_step *step = &plan->steps[s];
        for (uint32_t b = 0; b < METRIC_MAX_BINDINGS; b++) {
            if (step->backend == backend && step->bindings[b].buffer)
                place_scratch(layout, plan, step->bindings[b].buffer,
                              plan->groups[step->group].encodes);
        }
    }
    return layout->arena.out_of_memory ? FAIL_MEMORY(error) : METRIC_OK;
}

void metric_scratch_layout_free(struct scratch_layout *layout)
{
    metric_arena_free(&layout->arena);
    free(layout->offsets);
    layout->offsets = NULL;
}
