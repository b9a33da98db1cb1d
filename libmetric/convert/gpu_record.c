// Lays out a converter's working buffer, and records the passes that use it.
#include "convert/gpu.h"

#include <string.h>

#define COMPUTE VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT
#define TRANSFER VK_PIPELINE_STAGE_2_TRANSFER_BIT

static const struct metric_shader *const shaders[PASS_COUNT] = {
    [PASS_COPY] = &metric_convert_copy_shader,
    [PASS_HORIZONTAL] = &metric_convert_horizontal_shader,
    [PASS_VERTICAL] = &metric_convert_vertical_shader,
    [PASS_THUMBNAIL] = &metric_convert_thumbnail_shader,
    [PASS_CHECKSUM] = &metric_convert_checksum_shader,
};

metric_status metric_gpu_converter_load_pass(struct gpu_converter *self, enum convert_pass pass,
                                             metric_error *error)
{
    return metric_pipeline_get(self->gpu, &(struct metric_pass){.shader = shaders[pass]}, 0, false,
                               &self->pipelines[pass], error);
}

static bool makes_plane(const struct gpu_converter *self, uint32_t plane)
{
    return self->converter->params.planes >> plane & 1;
}

static size_t levels_bytes(const struct convert_plan *plan, uint32_t plane)
{
    return convert_plane(plan, plane)->levels ? ((size_t)plan->depths.peak + 1) * 2 : 0;
}

static size_t place(size_t *size, size_t bytes)
{
    const size_t offset = *size;
    *size += round_up(bytes, METRIC_ROW_ALIGNMENT);
    return offset;
}

size_t metric_gpu_converter_lay_out(struct gpu_converter *self, size_t *table_bytes)
{
    const struct metric_converter_params *params = &self->converter->params;
    const struct convert_plan *plan = &self->converter->plan;
    size_t size = 0;
    for (uint32_t p = 0; p < 2; p++) {
        self->in_work[p].horizontal =
            place(&size, filter_bytes(&convert_plane(plan, p)->horizontal));
        self->in_work[p].vertical = place(&size, filter_bytes(&convert_plane(plan, p)->vertical));
        self->in_work[p].levels = place(&size, levels_bytes(plan, p));
    }
    self->in_work[2] = self->in_work[1];
    *table_bytes = size;
    for (uint32_t p = 0; p < 3; p++) {
        const struct plane_plan *steps = convert_plane(plan, p);
        if (!makes_plane(self, p))
            continue;
        self->in_work[p].upload = place(&size, metric_format_plane_bytes(&params->from, p));
        self->in_work[p].between = place(&size, (size_t)steps->horizontal.row_length *
                                                    (size_t)steps->height * sizeof(int32_t));
    }
    self->checksums_in_work = place(&size, params->to.height * sizeof(uint32_t));
    return size;
}

void metric_gpu_converter_copy_tables(const struct gpu_converter *self)
{
    const struct convert_plan *plan = &self->converter->plan;
    uint8_t *to = self->tables.mapped;
    for (uint32_t p = 0; p < 2; p++) {
        const struct plane_plan *steps = convert_plane(plan, p);
        if (steps->horizontal.table) {
            memcpy(to + self->in_work[p].horizontal, steps->horizontal.table,
                   filter_bytes(&steps->horizontal));
            memcpy(to + self->in_work[p].vertical, steps->vertical.table,
                   filter_bytes(&steps->vertical));
        }
        if (steps->levels)
            memcpy(to + self->in_work[p].levels, steps->levels, levels_bytes(plan, p));
    }
}

// The commands of one job.
struct recording {
    const struct gpu_converter *self;
    VkCommandBuffer commands;
    const struct gpu_picture *picture;
};

static void barrier(const struct recording *job, VkPipelineStageFlags2 after,
                    VkPipelineStageFlags2 before)
{
    metric_commands_barrier(job->self->gpu, job->commands, after, before);
}

static void copy(const struct recording *job, struct region from, struct region to, size_t size)
{
    job->self->gpu->CmdCopyBuffer(job->commands, from.buffer->handle, to.buffer->handle, 1,
                                  &(VkBufferCopy){from.offset, to.offset, size});
}

static void dispatch(const struct recording *job, enum convert_pass kind, const void *args,
                     size_t args_size, uint32_t width, uint32_t height)
{
    const struct metric_pass pass = {
        .width = width, .height = height, .args = args, .args_size = args_size};
    metric_pipeline_dispatch(job->self->gpu, job->commands, job->self->pipelines[kind], &pass, 0,
                             1);
}

static uint32_t count_runs(int samples)
{
    return (uint32_t)(samples + CONVERT_RUN - 1) / CONVERT_RUN;
}

// The arguments of a pass that takes a plane from the source to the result in one step.
static convert_args direct_args(const struct recording *job, const metric_picture *source,
                                uint32_t plane)
{
    const struct gpu_converter *self = job->self;
    const struct convert_plan *plan = &self->converter->plan;
    const struct plane_plan *steps = convert_plane(plan, plane);
    const ptrdiff_t step = format_sample_bytes(&source->format);
    const ptrdiff_t stride = metric_format_stride(&source->format, plane);
    const uint64_t stored = source->resident ? source->resident->addresses[plane]
                                             : self->work.address + self->in_work[plane].upload;
    return (convert_args){
        .from = stored + (uint64_t)point_offset(steps->origin, step, stride),
        .to = job->picture->resident.addresses[plane],
        .levels = steps->levels ? self->work.address + self->in_work[plane].levels : 0,
        .step_x = (int32_t)point_offset(steps->right, step, stride),
        .step_y = (int32_t)point_offset(steps->down, step, stride),
        .to_stride = metric_format_stride(&self->converter->params.to, plane),
        .width = steps->new_width,
        .height = steps->new_height,
        .depths = plan->depths,
    };
}

