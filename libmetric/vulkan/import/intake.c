// Creates and destroys an intake and its import buffers.
#include "vulkan/import/intake.h"

#include "base/params.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCK_BYTES = 64 << 20
};

extern const struct metric_shader metric_unpack_shader;

static void release(metric_vulkan_intake *self)
{
    if (atomic_fetch_sub(&self->references, 1) > 1)
        return;
    struct gpu *gpu = self->gpu;
    metric_timeline_settle(gpu, &gpu->intake, self->last_submitted);
    metric_command_pool_destroy(gpu, self->command_pool);
    while (self->import_buffers) {
        struct import_buffer *import_buffer = self->import_buffers;
        self->import_buffers = import_buffer->next;
        metric_buffer_destroy(gpu, &import_buffer->own_block);
        metric_semaphore_destroy(gpu, import_buffer->sync_file);
        free(import_buffer);
    }
    for (uint32_t i = 0; i < self->import_count; i++) {
        metric_buffer_destroy(gpu, &self->imports[i].buffer);
        metric_semaphore_destroy(gpu, self->imports[i].semaphore);
    }
    free(self->imports);
    metric_buffer_destroy(gpu, &self->fetched);
    metric_mutex_destroy(&self->lock);
    metric_device_close(&self->device);
    free(self);
}

static metric_status init(metric_vulkan_intake *self,
                          const struct metric_vulkan_intake_params *params, metric_error *error)
{
    const struct metric_format *format = &params->format;
    self->format = *format;
    self->planes = format_planes(format, params->planes ? params->planes : METRIC_PLANES_ALL);
    if (!self->planes)
        return FAIL(error, METRIC_ERR_FORMAT, "the format has none of the planes to take");
    self->semiplanar = params->flags & METRIC_VULKAN_SEMIPLANAR;
    self->picture_bytes = self->import_buffer_bytes =
        metric_format_lay_out(format, self->planes, self->offsets);
    if (self->semiplanar && self->planes & ~METRIC_PLANE_Y)
        self->import_buffer_bytes += 2 * metric_format_plane_bytes(format, 1);
    self->unpack.shader = &metric_unpack_shader;
    TRY(metric_pipeline_get(self->gpu, &self->unpack, 0, false, &self->pipeline, error));
    return metric_command_pool_create(self->gpu, QUEUE_INTAKE, &self->command_pool, error);
}

metric_status metric_vulkan_intake_create(metric_device *device,
                                          const struct metric_vulkan_intake_params *params,
                                          metric_vulkan_intake **intake, metric_error *error)
{
    if (!device || !params || !intake)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_vulkan_intake_create was given NULL");
    if (!device->gpu)
        return FAIL(error, METRIC_ERR_NO_DEVICE, "an intake needs a Vulkan device, not the CPU");
    struct metric_vulkan_intake_params ours;
    TRY(metric_params_read(&ours, sizeof ours, params, error));
    TRY(metric_format_check(&ours.format, error));
    if (ours.flags > METRIC_VULKAN_SEMIPLANAR)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters need a newer libmetric");
    metric_vulkan_intake *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    atomic_init(&self->references, 1);
    metric_mutex_init(&self->lock);
    self->device = metric_device_ref(device);
    self->gpu = device->gpu;
    const metric_status status = init(self, &ours, error);
    if (status != METRIC_OK)
        metric_vulkan_intake_destroy(&self);
    *intake = self;
    return status;
}

static uint64_t last_submitted(metric_vulkan_intake *self)
{
    metric_mutex_lock(&self->lock);
    const uint64_t value = self->last_submitted;
    metric_mutex_unlock(&self->lock);
    return value;
}

void metric_vulkan_intake_destroy(metric_vulkan_intake **intake)
{
    if (!intake)
        return;
    metric_vulkan_intake *self = *intake;
    *intake = NULL;
    if (!self)
        return;
    metric_timeline_settle(self->gpu, &self->gpu->intake, last_submitted(self));
    release(self);
}

metric_status metric_vulkan_intake_wait(metric_vulkan_intake *intake, metric_error *error)
{
    if (!intake)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the intake is NULL");
    return metric_timeline_wait(intake->gpu, &intake->gpu->intake, last_submitted(intake), error);
}

static metric_status download(metric_vulkan_intake *self, const struct import_buffer *import_buffer,
                              metric_error *error)
{
    struct gpu *gpu = self->gpu;
    const size_t receipt = round_up(self->picture_bytes, sizeof(uint32_t));
    if (!self->fetched.handle) {
        TRY(metric_buffer_create(gpu, receipt + sizeof(uint32_t), ON_HOST, &self->fetched, error));
        memset(self->fetched.mapped + receipt, 0, sizeof(uint32_t));
    }
    if (!self->fetch_commands)
        TRY(metric_commands_allocate(gpu, self->command_pool, &self->fetch_commands, error));
    const struct submission submission = {
        self->fetch_commands, .waits = {{gpu->intake.semaphore, import_buffer->resident.ready}}};
    TRY(metric_commands_begin(gpu, submission.commands, error));
    gpu->CmdCopyBuffer(submission.commands, import_buffer->block->handle, self->fetched.handle, 1,
                       &(VkBufferCopy){import_buffer->offset, 0, self->picture_bytes});
    metric_commands_write_receipt(gpu, submission.commands, &self->fetched, receipt,
                                  ++self->fetch_count);
    TRY(metric_timeline_submit(gpu, &gpu->intake, &submission, &self->last_submitted, error));
    metric_timeline_settle(gpu, &gpu->intake, self->last_submitted);
    TRY(metric_timeline_wait(gpu, &gpu->intake, self->last_submitted, error));
    return metric_receipt_check(&self->fetched, receipt, self->fetch_count, error);
}

