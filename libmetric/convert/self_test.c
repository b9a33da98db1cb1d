// Checks that a GPU converts as the CPU does, before any real picture is trusted to it.
#include "convert/gpu.h"
#include "picture/same_samples.h"

#include <string.h>

// Together these use every pass of a conversion, both sample sizes, and a table of levels.
static const struct metric_converter_params trials[] = {
    {sizeof trials[0],
     {45, 38, 8, METRIC_LAYOUT_420},
     {77, 29, 8, METRIC_LAYOUT_420},
     .planes = METRIC_PLANE_Y},
    {sizeof trials[0],
     {37, 50, 10, METRIC_LAYOUT_420},
     {50, 37, 12, METRIC_LAYOUT_444},
     .degrees = 90,
     .new_range = METRIC_RANGE_FULL},
};

struct trial {
    metric_converter *converter;
    metric_picture *source, *by_gpu;
};

static void paint_noise(const metric_picture *picture)
{
    const struct metric_format *format = &picture->format;
    uint32_t state = 1;
    for (uint32_t p = 0; p < 3; p++) {
        void *data = picture->planes[p].data;
        const size_t count = metric_format_plane_bytes(format, p) / format_sample_bytes(format);
        for (size_t i = 0; data && i < count; i++) {
            state = state * 1664525 + 1013904223;
            if (format->depth > 8)
                ((uint16_t *)data)[i] = (uint16_t)(state >> (32 - format->depth));
            else
                ((uint8_t *)data)[i] = (uint8_t)(state >> 24);
        }
    }
}

static metric_status compare(const metric_converter *converter, metric_picture *by_gpu,
                             metric_picture *by_cpu, metric_error *error)
{
    int16_t means[2][THUMBNAIL_WORDS] = {{0}};
    if (converter->params.planes & METRIC_PLANE_Y) {
        TRY(metric_picture_thumbnail(by_gpu, means[0], error));
        TRY(metric_picture_thumbnail(by_cpu, means[1], error));
    }
    metric_picture *fetched;
    TRY(metric_picture_fetch(by_gpu, &fetched, error));
    const bool same = have_same_samples(fetched, by_cpu);
    metric_picture_unref(&fetched);
    TRY(metric_converter_check_intact(by_cpu, error));
    if (!same || memcmp(means[0], means[1], sizeof means[0]) != 0)
        return FAIL(error, METRIC_ERR_MISMATCH, "%s converts pictures wrongly, so score on the CPU",
                    converter->device->info.name);
    return METRIC_OK;
}

metric_status metric_converter_check(const metric_converter *self, const metric_picture *from,
                                     metric_picture *by_gpu, metric_error *error)
{
    metric_picture *by_cpu = NULL;
    TRY(metric_converter_run_on_cpu(self, from, &by_cpu, error));
    // Without its source, the picture can come only from the GPU itself.
    struct gpu_picture *memory = by_gpu->context;
    metric_picture *source = memory->source;
    memory->source = NULL;
    const metric_status status = compare(self, by_gpu, by_cpu, error);
    memory->source = source;
    metric_picture_unref(&by_cpu);
    return status;
}

static metric_status run_trial(metric_device *device, const struct metric_converter_params *params,
                               struct trial *trial, metric_error *error)
{
    TRY(metric_converter_make(device, params, &trial->converter, error));
    const metric_converter *converter = trial->converter;
    if (!converter->gpu)
        return FAIL(error, METRIC_ERR_MEMORY, "there is no room for the self-test");
    TRY(metric_picture_pool_get(converter->staging, &trial->source, error));
    paint_noise(trial->source);
    TRY(metric_gpu_converter_run(converter->gpu, trial->source, &trial->by_gpu, error));
    return metric_converter_check(converter, trial->source, trial->by_gpu, error);
}

metric_status metric_converter_self_test(metric_device *device, metric_error *error)
{
    metric_status status = METRIC_OK;
    for (size_t i = 0; !device->gpu->converts_right && status == METRIC_OK && i < COUNT_OF(trials);
         i++) {
        struct trial trial = {0};
        status = run_trial(device, &trials[i], &trial, error);
        metric_picture_unref(&trial.source);
        metric_picture_unref(&trial.by_gpu);
        metric_converter_destroy(&trial.converter);
    }
    if (status == METRIC_OK)
        device->gpu->converts_right = true;
    return status;
}