static void use_filter(convert_args *args, const struct filter *filter, uint64_t table,
                       int old_size)
{
    args->table = table;
    args->pairs = filter->pairs;
    args->row_length = filter->row_length;
    args->last = old_size - 1;
}

static void record_first_pass(const struct recording *job, convert_args args, uint32_t plane)
{
    const struct gpu_converter *self = job->self;
    const struct plane_plan *steps = convert_plane(&self->converter->plan, plane);
    if (!steps->horizontal.table) {
        dispatch(job, PASS_COPY, &args, sizeof args, count_runs(args.width), (uint32_t)args.height);
        return;
    }
    use_filter(&args, &steps->horizontal, self->work.address + self->in_work[plane].horizontal,
               steps->width);
    args.to = self->work.address + self->in_work[plane].between;
    args.width = steps->horizontal.row_length;
    args.height = steps->height;
    args.to_stride = (uint32_t)args.width * sizeof(int32_t);
    dispatch(job, PASS_HORIZONTAL, &args, sizeof args, (uint32_t)args.width,
             count_runs(args.height));
}

static void record_second_pass(const struct recording *job, convert_args args, uint32_t plane)
{
    const struct gpu_converter *self = job->self;
    const struct plane_plan *steps = convert_plane(&self->converter->plan, plane);
    if (!steps->vertical.table)
        return;
    use_filter(&args, &steps->vertical, self->work.address + self->in_work[plane].vertical,
               steps->height);
    args.from = self->work.address + self->in_work[plane].between;
    args.step_x = sizeof(int32_t);
    args.step_y = steps->horizontal.row_length * args.step_x;
    dispatch(job, PASS_VERTICAL, &args, sizeof args, count_runs(args.width), (uint32_t)args.height);
}

// Runs a pass over the picture's luma, and copies the `size` bytes of its result to the host.
static void record_inspection(const struct recording *job, enum convert_pass kind,
                              struct region result, struct region to, size_t size)
{
    const struct metric_format *format = &job->self->converter->params.to;
    const inspect_args args = {job->picture->resident.addresses[0],
                               region_address(result),
                               metric_format_stride(format, 0),
                               format->width,
                               format->height,
                               format->depth};
    if (kind == PASS_THUMBNAIL)
        dispatch(job, kind, &args, sizeof args, THUMBNAIL_GRID_X, THUMBNAIL_GRID_Y);
    else
        dispatch(job, kind, &args, sizeof args, format->height, 1);
    barrier(job, COMPUTE, TRANSFER);
    copy(job, result, to, size);
}

static void record_uploads(const struct recording *job, const metric_picture *source)
{
    const struct gpu_converter *self = job->self;
    if (!self->has_tables)
        copy(job, (struct region){&self->tables, 0}, (struct region){&self->work, 0},
             self->tables.size);
    for (uint32_t p = 0; !source->resident && p < 3; p++) {
        if (makes_plane(self, p))
            copy(job, (struct region){source->memory.handle, picture_plane_offset(source, p)},
                 (struct region){&self->work, self->in_work[p].upload},
                 metric_format_plane_bytes(&source->format, p));
    }
    if (!self->has_tables || !source->resident)
        barrier(job, TRANSFER, COMPUTE);
}

static void record_conversion(const struct recording *job, const metric_picture *source)
{
    const struct gpu_converter *self = job->self;
    const struct convert_plan *plan = &self->converter->plan;
    record_uploads(job, source);
    for (uint32_t p = 0; p < 3; p++) {
        if (makes_plane(self, p))
            record_first_pass(job, direct_args(job, source, p), p);
    }
    if (plan->luma.vertical.table || plan->chroma.vertical.table)
        barrier(job, COMPUTE, COMPUTE);
    for (uint32_t p = 0; p < 3; p++) {
        if (makes_plane(self, p))
            record_second_pass(job, direct_args(job, source, p), p);
    }
    if (!makes_plane(self, 0))
        return;
    const struct region planes = job->picture->planes;
    barrier(job, COMPUTE, COMPUTE);
    record_inspection(job, PASS_THUMBNAIL,
                      (struct region){planes.buffer, planes.offset + self->picture_bytes},
                      job->picture->thumbnail, THUMBNAIL_BYTES);
}

void metric_gpu_converter_record(const struct gpu_converter *self, VkCommandBuffer commands,
                                 const struct job_request *request)
{
    const struct recording job = {self, commands, request->picture};
    // Earlier work on this queue has written the source, or used the same memory.
    barrier(&job, COMPUTE | TRANSFER, COMPUTE | TRANSFER);
    if (request->source)
        record_conversion(&job, request->source);
    else if (request->planes_to)
        copy(&job, request->picture->planes, (struct region){request->planes_to, 0},
             self->picture_bytes);
    else
        record_inspection(&job, PASS_CHECKSUM,
                          (struct region){&self->work, self->checksums_in_work},
                          (struct region){request->checksums_to, 0},
                          self->converter->params.to.height * sizeof(uint32_t));
    barrier(&job, COMPUTE, TRANSFER);
    metric_commands_write_receipt(self->gpu, commands, request->receipt_at.buffer,
                                  request->receipt_at.offset, request->receipt);
}
