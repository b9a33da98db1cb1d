// The plan: everything that the requested features declared, fixed before the first frame.
#ifndef METRIC_CORE_PLAN_H
#define METRIC_CORE_PLAN_H

#include "core/request.h"

enum buffer_kind {
    BUFFER_INPUT,
    BUFFER_SCRATCH,
    BUFFER_TABLE
};

struct plan_buffer {
    enum buffer_kind kind;
    enum metric_side side;
    uint32_t plane, age; // of an input
    uint32_t stride;
    size_t size;
    void *table;
};

// Requests of one feature that share kernels, passes and sums.
struct plan_group {
    const struct metric_feature *feature;
    void *state;
    uint32_t variant_count;
    uint32_t variants[METRIC_MAX_VARIANTS]; // the first instance of each
    uint32_t first_sum, sum_count;
    uint32_t behind, ahead;
    bool on_gpu;
};

struct plan_instance {
    struct request request;
    uint32_t group, variant;
};

// A kernel or a pass.
struct plan_step {
    char name[48];
    uint32_t group;
    bool on_gpu;
    bool per_encode;    // false if it touches only the reference's side
    bool every_frame;   // false if subsampling skips it
    uint32_t age;       // of its oldest input
    uint32_t wave;      // steps of one wave are independent; a barrier separates waves
    uint32_t first_sum; // among all the plan's
    struct metric_binding bindings[METRIC_MAX_BINDINGS];
    struct metric_kernel kernel;
    struct metric_pass pass;
    uint8_t args[METRIC_MAX_ARGS_BYTES];
};

struct plan_sums {
    char name[64];
    uint32_t first, count;
};

struct plan {
    struct metric_format format;
    uint32_t encodes;
    uint32_t instance_count, group_count, buffer_count, step_count, sums_count;
    struct plan_instance *instances;
    struct plan_group *groups;
    struct plan_buffer *buffers;
    struct plan_step *steps; // those that run, sorted by wave
    struct plan_sums *sums;
    uint32_t sum_count; // for one encode
    uint32_t max_age, behind, ahead;
};

// Adds a request, or joins it to the instance with the same output names.
metric_status plan_add(struct plan *plan, const struct request *request, bool first_wins,
                       uint32_t *instance, metric_error *error);
// Groups the instances, has each group declare its work, and orders that work.
metric_status plan_build(struct plan *plan, enum metric_isa isa, bool gpu, metric_error *error);
void plan_free(struct plan *plan);

// The METRIC_PLANE_* bits that the CPU's or the GPU's steps read from one side of a frame.
uint32_t plan_planes(const struct plan *plan, bool on_gpu, enum metric_side side, bool kept);
bool plan_uses(const struct plan *plan, bool on_gpu);

// In declare.c: runs one group's `declare`.
metric_status plan_declare_group(struct plan *plan, uint32_t group, enum metric_isa isa,
                                 metric_error *error);

static inline const struct plan_buffer *plan_buffer(const struct plan *plan, metric_buffer handle)
{
    return &plan->buffers[handle - 1];
}

// How many of a frame's encodes a step runs for.
static inline uint32_t step_runs(const struct plan *plan, const struct plan_step *step,
                                 uint64_t index, bool kept)
{
    if (index < step->age || (!kept && !step->every_frame))
        return 0;
    return step->per_encode ? plan->encodes : 1;
}

#endif
