// Places buffers in one allocation, with guard bytes before and after each.
#ifndef METRIC_PLAN_ARENA_H
#define METRIC_PLAN_ARENA_H

#include "plan/plan.h"

enum {
    GUARD_BYTES = 256,
    GUARD_VALUE = 0xa5
};

struct arena_region {
    size_t offset, size;
};

// The layout of one allocation. It records offsets only; the caller allocates the memory.
struct arena {
    size_t size;
    struct arena_region *regions;
    uint32_t region_count;
    bool out_of_memory; // A failed metric_arena_place() sets this.
};

// Returns the offset of a new region, which is a multiple of GUARD_BYTES.
size_t metric_arena_place(struct arena *arena, size_t size);
// Checks that every byte between the regions of `memory` still holds GUARD_VALUE.
metric_status metric_arena_check(const struct arena *arena, const uint8_t *memory,
                                 metric_error *error);
void metric_arena_free(struct arena *arena);

// The layout of the scratch buffers that one back end's steps need for one frame. Buffers that no
// barrier group needs at the same time share memory.
struct scratch_layout {
    struct arena arena;
    size_t *offsets; // These are indexed by buffer, then by encode.
};

metric_status metric_scratch_layout_init(struct scratch_layout *layout, const struct plan *plan,
                                         enum backend backend, bool guard, metric_error *error);
void metric_scratch_layout_free(struct scratch_layout *layout);

static inline size_t scratch_offset(const struct scratch_layout *layout, const struct plan *plan,
                                    metric_buffer buffer, uint32_t encode)
{
    return layout->offsets[(size_t)(buffer - 1) * plan->encodes + encode];
}

#endif
