#include "tests/plugin/sample.h"

#include <string.h>

struct sample sample;
static const int32_t width = 64;

static uint64_t row_sum(const struct metric_plane *plane)
{
    uint64_t sum = 0;
    for (int x = 0; x < width; x++)
        sum += ((const uint8_t *)plane->data)[x];
    return sum;
}

static void run(const void *args, const struct metric_job *job)
{
    (void)args;
    metric_sum_add(job, 0, row_sum(job->planes));
}

static metric_status declare(metric_plan *plan, void *state)
{
    (void)state;
    plan->sums(plan, 1, "row");
    sample.kernel.bindings[0].buffer = plan->input(plan, METRIC_REFERENCE, 0, 0);
    plan->kernel(plan, &sample.kernel);
    struct metric_pass pass = sample.pass;
    pass.bindings[0] = sample.kernel.bindings[0];
    if (sample.shader.begin) {
        pass.shader = pass.shader ? pass.shader : plan->shader(plan, &sample.shader);
        plan->pass(plan, &pass);
    }
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)state;
    scores[0] = (double)window->encode[0][0];
    scores[1] = scores[0] * request->options[0];
    return sample.notices;
}

void set_contents(struct metric_plugin_file *file, const void *data, size_t size)
{
    file->begin = data;
    file->end = file->begin + size;
}

void sample_reset(const char *glsl)
{
    static const char *const sides[] = {"left", "right", NULL};
    sample = (struct sample){
        .manifest = {METRIC_PLUGIN_ABI,
                     {METRIC_PLUGIN_STRUCTS(METRIC_PLUGIN_SIZE)},
                     sample.features,
                     glsl ? sample.files : NULL},
        .feature = {.size = sizeof sample.feature,
                    .name = "row",
                    .options = sample.options,
                    .option_count = 2,
                    .outputs = sample.outputs,
                    .output_count = 2,
                    .declare = declare,
                    .finish = finish},
        .features = {&sample.feature},
        .options = {{"gain", "g", "", METRIC_OPTION_REAL, .initial = 1, .max = 9},
                    {"side", "s", "", METRIC_OPTION_CHOICE, .choices = sides}},
        .outputs = {{.name = "row_sum"}, {.name = "row_gained"}},
        .shader = {.name = "src/row.comp", .kind = METRIC_FILE_GLSL},
        .include = {.name = "src/more.h"},
        .files = {&sample.shader, &sample.include},
        .kernel = {.name = "row", .run = run, .items = 1},
        .pass = {.name = "row", .width = width, .height = 1, .args = &width, .args_size = 4},
    };
    set_contents(&sample.include, "", 0);
    if (glsl)
        set_contents(&sample.shader, glsl, strlen(glsl));
}

static metric_status load(uint32_t flags, metric_plugin **plugin)
{
    return metric_plugin_create(NULL, &sample.manifest, flags, plugin, &last_error);
}

metric_status sample_try(uint32_t flags)
{
    metric_plugin *plugin = NULL;
    const metric_status status = load(flags, &plugin);
    metric_plugin_unload(&plugin);
    return status;
}

metric_status sample_try_scorer(metric_device *device)
{
    metric_plugin *plugin = NULL;
    metric_scorer *scorer = NULL;
    assert_ok(load(0, &plugin));
    const metric_status status =
        metric_scorer_create(device,
                             METRIC_SCORER_PARAMS(.format = TINY, FEATURES("row"),
                                                  .plugins = &plugin, .plugin_count = 1),
                             &scorer, &last_error);
    metric_scorer_destroy(&scorer);
    metric_plugin_unload(&plugin);
    return status;
}

void sample_check_score(metric_device *device, uint32_t flags)
{
    metric_plugin *plugin = NULL;
    assert_ok(load(flags, &plugin));
    struct clip clip = clip_generate(TINY, 1, NOISE, 0);
    struct outcome got = start_scoring(
        device, TINY,
        METRIC_SCORER_PARAMS(FEATURES("row=gain=2"), .plugins = &plugin, .plugin_count = 1));
    // The scorer keeps it alive.
    metric_plugin_unload(&plugin);
    assert_ok(metric_scorer_send(got.scorer, clip.reference[0], clip.encode, &last_error));
    finish_scoring(&got);
    assert_exactly(score_of(&got, 0, "row_gained_g_2"),
                   2.0 * (double)row_sum(metric_picture_planes(clip.reference[0])));
    assert_int_equal(metric_scorer_output(got.scorer, 0)->backend,
                     metric_device_get_info(device)->backend);
    outcome_free(&got);
    clip_free(&clip);
}
