// Creates and describes scorers.
#include "scorer/scorer.h"

#include "base/params.h"
#include "cpu/executor.h"
#include "os/locale.h"
#include "scorer/supervisor.h"
#include "vulkan/executor/backend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *metric_version(void)
{
    return METRIC_VERSION;
}

static metric_status make_plan(metric_scorer *self, const struct metric_scorer_params *params,
                               metric_error *error)
{
    self->plan.format = params->format;
    self->plan.encodes = MAX(params->encodes, 1);
    self->plan.log = (struct log){params->warn, params->warn_context};
    for (uint32_t e = 0; params->coded_formats && e < self->plan.encodes; e++) {
        // The layout is no part of how coarsely a picture was coded.
        const struct metric_format *coded = &params->coded_formats[e];
        if (!coded->width)
            continue;
        TRY(metric_format_check(coded, error));
        self->plan.coded[e] = (struct metric_format){coded->width, coded->height, coded->depth, 0};
    }
    if (params->colours)
        memcpy(self->plan.colours, params->colours,
               (1 + self->plan.encodes) * sizeof *params->colours);
    self->plan.frame_rate = params->frame_rate;
    self->plan.still = params->flags & METRIC_SCORER_STILLS;
    const metric_device *device = self->device;
    const struct plan_machine machine = {
        device->isa, device->info.threads, device->gpu ? &device->gpu_abilities : NULL,
        params->flags & METRIC_SCORER_ALL_SHADERS || device->is_borrowed};
    TRY(metric_registry_init(&self->plan.registry, params->plugins, params->plugin_count, error));
    struct c_locale locale;
    if (!metric_c_locale_enter(&locale))
        return FAIL_MEMORY(error);
    metric_status status = metric_outputs_request(&self->outputs, &self->plan, params, error);
    if (status == METRIC_OK)
        status = metric_maps_request(&self->maps, &self->plan, params, error);
    if (status == METRIC_OK)
        status = metric_plan_build(&self->plan, &machine, error);
    if (status == METRIC_OK)
        status = metric_outputs_name(&self->outputs, error);
    metric_c_locale_leave(&locale);
    return status;
}

// Never asks for 0 bytes, so NULL always means failure.
static void *allocate_zeroed(size_t count, size_t size)
{
    return calloc(MAX(count, 1), size);
}

static metric_status make_ring(metric_scorer *self, metric_error *error)
{
    const struct plan *plan = &self->plan;
    const size_t encodes = plan->encodes, sums = encodes * plan->sum_count;
    const size_t scores = encodes * self->outputs.count;
    const uint32_t depth = MAX(self->cpu ? self->cpu->depth : 0, self->gpu ? self->gpu->depth : 0);
    const size_t threads = metric_workers_thread_count(self->device->workers);
    // The ring holds the executors' frames, the frames being finished, and their neighbours.
    const uint32_t size = depth + MAX(depth / 2, (uint32_t)(threads / encodes) + 1) +
                          scorer_frames_kept(self) + METRIC_MAX_REACH + 1;
    self->ring = allocate_zeroed(size, sizeof *self->ring);
    // All sums share one block, whose pages cost nothing until they are used.
    self->ring_sums = allocate_zeroed(size * sums, sizeof(uint64_t));
    if (!self->ring || !self->ring_sums)
        return FAIL_MEMORY(error);
    self->ring_size = size;
    for (uint32_t i = 0; i < size; i++) {
        struct ring_entry *entry = &self->ring[i];
        entry->scorer = self;
        entry->finish.run = metric_scorer_finish_item;
        entry->finish.context = entry;
        entry->finish.owner = self;
        entry->frame.pictures = allocate_zeroed(1 + encodes, sizeof(metric_picture *));
        entry->frame.sums = self->ring_sums + i * sums;
        entry->scores = allocate_zeroed(scores, sizeof(double));
        if (!entry->frame.pictures || !entry->scores)
            return FAIL_MEMORY(error);
    }
    self->values = allocate_zeroed(threads * self->outputs.value_count, sizeof(double));
    self->finish_memory = metric_allocate_aligned(threads * plan->finish_memory);
    self->notices = allocate_zeroed(2 * (size_t)plan->instance_count, sizeof *self->notices);
    self->totals = metric_totals_create(plan);
    self->aggregates = allocate_zeroed(encodes * self->outputs.aggregate_count, sizeof(double));
    self->finished.entry_words = 1 + scores + metric_maps_words(&self->maps) +
                                 (self->flags & METRIC_SCORER_KEEP_SUMS ? sums : 0);
    return self->values && self->finish_memory && self->notices && self->totals && self->aggregates
               ? METRIC_OK
               : FAIL_MEMORY(error);
}

void metric_scorer_note_backend(metric_scorer *self)
{
    if (metric_supervisor_gpu(self->gpu))
        return;
    self->reads_on_host = true;
    for (uint32_t o = 0; o < self->outputs.count; o++)
        self->outputs.per_frame[o].info.backend = METRIC_BACKEND_CPU;
}

