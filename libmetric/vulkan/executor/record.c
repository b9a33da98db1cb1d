// Records a batch's commands. That takes microseconds, and lets a short batch cost less.
#include "vulkan/executor/engine.h"

#include <string.h>

// `frame` counts all that were uploaded.
static size_t input_offset(const struct engine *engine, uint64_t frame, uint32_t picture,
                           uint32_t plane)
{
    const struct engine_layout *layout = &engine->layout;
    return frame % layout->ring_size * layout->frame_inputs.size +
           layout->input_offsets[picture][plane];
}

static VkDeviceAddress input_address(const struct engine *engine, const struct batch *batch,
                                     uint32_t position, uint32_t encode,
                                     const struct plan_buffer *input)
{
    const uint32_t picture = picture_index(input->side, encode);
    const struct resident *resident =
        batch->frames[position]->aged[input->age]->pictures[picture]->resident;
    if (resident)
        return resident->addresses[input->plane];
    const uint64_t frame = engine->uploaded_frames + position - input->age;
    return engine->inputs.address + input_offset(engine, frame, picture, input->plane);
}

static metric_address bind(const struct engine *engine, const struct batch *batch,
                           uint32_t position, uint32_t encode, metric_buffer handle)
{
    const struct engine_layout *layout = &engine->layout;
    const struct plan_buffer *buffer = plan_buffer(engine->plan, handle);
    metric_address address = {.stride = buffer->stride};
    if (buffer->kind == BUFFER_TABLE)
        address.base = engine->control.address + layout->table_offsets[handle - 1];
    else if (buffer->kind == BUFFER_SCRATCH)
        address.base = engine->scratch.address + position * layout->scratch.arena.size +
                       scratch_offset(&layout->scratch, engine->plan, handle, encode);
    else
        address.base = input_address(engine, batch, position, encode, buffer);
    return address;
}

// Writes the slots of all passes, one after the other, and returns their size.
static size_t write_slots(const struct engine *engine, const struct batch *batch)
{
    metric_slot *const first = (metric_slot *)(engine->host.mapped + batch->host_slots);
    const VkDeviceAddress sums = engine->control.address + engine->layout.device_sums;
    const struct plan *plan = engine->plan;
    metric_slot *slot = first;
    for (uint32_t p = 0; p < engine->pass_count; p++) {
        const struct plan_step *step = engine->passes[p].step;
        for (uint32_t f = 0; f < batch->count; f++) {
            uint32_t ordinal = 0;
            for (uint64_t left = step_encodes(step, batch->frames[f]); left;
                 left &= left - 1, slot++) {
                const uint32_t e = first_encode(left);
                const size_t index = ((size_t)f * plan->encodes + e) * plan->sum_count;
                *slot = (metric_slot){.sums = sums + (index + step->first_sum) * sizeof(uint64_t),
                                      .encode = ordinal++};
                for (uint32_t b = 0; b < METRIC_MAX_BINDINGS; b++) {
                    if (step->bindings[b].buffer)
                        slot->bindings[b] = bind(engine, batch, f, e, step->bindings[b].buffer);
                }
            }
        }
    }
    return (size_t)(slot - first) * sizeof *slot;
}

static uint32_t timestamp_bits(const struct gpu *gpu, enum queue_role role)
{
    return gpu->adapter.families[gpu->queues[role].family].timestampValidBits;
}

static void stamp(const struct engine *engine, const struct batch *batch, enum queue_role role,
                  uint32_t query)
{
    if (engine->profile && timestamp_bits(engine->gpu, role))
        engine->gpu->CmdWriteTimestamp2(batch->commands[role], VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                        batch->timestamps, query);
}

static void upload_picture(const struct engine *engine, const struct batch *batch,
                           uint32_t position, uint32_t index)
{
    const struct frame *frame = batch->frames[position];
    const metric_picture *staged = batch->staged[position * engine_picture_count(engine) + index];
    const metric_picture *picture = staged ? staged : frame->pictures[index];
    VkBufferCopy regions[3];
    uint32_t count = 0;
    for (uint32_t plane = 0; !picture->resident && plane < 3; plane++) {
        if (engine_planes(engine, index, frame->use) >> plane & 1)
            regions[count++] = (VkBufferCopy){
                .srcOffset = picture_plane_offset(picture, plane),
                .dstOffset = input_offset(engine, engine->uploaded_frames + position, index, plane),
                .size = metric_format_plane_bytes(&picture->format, plane),
            };
    }
    const struct buffer *source = picture->memory.handle;
    if (count)
        engine->gpu->CmdCopyBuffer(batch->commands[QUEUE_UPLOAD], source->handle,
                                   engine->inputs.handle, count, regions);
}

