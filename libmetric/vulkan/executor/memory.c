// Lays out the executor's buffers, allocates them, and checks their guard bytes.
#include "vulkan/device/budget.h"
#include "vulkan/executor/executor.h"

#include <stdlib.h>
#include <string.h>

// A batch aims at BATCH_BYTES of pictures, which hides the fixed costs of dispatches and
// submissions. It is shorter if its scratch would pass BATCH_SCRATCH_BYTES.
enum {
    BATCH_SCRATCH_BYTES = 2000 << 20,
    BATCH_BYTES = 64 << 20,
    LEAST_FIRST_BATCH = 4
};

static metric_status lay_out_frame(struct vulkan_executor *self, metric_error *error)
{
    struct vulkan_layout *layout = &self->layout;
    const struct plan *plan = self->plan;
    layout->input_offsets = calloc(executor_picture_count(self), sizeof *layout->input_offsets);
    layout->table_offsets = calloc(plan->buffer_count, sizeof *layout->table_offsets);
    if (!layout->input_offsets || !layout->table_offsets)
        return FAIL_MEMORY(error);
    for (uint32_t picture = 0; picture < executor_picture_count(self); picture++) {
        for (uint32_t plane = 0; plane < 3; plane++) {
            if (!(executor_planes(self, picture, FRAME_SCORED) >> plane & 1))
                continue;
            const size_t bytes = metric_format_plane_bytes(&plan->format, plane);
            layout->input_offsets[picture][plane] =
                metric_arena_place(&layout->frame_inputs, bytes);
            self->upload_info.bytes_per_frame += bytes;
        }
    }
    layout->frame_sums_bytes = (size_t)plan->encodes * plan->sum_count * sizeof(uint64_t);
    if (layout->frame_inputs.out_of_memory)
        return FAIL_MEMORY(error);
    return metric_scratch_layout_init(&layout->scratch, plan, BACKEND_GPU, self->guard, error);
}

// Returns the size of the lists of all histories that the passes bind for one pair of pictures.
static size_t history_bytes(const struct vulkan_executor *self)
{
    size_t frames = 0;
    for (uint32_t p = 0; p < self->pass_count; p++) {
        for (uint32_t b = 0; b < METRIC_MAX_BINDINGS; b++) {
            const metric_buffer handle = self->passes[p].step->bindings[b].buffer;
            if (handle && plan_buffer(self->plan, handle)->kind == BUFFER_HISTORY)
                frames += plan_buffer(self->plan, handle)->age + 1;
        }
    }
    return frames * 3 * sizeof(metric_address);
}

static metric_status lay_out_batches(struct vulkan_executor *self, metric_error *error)
{
    struct vulkan_layout *layout = &self->layout;
    const struct plan *plan = self->plan;
    const size_t sums_bytes = layout->batch_size * layout->frame_sums_bytes;
    // The ring also holds max_age earlier frames, so that an upload never overwrites a frame that a
    // batch in flight still reads.
    layout->ring_size = layout->batch_size * layout->batch_count + plan->max_age;
    const size_t pairs = (size_t)layout->batch_size * plan->encodes;
    layout->histories_offset = self->pass_count * pairs * sizeof(metric_slot);
    layout->slots_bytes = layout->histories_offset + pairs * history_bytes(self);
    metric_arena_free(&layout->control);
    metric_arena_free(&layout->host);
    for (uint32_t b = 0; b < plan->buffer_count; b++) {
        if (plan->buffers[b].kind == BUFFER_TABLE)
            layout->table_offsets[b] = metric_arena_place(&layout->control, plan->buffers[b].size);
    }
    // The tables are uploaded from the start of the host buffer, where they have the same offsets.
    metric_arena_place(&layout->host, layout->control.size);
    layout->device_sums = metric_arena_place(&layout->control, sums_bytes);
    for (uint32_t b = 0; b < layout->batch_count; b++) {
        self->batches[b].device_slots = metric_arena_place(&layout->control, layout->slots_bytes);
        self->batches[b].host_slots = metric_arena_place(&layout->host, layout->slots_bytes);
        self->batches[b].host_sums = metric_arena_place(&layout->host, sums_bytes);
        self->batches[b].host_receipt = metric_arena_place(&layout->host, sizeof(uint32_t));
    }
    return layout->control.out_of_memory || layout->host.out_of_memory ? FAIL_MEMORY(error)
                                                                       : METRIC_OK;
}

