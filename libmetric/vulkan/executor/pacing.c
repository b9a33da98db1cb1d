// Times the batches on the GPU, and sizes them by that time. A desktop resets a GPU whose
// submission runs for about two seconds, and its screen can stall until a submission ends.
#include "vulkan/executor/executor.h"

#include <math.h>

// A batch aims to take at most BATCH_SECONDS. Once a full one is known to take less than
// FAST_BATCH_SECONDS, the timing stops, so that it costs a fast GPU nothing.
#define BATCH_SECONDS 0.25
#define FAST_BATCH_SECONDS 0.03

// A software device has no watchdog, and a caller who has chosen the size of batches gets it. A
// batch of one frame keeps its size even if it is split, so it is always paced.
static bool is_paced(const struct vulkan_executor *self)
{
    return !self->gpu->adapter.info.software &&
           (!self->has_fixed_batches || self->full_batch_size == 1);
}

// Until a batch has been timed, an integrated GPU gets only one pass of one frame. A discrete GPU
// is trusted with a whole batch, whose bytes bound its work unless a single frame fills it.
static double expected_frame_seconds(const struct vulkan_executor *self)
{
    if (self->frame_seconds > 0)
        return self->frame_seconds;
    return adapter_is_integrated(&self->gpu->adapter) || self->has_large_frames ? INFINITY : 0;
}

// Skipped frames and context frames cost little, so a batch's time is charged to its scored frames.
static uint32_t scored_frames(const struct batch *batch)
{
    uint32_t count = 0;
    for (uint32_t f = batch->carried; f < batch->count; f++)
        count += batch->frames[f]->use == FRAME_SCORED;
    return count;
}

bool metric_pacing_batch_is_full(const struct vulkan_executor *self, const struct batch *batch)
{
    const double seconds = expected_frame_seconds(self);
    if (!is_paced(self) || self->layout.batch_size * seconds <= BATCH_SECONDS)
        return false;
    const uint32_t frames = scored_frames(batch);
    return frames && (frames + 1) * seconds > BATCH_SECONDS;
}

bool metric_pacing_splits_batches(const struct vulkan_executor *self)
{
    return is_paced(self) && expected_frame_seconds(self) > BATCH_SECONDS;
}

metric_status metric_pacing_create_timestamps(struct vulkan_executor *self, metric_error *error)
{
    const struct gpu *gpu = self->gpu;
    if (!gpu_timestamp_bits(gpu, QUEUE_COMPUTE) || gpu->adapter.info.software)
        return METRIC_OK;
    return metric_timestamps_create(gpu, 2 * MAX_BATCHES, &self->batch_timestamps, error);
}

static void stamp(const struct vulkan_executor *self, const struct batch *batch, uint32_t query)
{
    if (batch->is_timed)
        self->gpu->CmdWriteTimestamp2(batch->commands[QUEUE_COMPUTE],
                                      VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, self->batch_timestamps,
                                      query);
}

static uint32_t first_query(const struct vulkan_executor *self, const struct batch *batch)
{
    return 2 * (uint32_t)(batch - self->batches);
}

void metric_pacing_begin(const struct vulkan_executor *self, struct batch *batch)
{
    const double full_seconds = self->full_batch_size * self->frame_seconds;
    // An integrated GPU is timed even if it is not paced, since `auto` compares it with the CPU.
    const bool is_wanted = is_paced(self) || adapter_is_integrated(&self->gpu->adapter);
    batch->is_timed = is_wanted && self->batch_timestamps && scored_frames(batch) &&
                      (full_seconds == 0 || full_seconds >= FAST_BATCH_SECONDS);
    stamp(self, batch, first_query(self, batch));
}

void metric_pacing_end(const struct vulkan_executor *self, const struct batch *batch)
{
    stamp(self, batch, first_query(self, batch) + 1);
}

metric_status metric_pacing_measure(struct vulkan_executor *self, const struct batch *batch,
                                    metric_error *error)
{
    if (!batch->is_timed)
        return METRIC_OK;
    const struct gpu *gpu = self->gpu;
    const uint32_t first = first_query(self, batch);
    double seconds;
    TRY(metric_timestamps_read(gpu, QUEUE_COMPUTE, self->batch_timestamps, first, &seconds, error));
    gpu->ResetQueryPool(gpu->device, self->batch_timestamps, first, 2);
    if (seconds > 0)
        self->frame_seconds = seconds / scored_frames(batch);
    return METRIC_OK;
}
