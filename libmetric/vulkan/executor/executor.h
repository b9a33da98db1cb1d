// The Vulkan executor runs a plan's passes on batches of frames. While one batch computes, the next
// uploads and a third is being filled; the host waits only when all are in use. Memory is slow to
// allocate, so the executor starts with one short batch and grows once frames stream in.
#ifndef METRIC_VULKAN_EXECUTOR_EXECUTOR_H
#define METRIC_VULKAN_EXECUTOR_EXECUTOR_H

#include "plan/arena.h"
#include "plan/executor.h"
#include "vulkan/device/buffer.h"
#include "vulkan/device/commands.h"
#include "vulkan/device/pipeline.h"

enum {
    MAX_BATCHES = 3,
    EXECUTOR_QUEUES = QUEUE_UPLOAD + 1
};

// A GPU step of the plan, with its compiled pipeline.
struct vulkan_pass {
    const struct plan_step *step;
    const struct pipeline *pipeline;
    struct metric_pass_info info;
    // The batch being recorded has this many slots for the pass, and dispatches the first
    // `dispatched`.
    uint32_t slot_count, dispatched;
    // A batch that is split goes on in a new command buffer at this pass. It is made on first use.
    VkCommandBuffer spare_commands[MAX_BATCHES];
    metric_status status; // This is the result of compiling the pipeline.
    metric_error error;
};

// Consecutive frames that are uploaded and computed together.
struct batch {
    struct frame *frames[METRIC_MAX_BATCH];
    uint32_t count;
    // The number of leading frames that are uploaded again as history and not scored.
    uint32_t carried;
    // Copies of the pictures that the GPU cannot read directly, indexed by frame, then by picture.
    metric_picture **staged;
    VkCommandBuffer commands[EXECUTOR_QUEUES];
    // The timeline value that signals completion, on the queue that the batch was last submitted
    // to.
    uint64_t done;
    VkQueryPool timestamps;                     // These are the profile's.
    bool is_timed;                              // See pacing.c.
    size_t device_slots;                        // This is an offset in `control`.
    size_t host_slots, host_sums, host_receipt; // These are offsets in `host`.
};

// The sizes of the executor's buffers and the offsets within them. They are worked out before
// anything is allocated.
struct vulkan_layout {
    uint32_t batch_size, batch_count;
    uint32_t ring_size;         // The `inputs` ring holds this many frames.
    struct arena frame_inputs;  // This lays out one frame of the ring.
    size_t (*input_offsets)[3]; // These are indexed by picture, then by plane.
    // This lays out one frame's scratch. Batches compute one after another, so the scratch buffer
    // holds only one batch.
    struct scratch_layout scratch;
    struct arena control;
    size_t *table_offsets; // These are offsets in `control`, indexed by buffer.
    size_t device_sums;    // This is the offset of the sums in `control`.
    // A batch's slots are followed, from `histories_offset` on, by the lists of its histories.
    size_t histories_offset;
    size_t slots_bytes, frame_sums_bytes;
    struct arena host;
};

struct vulkan_executor {
    struct executor base;
    struct gpu *gpu;
    metric_device *device;
    const struct plan *plan;
    const void *owner;
    bool guard, profile;
    uint32_t forced_shape; // This counts from 1. With 0, each pass gets its best.

    struct vulkan_pass *passes;
    uint32_t pass_count;
    struct metric_pass_info upload_info;
    uint32_t planes[2][FRAME_USES]; // These planes are uploaded, by side and frame use.

    struct vulkan_layout layout;
    // `inputs` is a ring of uploaded frames. `control` holds the tables, slots and sums on the
    // device, and `host` is the mapped memory through which they are copied.
    struct buffer inputs, scratch, control, host;
    metric_picture_pool *staging;

    VkCommandPool command_pools[EXECUTOR_QUEUES];
    struct timeline timelines[EXECUTOR_QUEUES];
    // All imported pictures so far are ready at this value of the intake timeline.
    uint64_t last_intake;
    VkQueryPool batch_timestamps; // This is null if the batches cannot be timed.
    // The latest batch that was timed took this long for each scored frame. It is 0 at first.
    double frame_seconds;

