// Records a batch's commands. That takes microseconds, and lets a short batch cost less.
#include "vulkan/engine.h"

#include <string.h>

// `frame` counts all that the engine was given.
static size_t input_offset(const struct engine *engine, uint64_t frame, uint32_t picture,
                           uint32_t plane)
{
    const struct engine_layout *layout = &engine->layout;
    return frame % layout->ring_size * layout->frame_inputs.size +
           layout->input_offsets[picture][plane];
}

static metric_address bind(const struct engine *engine, uint32_t position, uint32_t encode,
                           metric_buffer handle)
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
        address.base = engine->inputs.address +
                       input_offset(engine, engine->launched_frames + position - buffer->age,
                                    picture_index(buffer->side, encode), buffer->plane);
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
                        slot->bindings[b] = bind(engine, f, e, step->bindings[b].buffer);
                }
            }
        }
    }
    return (size_t)(slot - first) * sizeof *slot;
}

static void stamp(const struct engine *engine, const struct batch *batch, enum queue_role role,
                  uint32_t query)
{
    if (engine->profile && engine->gpu->queues[role].timestamp_bits)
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
    for (uint32_t plane = 0; plane < 3; plane++) {
        if (engine_planes(engine, index, frame->use) >> plane & 1)
            regions[count++] = (VkBufferCopy){
                .srcOffset =
                    (size_t)((uint8_t *)picture->planes[plane].data - picture->memory.data),
                .dstOffset = input_offset(engine, engine->launched_frames + position, index, plane),
                .size = engine_plane_bytes(engine, plane),
            };
    }
    const struct buffer *source = picture->memory.handle;
    if (count)
        engine->gpu->CmdCopyBuffer(batch->commands[QUEUE_UPLOAD], source->handle,
                                   engine->inputs.handle, count, regions);
}

// What it overwrites was last used by a batch that the host has already waited for.
void engine_record_upload(struct engine *engine, struct batch *batch)
{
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

static void dispatch(const struct engine *engine, VkCommandBuffer commands,
                     const struct engine_pass *pass, VkDeviceAddress slots, uint32_t slot_count)
{
    const struct gpu *gpu = engine->gpu;
    const struct metric_pass *declared = &pass->step->pass;
    const struct metric_shape *shape = &declared->shader->shapes[pass->info.shape - 1];
    uint8_t constants[PUSH_CONSTANT_BYTES];
    memcpy(constants, &slots, sizeof slots);
    memcpy(constants + sizeof slots, pass->step->args, sizeof pass->step->args);
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pass->pipeline->handle);
    gpu->CmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                          constants);
    gpu->CmdDispatch(commands, (declared->width + shape->tile_x - 1) / shape->tile_x,
                     (declared->height + shape->tile_y - 1) / shape->tile_y, slot_count);
}

void engine_record_compute(struct engine *engine, struct batch *batch)
{
    const VkPipelineStageFlags2 copying = VK_PIPELINE_STAGE_2_TRANSFER_BIT;
    const VkPipelineStageFlags2 computing = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
    const struct gpu *gpu = engine->gpu;
    VkCommandBuffer commands = batch->commands[QUEUE_COMPUTE];
    const VkBufferCopy sums = {engine->layout.device_sums, batch->host_sums,
                               batch->count * engine->layout.frame_sums_bytes};

    // The sums and the scratch were the previous batch's.
    engine_barrier(engine, commands, copying | computing, copying);
    gpu->CmdFillBuffer(commands, engine->control.handle, sums.srcOffset, sums.size, 0);
    engine_barrier(engine, commands, copying | computing, computing);

    VkDeviceAddress slots = engine->control.address + batch->device_slots;
    for (uint32_t p = 0; p < engine->pass_count; p++) {
        const struct engine_pass *pass = &engine->passes[p];
        if (p && (engine->profile || pass->step->wave != pass[-1].step->wave))
            engine_barrier(engine, commands, computing, computing);
        uint32_t slot_count = 0;
        for (uint32_t f = 0; f < batch->count; f++)
            slot_count +=
                (uint32_t)__builtin_popcountll(step_encodes(pass->step, batch->frames[f]));
        stamp(engine, batch, QUEUE_COMPUTE, 2 * p + 2);
        if (slot_count)
            dispatch(engine, commands, pass, slots, slot_count);
        stamp(engine, batch, QUEUE_COMPUTE, 2 * p + 3);
        slots += slot_count * sizeof(metric_slot);
    }

    engine_barrier(engine, commands, copying | computing, copying);
    gpu->CmdCopyBuffer(commands, engine->control.handle, engine->host.handle, 1, &sums);
    engine_barrier(engine, commands, copying, VK_PIPELINE_STAGE_2_HOST_BIT);
}

metric_status engine_read_timestamps(struct engine *engine, struct batch *batch,
                                     metric_error *error)
{
    const struct gpu *gpu = engine->gpu;
    for (uint32_t p = 0; p <= engine->pass_count; p++) {
        struct metric_pass_info *info = p ? &engine->passes[p - 1].info : &engine->upload_info;
        const uint32_t bits = gpu->queues[p ? QUEUE_COMPUTE : QUEUE_UPLOAD].timestamp_bits;
        if (!bits)
            continue;
        uint64_t ticks[2];
        TRY(vulkan_check(gpu->GetQueryPoolResults(
                             gpu->device, batch->timestamps, 2 * p, 2, sizeof ticks, ticks,
                             sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                         "read timestamps", error));
        const uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - bits);
        info->seconds += (double)elapsed * gpu->adapter.properties.limits.timestampPeriod * 1e-9;
        info->frames += batch->count;
    }
    gpu->ResetQueryPool(gpu->device, batch->timestamps, 0, 2 * (1 + engine->pass_count));
    return METRIC_OK;
}
