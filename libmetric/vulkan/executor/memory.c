// Lays out an engine's buffers, allocates them, and checks their guard bytes.
#include "vulkan/executor/engine.h"

#include <stdlib.h>
#include <string.h>

// Bytes of pictures in a batch: enough to hide the fixed costs of dispatches and submissions.
enum {
    BATCH_BYTES = 64 << 20,
    LEAST_FIRST_BATCH = 4
};

static metric_status lay_out_frame(struct engine *engine, metric_error *error)
{
    struct engine_layout *layout = &engine->layout;
    const struct plan *plan = engine->plan;
    layout->input_offsets = calloc(engine_picture_count(engine), sizeof *layout->input_offsets);
    layout->table_offsets = calloc(plan->buffer_count, sizeof *layout->table_offsets);
    if (!layout->input_offsets || !layout->table_offsets)
        return FAIL_MEMORY(error);
    for (uint32_t picture = 0; picture < engine_picture_count(engine); picture++) {
        for (uint32_t plane = 0; plane < 3; plane++) {
            if (!(engine_planes(engine, picture, FRAME_SCORED) >> plane & 1))
                continue;
            const size_t bytes = metric_format_plane_bytes(&plan->format, plane);
            layout->input_offsets[picture][plane] =
                metric_arena_place(&layout->frame_inputs, bytes);
            engine->upload_info.bytes_per_frame += bytes;
        }
    }
    layout->frame_sums_bytes = (size_t)plan->encodes * plan->sum_count * sizeof(uint64_t);
    if (layout->frame_inputs.out_of_memory)
        return FAIL_MEMORY(error);
    return metric_scratch_layout_init(&layout->scratch, plan, BACKEND_GPU, error);
}

static metric_status lay_out_batches(struct engine *engine, metric_error *error)
{
    struct engine_layout *layout = &engine->layout;
    const struct plan *plan = engine->plan;
    const size_t sums_bytes = layout->batch_size * layout->frame_sums_bytes;
    // An upload may overwrite only frames that no batch in flight can reach back to.
    layout->ring_size = layout->batch_size * layout->batch_count + plan->max_age;
    layout->slots_bytes =
        (size_t)engine->pass_count * layout->batch_size * plan->encodes * sizeof(metric_slot);
    metric_arena_free(&layout->control);
    metric_arena_free(&layout->host);
    for (uint32_t b = 0; b < plan->buffer_count; b++) {
        if (plan->buffers[b].kind == BUFFER_TABLE)
            layout->table_offsets[b] = metric_arena_place(&layout->control, plan->buffers[b].size);
    }
    // The tables travel through the start of the host buffer, at the same offsets.
    metric_arena_place(&layout->host, layout->control.size);
    layout->device_sums = metric_arena_place(&layout->control, sums_bytes);
    for (uint32_t b = 0; b < layout->batch_count; b++) {
        engine->batches[b].device_slots = metric_arena_place(&layout->control, layout->slots_bytes);
        engine->batches[b].host_slots = metric_arena_place(&layout->host, layout->slots_bytes);
        engine->batches[b].host_sums = metric_arena_place(&layout->host, sums_bytes);
        engine->batches[b].host_receipt = metric_arena_place(&layout->host, sizeof(uint32_t));
    }
    return layout->control.out_of_memory || layout->host.out_of_memory ? FAIL_MEMORY(error)
                                                                       : METRIC_OK;
}

static void destroy_buffers(struct engine *engine)
{
    metric_buffer_destroy(engine->gpu, &engine->inputs);
    metric_buffer_destroy(engine->gpu, &engine->scratch);
    metric_buffer_destroy(engine->gpu, &engine->control);
    metric_buffer_destroy(engine->gpu, &engine->host);
}

static metric_status create_buffers(struct engine *engine, uint64_t limit, metric_error *error)
{
    TRY(lay_out_batches(engine, error));
    const struct engine_layout *layout = &engine->layout;
    struct gpu *gpu = engine->gpu;
    const size_t inputs = layout->ring_size * layout->frame_inputs.size;
    const size_t scratch = layout->batch_size * layout->scratch.arena.size;
    const size_t total = inputs + scratch + layout->control.size;
    if (total > limit)
        return FAIL(error, METRIC_ERR_MEMORY,
                    "these pictures need %zu MiB of device memory, and the limit is %zu MiB",
                    (total >> 20) + 1, (size_t)(limit >> 20));
    TRY(metric_buffer_create(gpu, inputs, ON_DEVICE, &engine->inputs, error));
    TRY(metric_buffer_create(gpu, scratch, ON_DEVICE, &engine->scratch, error));
    TRY(metric_buffer_create(gpu, layout->control.size, ON_DEVICE, &engine->control, error));
    return metric_buffer_create(gpu, layout->host.size, ON_HOST, &engine->host, error);
}

// Gives up batch size first, since overlapping upload and compute is worth more.
static metric_status create_fitting_buffers(struct engine *engine, metric_error *error)
{
    struct engine_layout *layout = &engine->layout;
    for (;;) {
        const metric_status status = create_buffers(engine, engine->gpu->memory_limit, error);
        if (status != METRIC_ERR_MEMORY || layout->batch_size * layout->batch_count == 1)
            return status;
        destroy_buffers(engine);
        if (layout->batch_size > 1)
            layout->batch_size /= 2;
        else
            layout->batch_count--;
    }
}

