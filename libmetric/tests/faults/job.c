#include "tests/faults/job.h"

#include "base/error.h"

#include <metric/convert.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct run {
    const struct job *job;
    metric_device *device;
    metric_model *model;
    metric_plugin *plugin;
    struct metric_scorer_params params;
    metric_scorer *scorer;
    metric_picture_pool *pool;
    metric_vulkan_intake *intake;
    metric_converter *converter;
    metric_picture *pair[2];
    struct ending ending;
};

static void note_warning(void *context, const char *message)
{
    struct run *run = context;
    snprintf(run->ending.warning.message, sizeof run->ending.warning.message, "%s", message);
}

static metric_status load(struct run *run)
{
    const struct job *job = run->job;
    run->params = job->scorer;
    run->params.size = sizeof run->params;
    run->params.format = job->clip.format;
    run->params.models = &run->model;
    run->params.model_count = !!job->model;
    run->params.plugins = &run->plugin;
    run->params.plugin_count = !!job->plugin;
    if (job->model)
        TRY(metric_model_load(METRIC_MODEL_PARAMS(.path = job->model), &run->model, &last_error));
    if (job->plugin)
        TRY(metric_plugin_load(METRIC_PLUGIN_PARAMS(.path = job->plugin), &run->plugin,
                               &last_error));
    return METRIC_OK;
}

static metric_status start(struct run *run)
{
    const struct job *job = run->job;
    struct metric_device_params device = job->device;
    device.size = sizeof device;
    device.warn = note_warning;
    device.warn_context = run;
    TRY(job->borrowed ? metric_vulkan_device_open(&device, job->borrowed, &run->device, &last_error)
                      : metric_device_open(&device, &run->device, &last_error));
    TRY(load(run));
    run->params.warn = note_warning;
    run->params.warn_context = run;
    run->params.flags |= METRIC_SCORER_ALL_SHADERS;
    TRY(metric_scorer_create(run->device, &run->params, &run->scorer, &last_error));
    if (job->borrowed)
        TRY(metric_vulkan_intake_create(run->device,
                                        METRIC_VULKAN_INTAKE_PARAMS(.format = job->clip.format),
                                        &run->intake, &last_error));
    if (job->conversions)
        TRY(metric_converter_create(
            run->device, METRIC_CONVERTER_PARAMS(.from = job->clip.format, .to = job->clip.format),
            &run->converter, &last_error));
    return metric_picture_pool_create(run->device, &job->clip.format, METRIC_PLANES_ALL, &run->pool,
                                      &last_error);
}

static metric_status receive(struct run *run)
{
    const struct outcome *wanted = &run->job->wanted;
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(run->scorer, false, &frame, &last_error)) == METRIC_OK) {
        assert_int_equal(frame->index, run->ending.frames++);
        assert_memory_equal(frame->scores, &wanted->scores[frame->index * wanted->outputs],
                            wanted->outputs * sizeof(double));
    }
    return status < 0 ? status : METRIC_OK;
}

// Replaces the encode's picture, and checks what can be read of it without scoring.
static metric_status convert(struct run *run, uint32_t frame)
{
    metric_picture *converted;
    TRY(metric_converter_run(run->converter, run->pair[1], &converted, &last_error));
    metric_picture_unref(&run->pair[1]);
    run->pair[1] = converted;
    run->ending.converted_on_gpu += metric_picture_is_on_gpu(converted);
    int16_t means[2][METRIC_THUMBNAIL_COLUMNS * METRIC_THUMBNAIL_ROWS];
    assert_ok(metric_picture_thumbnail(run->job->clip.encode[frame], means[0], &last_error));
    TRY(metric_picture_thumbnail(converted, means[1], &last_error));
    assert_memory_equal(means[0], means[1], sizeof means[0]);
    return METRIC_OK;
}

// The reference comes from a pool; the encode is wrapped, or on the device.
static metric_status send(struct run *run, uint32_t frame)
{
    const struct job *job = run->job;
    TRY(metric_picture_pool_get(run->pool, &run->pair[0], &last_error));
    pack_picture(job->clip.reference[frame], metric_picture_planes(run->pair[0]), false);
    TRY(run->intake
            ? metric_vulkan_intake_take(run->intake, &job->sources[frame], &run->pair[1],
                                        &last_error)
            : metric_picture_wrap(&job->clip.format, metric_picture_planes(job->clip.encode[frame]),
                                  NULL, NULL, &run->pair[1], &last_error));
    for (uint32_t i = 0; i < job->conversions; i++)
        TRY(convert(run, frame));
    TRY(metric_scorer_send(run->scorer, run->pair[0], &run->pair[1], &last_error));
    metric_picture_unref(&run->pair[0]);
    metric_picture_unref(&run->pair[1]);
    return receive(run);
}

static metric_status play(struct run *run)
{
    TRY(start(run));
    for (uint32_t f = 0; f < run->job->clip.frames; f++)
        TRY(send(run, f));
    TRY(metric_scorer_flush(run->scorer, &last_error));
    TRY(receive(run));
    assert_int_equal(run->ending.frames, run->job->clip.frames);
    run->ending.used_gpu = metric_scorer_output(run->scorer, 0)->backend == METRIC_BACKEND_VULKAN;
    return METRIC_OK;
}

static void end(struct run *run)
{
    metric_picture_unref(&run->pair[0]);
    metric_picture_unref(&run->pair[1]);
    metric_converter_destroy(&run->converter);
    metric_vulkan_intake_destroy(&run->intake);
    metric_picture_pool_destroy(&run->pool);
    metric_scorer_destroy(&run->scorer);
    metric_plugin_unload(&run->plugin);
    metric_model_destroy(&run->model);
    metric_device_close(&run->device);
}

struct ending job_run(const struct job *job)
{
    struct run run = {.job = job};
    last_error.message[0] = '\0';
    run.ending.status = play(&run);
    if (run.ending.status != METRIC_OK) {
        assert_true(run.ending.status < 0 && last_error.message[0]);
        const metric_error cause = last_error;
        // What a failed scorer still holds must be right too.
        if (run.scorer)
            receive(&run);
        last_error = cause;
    }
    end(&run);
    return run.ending;
}

void job_prepare(struct job *job, struct metric_format format, uint32_t frames)
{
    job->clip = clip_generate(format, frames, SIMILAR, 0);
    struct run run = {.job = job, .device = open_cpu(0, 1)};
    assert_ok(load(&run));
    job->wanted = score_clip(run.device, &job->clip, &run.params);
    end(&run);
}

void job_free(struct job *job)
{
    outcome_free(&job->wanted);
    clip_free(&job->clip);
}

struct simulation *simulation_open(void)
{
    const char *path = getenv("METRIC_SIMULATED_DRIVER");
    assert_non_null(path);
    if (!dlopen("libvulkan_lvp.so", RTLD_LAZY))
        return NULL;
    struct simulation *simulation = dlsym(dlopen(path, RTLD_NOW), "simulation");
    assert_non_null(simulation);
    *simulation = (struct simulation){.is_gpu = true};
    return simulation;
}
