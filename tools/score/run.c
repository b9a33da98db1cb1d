#include "score/run.h"

#include <stdlib.h>
#include <string.h>

// The published models assume a 1080p or a 2160p display that the picture fills.
static void warn_about_model(const struct model_string *model, const struct metric_format *format)
{
    const char *label = model_string_label(model), *slash = strrchr(label, '/');
    const char *name = slash ? slash + 1 : label;
    const uint32_t side = MAX(format->width, format->height);
    const bool for_4k = strstr(name, "_4k_") || strstr(name, "_2160");
    if (strncmp(name, "vmaf_", strlen("vmaf_")) != 0)
        return;
    if (for_4k ? side < 2560 : side < 1280 || side > 2880)
        warning("the model %s is made for %s, and the reference is %ux%u, so its scores are not "
                "comparable with published ones%s",
                name, for_4k ? "2160p" : "1080p", format->width, format->height,
                !for_4k && side > 2880 ? "; consider -m version=vmaf_4k_v0.6.1" : "");
}

void run_announce(const struct run *run)
{
    const struct settings *settings = run->settings;
    inputs_announce(&run->inputs);
    for (uint32_t m = 0; m < settings->model_count && !settings->no_prediction; m++)
        warn_about_model(&settings->models[m], &run->inputs.target.format);
    if (settings->subsample && settings->subsample % 2 == 0)
        warning(
            "an even --subsample step can fall in with an encoder's pattern of better and worse "
            "frames and bias the scores; an odd step is safer");
}

bool writes_heat_maps(const struct settings *settings)
{
    static const char option[] = "heatmaps_path=";
    bool found = false;
    for (uint32_t f = 0; f < settings->features.count; f++)
        found |= strstr(settings->features.items[f], option) != NULL;
    for (uint32_t m = 0; m < settings->model_count; m++)
        found |= strstr(settings->models[m].text, option) != NULL;
    return found;
}

bool run_open_inputs(struct run *run, metric_error *error)
{
    if (!settings_load_models(run->settings, error) ||
        !inputs_open(&run->inputs, &run->settings->input, error) ||
        (run->align && !align_inputs(&run->inputs, error)))
        return false;
    run->end = UINT64_MAX;
    run->expected = inputs_expected_frames(&run->inputs);
    return true;
}

// An estimate; 0 if there is none.
static uint64_t frames_to_score(const struct run *run)
{
    return MIN(run->end, run->expected) - run->begin;
}

static bool stopped(metric_error *error)
{
    return FAIL(error, "the job was stopped");
}

static bool take_frame(void *context, metric_scorer *scorer, const struct metric_frame *frame,
                       metric_error *error)
{
    struct run *run = context;
    table_add_scores(&run->table, frame->scores);
    if (run->keep_stills)
        stills_judge(&run->stills, &run->table, table_main_output(&run->table));
    maps_judge(run->maps, &run->table);
    return !run->caller->frame || run->caller->frame(run->caller->context, scorer) ||
           stopped(error);
}

static bool open_devices(struct run *run, metric_error *error)
{
    struct devices *devices = &run->devices;
    const struct metric_format *format = &run->inputs.target.format;
    const uint64_t frames = run->begin == run->end ? 1 : MIN(frames_to_score(run), 1U << 28);
    const uint64_t workload = frames * format->width * format->height * (run->inputs.count - 1);
    if (run->caller->device)
        *devices = (struct devices){{run->caller->device}, 1, true};
    else if (!devices_open(devices, run->settings, workload / MAX(run->settings->subsample, 1),
                           error))
        return false;
    return devices->count == 1 || !writes_heat_maps(run->settings) ||
           FAIL(error, "heatmaps_path writes one file for the whole clip, so it needs one device");
}

bool run_open_scorers(struct run *run, metric_error *error)
{
    const struct job_params *caller = run->caller;
    struct table *table = &run->table;
    table->encodes = run->totals.encodes = run->inputs.count - 1;
    table->step = MAX(run->settings->subsample, 1);
    const struct relay_params params = {
        .settings = run->settings,
        .devices = &run->devices,
        .scorer =
            METRIC_SCORER_PARAMS(.format = run->inputs.target.format,
                                 .coded_formats = run->inputs.coded, .encodes = table->encodes,
                                 .maps = caller->maps, .map_count = caller->map_count,
                                 .map_block = caller->map_block),
        .totals = &run->totals,
        .context = run,
        .take = take_frame,
    };
    if (!open_devices(run, error))
        return false;
    const metric_status status = relay_create(&params, &run->relay, error);
    run->refused_pictures = status == METRIC_ERR_FORMAT;
    if (status != METRIC_OK)
        return false;
    for (const struct metric_output *key;
         (key = metric_scorer_output(relay_scorer(run->relay), table->outputs));)
        table_add_key(table, key);
    return maps_open(run->maps, run->settings, &run->inputs, run->devices.all[0], error);
}

