#include "run/run.h"

#include "os/clock.h"

#include <stdlib.h>

// The workload counts no more frames than this, so that it cannot overflow.
#define MAX_WORKLOAD_FRAMES (UINT64_C(1) << 28)

void metric_run_init(struct run *run, metric_files *files)
{
    const uint32_t encodes = files->inputs.count - 1;
    *run = (struct run){
        .files = files,
        .end = UINT64_MAX,
        .expected = metric_inputs_expected_frames(&files->inputs),
        .table = {.encodes = encodes, .step = MAX(files->options.params.subsample, 1)},
        .totals = {.encodes = encodes},
    };
}

// An estimate of the frames in the range, or 0 if there is none.
static uint64_t frames_to_score(const struct run *run)
{
    return MIN(run->end, run->expected) - run->begin;
}

static void take_scores(void *context, metric_scorer *scorer, const struct metric_frame *frame)
{
    struct run *run = context;
    const struct metric_files_params *params = &run->files->options.params;
    metric_table_add_scores(&run->table, frame->scores);
    metric_maps_add_row(&run->maps, &run->table);
    for (uint32_t e = 0; params->take_map && e < run->table.encodes; e++) {
        const struct metric_map *map;
        for (uint32_t m = 0; (map = metric_scorer_map(scorer, e, m)); m++)
            params->take_map(params->context, e, frame->index, map);
    }
}

static metric_status open_devices(struct run *run, metric_error *error)
{
    const struct metric_format *format = &run->files->inputs.target.format;
    const uint64_t frames =
        run->begin == run->end ? 1 : MIN(frames_to_score(run), MAX_WORKLOAD_FRAMES);
    const uint64_t samples = frames * format->width * format->height * run->table.encodes;
    TRY(metric_devices_open(&run->devices, &run->files->options, samples / run->table.step, error));
    if (run->devices.count > 1 && metric_requests_write_heat_maps(&run->files->requests))
        return FAIL(error, METRIC_ERR_OPTION,
                    "heatmaps_path writes one file for the whole clip, so it needs one device");
    return METRIC_OK;
}

static metric_status copy_outputs(struct run *run, metric_error *error)
{
    const metric_scorer *scorer = metric_multi_device_scorer(run->scorers);
    struct table *table = &run->table;
    TRY(RESIZE(table->outputs, metric_scorer_output_count(scorer), error));
    table->output_count = metric_scorer_output_count(scorer);
    for (uint32_t o = 0; o < table->output_count; o++)
        table->outputs[o] = *metric_scorer_output(scorer, o);
    return METRIC_OK;
}

static bool only_gpu_reads_pictures(const struct table *table)
{
    for (uint32_t o = 0; o < table->output_count; o++) {
        if (table->outputs[o].feature && table->outputs[o].backend != METRIC_BACKEND_VULKAN)
            return false;
    }
    return true;
}

metric_status metric_run_open(struct run *run, const struct texts *read_files, metric_error *error)
{
    const struct options *options = &run->files->options;
    struct metric_scorer_params scorer = run->files->requests.scorer;
    scorer.maps = options->params.frame_maps;
    scorer.map_count = options->params.frame_map_count;
    scorer.map_block = options->params.frame_map_block;
    const struct multi_device_params params = {.devices = &run->devices,
                                               .scorer = &scorer,
                                               .log = &options->log,
                                               .totals = &run->totals,
                                               .context = run,
                                               .take = take_scores};
    TRY(open_devices(run, error));
    // Several devices, and a CPU that verifies, read every picture from host memory.
    const bool may_stay = run->devices.count == 1 && !scorer.verify;
    if (may_stay && metric_inputs_suit_gpu(&run->files->inputs))
        scorer.flags |= METRIC_SCORER_ALL_SHADERS;
    TRY(metric_multi_device_create(&params, &run->scorers, error));
    TRY(copy_outputs(run, error));
    run->files->inputs.on_gpu = may_stay && only_gpu_reads_pictures(&run->table);
    return metric_maps_open(&run->maps, run->files, read_files, run->devices.all[0], error);
}

static double frame_seconds(const struct inputs *inputs, uint64_t index)
{
    const struct track *reference = &inputs->tracks[0];
    const double stamped = inputs->all[0].frame.seconds;
    return stamped >= 0 ? stamped
                        : (double)(reference->preparation.skip + index) /
                              assumed_frame_rate(&reference->input);
}

static metric_status send_frame(struct run *run, uint64_t index, metric_error *error)
{
    const struct inputs *inputs = &run->files->inputs;
    const struct thumbnail *thumbnails[MAX_INPUTS];
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct reader_frame *frame = &inputs->all[i].frame;
        thumbnails[i] = frame->picture ? &frame->thumbnail : NULL;
        if (run->notes)
            TRY(metric_shard_notes_add(&run->notes[i], frame, index, run->begin, run->end, error));
    }
    if (index < run->begin || index >= run->end)
        return metric_multi_device_send(run->scorers, inputs->pictures, true, error);
    if (run->sync_check)
        metric_sync_check_add(run->sync_check, thumbnails);
    if (index % run->table.step == 0)
        TRY(metric_table_add_time(&run->table, frame_seconds(inputs, index), error));
    TRY(metric_maps_add_frame(&run->maps, index, error));
    TRY(metric_multi_device_send(run->scorers, inputs->pictures, false, error));
    metric_options_show_progress(&run->files->options, index + 1 - run->begin,
                                 frames_to_score(run));
    return METRIC_OK;
}

