// Creates the Vulkan executor, and launches and retires its batches.
#include "vulkan/executor/engine.h"

#include "vulkan/device/tuning.h"
#include "vulkan/executor/backend.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct batch *batch_at(struct engine *engine, uint64_t number)
{
    return &engine->batches[number % engine->layout.batch_count];
}

static void unstage(const struct engine *engine, struct batch *batch)
{
    const uint32_t count = batch->count * engine_picture_count(engine);
    for (uint32_t i = 0; batch->staged && i < count; i++)
        metric_picture_unref(&batch->staged[i]);
}

static metric_status launch(struct engine *engine, metric_error *error)
{
    struct batch *batch = batch_at(engine, engine->launched);
    assert(engine->launched - engine->retired < engine->layout.batch_count);
    assert(batch->carried <= batch->count && batch->count <= engine->layout.batch_size);
    TRY(metric_commands_begin(engine->gpu, batch->commands[QUEUE_UPLOAD], error));
    metric_engine_record_upload(engine, batch);
    TRY(metric_engine_submit(engine, QUEUE_UPLOAD, batch, error));
    TRY(metric_commands_begin(engine->gpu, batch->commands[QUEUE_COMPUTE], error));
    metric_engine_record_compute(engine, batch);
    TRY(metric_engine_submit(engine, QUEUE_COMPUTE, batch, error));
    engine->launched++;
    engine->launched_frames += batch->count - batch->carried;
    engine->uploaded_frames += batch->count;
    return METRIC_OK;
}

static void copy_sums(const struct plan *plan, const uint64_t *from, uint64_t *to)
{
    for (size_t e = 0; e < plan->encodes; e++) {
        for (uint32_t g = 0; g < plan->group_count; g++) {
            const size_t first = e * plan->sum_count + plan->groups[g].first_sum;
            if (plan->groups[g].on_gpu)
                memcpy(to + first, from + first, plan->groups[g].sum_count * sizeof *to);
        }
    }
}

// Waits for the oldest batch in flight, and hands its sums over.
static metric_status retire_batch(struct engine *engine, metric_error *error)
{
    struct batch *batch = batch_at(engine, engine->retired);
    assert(engine->retired < engine->launched);
    TRY(engine_wait(engine, batch, error));
    // On a lost device a wait may succeed although the work never ran.
    if (*(const uint32_t *)(engine->host.mapped + batch->host_receipt) !=
        engine_receipt(engine->retired))
        return FAIL(error, METRIC_ERR_DEVICE,
                    "the Vulkan device was lost: work that it calls done did not run");
    if (engine->profile)
        TRY(metric_engine_read_timestamps(engine, batch, error));
    const uint8_t *sums = engine->host.mapped + batch->host_sums;
    for (uint32_t f = batch->carried; f < batch->count; f++)
        copy_sums(engine->plan, (const uint64_t *)(sums + f * engine->layout.frame_sums_bytes),
                  batch->frames[f]->sums);
    unstage(engine, batch);
    engine->base.measured += batch->count - batch->carried;
    batch->count = batch->carried = 0;
    engine->retired++;
    assert(engine->base.measured <= engine->launched_frames);
    return METRIC_OK;
}

static metric_status add_frame(struct engine *engine, struct frame *frame, metric_error *error)
{
    if (engine->launched - engine->retired == engine->layout.batch_count)
        TRY(retire_batch(engine, error));
    struct batch *batch = batch_at(engine, engine->launched);
    assert(batch->count < engine->layout.batch_size);
    assert(frame->sums || batch->carried == batch->count); // Carried frames come first.
    batch->frames[batch->count++] = frame;
    batch->carried += !frame->sums;
    TRY(metric_engine_stage(engine, batch, error));
    return batch->count == engine->layout.batch_size ? launch(engine, error) : METRIC_OK;
}