static metric_status init(metric_scorer *self, const struct metric_scorer_params *params,
                          metric_error *error)
{
    self->subsample = MAX(params->subsample, 1);
    self->flags = params->flags;
    TRY(make_plan(self, params, error));
    self->planes = metric_plan_all_planes(&self->plan);
    const struct executor_params executor = {
        self->device,
        &self->plan,
        {params->flags, params->batch, params->shape, params->verify},
        self};
    if (metric_plan_uses(&self->plan, BACKEND_CPU))
        TRY(metric_cpu_executor_create(&executor, BACKEND_CPU, &self->cpu, error));
    if (metric_plan_uses(&self->plan, BACKEND_GPU))
        TRY(metric_supervisor_create(&executor, &self->gpu, error));
    self->reads_on_host = self->cpu || params->verify;
    metric_scorer_note_backend(self);
    TRY(make_ring(self, error));
    metric_scorer_begin_range(self, 0);
    return METRIC_OK;
}

metric_status metric_scorer_create(metric_device *device, const struct metric_scorer_params *params,
                                   metric_scorer **scorer, metric_error *error)
{
    if (!device || !params || !scorer)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_scorer_create was given NULL");
    struct metric_scorer_params ours;
    TRY(metric_params_read(&ours, sizeof ours, params, error));
    TRY(metric_format_check(&ours.format, error));
    if (ours.encodes > METRIC_MAX_ENCODES || ours.batch > METRIC_MAX_BATCH)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the limits are %d encodes and %d frames a batch",
                    METRIC_MAX_ENCODES, METRIC_MAX_BATCH);
    if (ours.reserved || ours.flags >= 2 * METRIC_SCORER_STILLS)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters need a newer libmetric");
    if (!isfinite(ours.frame_rate) || ours.frame_rate < 0)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the frame rate cannot be %g", ours.frame_rate);
    metric_scorer *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    self->device = metric_device_ref(device);
    const metric_status status = init(self, &ours, error);
    if (status != METRIC_OK)
        metric_scorer_destroy(&self);
    *scorer = self;
    return status;
}

void metric_scorer_destroy(metric_scorer **scorer)
{
    if (!scorer)
        return;
    metric_scorer *self = *scorer;
    *scorer = NULL;
    if (!self)
        return;
    for (uint32_t i = 0; i < self->ring_size; i++)
        metric_workers_wait(self->device->workers, &self->ring[i].finish);
    executor_destroy(&self->cpu);
    executor_destroy(&self->gpu);
    for (uint32_t i = 0; i < self->ring_size; i++) {
        struct ring_entry *entry = &self->ring[i];
        for (uint32_t p = 0; entry->frame.pictures && p <= self->plan.encodes; p++)
            metric_picture_unref(&entry->frame.pictures[p]);
        free(entry->frame.pictures);
        free(entry->scores);
    }
    metric_picture_pool_destroy(&self->planar);
    free(self->ring);
    free(self->ring_sums);
    free(self->values);
    metric_free_aligned(self->finish_memory);
    free((void *)self->notices);
    free(self->totals);
    free(self->aggregates);
    free(self->finished.entries);
    metric_maps_free(&self->maps);
    metric_outputs_free(&self->outputs);
    metric_plan_free(&self->plan);
    metric_device_close(&self->device);
    free(self);
}

uint32_t metric_scorer_planes(const metric_scorer *scorer)
{
    return scorer ? scorer->planes : 0;
}

void metric_scorer_context(const metric_scorer *scorer, uint32_t *before, uint32_t *after)
{
    if (scorer && before)
        *before = scorer->plan.before;
    if (scorer && after)
        *after = scorer->plan.ahead;
}

uint32_t metric_scorer_output_count(const metric_scorer *scorer)
{
    return scorer ? scorer->outputs.count : 0;
}

const struct metric_output *metric_scorer_output(const metric_scorer *scorer, uint32_t index)
{
    return index < metric_scorer_output_count(scorer) ? &scorer->outputs.per_frame[index].info
                                                      : NULL;
}

const struct metric_setting *metric_scorer_setting(const metric_scorer *scorer, uint32_t encode,
                                                   uint32_t index)
{
    for (uint32_t s = 0; scorer && encode < scorer->plan.encodes && s < scorer->plan.setting_count;
         s++) {
        const struct plan_setting *setting = &scorer->plan.settings[s];
        if (scorer->plan.groups[setting->group].encodes >> encode & 1 && !index--)
            return &setting->view;
    }
    return NULL;
}

uint32_t metric_scorer_sum_count(const metric_scorer *scorer)
{
    return scorer ? scorer->plan.sum_count : 0;
}

void metric_scorer_name_sum(const metric_scorer *scorer, uint32_t index, char *name,
                            size_t capacity)
{
    if (scorer && name)
        metric_plan_name_sum(&scorer->plan, index, name, capacity);
}

const struct metric_pass_info *metric_scorer_pass(const metric_scorer *scorer, uint32_t index)
{
    struct executor *gpu = scorer ? metric_supervisor_gpu(scorer->gpu) : NULL;
    return gpu ? metric_vulkan_executor_pass(gpu, index) : NULL;
}

metric_status metric_scorer_store_shape(metric_scorer *scorer, uint32_t pass, uint32_t shape,
                                        metric_error *error)
{
    const struct metric_pass_info *info = metric_scorer_pass(scorer, pass);
    if (!info || !shape || shape > info->shape_count)
        return FAIL(error, METRIC_ERR_ARGUMENT, "there is no pass %u with a shape %u", pass, shape);
    return metric_vulkan_executor_store_shape(metric_supervisor_gpu(scorer->gpu), pass, shape - 1,
                                              error);
}
