// Creates converters, chooses where each picture is converted, and converts on the CPU.
#include "convert/converter.h"

#include "base/memory.h"
#include "base/params.h"

#include <stdlib.h>
#include <string.h>

static metric_status complete_crop(struct metric_converter_params *params, metric_error *error)
{
    const bool sideways = params->degrees % 180;
    const uint32_t width = sideways ? params->from.height : params->from.width;
    const uint32_t height = sideways ? params->from.width : params->from.height;
    if (!(params->crop_x | params->crop_y | params->crop_width | params->crop_height)) {
        params->crop_width = width;
        params->crop_height = height;
    }
    if (!params->crop_width || !params->crop_height ||
        (uint64_t)params->crop_x + params->crop_width > width ||
        (uint64_t)params->crop_y + params->crop_height > height)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "the crop of %ux%u at %u,%u is empty or leaves the picture of %ux%u",
                    params->crop_width, params->crop_height, params->crop_x, params->crop_y, width,
                    height);
    return METRIC_OK;
}

static metric_status complete_params(struct metric_converter_params *params, metric_error *error)
{
    if (params->reserved || params->flags >= 2 * METRIC_CONVERTER_VERIFY ||
        params->filter > METRIC_FILTER_LANCZOS || params->new_range > METRIC_RANGE_FULL)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters need a newer libmetric");
    if (params->degrees % 90 || params->degrees >= 360)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a turn must be of 0, 90, 180 or 270 degrees");
    TRY(metric_format_check(&params->from, error));
    TRY(metric_format_check(&params->to, error));
    params->planes =
        format_planes(&params->to, params->planes ? params->planes : METRIC_PLANES_ALL);
    if (!params->planes || format_planes(&params->from, params->planes) != params->planes)
        return FAIL(error, METRIC_ERR_FORMAT, "a picture without chroma has no chroma to convert");
    if (params->to.depth < params->from.depth)
        return FAIL(error, METRIC_ERR_FORMAT, "the bit depth cannot be lowered from %u to %u",
                    params->from.depth, params->to.depth);
    if (params->degrees % 180 && params->from.layout == METRIC_LAYOUT_422 &&
        params->planes != METRIC_PLANE_Y)
        return FAIL(error, METRIC_ERR_FORMAT, "4:2:2 chroma cannot be turned by a quarter");
    return complete_crop(params, error);
}

static metric_status plan(metric_converter *self, metric_error *error)
{
    const struct metric_converter_params *params = &self->params;
    const metric_status status = metric_convert_plan(params, &self->plan);
    if (status == METRIC_ERR_FORMAT)
        return FAIL(error, status, "%ux%u and %ux%u are too far apart to scale in one step",
                    params->crop_width, params->crop_height, params->to.width, params->to.height);
    if (status != METRIC_OK)
        return FAIL_MEMORY(error);
    TRY(metric_picture_pool_create(self->device, &params->to, params->planes, &self->results,
                                   error));
    return metric_picture_pool_create(self->device, &params->from, params->planes, &self->staging,
                                      error);
}

// The CPU gives the same samples, so it can stand in for a GPU that has no room. It stands in for a
// failed one only where no GPU was demanded. It never hides a wrong result, since a scorer may be
// relying on the same GPU.
static bool cpu_stands_in(const metric_device *device, metric_status status)
{
    return status == METRIC_ERR_MEMORY ||
           (status != METRIC_OK && status != METRIC_ERR_MISMATCH && device->may_fall_back);
}

static metric_status start_gpu(metric_converter *self, bool tests, metric_error *error)
{
    if (!self->device->gpu || self->params.flags & METRIC_CONVERTER_ON_HOST)
        return METRIC_OK;
    metric_status status = tests ? metric_converter_self_test(self->device, error) : METRIC_OK;
    if (status == METRIC_OK)
        status = metric_gpu_converter_create(self, error);
    if (!cpu_stands_in(self->device, status))
        return status;
    metric_gpu_converter_destroy(self->gpu);
    self->gpu = NULL;
    return METRIC_OK;
}

static metric_status create(metric_device *device, const struct metric_converter_params *params,
                            bool tests, metric_converter **converter, metric_error *error)
{
    struct metric_converter_params ours;
    TRY(metric_params_read(&ours, sizeof ours, params, error));
    TRY(complete_params(&ours, error));
    metric_converter *self;
    TRY(ALLOCATE(self, 1, error));
    atomic_init(&self->references, 1);
    self->device = metric_device_ref(device);
    self->params = ours;
    metric_status status = plan(self, error);
    if (status == METRIC_OK)
        status = start_gpu(self, tests, error);
    if (status != METRIC_OK)
        metric_converter_destroy(&self);
    *converter = self;
    return status;
}

metric_status metric_converter_make(metric_device *device,
                                    const struct metric_converter_params *params,
                                    metric_converter **converter, metric_error *error)
{
    return create(device, params, false, converter, error);
}

metric_status metric_converter_create(metric_device *device,
                                      const struct metric_converter_params *params,
                                      metric_converter **converter, metric_error *error)
{
    if (!device || !params || !converter)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_converter_create was given NULL");
    return create(device, params, true, converter, error);
}