static void upload_tables(const struct engine *engine, VkCommandBuffer commands)
{
    for (uint32_t b = 0; b < engine->plan->buffer_count; b++) {
        const struct plan_buffer *table = &engine->plan->buffers[b];
        if (table->kind != BUFFER_TABLE)
            continue;
        const size_t offset = engine->layout.table_offsets[b];
        memcpy(engine->host.mapped + offset, table->table, table->size);
        engine->gpu->CmdCopyBuffer(commands, engine->host.handle, engine->control.handle, 1,
                                   &(VkBufferCopy){offset, offset, table->size});
    }
}

// What it overwrites was last used by a batch that the host has already waited for.
void metric_engine_record_upload(struct engine *engine, struct batch *batch)
{
    if (!engine->uploaded_frames)
        upload_tables(engine, batch->commands[QUEUE_UPLOAD]);
    stamp(engine, batch, QUEUE_UPLOAD, 0);
    const VkBufferCopy slots = {batch->host_slots, batch->device_slots, write_slots(engine, batch)};
    if (slots.size)
        engine->gpu->CmdCopyBuffer(batch->commands[QUEUE_UPLOAD], engine->host.handle,
                                   engine->control.handle, 1, &slots);
    for (uint32_t f = 0; f < batch->count; f++) {
        for (uint32_t i = 0; i < engine_picture_count(engine); i++)
            upload_picture(engine, batch, f, i);
    }
    stamp(engine, batch, QUEUE_UPLOAD, 1);
}

void metric_engine_record_compute(struct engine *engine, struct batch *batch)
{
    const VkPipelineStageFlags2 copying = VK_PIPELINE_STAGE_2_TRANSFER_BIT;
    const VkPipelineStageFlags2 computing = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
    const struct gpu *gpu = engine->gpu;
    VkCommandBuffer commands = batch->commands[QUEUE_COMPUTE];
    const VkBufferCopy sums = {engine->layout.device_sums, batch->host_sums,
                               batch->count * engine->layout.frame_sums_bytes};

    // The sums and the scratch were the previous batch's.
    metric_commands_barrier(gpu, commands, copying | computing, copying);
    gpu->CmdFillBuffer(commands, engine->control.handle, sums.srcOffset, sums.size, 0);
    metric_commands_barrier(gpu, commands, copying | computing, computing);

    VkDeviceAddress slots = engine->control.address + batch->device_slots;
    for (uint32_t p = 0; p < engine->pass_count; p++) {
        const struct engine_pass *pass = &engine->passes[p];
        if (p && (engine->profile || pass->step->barrier_group != pass[-1].step->barrier_group))
            metric_commands_barrier(gpu, commands, computing, computing);
        uint32_t slot_count = 0;
        for (uint32_t f = 0; f < batch->count; f++)
            slot_count +=
                (uint32_t)__builtin_popcountll(step_encodes(pass->step, batch->frames[f]));
        stamp(engine, batch, QUEUE_COMPUTE, 2 * p + 2);
        if (slot_count)
            metric_pipeline_dispatch(gpu, commands, pass->pipeline, &pass->step->pass, slots,
                                     slot_count);
        stamp(engine, batch, QUEUE_COMPUTE, 2 * p + 3);
        slots += slot_count * sizeof(metric_slot);
    }

    metric_commands_barrier(gpu, commands, copying | computing, copying);
    gpu->CmdCopyBuffer(commands, engine->control.handle, engine->host.handle, 1, &sums);
    metric_commands_barrier(gpu, commands, copying, copying);
    gpu->CmdFillBuffer(commands, engine->host.handle, batch->host_receipt, sizeof(uint32_t),
                       engine_receipt(engine->launched));
    metric_commands_barrier(gpu, commands, copying, VK_PIPELINE_STAGE_2_HOST_BIT);
}

metric_status metric_engine_read_timestamps(struct engine *engine, struct batch *batch,
                                            metric_error *error)
{
    const struct gpu *gpu = engine->gpu;
    for (uint32_t p = 0; p <= engine->pass_count; p++) {
        struct metric_pass_info *info = engine_pass_info(engine, p);
        const uint32_t bits = timestamp_bits(gpu, p ? QUEUE_COMPUTE : QUEUE_UPLOAD);
        if (!bits)
            continue;
        uint64_t ticks[2];
        TRY(metric_vulkan_check(
            gpu->GetQueryPoolResults(gpu->device, batch->timestamps, 2 * p, 2, sizeof ticks, ticks,
                                     sizeof ticks[0],
                                     VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
            "read timestamps", error));
        const uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - bits);
        info->seconds += (double)elapsed * gpu->adapter.properties.limits.timestampPeriod * 1e-9;
        info->frames += batch->count - batch->carried;
    }
    gpu->ResetQueryPool(gpu->device, batch->timestamps, 0, 2 * (1 + engine->pass_count));
    return METRIC_OK;
}
