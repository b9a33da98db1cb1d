// Sets up a converter's side on the GPU, submits its jobs, and lets go of their sources.
#include "convert/gpu.h"

#include <stdlib.h>

metric_status metric_gpu_converter_allocate(struct gpu_converter *self, size_t size,
                                            struct buffer *buffer, metric_error *error)
{
    if (!metric_budget_take_for_pictures(self->gpu, size))
        return FAIL(error, METRIC_ERR_MEMORY, "the limit on device memory leaves no room");
    const metric_status status = metric_buffer_create(self->gpu, size, ON_DEVICE, buffer, error);
    if (status == METRIC_OK)
        self->reserved_bytes += size;
    else
        metric_budget_return_from_pictures(self->gpu, size);
    return status;
}

static metric_status load_passes(struct gpu_converter *self, metric_error *error)
{
    for (uint32_t p = 0; p < 3; p++) {
        const bool scales = convert_plane(&self->converter->plan, p)->vertical.table;
        if (self->converter->params.planes >> p & 1)
            TRY(metric_gpu_converter_load_pass(self, scales ? PASS_HORIZONTAL : PASS_COPY, error));
        if (scales)
            TRY(metric_gpu_converter_load_pass(self, PASS_VERTICAL, error));
    }
    return metric_gpu_converter_load_pass(self, PASS_THUMBNAIL, error);
}

metric_status metric_gpu_converter_create(metric_converter *converter, metric_error *error)
{
    TRY(ALLOCATE(converter->gpu, 1, error));
    struct gpu_converter *self = converter->gpu;
    self->converter = converter;
    self->gpu = converter->device->gpu;
    metric_mutex_init(&self->lock);
    metric_mutex_init(&self->download_lock);
    self->picture_bytes =
        metric_format_lay_out(&converter->params.to, converter->params.planes, self->offsets);
    size_t table_bytes;
    const size_t work_bytes = metric_gpu_converter_lay_out(self, &table_bytes);
    TRY(metric_gpu_converter_allocate(self, work_bytes, &self->work, error));
    self->has_tables = !table_bytes;
    if (table_bytes) {
        TRY(metric_buffer_create(self->gpu, table_bytes, ON_HOST, &self->tables, error));
        metric_gpu_converter_copy_tables(self);
    }
    TRY(load_passes(self, error));
    return metric_command_pool_create(self->gpu, QUEUE_INTAKE, &self->command_pool, error);
}

// Releases the sources of the jobs that are done when the timeline has this value.
static void retire(struct gpu_converter *self, uint64_t reached)
{
    metric_picture *sources[MAX_JOBS];
    uint32_t count = 0;
    metric_mutex_lock(&self->lock);
    while (self->retired < self->submitted && self->jobs[self->retired % MAX_JOBS].done <= reached)
        sources[count++] = self->jobs[self->retired++ % MAX_JOBS].source;
    metric_mutex_unlock(&self->lock);
    // A release runs the owner's code, which may come back to this converter.
    while (count)
        metric_picture_unref(&sources[--count]);
}

static void retire_finished(struct gpu_converter *self)
{
    const struct gpu *gpu = self->gpu;
    uint64_t reached;
    if (gpu->GetSemaphoreCounterValue(gpu->device, gpu->intake.semaphore, &reached) == VK_SUCCESS)
        retire(self, reached);
}

void metric_gpu_converter_settle(struct gpu_converter *self)
{
    metric_mutex_lock(&self->lock);
    const uint64_t last = self->submitted ? self->jobs[(self->submitted - 1) % MAX_JOBS].done : 0;
    metric_mutex_unlock(&self->lock);
    metric_timeline_settle(self->gpu, &self->gpu->intake, last);
    retire(self, last);
}

void metric_gpu_converter_destroy(struct gpu_converter *self)
{
    if (!self)
        return;
    metric_gpu_converter_settle(self);
    metric_command_pool_destroy(self->gpu, self->command_pool);
    metric_gpu_converter_free_pictures(self);
    metric_buffer_destroy(self->gpu, &self->download);
    metric_buffer_destroy(self->gpu, &self->tables);
    metric_buffer_destroy(self->gpu, &self->work);
    metric_budget_return_from_pictures(self->gpu, self->reserved_bytes);
    metric_mutex_destroy(&self->download_lock);
    metric_mutex_destroy(&self->lock);
    free(self);
}

// Takes the lock once a job is free. On a failure the lock is not held.
static metric_status lock_with_free_job(struct gpu_converter *self, metric_error *error)
{
    retire_finished(self);
    metric_mutex_lock(&self->lock);
    while (self->submitted - self->retired == MAX_JOBS) {
        const uint64_t oldest = self->jobs[self->retired % MAX_JOBS].done;
        metric_mutex_unlock(&self->lock);
        TRY(metric_timeline_wait(self->gpu, &self->gpu->intake, oldest, error));
        retire(self, oldest);
        metric_mutex_lock(&self->lock);
    }
    return METRIC_OK;
}

static metric_status submit_locked(struct gpu_converter *self, const struct job_request *request,
                                   uint64_t *done, metric_error *error)
{
    struct gpu *gpu = self->gpu;
    struct job *job = &self->jobs[self->submitted % MAX_JOBS];
    if (!job->commands)
        TRY(metric_commands_allocate(gpu, self->command_pool, &job->commands, error));
    TRY(metric_commands_begin(gpu, job->commands, error));
    metric_gpu_converter_record(self, job->commands, request);
    TRY(metric_timeline_submit(gpu, &gpu->intake, &(struct submission){.commands = job->commands},
                               &job->done, error));
    *done = job->done;
    job->source = metric_picture_ref(request->source);
    self->submitted++;
    self->has_tables |= request->source != NULL;
    return METRIC_OK;
}

metric_status metric_gpu_converter_submit(struct gpu_converter *self,
                                          const struct job_request *request, uint64_t *done,
                                          metric_error *error)
{
    TRY(lock_with_free_job(self, error));
    const metric_status status = submit_locked(self, request, done, error);
    metric_mutex_unlock(&self->lock);
    return status;
}

metric_status metric_gpu_converter_await(struct gpu_converter *self, uint64_t done,
                                         struct region receipt_at, uint32_t receipt,
                                         metric_error *error)
{
    TRY(metric_timeline_wait(self->gpu, &self->gpu->intake, done, error));
    retire(self, done);
    return metric_receipt_check(receipt_at.buffer, receipt_at.offset, receipt, error);
}