    struct batch batches[MAX_BATCHES];
    uint64_t launched, retired; // These count batches; their difference is the number in flight.
    uint64_t launched_frames, awaited_frames;
    // This counts the frames put in the current input ring, including carried ones.
    uint64_t uploaded_frames;

    uint32_t full_batch_size;
    bool has_fixed_batches; // The caller has chosen their size.
    bool has_large_frames;  // One frame alone fills a batch.
    bool has_grown;
    // Copies of the earlier frames that are uploaded again after growing, because later frames read
    // them. They have no sums, and no step runs for them.
    struct frame carried[METRIC_MAX_HISTORY];
};

// Allocates the first batch, within the device's memory limit. This group is in memory.c.
metric_status metric_vulkan_executor_allocate(struct vulkan_executor *self, uint32_t wanted_batch,
                                              metric_error *error);
// Enlarges the batches. Nothing may be in flight, and the buffers lose their contents.
metric_status metric_vulkan_executor_grow(struct vulkan_executor *self, metric_error *error);
void metric_vulkan_executor_release_memory(struct vulkan_executor *self);
metric_status metric_vulkan_executor_check_guards(struct executor *executor, metric_error *error);

// Copies the newest frame's pictures to memory that the GPU can read, unless they are there
// already. See staging.c.
metric_status metric_vulkan_executor_stage(struct vulkan_executor *self, struct batch *batch,
                                           metric_error *error);

// These functions are in record.c.
void metric_vulkan_executor_record_upload(struct vulkan_executor *self, struct batch *batch);
// If the batch is split, this also submits all but its last part.
metric_status metric_vulkan_executor_record_compute(struct vulkan_executor *self,
                                                    struct batch *batch, metric_error *error);
metric_status metric_vulkan_executor_read_timestamps(struct vulkan_executor *self,
                                                     struct batch *batch, metric_error *error);

// These functions are in pacing.c.
metric_status metric_pacing_create_timestamps(struct vulkan_executor *self, metric_error *error);
// Returns true if another frame would make the batch take too long.
bool metric_pacing_batch_is_full(const struct vulkan_executor *self, const struct batch *batch);
// Returns true if even one frame takes too long, so that each pass needs a submission of its own.
bool metric_pacing_splits_batches(const struct vulkan_executor *self);
// These two record the timestamps around a batch's compute commands, if it is to be timed.
void metric_pacing_begin(const struct vulkan_executor *self, struct batch *batch);
void metric_pacing_end(const struct vulkan_executor *self, const struct batch *batch);
// Reads the time of a batch that has finished.
metric_status metric_pacing_measure(struct vulkan_executor *self, const struct batch *batch,
                                    metric_error *error);

// Hashes the executor's pipelines. See self_test_result.c.
uint64_t metric_vulkan_executor_key(const struct vulkan_executor *self);

// These functions are in queues.c.
metric_status metric_vulkan_executor_create_queues(struct vulkan_executor *self,
                                                   metric_error *error);
void metric_vulkan_executor_destroy_queues(struct vulkan_executor *self);
// Submits a batch's commands for one queue. Compute work waits for all earlier uploads and for the
// imported pictures.
metric_status metric_vulkan_executor_submit(struct vulkan_executor *self, enum queue_role role,
                                            struct batch *batch, metric_error *error);

static inline metric_status executor_wait(struct vulkan_executor *self, const struct batch *batch,
                                          metric_error *error)
{
    return metric_timeline_wait(self->gpu, &self->timelines[QUEUE_COMPUTE], batch->done, error);
}

// Index 0 describes the upload, and the passes follow it.
static inline struct metric_pass_info *executor_pass_info(struct vulkan_executor *self,
                                                          uint32_t index)
{
    return index ? &self->passes[index - 1].info : &self->upload_info;
}

static inline uint32_t executor_picture_count(const struct vulkan_executor *self)
{
    return 1 + self->plan->encodes;
}

static inline uint32_t executor_planes(const struct vulkan_executor *self, uint32_t picture,
                                       enum frame_use use)
{
    return self->planes[picture ? METRIC_ENCODE : METRIC_REFERENCE][use];
}

#endif
