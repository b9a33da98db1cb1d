#include "run/image_pair.h"

#include <stdlib.h>

static void open_files(void *context)
{
    struct image_pair *pair = context;
    metric_files *files = &pair->files;
    pair->status =
        metric_ladders_open(&files->ladders, &files->options, &files->requests, &pair->error);
}

metric_status metric_image_pair_create(const metric_files *whole, const char *reference,
                                       const char *encode, struct image_pair **pair,
                                       metric_error *error)
{
    TRY(ALLOCATE(*pair, 1, error));
    struct image_pair *self = *pair;
    self->reference = reference;
    self->encode = encode;
    self->files.requests = whole->requests;
    struct metric_files_params params = whole->options.params;
    params.size = sizeof params;
    params.reference = reference;
    params.encodes = &self->encode;
    params.encode_count = 1;
    params.groups = NULL;
    // The page is the one report that needs pictures to be kept.
    params.reports = METRIC_REPORT_PARAMS(.html = whole->options.reports.html);
    params.warn = NULL;
    TRY(metric_options_init(&self->files.options, &params, FOR_SCORING, error));
    // The pairs are decoded side by side, so each needs only one thread.
    self->files.options.device.threads = 1;
    self->has_thread = metric_thread_start(&self->thread, open_files, self);
    if (!self->has_thread)
        open_files(self);
    return METRIC_OK;
}

static void join(struct image_pair *pair)
{
    if (pair->has_thread)
        metric_thread_join(&pair->thread);
    pair->has_thread = false;
}

metric_status metric_image_pair_await(struct image_pair *pair, metric_error *error)
{
    join(pair);
    if (pair->status != METRIC_OK)
        return FAIL(error, pair->status, "%s", pair->error.message);
    const struct ladders *ladders = &pair->files.ladders;
    for (uint32_t i = 0; i < 2; i++) {
        const struct source *source = &ladders->all[0]->all[i]->source;
        if (source->frames > 1)
            return FAIL(error, METRIC_ERR_INPUT, "%s is a video, and folders are for images",
                        source->input.name);
    }
    for (; pair->run_count < ladders->count; pair->run_count++)
        metric_run_init(&pair->runs[pair->run_count], &pair->files, ladders->all[pair->run_count]);
    return METRIC_OK;
}

metric_status metric_image_pair_open(struct image_pair *pair, const struct devices *devices,
                                     metric_error *error)
{
    for (uint32_t r = 0; r < pair->run_count; r++)
        TRY(in_context(metric_run_open(&pair->runs[r], devices, &(struct texts){0}, error),
                       pair->encode, error));
    return METRIC_OK;
}

metric_status metric_image_pair_score(struct image_pair *pair, metric_error *error)
{
    for (struct run *run = pair->runs; run < pair->runs + pair->run_count; run++) {
        TRY(metric_run_start(run, error));
        while (!run->ended)
            TRY(metric_run_step(run, error));
        TRY(metric_run_finish(run, error));
        // One such score would spoil the folder's statistics unseen.
        for (const struct track *track = run->inputs->tracks; track < run->inputs->tracks + 2;
             track++) {
            if (track->input.damaged || track->length != 1)
                return FAIL(error, METRIC_ERR_INPUT, "%s %s", track->input.name,
                            track->input.damaged ? "is damaged" : "has more than one frame");
        }
    }
    return METRIC_OK;
}

metric_status metric_image_pair_fill_result(struct image_pair *pair, const char *folder,
                                            const char *group, struct result *result,
                                            metric_error *error)
{
    const uint32_t position = result->view.pair_count;
    for (struct run *run = pair->runs; run < pair->runs + pair->run_count; run++) {
        run->inputs->tracks[1].position = position;
        run->inputs->tracks[1].group = group;
        run->inputs->tracks[1].folder = folder;
        TRY(metric_run_fill_result(run, result, error));
    }
    return METRIC_OK;
}

void metric_image_pair_destroy(struct image_pair **pair)
{
    struct image_pair *self = *pair;
    *pair = NULL;
    if (!self)
        return;
    join(self);
    for (uint32_t r = 0; r < self->run_count; r++)
        metric_run_close(&self->runs[r]);
    metric_ladders_close(&self->files.ladders);
    metric_options_free(&self->files.options);
    free(self);
}