bool run_blames_pictures(const struct run *run)
{
    bool blamed = run->refused_pictures;
    for (uint32_t i = 0; i < run->inputs.count; i++)
        blamed |= run->inputs.all[i].source.frameless;
    return blamed;
}

static bool add_row(struct run *run, uint64_t index, metric_error *error)
{
    const struct input *reference = &run->inputs.all[0];
    const double by_rate =
        (double)(reference->skip + index) / assumed_rate(&reference->source.video);
    if (run->keep_stills)
        stills_hold(&run->stills, &run->inputs);
    return table_add_time(&run->table,
                          reference->frame.seconds < 0 ? by_rate : reference->frame.seconds, error);
}

static bool send_frame(struct run *run, uint64_t index, metric_error *error)
{
    for (uint32_t i = 0; run->is_shard && i < run->inputs.count; i++) {
        if (!trace_add(&run->traces[i], &run->inputs.all[i], index, run->begin, run->end, error))
            return false;
    }
    if (index < run->begin || index >= run->end)
        return relay_send(run->relay, &run->inputs, true, error);
    if (run->slips)
        slips_add(run->slips);
    if ((index % run->table.step == 0 && !add_row(run, index, error)) ||
        !maps_see(run->maps, index, error) || !relay_send(run->relay, &run->inputs, false, error))
        return false;
    const struct job_params *caller = run->caller;
    return run->quiet || !caller->progress ||
           caller->progress(caller->context, index + 1 - run->begin, frames_to_score(run)) ||
           stopped(error);
}

static bool send_frames(struct run *run, metric_error *error)
{
    struct inputs *inputs = &run->inputs;
    const metric_scorer *scorer = relay_scorer(run->relay);
    uint32_t before, after;
    metric_scorer_context(scorer, &before, &after);
    inputs->first = run->begin - MIN(run->begin, before);
    // The frame after the range is a seam, even if no feature needs it.
    inputs->end = run->end == UINT64_MAX ? 0 : run->end + MAX(after, 1);
    const uint32_t planes = run->keep_stills
                                ? METRIC_PLANES_ALL
                                : metric_scorer_planes(scorer) | maps_planes(run->maps);
    if (!inputs_start(inputs, run->devices.all[0], planes, error))
        return false;
    run_announce(run);
    enum step step;
    bool sent = relay_start(run->relay, inputs->first, error);
    for (uint64_t index = inputs->first; sent && (step = inputs_next(inputs, error)) != STEP_END;
         index++)
        sent = step == STEP_FRAME && send_frame(run, index, error);
    return sent;
}

void run_conclude(struct run *run)
{
    for (uint32_t e = 0; e < run->table.encodes; e++)
        run->table.lengths[e] = table_rows_before(&run->table, run->inputs.all[1 + e].taken);
    slips_finish(run->slips);
    inputs_compare_lengths(&run->inputs);
}

bool run_score(struct run *run, metric_error *error)
{
    const double started = seconds_now();
    metric_scorer *scorer = relay_scorer(run->relay);
    const bool gpu_began = uses_gpu(scorer);
    if (!run->is_shard)
        run->slips = slips_create(&run->inputs);
    const bool sent =
        run->begin == run->end ? relay_start(run->relay, 0, error) : send_frames(run, error);
    if (!sent || !relay_finish(run->relay, error))
        return false;
    show_status("");
    run->seconds = seconds_now() - started;
    if (!roster_fill(&run->roster, &run->devices, run->settings->cpu_mask, gpu_began,
                     uses_gpu(scorer), error) ||
        !totals_aggregate(&run->totals, scorer, &run->table, error) ||
        (run->end == UINT64_MAX && !inputs_count(&run->inputs, error)))
        return false;
    if (run->is_shard)
        return true;
    run_conclude(run);
    return maps_finish(run->maps, run->keep_stills ? &run->stills : NULL, error);
}

uint64_t run_frames(const struct run *run, uint32_t input)
{
    return run->is_shard ? run->traces[input].frames : run->inputs.all[input].taken;
}

struct report run_report(const struct run *run)
{
    return (struct report){
        .settings = run->settings,
        .inputs = &run->inputs,
        .device = run->roster.all,
        .device_count = run->roster.count,
        .table = &run->table,
        .stills = &run->stills,
        .main_output = table_main_output(&run->table),
        .fps = run->seconds > 0 ? (double)run_frames(run, 0) / run->seconds : 0,
    };
}

void run_close(struct run *run)
{
    for (uint32_t i = 0; run->traces && i < run->inputs.count; i++)
        free(run->traces[i].thumbnails);
    free(run->traces);
    inputs_close(&run->inputs);
    slips_destroy(&run->slips);
    stills_free(&run->stills);
    table_free(&run->table);
    totals_free(&run->totals);
    relay_destroy(&run->relay);
    devices_close(&run->devices);
}
