#include "score/run.h"

#include <inttypes.h>
#include <string.h>

#define PROGRESS_SECONDS 0.25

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

static void warn_about_settings(const struct settings *settings, const struct metric_format *format)
{
    for (uint32_t m = 0; m < settings->model_count && !settings->no_prediction; m++)
        warn_about_model(&settings->models[m], format);
    if (settings->subsample && settings->subsample % 2 == 0)
        warning(
            "an even --subsample step can fall in with an encoder's pattern of better and worse "
            "frames and bias the scores; an odd step is safer");
}

bool run_open(struct run *run, metric_error *error)
{
    struct settings *settings = run->settings;
    if (!settings_load_models(settings, error) ||
        !inputs_open(&run->inputs, &settings->input, error) ||
        (run->align && !align_inputs(&run->inputs, error)))
        return false;
    struct metric_device_params device = settings_device_params(settings);
    device.workload = inputs_workload(&run->inputs) / MAX(settings->subsample, 1);
    return metric_device_open(&device, &run->device, error) == METRIC_OK &&
           settings_create_scorer(settings, run->device,
                                  METRIC_SCORER_PARAMS(.format = run->inputs.target.format,
                                                       .coded_formats = run->inputs.coded,
                                                       .warn = warn_for_library,
                                                       .encodes = settings->input.encode_count),
                                  &run->scorer, error);
}

static bool take_scores(struct run *run, metric_error *error)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(run->scorer, false, &frame, error)) == METRIC_OK) {
        table_add_scores(&run->table, frame->scores);
        if (run->keep_stills)
            stills_judge(&run->stills, &run->table, run->main_output);
    }
    return status > 0;
}

static bool send_frame(struct run *run, metric_error *error)
{
    const struct input *reference = &run->inputs.all[0];
    const uint64_t index = reference->taken - 1;
    if (index % run->table.step == 0) {
        const double by_rate =
            (double)(reference->skip + index) / assumed_rate(&reference->source.video);
        table_add_time(&run->table,
                       reference->frame.seconds < 0 ? by_rate : reference->frame.seconds);
        if (run->keep_stills)
            stills_hold(&run->stills, &run->inputs);
    }
    slips_add(run->slips);
    return metric_scorer_send(run->scorer, reference->frame.picture, run->inputs.encodes, error) ==
               METRIC_OK &&
           take_scores(run, error);
}

static void show_progress(const struct run *run, double elapsed)
{
    const uint64_t done = run->inputs.all[0].taken, expected = inputs_expected_frames(&run->inputs);
    const double speed = (double)done / elapsed;
    char line[128];
    if (expected < done) {
        snprintf(line, sizeof line, "%" PRIu64 " frames, %.0f frames/s", done, speed);
    } else {
        const long long left = (long long)((double)(expected - done) / speed + 0.5);
        snprintf(line, sizeof line,
                 "%" PRIu64 " of %" PRIu64 " frames (%.0f%%), %.0f frames/s, %lld:%02lld left",
                 done, expected, 100 * (double)done / (double)expected, speed, left / 60,
                 left % 60);
    }
    show_status(line);
}

static bool start(struct run *run, metric_error *error)
{
    run->table.encodes = run->inputs.count - 1;
    run->table.outputs = metric_scorer_output_count(run->scorer);
    run->table.step = MAX(run->settings->subsample, 1);
    for (uint32_t o = 0; o < run->table.outputs; o++)
        run->main_output = metric_scorer_output(run->scorer, o)->model == 0 ? o : run->main_output;
    run->slips = slips_create(&run->inputs);
    const uint32_t planes =
        run->keep_stills ? METRIC_PLANES_ALL : metric_scorer_planes(run->scorer);
    if (!inputs_start(&run->inputs, run->device, planes, error))
        return false;
    inputs_announce(&run->inputs);
    warn_about_settings(run->settings, &run->inputs.target.format);
    return true;
}

bool run_score(struct run *run, metric_error *error)
{
    const double started = seconds_now();
    double shown = started;
    if (!start(run, error))
        return false;
    enum step step;
    while ((step = inputs_next(&run->inputs, error)) == STEP_FRAME) {
        if (!send_frame(run, error))
            return false;
        if (run->show_progress && seconds_now() - shown > PROGRESS_SECONDS) {
            shown = seconds_now();
            show_progress(run, shown - started);
        }
    }
    if (step == STEP_FAILED || metric_scorer_flush(run->scorer, error) != METRIC_OK ||
        !take_scores(run, error))
        return false;
    show_status("");
    run->fps = (double)run->inputs.all[0].taken / (seconds_now() - started);
    for (uint32_t e = 0; e < run->table.encodes; e++)
        run->table.lengths[e] =
            (run->inputs.all[1 + e].taken + run->table.step - 1) / run->table.step;
    slips_finish(run->slips);
    return inputs_finish(&run->inputs, error);
}

struct report run_report(const struct run *run)
{
    return (struct report){
        .settings = run->settings,
        .inputs = &run->inputs,
        .device = metric_device_get_info(run->device),
        .scorer = run->scorer,
        .table = &run->table,
        .stills = &run->stills,
        .main_output = run->main_output,
        .fps = run->fps,
    };
}

void run_close(struct run *run)
{
    inputs_close(&run->inputs);
    slips_destroy(&run->slips);
    stills_free(&run->stills);
    table_free(&run->table);
    metric_scorer_destroy(&run->scorer);
    metric_device_close(&run->device);
}