static metric_status grow(struct engine *engine, const struct frame *next, metric_error *error)
{
    while (engine->retired < engine->launched)
        TRY(retire_batch(engine, error));
    TRY(metric_engine_grow(engine, error));
    for (uint32_t age = engine->plan->max_age; age > 0; age--) {
        const struct frame *older = next->aged[age];
        if (!older)
            continue;
        engine->carried[age - 1] = (struct frame){.use = older->use, .pictures = older->pictures};
        TRY(add_frame(engine, &engine->carried[age - 1], error));
    }
    return METRIC_OK;
}

static metric_status submit(struct executor *executor, struct frame *frame, metric_error *error)
{
    struct engine *engine = (struct engine *)executor;
    // A whole batch has just been launched, and the caller goes on without waiting for it.
    if (!engine->has_grown &&
        engine->launched_frames - engine->awaited_frames >= engine->layout.batch_size)
        TRY(grow(engine, frame, error));
    return add_frame(engine, frame, error);
}

static metric_status collect(struct executor *executor, uint64_t count, metric_error *error)
{
    struct engine *engine = (struct engine *)executor;
    if (count > engine->launched_frames)
        TRY(launch(engine, error));
    if (count == engine->launched_frames && count > executor->measured)
        engine->awaited_frames = count;
    while (executor->measured < count)
        TRY(retire_batch(engine, error));
    if (engine->retired == engine->launched)
        return METRIC_OK;
    uint64_t reached;
    const struct gpu *gpu = engine->gpu;
    TRY(metric_vulkan_check(gpu->GetSemaphoreCounterValue(
                                gpu->device, engine->timelines[QUEUE_COMPUTE].semaphore, &reached),
                            "ask for progress", error));
    while (engine->retired < engine->launched && batch_at(engine, engine->retired)->done <= reached)
        TRY(retire_batch(engine, error));
    return METRIC_OK;
}

static void destroy(struct executor *executor)
{
    struct engine *engine = (struct engine *)executor;
    metric_engine_destroy_queues(engine);
    for (uint32_t b = 0; b < MAX_BATCHES; b++) {
        unstage(engine, &engine->batches[b]);
        free(engine->batches[b].staged);
    }
    metric_picture_pool_destroy(&engine->staging);
    metric_engine_release_memory(engine);
    free(engine->passes);
    free(engine);
}

static uint64_t step_bytes(const struct plan *plan, const struct plan_step *step)
{
    uint64_t bytes = 0;
    for (uint32_t b = 0; b < METRIC_MAX_BINDINGS; b++)
        bytes += step->bindings[b].buffer ? plan_buffer(plan, step->bindings[b].buffer)->size : 0;
    return bytes * (uint64_t)__builtin_popcountll(step->encodes);
}

static void describe_pass(const struct engine *engine, struct engine_pass *pass, uint32_t forced)
{
    const struct metric_shader *shader = pass->step->pass.shader;
    const uint32_t wanted =
        forced ? forced - 1 : metric_tuning_best_shape(engine->gpu, &pass->step->pass);
    const uint32_t shape = (uint32_t)metric_gpu_fitting_shape(&engine->gpu->adapter.abilities,
                                                              &pass->step->pass, wanted);
    pass->info = (struct metric_pass_info){
        .size = sizeof pass->info,
        .shape = shape + 1,
        .shape_count = shader->shape_count,
        .loads = shader->loads,
        .atomics = shader->atomics,
        .bytes_per_frame = step_bytes(engine->plan, pass->step),
    };
    const struct metric_shape *sizes = &shader->shapes[shape];
    memcpy(pass->info.name, pass->step->name, sizeof pass->info.name);
    snprintf(pass->info.shape_text, sizeof pass->info.shape_text,
             sizes->extra ? "%u on %ux%u/%u" : "%u on %ux%u", sizes->threads, sizes->tile_x,
             sizes->tile_y, sizes->extra);
}

static void compile_pass(void *context, uint32_t item, uint32_t thread)
{
    (void)thread;
    struct engine *engine = context;
    struct engine_pass *pass = &engine->passes[item];
    pass->status = metric_pipeline_get(engine->gpu, &pass->step->pass, pass->info.shape - 1,
                                       engine->profile, &pass->pipeline, &pass->error);
    if (pass->status == METRIC_OK) {
        pass->info.registers = pass->pipeline->registers;
        pass->info.spilled_bytes = pass->pipeline->spilled_bytes;
    }
}