static void destroy_buffers(struct vulkan_executor *self)
{
    metric_buffer_destroy(self->gpu, &self->inputs);
    metric_buffer_destroy(self->gpu, &self->scratch);
    metric_buffer_destroy(self->gpu, &self->control);
    metric_buffer_destroy(self->gpu, &self->host);
}

static metric_status create_buffers(struct vulkan_executor *self, metric_error *error)
{
    TRY(lay_out_batches(self, error));
    const struct vulkan_layout *layout = &self->layout;
    struct gpu *gpu = self->gpu;
    const size_t inputs = layout->ring_size * layout->frame_inputs.size;
    const size_t scratch = layout->batch_size * layout->scratch.arena.size;
    const size_t total = inputs + scratch + layout->control.size;
    const uint64_t limit = metric_budget_claim_for_scorer(gpu, total);
    if (total > limit)
        return FAIL(error, METRIC_ERR_MEMORY,
                    "these pictures need %zu MiB of device memory, and the limit is %zu MiB",
                    (total >> 20) + 1, (size_t)(limit >> 20));
    TRY(metric_buffer_create(gpu, inputs, ON_DEVICE, &self->inputs, error));
    TRY(metric_buffer_create(gpu, scratch, ON_DEVICE, &self->scratch, error));
    TRY(metric_buffer_create(gpu, layout->control.size, ON_DEVICE, &self->control, error));
    return metric_buffer_create(gpu, layout->host.size, ON_HOST, &self->host, error);
}

// Retries with smaller buffers until they fit. The batch size shrinks before the batch count, since
// overlapping upload and compute is worth more.
static metric_status create_fitting_buffers(struct vulkan_executor *self, metric_error *error)
{
    struct vulkan_layout *layout = &self->layout;
    for (;;) {
        const metric_status status = create_buffers(self, error);
        if (status != METRIC_ERR_MEMORY || layout->batch_size * layout->batch_count == 1)
            return status;
        destroy_buffers(self);
        if (layout->batch_size > 1)
            layout->batch_size /= 2;
        else
            layout->batch_count--;
    }
}

// Runs the first batch's compute commands and waits for them. No frame may be in flight.
static metric_status run_and_wait(struct vulkan_executor *self, metric_error *error)
{
    TRY(metric_vulkan_executor_submit(self, QUEUE_COMPUTE, &self->batches[0], error));
    // A failed wait may leave the work running, while the caller goes on to free its buffers.
    metric_timeline_settle(self->gpu, &self->timelines[QUEUE_COMPUTE], self->batches[0].done);
    return executor_wait(self, &self->batches[0], error);
}

static metric_status poison(struct vulkan_executor *self, metric_error *error)
{
    VkCommandBuffer commands = self->batches[0].commands[QUEUE_COMPUTE];
    TRY(metric_commands_begin(self->gpu, commands, error));
    const struct buffer *guarded[] = {&self->inputs, &self->scratch, &self->control};
    for (size_t i = 0; i < COUNT_OF(guarded); i++)
        self->gpu->CmdFillBuffer(commands, guarded[i]->handle, 0, VK_WHOLE_SIZE,
                                 GUARD_VALUE * 0x01010101U);
    return run_and_wait(self, error);
}

static metric_status allocate_batches(struct vulkan_executor *self, uint32_t size, uint32_t count,
                                      metric_error *error)
{
    struct vulkan_layout *layout = &self->layout;
    layout->batch_size = size;
    layout->batch_count = count;
    self->uploaded_frames = 0;
    TRY(create_fitting_buffers(self, error));
    for (uint32_t b = 0; b < layout->batch_count; b++)
        memset(self->host.mapped + self->batches[b].host_receipt, 0, sizeof(uint32_t));
    return self->guard ? poison(self, error) : METRIC_OK;
}