void metric_converter_release(metric_converter *self)
{
    if (atomic_fetch_sub(&self->references, 1) > 1)
        return;
    metric_gpu_converter_destroy(self->gpu);
    metric_picture_pool_destroy(&self->staging);
    metric_picture_pool_destroy(&self->results);
    metric_convert_plan_free(&self->plan);
    metric_device_close(&self->device);
    free(self);
}

void metric_converter_destroy(metric_converter **converter)
{
    if (!converter || !*converter)
        return;
    metric_converter *self = *converter;
    *converter = NULL;
    if (self->gpu)
        metric_gpu_converter_settle(self->gpu);
    metric_converter_release(self);
}

static struct convert_source source_of(const metric_picture *picture, uint32_t index)
{
    const bool pairs = picture->semiplanar && index > 0;
    const struct metric_plane *plane = &picture->planes[pairs ? 1 : index];
    const ptrdiff_t bytes = format_sample_bytes(&picture->format);
    return (struct convert_source){
        .data = (const uint8_t *)plane->data + (pairs ? (index - 1) * bytes : 0),
        .step = bytes << pairs,
        .stride = plane->stride,
        .shift = picture->semiplanar ? (int)(8 * bytes - picture->format.depth) : 0,
    };
}

metric_status metric_converter_run_on_host(const metric_converter *self, const metric_picture *from,
                                           const metric_picture *to, metric_error *error)
{
    void *work = metric_allocate_aligned(metric_convert_work_bytes(&self->plan));
    if (!work)
        return FAIL_MEMORY(error);
    for (uint32_t p = 0; p < 3; p++) {
        if (to->planes[p].data)
            metric_convert_run(&self->plan, p, self->device->isa, source_of(from, p),
                               &to->planes[p], work);
    }
    metric_free_aligned(work);
    return METRIC_OK;
}

static metric_status fetch_source(const metric_converter *self, const metric_picture *from,
                                  metric_picture **fetched, metric_error *error)
{
    TRY(metric_picture_pool_get(self->staging, fetched, error));
    return from->resident->fetch(from->resident, *fetched, error);
}

metric_status metric_converter_check_intact(const metric_picture *picture, metric_error *error)
{
    return metric_picture_outlived_gpu(picture)
               ? METRIC_OK
               : FAIL(error, METRIC_ERR_DEVICE,
                      "the GPU has failed, and a picture was lost with it");
}

metric_status metric_converter_run_on_cpu(const metric_converter *self, const metric_picture *from,
                                          metric_picture **to, metric_error *error)
{
    metric_picture *fetched = NULL;
    metric_status status = from->resident ? fetch_source(self, from, &fetched, error) : METRIC_OK;
    if (status == METRIC_OK)
        status = metric_picture_pool_get(self->results, to, error);
    if (status == METRIC_OK)
        status = metric_converter_run_on_host(self, fetched ? fetched : from, *to, error);
    if (status == METRIC_OK)
        status = metric_converter_check_intact(fetched ? fetched : from, error);
    if (status != METRIC_OK)
        metric_picture_unref(to);
    metric_picture_unref(&fetched);
    return status;
}

static metric_status check_source(const metric_converter *self, const metric_picture *from,
                                  metric_error *error)
{
    if (memcmp(&from->format, &self->params.from, sizeof from->format) != 0)
        return FAIL(error, METRIC_ERR_FORMAT, "the picture is not in the converter's format");
    for (uint32_t p = 0; p < 3; p++) {
        if (self->params.planes >> p & 1 && !metric_picture_has_plane(from, p))
            return FAIL(error, METRIC_ERR_FORMAT, "the picture to convert lacks plane %u", p);
    }
    return METRIC_OK;
}

// The self-test's pictures are small, and a driver's fault may depend on the size. So the first
// picture is checked too.
static metric_status run_on_gpu(metric_converter *self, metric_picture *from, metric_picture **to,
                                metric_error *error)
{
    TRY(metric_gpu_converter_run(self->gpu, from, to, error));
    const bool checks = !self->is_checked || self->params.flags & METRIC_CONVERTER_VERIFY;
    const metric_status status =
        checks ? metric_converter_check(self, from, *to, error) : METRIC_OK;
    if (status == METRIC_OK)
        self->is_checked = true;
    else
        metric_picture_unref(to);
    return status;
}

metric_status metric_converter_run(metric_converter *converter, metric_picture *from,
                                   metric_picture **to, metric_error *error)
{
    if (!converter || !from || !to)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_converter_run was given NULL");
    *to = NULL;
    TRY(check_source(converter, from, error));
    const bool is_foreign = from->resident && from->resident->device != converter->device;
    if (converter->gpu && !converter->gpu_failed && !is_foreign) {
        const metric_status status = run_on_gpu(converter, from, to, error);
        if (!cpu_stands_in(converter->device, status))
            return status;
        if (status != METRIC_ERR_MEMORY)
            converter->gpu_failed = true;
    }
    return metric_converter_run_on_cpu(converter, from, to, error);
}