// The range to score, with the context that its features need on both sides.
static struct read_range choose_range(const struct run *run, const metric_scorer *scorer)
{
    uint32_t before, after;
    metric_scorer_context(scorer, &before, &after);
    return (struct read_range){
        .first = run->begin - MIN(run->begin, before),
        // The frame after the range is a seam, so it is read even if no feature needs it.
        .end = run->end == UINT64_MAX ? UINT64_MAX : run->end + MAX(after, 1),
        // Each seam vouches for the next shard's count, so the first must be sure of its own.
        .seeks = run->begin && !(run->files->options.params.flags & METRIC_FILES_NO_SEEK),
    };
}

static metric_status send_frames(struct run *run, metric_error *error)
{
    struct inputs *inputs = &run->files->inputs;
    const struct requests *requests = &run->files->requests;
    const metric_scorer *scorer = metric_multi_device_scorer(run->scorers);
    const struct read_range range = choose_range(run, scorer);
    TRY(metric_inputs_start(inputs, run->devices.all[0],
                            metric_scorer_planes(scorer) | metric_maps_planes(&run->maps), range,
                            error));
    metric_inputs_announce(inputs);
    const bool predicts = !(requests->scorer.flags & METRIC_SCORER_NO_PREDICTION);
    metric_requests_announce(requests->model_infos, predicts ? requests->model_count : 0,
                             run->table.step, &inputs->target.format, &run->files->options.log);
    TRY(metric_multi_device_start(run->scorers, range.first, error));
    metric_status status;
    for (uint64_t index = range.first; (status = metric_inputs_next(inputs, error)) == METRIC_OK;
         index++)
        TRY(send_frame(run, index, error));
    return status == METRIC_END ? METRIC_OK : status;
}

// Leaves in the tracks what holds for the scored frames.
static metric_status finish_tracks(struct run *run, metric_error *error)
{
    struct inputs *inputs = &run->files->inputs;
    TRY(metric_inputs_finish(inputs, run->end == UINT64_MAX, error));
    // The inputs have also counted a shard's frames of context.
    for (uint32_t i = 0; run->notes && i < inputs->count; i++) {
        inputs->tracks[i].frames = run->notes[i].frames;
        inputs->tracks[i].coded_bytes = run->notes[i].coded_bytes;
        inputs->tracks[i].coded_frames = run->notes[i].coded_frames;
    }
    if (run->sync_check) {
        metric_sync_check_finish(run->sync_check);
        metric_tracks_compare_lengths(inputs->tracks, inputs->count, &run->files->options.log);
    }
    return METRIC_OK;
}

metric_status metric_run_score(struct run *run, metric_error *error)
{
    const struct options *options = &run->files->options;
    const struct inputs *inputs = &run->files->inputs;
    metric_scorer *scorer = metric_multi_device_scorer(run->scorers);
    const bool gpu_began = metric_devices_scorer_uses_gpu(scorer);
    metric_options_show_progress(options, 0, frames_to_score(run));
    const double started = metric_clock_seconds();
    if (!run->notes)
        TRY(metric_sync_check_create(inputs->tracks, inputs->count, &options->log, &run->sync_check,
                                     error));
    TRY(run->begin == run->end ? metric_multi_device_start(run->scorers, 0, error)
                               : send_frames(run, error));
    TRY(metric_multi_device_finish(run->scorers, error));
    run->seconds = metric_clock_seconds() - started;
    // The outputs say where they were computed, which changes if the CPU has taken over.
    TRY(copy_outputs(run, error));
    TRY(metric_devices_list_used(&run->devices, options, gpu_began,
                                 metric_devices_scorer_uses_gpu(scorer), &run->devices_used,
                                 error));
    TRY(metric_totals_aggregate(&run->totals, scorer, &run->table, error));
    TRY(finish_tracks(run, error));
    metric_options_show_progress(options, inputs->tracks[0].frames, inputs->tracks[0].frames);
    return METRIC_OK;
}

metric_status metric_run_fill_result(struct run *run, struct result *result, metric_error *error)
{
    const struct requests *requests = &run->files->requests;
    const struct track *tracks = run->files->inputs.tracks;
    result->view.frames_per_second = run->seconds > 0 ? (double)tracks[0].frames / run->seconds : 0;
    metric_result_set_requests(result, requests->model_infos, requests->model_count,
                               requests->scorer.features, requests->scorer.feature_count);
    metric_result_set_devices(result, run->devices_used.all, run->devices_used.count);
    TRY(metric_result_add_pairs(result, &run->table, tracks, error));
    return run->notes ? METRIC_OK : metric_maps_finish(&run->maps, result, error);
}

void metric_run_close(struct run *run)
{
    for (uint32_t i = 0; run->notes && i < run->files->inputs.count; i++)
        free(run->notes[i].thumbnails);
    free(run->notes);
    free(run->sync_check);
    metric_maps_close(&run->maps);
    metric_table_free(&run->table);
    metric_totals_free(&run->totals);
    metric_multi_device_destroy(&run->scorers);
    metric_devices_close(&run->devices);
}
