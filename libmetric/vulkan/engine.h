// The engine runs a plan's passes on batches of frames. While one batch computes, the next
// uploads and a third is being filled; the host waits only when all are taken.
#ifndef METRIC_VULKAN_ENGINE_H
#define METRIC_VULKAN_ENGINE_H

#include "core/arena.h"
#include "core/executor.h"
#include "vulkan/buffer.h"
#include "vulkan/pipeline.h"

enum {
    MAX_BATCHES = 3
};

struct engine_pass {
    const struct plan_step *step;
    const struct pipeline *pipeline;
    struct metric_pass_info info;
    metric_status status; // of its compilation
    metric_error error;
};

struct batch {
    struct frame *frames[METRIC_MAX_BATCH];
    uint32_t count;
    metric_picture **staged; // by frame and picture: copies of those that the GPU cannot read
    VkCommandBuffer commands[QUEUE_ROLES];
    VkQueryPool timestamps;
    size_t device_slots;          // offset in `control`
    size_t host_slots, host_sums; // offsets in `host`
};

// Sizes and offsets, worked out before anything is allocated.
struct engine_layout {
    uint32_t batch_size, batch_count;
    uint32_t ring_size;            // frames in `inputs`
    struct arena frame_inputs;     // one of them
    size_t (*input_offsets)[3];    // by picture and plane
    struct scratch_layout scratch; // one frame's; `scratch` holds a batch, as batches run in turn
    struct arena control;
    size_t *table_offsets; // by buffer, in `control`
    size_t device_sums;    // likewise
    size_t slots_bytes, frame_sums_bytes;
    struct arena host;
};

struct engine {
    struct executor base;
    struct gpu *gpu;
    metric_device *device;
    const struct plan *plan;
    const void *owner;
    bool guard, profile;

    struct engine_pass *passes;
    uint32_t pass_count;
    struct metric_pass_info upload_info;
    uint32_t planes[2][FRAME_USES]; // to upload, by side

    struct engine_layout layout;
    struct buffer inputs, scratch, control, host;
    metric_picture_pool *staging;

    // Each queue counts its finished submissions on its own timeline.
    VkCommandPool command_pools[QUEUE_ROLES];
    VkSemaphore timelines[QUEUE_ROLES];
    uint64_t signalled[QUEUE_ROLES];

    struct batch batches[MAX_BATCHES];
    uint64_t launched, landed; // batches
    uint64_t launched_frames;
    uint64_t first_signal; // the compute timeline's value before batch 0
};

// memory.c: fits the batches into the device's memory, and fills the tables.
metric_status engine_allocate(struct engine *engine, uint32_t wanted_batch, metric_error *error);
void engine_release_memory(struct engine *engine);
metric_status engine_check_guards(struct executor *executor, metric_error *error);

// staging.c: copies the newest frame's pictures to where the GPU can read them, if need be.
metric_status engine_stage(struct engine *engine, struct batch *batch, metric_error *error);

// record.c
void engine_record_upload(struct engine *engine, struct batch *batch);
void engine_record_compute(struct engine *engine, struct batch *batch);
metric_status engine_read_timestamps(struct engine *engine, struct batch *batch,
                                     metric_error *error);

// queues.c
metric_status engine_create_queues(struct engine *engine, metric_error *error);
void engine_destroy_queues(struct engine *engine);
metric_status engine_begin(struct engine *engine, VkCommandBuffer commands, metric_error *error);
// Compute work waits for all uploads submitted before it.
metric_status engine_submit(struct engine *engine, enum queue_role role, VkCommandBuffer commands,
                            metric_error *error);
metric_status engine_wait(struct engine *engine, enum queue_role role, uint64_t value,
                          metric_error *error);
void engine_barrier(const struct engine *engine, VkCommandBuffer commands,
                    VkPipelineStageFlags2 after, VkPipelineStageFlags2 before);

static inline uint32_t engine_picture_count(const struct engine *engine)
{
    return 1 + engine->plan->encodes;
}

static inline uint32_t engine_planes(const struct engine *engine, uint32_t picture,
                                     enum frame_use use)
{
    return engine->planes[picture ? METRIC_ENCODE : METRIC_REFERENCE][use];
}

static inline size_t engine_plane_bytes(const struct engine *engine, uint32_t plane)
{
    return format_plane_bytes(&engine->plan->format, plane);
}

#endif