static metric_status fetch(const struct resident *resident, const metric_picture *to,
                           metric_error *error)
{
    const struct import_buffer *import_buffer = (const struct import_buffer *)resident;
    metric_vulkan_intake *self = import_buffer->intake;
    metric_mutex_lock(&self->lock);
    const metric_status status = download(self, import_buffer, error);
    for (uint32_t p = 0; status == METRIC_OK && p < 3; p++) {
        if (to->planes[p].data)
            memcpy(to->planes[p].data, self->fetched.mapped + self->offsets[p],
                   metric_format_plane_bytes(&self->format, p));
    }
    metric_mutex_unlock(&self->lock);
    return status;
}

// Appends a buffer to the free list. The oldest is reused first, since the GPU is the likeliest to
// have finished copying into it.
static void free_import_buffer(metric_vulkan_intake *self, struct import_buffer *import_buffer)
{
    import_buffer->next_free = NULL;
    *(self->first_free ? &self->last_free->next_free : &self->first_free) = import_buffer;
    self->last_free = import_buffer;
}

static void recycle(void *context)
{
    struct import_buffer *import_buffer = context;
    metric_vulkan_intake *self = import_buffer->intake;
    metric_mutex_lock(&self->lock);
    free_import_buffer(self, import_buffer);
    metric_mutex_unlock(&self->lock);
    release(self);
}

// Finds room in the block of the buffer before, or in a new one. Blocks grow with the demand.
static metric_status place(metric_vulkan_intake *self, struct import_buffer *import_buffer,
                           metric_error *error)
{
    const struct import_buffer *last = import_buffer->next;
    const size_t bytes = round_up(self->import_buffer_bytes, METRIC_ROW_ALIGNMENT);
    if (last && last->block && last->offset + 2 * bytes <= last->block->size) {
        import_buffer->block = last->block;
        import_buffer->offset = last->offset + bytes;
        return METRIC_OK;
    }
    const size_t count = MAX(MIN(self->import_buffer_count / 2, MAX_BLOCK_BYTES / bytes), 1);
    TRY(metric_buffer_create(self->gpu, count * bytes, ON_DEVICE, &import_buffer->own_block,
                             error));
    import_buffer->block = &import_buffer->own_block;
    return METRIC_OK;
}

static metric_status add_import_buffer(metric_vulkan_intake *self, metric_error *error)
{
    struct import_buffer *import_buffer = calloc(1, sizeof *import_buffer);
    if (!import_buffer)
        return FAIL_MEMORY(error);
    *import_buffer = (struct import_buffer){
        {.device = self->device, .fetch = fetch}, self, .next = self->import_buffers};
    self->import_buffers = import_buffer;
    TRY(metric_commands_allocate(self->gpu, self->command_pool, &import_buffer->commands, error));
    TRY(place(self, import_buffer, error));
    self->import_buffer_count++;
    for (uint32_t p = 0; p < 3; p++) {
        if (self->planes >> p & 1)
            import_buffer->resident.addresses[p] =
                import_buffer->block->address + import_buffer->offset + self->offsets[p];
    }
    free_import_buffer(self, import_buffer);
    return METRIC_OK;
}

static metric_status fill_import_buffer(metric_vulkan_intake *self,
                                        const struct metric_vulkan_source *source,
                                        struct import_buffer **filled, metric_error *error)
{
    struct gpu *gpu = self->gpu;
    TRY(metric_intake_check_source(self, source, error));
    if (!self->first_free)
        TRY(add_import_buffer(self, error));
    struct import_buffer *import_buffer = self->first_free;
    // The previous copy into this buffer may still run, if its picture was released unscored.
    TRY(metric_timeline_wait(gpu, &gpu->intake, import_buffer->resident.ready, error));
    struct submission submission = {import_buffer->commands, {source->wait}, source->signal};
    if (source->wait_sync_fd) {
        TRY(metric_intake_import_sync_file(import_buffer, *source->wait_sync_fd, error));
        submission.waits[1].semaphore = import_buffer->sync_file;
    }
    TRY(metric_commands_begin(gpu, import_buffer->commands, error));
    metric_intake_record(self, source, import_buffer);
    TRY(metric_timeline_submit(gpu, &gpu->intake, &submission, &import_buffer->resident.ready,
                               error));
    self->last_submitted = import_buffer->resident.ready;
    self->first_free = import_buffer->next_free;
    *filled = import_buffer;
    return METRIC_OK;
}

metric_status metric_vulkan_intake_take(metric_vulkan_intake *intake,
                                        const struct metric_vulkan_source *source,
                                        metric_picture **picture, metric_error *error)
{
    if (!intake || !source || !picture)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_vulkan_intake_take was given NULL");
    struct metric_vulkan_source ours;
    TRY(metric_params_read(&ours, sizeof ours, source, error));
    // The picture is allocated first, because nothing may fail once the submission has used the
    // caller's semaphores.
    metric_picture *made;
    TRY(metric_picture_wrap(&intake->format, (struct metric_plane[3]){{0}}, NULL, NULL, &made,
                            error));
    struct import_buffer *import_buffer = NULL;
    metric_mutex_lock(&intake->lock);
    const metric_status status = fill_import_buffer(intake, &ours, &import_buffer, error);
    metric_mutex_unlock(&intake->lock);
    if (status != METRIC_OK) {
        metric_picture_unref(&made);
        return status;
    }
    atomic_fetch_add(&intake->references, 1);
    made->resident = &import_buffer->resident;
    made->release = recycle;
    made->context = import_buffer;
    *picture = made;
    return METRIC_OK;
}