metric_status metric_vulkan_executor_allocate(struct vulkan_executor *self, uint32_t wanted_batch,
                                              metric_error *error)
{
    const struct vulkan_layout *layout = &self->layout;
    TRY(lay_out_frame(self, error));
    // The host keeps several copies of each frame's sums. With maps they are large enough to limit
    // the batch size.
    size_t fitting = MIN(BATCH_BYTES / MAX(layout->frame_inputs.size, 1),
                         BATCH_BYTES / 4 / MAX(layout->frame_sums_bytes, 1));
    fitting = MIN(fitting, BATCH_SCRATCH_BYTES / MAX(layout->scratch.arena.size, 1));
    self->has_large_frames = fitting < 2;
    self->full_batch_size = wanted_batch ? wanted_batch : MIN(MAX(fitting, 1), METRIC_MAX_BATCH);
    // The first batch has room for one scored frame and the neighbours that it depends on.
    const uint32_t first = MAX(self->plan->before + 1 + self->plan->ahead, LEAST_FIRST_BATCH);
    return allocate_batches(self, MIN(first, self->full_batch_size), 1, error);
}

metric_status metric_vulkan_executor_grow(struct vulkan_executor *self, metric_error *error)
{
    if (self->guard)
        TRY(metric_vulkan_executor_check_guards(&self->base, error));
    destroy_buffers(self);
    self->has_grown = true;
    return allocate_batches(self, self->full_batch_size, MAX_BATCHES, error);
}

void metric_vulkan_executor_release_memory(struct vulkan_executor *self)
{
    struct vulkan_layout *layout = &self->layout;
    destroy_buffers(self);
    metric_arena_free(&layout->frame_inputs);
    metric_arena_free(&layout->control);
    metric_arena_free(&layout->host);
    metric_scratch_layout_free(&layout->scratch);
    free(layout->input_offsets);
    free(layout->table_offsets);
}

static metric_status read_back(struct vulkan_executor *self, const struct buffer *from,
                               size_t offset, const struct buffer *to, metric_error *error)
{
    VkCommandBuffer commands = self->batches[0].commands[QUEUE_COMPUTE];
    TRY(metric_commands_begin(self->gpu, commands, error));
    metric_commands_barrier(self->gpu, commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_2_TRANSFER_BIT);
    self->gpu->CmdCopyBuffer(commands, from->handle, to->handle, 1,
                             &(VkBufferCopy){offset, 0, to->size});
    metric_commands_barrier(self->gpu, commands, VK_PIPELINE_STAGE_2_TRANSFER_BIT,
                            VK_PIPELINE_STAGE_2_HOST_BIT);
    return run_and_wait(self, error);
}

// Checks the guard bytes of a buffer that holds one or more copies of the arena's layout.
static metric_status check_buffer(struct vulkan_executor *self, const struct buffer *buffer,
                                  const struct arena *arena, metric_error *error)
{
    if (!arena->size)
        return METRIC_OK;
    struct buffer copy;
    metric_status status = metric_buffer_create(self->gpu, arena->size, ON_HOST, &copy, error);
    for (size_t at = 0; status == METRIC_OK && at < buffer->size; at += arena->size) {
        status = read_back(self, buffer, at, &copy, error);
        if (status == METRIC_OK)
            status = metric_arena_check(arena, copy.mapped, error);
    }
    metric_buffer_destroy(self->gpu, &copy);
    return status;
}

metric_status metric_vulkan_executor_check_guards(struct executor *executor, metric_error *error)
{
    struct vulkan_executor *self = (struct vulkan_executor *)executor;
    TRY(check_buffer(self, &self->inputs, &self->layout.frame_inputs, error));
    TRY(check_buffer(self, &self->scratch, &self->layout.scratch.arena, error));
    return check_buffer(self, &self->control, &self->layout.control, error);
}
