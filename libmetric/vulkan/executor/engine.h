// The Vulkan executor (struct engine) runs a plan's passes on batches of frames. While one batch
// computes, the next uploads and a third is being filled; the host waits only when all are taken.
// It starts with one short batch, since memory is slow to allocate, and grows once frames stream
// in.
#ifndef METRIC_VULKAN_EXECUTOR_ENGINE_H
#define METRIC_VULKAN_EXECUTOR_ENGINE_H

#include "plan/arena.h"
#include "plan/executor.h"
#include "vulkan/device/buffer.h"
#include "vulkan/device/commands.h"
#include "vulkan/device/pipeline.h"

enum {
    MAX_BATCHES = 3,
    ENGINE_QUEUES = QUEUE_UPLOAD + 1
};

// A GPU step of the plan, with its compiled pipeline.
struct engine_pass {
    const struct plan_step *step;
    const struct pipeline *pipeline;
    struct metric_pass_info info;
    metric_status status; // This is the result of compiling the pipeline.
    metric_error error;
};

// Consecutive frames that are uploaded and computed together.
struct batch {
    struct frame *frames[METRIC_MAX_BATCH];
    uint32_t count;
    // The number of leading frames that are uploaded again as history and not scored.
    uint32_t carried;
    metric_picture **staged; // by frame and picture: copies of those that the GPU cannot read
    VkCommandBuffer commands[ENGINE_QUEUES];
    // The timeline value that signals completion, on the queue that the batch was last submitted
    // to.
    uint64_t done;
    VkQueryPool timestamps;
    size_t device_slots;                        // offset in `control`
    size_t host_slots, host_sums, host_receipt; // offsets in `host`
};

// Sizes and offsets, worked out before anything is allocated.
struct engine_layout {
    uint32_t batch_size, batch_count;
    uint32_t ring_size;            // The `inputs` ring holds this many frames.
    struct arena frame_inputs;     // This lays out one frame of the ring.
    size_t (*input_offsets)[3];    // by picture and plane
    struct scratch_layout scratch; // one frame's; `scratch` holds a batch, as batches run in turn
    struct arena control;
    size_t *table_offsets; // by buffer, in `control`
    size_t device_sums;    // This is the offset of the sums in `control`.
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
    uint32_t planes[2][FRAME_USES]; // These planes are uploaded, by side and frame use.

    struct engine_layout layout;
    struct buffer inputs, scratch, control, host;
    metric_picture_pool *staging;

    VkCommandPool command_pools[ENGINE_QUEUES];
    struct timeline timelines[ENGINE_QUEUES];
    uint64_t last_intake; // the latest point at which a resident picture is ready

    struct batch batches[MAX_BATCHES];
    uint64_t launched, retired; // These count batches; their difference is the number in flight.
    uint64_t launched_frames, awaited_frames;
    uint64_t uploaded_frames; // those launched and those carried, since the buffers were made

    uint32_t full_batch_size;
    bool has_grown;
    // Copies of the frames that later ones reach back to, which are uploaded again after growing.
    // They have no sums, and no step runs for them.
    struct frame carried[METRIC_MAX_REACH];
};

// memory.c: fits the batches into the device's memory.
metric_status metric_engine_allocate(struct engine *engine, uint32_t wanted_batch,
                                     metric_error *error);
// Enlarges the batches. Nothing may be in flight, and the buffers lose their contents.
metric_status metric_engine_grow(struct engine *engine, metric_error *error);
void metric_engine_release_memory(struct engine *engine);
metric_status metric_engine_check_guards(struct executor *executor, metric_error *error);

// staging.c: copies the newest frame's pictures to where the GPU can read them, if need be.
metric_status metric_engine_stage(struct engine *engine, struct batch *batch, metric_error *error);

// record.c
void metric_engine_record_upload(struct engine *engine, struct batch *batch);
void metric_engine_record_compute(struct engine *engine, struct batch *batch);
metric_status metric_engine_read_timestamps(struct engine *engine, struct batch *batch,
                                            metric_error *error);

// queues.c
metric_status metric_engine_create_queues(struct engine *engine, metric_error *error);
void metric_engine_destroy_queues(struct engine *engine);
// Compute work waits for all uploads submitted before it, and for the resident pictures.
metric_status metric_engine_submit(struct engine *engine, enum queue_role role, struct batch *batch,
                                   metric_error *error);

static inline metric_status engine_wait(struct engine *engine, const struct batch *batch,
                                        metric_error *error)
{
    return metric_timeline_wait(engine->gpu, &engine->timelines[QUEUE_COMPUTE], batch->done, error);
}

// What a batch writes to the host when all else is done. Never 0.
static inline uint32_t engine_receipt(uint64_t batch_number)
{
    return (uint32_t)batch_number | 1U << 31;
}

// Index 0 is the upload.
static inline struct metric_pass_info *engine_pass_info(struct engine *engine, uint32_t index)
{
    return index ? &engine->passes[index - 1].info : &engine->upload_info;
}

static inline uint32_t engine_picture_count(const struct engine *engine)
{
    return 1 + engine->plan->encodes;
}

static inline uint32_t engine_planes(const struct engine *engine, uint32_t picture,
                                     enum frame_use use)
{
    return engine->planes[picture ? METRIC_ENCODE : METRIC_REFERENCE][use];
}

#endif
