// The plan: everything that the requested features declared, fixed before the first frame.
#ifndef METRIC_PLAN_PLAN_H
#define METRIC_PLAN_PLAN_H

#include "base/abilities.h"
#include "plan/request.h"

enum {
    SUM_NAME_CAPACITY = 80
};

// The back end that runs a step.
enum backend {
    BACKEND_CPU,
    BACKEND_GPU,
    BACKEND_TWIN // the kernels of the groups on the GPU: they check it, and take over if it fails
};

// What a frame is sent for. Each needs the steps of those before it, and more.
enum frame_use {
    FRAME_CONTEXT,
    FRAME_SKIPPED, // by subsampling
    FRAME_SCORED,
    FRAME_USES
};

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
    uint32_t map_sums[METRIC_MAX_MAPS]; // counted from its first sum
    uint64_t encodes;                   // A bit is set for each encode that the group measures.
    double kernel_seconds;              // 0 if the feature gave no estimate
    bool on_gpu;
};

struct plan_instance {
    struct request request;
    // The first group of this request, and its variant there. Encodes with another coded size or
    // depth use the groups after it.
    uint32_t group, variant;
    uint32_t maps; // A bit is set for each requested map.
};

// A kernel or a pass.
struct plan_step {
    char name[48];
    uint32_t group;
    enum backend backend;
    // A bit is set for each encode that the step runs for. Only one is set if the step touches just
    // the reference.
    uint64_t encodes;
    bool reads_sums;
    enum frame_use least_use; // The step runs for frames with at least this use.
    uint32_t age;             // The oldest input is this many frames back.
    // Steps of one barrier group are independent. A barrier separates the groups.
    uint32_t barrier_group;
    uint32_t first_sum; // This indexes the sums of the whole plan.
    struct metric_binding bindings[METRIC_MAX_BINDINGS];
    struct metric_kernel kernel;
    struct metric_pass pass;
    uint8_t args[METRIC_MAX_ARGS_BYTES];
};

struct plan_sums {
    char name[64];
    uint32_t group, first, count;
    bool is_map;
};

struct plan {
    struct registry registry;
    struct metric_format format;
    uint32_t encodes;
    struct metric_format coded[METRIC_MAX_ENCODES];
    struct log log;
    size_t finish_memory;
    uint32_t instance_count, group_count, buffer_count, step_count, sum_range_count;
    struct plan_instance *instances;
    struct plan_group *groups;
    struct plan_buffer *buffers;
    struct plan_step *steps; // sorted by barrier group
    struct plan_sums *sums;
    uint32_t sum_count; // for one encode
    uint32_t map_block;
    uint32_t max_age;
    uint32_t before, ahead; // frames that one frame's scores depend on
};

// Adds a request, or joins it to the instance with the same output names.
metric_status metric_plan_add(struct plan *plan, const struct request *request, bool first_wins,
                              uint32_t *instance, metric_error *error);
// The hardware that the planner may assign steps to.
struct plan_machine {
    enum metric_isa isa;
    uint32_t threads;
    const struct gpu_abilities *gpu; // NULL if there is none
    bool all_shaders;
};

// Groups the instances, has each group declare its work, and orders that work.
metric_status metric_plan_build(struct plan *plan, const struct plan_machine *machine,
                                metric_error *error);
void metric_plan_free(struct plan *plan);

// The METRIC_PLANE_* bits that a back end's steps read from one side of a frame, now or later.
uint32_t metric_plan_planes(const struct plan *plan, enum backend backend, enum metric_side side,
                            enum frame_use use);
uint32_t metric_plan_all_planes(const struct plan *plan);
bool metric_plan_uses(const struct plan *plan, enum backend backend);
void metric_plan_name_sum(const struct plan *plan, uint32_t index, char *name, size_t capacity);

// In declare.c: runs one group's `declare`.
metric_status metric_plan_declare_group(struct plan *plan, uint32_t group, enum metric_isa isa,
                                        metric_error *error);

static inline const struct plan_buffer *plan_buffer(const struct plan *plan, metric_buffer handle)
{
    return &plan->buffers[handle - 1];
}

static inline uint32_t first_encode(uint64_t encodes)
{
    return (uint32_t)__builtin_ctzll(encodes);
}

// The group that measures an encode for an instance.
static inline const struct plan_group *
plan_group_of(const struct plan *plan, const struct plan_instance *instance, uint32_t encode)
{
    const struct plan_group *group = &plan->groups[instance->group];
    while (!(group->encodes >> encode & 1))
        group++;
    return group;
}

// The blocks of a map along a side of so many samples.
static inline uint32_t plan_map_blocks(const struct plan *plan, uint32_t samples)
{
    return (samples + plan->map_block - 1) / plan->map_block;
}

// The sums of one map.
static inline uint32_t plan_map_length(const struct plan *plan)
{
    return METRIC_MAP_BLOCKS +
           plan_map_blocks(plan, plan->format.width) * plan_map_blocks(plan, plan->format.height);
}

#endif