static metric_status list_passes(struct engine *engine, uint32_t shape, metric_error *error)
{
    const struct plan *plan = engine->plan;
    for (uint32_t s = 0; s < plan->step_count; s++) {
        if (plan->steps[s].backend != BACKEND_GPU)
            continue;
        struct engine_pass *pass = APPEND(engine->passes, engine->pass_count);
        if (!pass)
            return FAIL_MEMORY(error);
        pass->step = &plan->steps[s];
        describe_pass(engine, pass, shape);
    }
    for (enum frame_use use = 0; use < FRAME_USES; use++) {
        engine->planes[METRIC_REFERENCE][use] =
            metric_plan_planes(plan, BACKEND_GPU, METRIC_REFERENCE, use);
        engine->planes[METRIC_ENCODE][use] =
            metric_plan_planes(plan, BACKEND_GPU, METRIC_ENCODE, use);
    }
    engine->upload_info = (struct metric_pass_info){
        .size = sizeof engine->upload_info, .name = "upload", .registers = -1, .spilled_bytes = -1};
    return METRIC_OK;
}

static metric_status prepare_batches(struct engine *engine, uint32_t wanted, metric_error *error)
{
    TRY(metric_engine_create_queues(engine, error));
    TRY(metric_engine_allocate(engine, wanted, error));
    engine->base.depth = engine->full_batch_size * MAX_BATCHES;
    for (uint32_t b = 0; b < MAX_BATCHES; b++) {
        engine->batches[b].staged =
            calloc((size_t)engine->full_batch_size * engine_picture_count(engine),
                   sizeof(metric_picture *));
        if (!engine->batches[b].staged)
            return FAIL_MEMORY(error);
    }
    return METRIC_OK;
}

static metric_status init(struct engine *engine, const struct executor_params *params,
                          metric_error *error)
{
    TRY(list_passes(engine, params->scorer.shape, error));
    // The workers compile while this thread allocates.
    struct task task = {.run = compile_pass,
                        .context = engine,
                        .owner = engine->owner,
                        .items = engine->pass_count};
    metric_workers_post(engine->device->workers, &task);
    const metric_status status = prepare_batches(engine, params->scorer.batch, error);
    metric_workers_wait(engine->device->workers, &task);
    TRY(status);
    for (uint32_t p = 0; p < engine->pass_count; p++) {
        const struct engine_pass *pass = &engine->passes[p];
        if (pass->status != METRIC_OK)
            return FAIL(error, pass->status, "%s: %s", pass->info.name, pass->error.message);
    }
    return METRIC_OK;
}

metric_status metric_vulkan_executor_create(const struct executor_params *params,
                                            struct executor **executor, metric_error *error)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return FAIL_MEMORY(error);
    engine->base = (struct executor){submit, collect, metric_engine_check_guards, destroy, 0, 0};
    engine->device = params->device;
    engine->gpu = params->device->gpu;
    engine->plan = params->plan;
    engine->owner = params->owner;
    engine->guard = params->scorer.flags & METRIC_SCORER_GUARD;
    engine->profile = params->scorer.flags & METRIC_SCORER_PROFILE;
    const metric_status status = init(engine, params, error);
    if (status == METRIC_OK)
        *executor = &engine->base;
    else
        destroy(&engine->base);
    return status;
}

const struct metric_pass_info *metric_vulkan_executor_pass(struct executor *executor,
                                                           uint32_t index)
{
    struct engine *engine = (struct engine *)executor;
    return index <= engine->pass_count ? engine_pass_info(engine, index) : NULL;
}

metric_status metric_vulkan_executor_store_shape(struct executor *executor, uint32_t pass,
                                                 uint32_t shape, metric_error *error)
{
    const struct engine *engine = (const struct engine *)executor;
    return metric_tuning_store(engine->gpu, &engine->passes[pass - 1].step->pass, shape, error);
}