// The first batch's commands, while no frame is in flight.
static metric_status run_and_wait(struct engine *engine, metric_error *error)
{
    TRY(metric_engine_submit(engine, QUEUE_COMPUTE, &engine->batches[0], error));
    // A wait that fails may leave the work running, and the caller frees what that uses.
    metric_timeline_settle(engine->gpu, &engine->timelines[QUEUE_COMPUTE], engine->batches[0].done);
    return engine_wait(engine, &engine->batches[0], error);
}

static metric_status poison(struct engine *engine, metric_error *error)
{
    VkCommandBuffer commands = engine->batches[0].commands[QUEUE_COMPUTE];
    TRY(metric_commands_begin(engine->gpu, commands, error));
    const struct buffer *guarded[] = {&engine->inputs, &engine->scratch, &engine->control};
    for (size_t i = 0; i < COUNT_OF(guarded); i++)
        engine->gpu->CmdFillBuffer(commands, guarded[i]->handle, 0, VK_WHOLE_SIZE,
                                   GUARD_VALUE * 0x01010101U);
    return run_and_wait(engine, error);
}

static metric_status allocate_batches(struct engine *engine, uint32_t size, uint32_t count,
                                      metric_error *error)
{
    struct engine_layout *layout = &engine->layout;
    layout->batch_size = size;
    layout->batch_count = count;
    engine->uploaded_frames = 0;
    TRY(create_fitting_buffers(engine, error));
    for (uint32_t b = 0; b < layout->batch_count; b++)
        memset(engine->host.mapped + engine->batches[b].host_receipt, 0, sizeof(uint32_t));
    return engine->guard ? poison(engine, error) : METRIC_OK;
}

metric_status metric_engine_allocate(struct engine *engine, uint32_t wanted_batch,
                                     metric_error *error)
{
    const struct engine_layout *layout = &engine->layout;
    TRY(lay_out_frame(engine, error));
    // The host holds each frame's sums several times over, which counts once they carry maps.
    const size_t fitting = MIN(BATCH_BYTES / MAX(layout->frame_inputs.size, 1),
                               BATCH_BYTES / 4 / MAX(layout->frame_sums_bytes, 1));
    engine->full_batch_size = wanted_batch ? wanted_batch : MIN(MAX(fitting, 1), METRIC_MAX_BATCH);
    // Enough for one pair with its context.
    const uint32_t first = MAX(engine->plan->before + 1 + engine->plan->ahead, LEAST_FIRST_BATCH);
    return allocate_batches(engine, MIN(first, engine->full_batch_size), 1, error);
}

metric_status metric_engine_grow(struct engine *engine, metric_error *error)
{
    if (engine->guard)
        TRY(metric_engine_check_guards(&engine->base, error));
    destroy_buffers(engine);
    engine->has_grown = true;
    return allocate_batches(engine, engine->full_batch_size, MAX_BATCHES, error);
}

void metric_engine_release_memory(struct engine *engine)
{
    struct engine_layout *layout = &engine->layout;
    destroy_buffers(engine);
    metric_arena_free(&layout->frame_inputs);
    metric_arena_free(&layout->control);
    metric_arena_free(&layout->host);
    metric_scratch_layout_free(&layout->scratch);
    free(layout->input_offsets);
    free(layout->table_offsets);
}

static metric_status read_back(struct engine *engine, const struct buffer *from, size_t offset,
                               const struct buffer *to, metric_error *error)
{
    VkCommandBuffer commands = engine->batches[0].commands[QUEUE_COMPUTE];
    TRY(metric_commands_begin(engine->gpu, commands, error));
    metric_commands_barrier(engine->gpu, commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_2_TRANSFER_BIT);
    engine->gpu->CmdCopyBuffer(commands, from->handle, to->handle, 1,
                               &(VkBufferCopy){offset, 0, to->size});
    metric_commands_barrier(engine->gpu, commands, VK_PIPELINE_STAGE_2_TRANSFER_BIT,
                            VK_PIPELINE_STAGE_2_HOST_BIT);
    return run_and_wait(engine, error);
}

// `buffer` holds the arena once, or many times over.
static metric_status check_buffer(struct engine *engine, const struct buffer *buffer,
                                  const struct arena *arena, metric_error *error)
{
    if (!arena->size)
        return METRIC_OK;
    struct buffer copy;
    metric_status status = metric_buffer_create(engine->gpu, arena->size, ON_HOST, &copy, error);
    for (size_t at = 0; status == METRIC_OK && at < buffer->size; at += arena->size) {
        status = read_back(engine, buffer, at, &copy, error);
        if (status == METRIC_OK)
            status = metric_arena_check(arena, copy.mapped, error);
    }
    metric_buffer_destroy(engine->gpu, &copy);
    return status;
}

metric_status metric_engine_check_guards(struct executor *executor, metric_error *error)
{
    struct engine *engine = (struct engine *)executor;
    TRY(check_buffer(engine, &engine->inputs, &engine->layout.frame_inputs, error));
    TRY(check_buffer(engine, &engine->scratch, &engine->layout.scratch.arena, error));
    return check_buffer(engine, &engine->control, &engine->layout.control, error);
}
