// The pictures behind a binding from plan->history(), and passes that walk through frames.
#ifndef METRIC_HISTORY_GLSL
#define METRIC_HISTORY_GLSL

#include "metric/pass.glsl"

struct metric_picture {
    plane y, cb, cr;
};

// A plane of the picture `age` frames back. The clip's first picture stands in for earlier ones.
plane metric_history_plane(plane history, int age, int index)
{
    uvec4 entry = metric_u32x4(history.base + uint64_t(16 * (3 * age + index))).value;
    return plane(uint64_t(entry.y) << 32 | uint64_t(entry.x), entry.z);
}

metric_picture metric_history_picture(plane history, int age)
{
    return metric_picture(metric_history_plane(history, age, 0),
                          metric_history_plane(history, age, 1),
                          metric_history_plane(history, age, 2));
}

// How many of the history's pictures the clip really has, this frame's included.
int metric_history_length(plane history)
{
    return int(history.stride);
}

// A pass with METRIC_PASS_WALKS_FRAMES starts at slot gl_WorkGroupID.z. This returns the slot of
// the same encode's next frame, or 0 at the end of the walk.
uint metric_next_slot(uint slot)
{
    return metric_slot_list(metric_first_slot()).at[slot].next;
}

plane metric_bound_in(uint slot, int binding)
{
    metric_slot_list slots = metric_slot_list(metric_first_slot());
    return plane(slots.at[slot].bindings[binding].base, slots.at[slot].bindings[binding].stride);
}

#endif
