// A plugin that uses colour, a history, reused scratch and its own totals, on both back ends.
#include "plan/arena.h"
#include "scorer/scorer.h"
#include "tests/plugin/sample.h"

#include <metric/linear.h>

#include <string.h>

enum {
    HISTORY = 6,
    FRAMES = 9,
    COPIES = 4,
    SCRATCH_BYTES = 1 << 16
};

// The sums are the bits of the first pixel's green in the oldest picture, and the history's length.
static const char shader[] =
    "#version 450\n"
    "#include \"metric/linear.glsl\"\n"
    "#include \"metric/reduce.glsl\"\n"
    "//! shape 32 1 1 0\n"
    "METRIC_ARGUMENTS(metric_linear_args)\n"
    "void main() {\n"
    "    if (gl_LocalInvocationIndex != 0u) return;\n"
    "    metric_picture oldest = metric_history_picture(metric_bound(0), 5);\n"
    "    vec3 rgb = metric_linear_pixel(args, metric_bound(1), oldest, 0, 0, false);\n"
    "    metric_sum_add_own(0, floatBitsToUint(rgb.g));\n"
    "    metric_sum_add_own(1, metric_history_length(metric_bound(0)));\n"
    "}\n";

static uint32_t green_bits(const struct metric_linear *linear, const struct metric_plane *planes)
{
    float rgb[3][16];
    linear->row(linear, planes, 0, 0, 1, (float *const[]){rgb[0], rgb[1], rgb[2]});
    uint32_t bits;
    memcpy(&bits, rgb[1], sizeof bits);
    return bits;
}

static void read_oldest(const void *linear, const struct metric_job *job)
{
    const uint32_t words[] = {green_bits(linear, metric_history_planes(job->planes, HISTORY - 1)),
                              metric_history_length(job->planes)};
    memcpy(job->planes[2].data, words, sizeof words);
}

static void copy_words(const void *unused, const struct metric_job *job)
{
    (void)unused;
    memcpy(job->planes[1].data, job->planes[0].data, 2 * sizeof(uint32_t));
}

static void add_words(const void *unused, const struct metric_job *job)
{
    (void)unused;
    for (uint32_t i = 0; i < 2; i++)
        metric_sum_add(job, i, ((const uint32_t *)job->planes[0].data)[i]);
}

// The kernels hand their result through a chain of scratch, of which two buffers are live at most.
static metric_status declare(metric_plan *plan, void *state)
{
    struct metric_linear *linear = state;
    const metric_status status = plan->linear(plan, METRIC_ENCODE, 0, NULL, linear);
    plan->sums(plan, 2, "oldest");
    plan->totals(plan, 1, "squared length");
    const metric_buffer history = plan->history(plan, METRIC_ENCODE, HISTORY);
    metric_buffer from = plan->scratch(plan, METRIC_ENCODE, SCRATCH_BYTES, 1);
    plan->kernel(plan, &(struct metric_kernel){.name = "read",
                                               .run = read_oldest,
                                               .args = linear,
                                               .items = 1,
                                               .bindings = {{history, false}, {0}, {from, true}}});
    for (int i = 0; i < COPIES; i++) {
        const metric_buffer to = plan->scratch(plan, METRIC_ENCODE, SCRATCH_BYTES, 1);
        plan->kernel(plan, &(struct metric_kernel){.name = "copy",
                                                   .run = copy_words,
                                                   .args = NULL,
                                                   .items = 1,
                                                   .bindings = {{from, false}, {to, true}}});
        from = to;
    }
    plan->kernel(plan, &(struct metric_kernel){.name = "add",
                                               .run = add_words,
                                               .args = NULL,
                                               .items = 1,
                                               .bindings = {{from, false}}});
    plan->pass(plan, &(struct metric_pass){.name = "oldest",
                                           .shader = plan->shader(plan, &sample.shader),
                                           .width = 1,
                                           .height = 1,
                                           .args = &linear->args,
                                           .args_size = sizeof linear->args,
                                           .bindings = {{history, false}, {linear->table, false}}});
    return status;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)state;
    (void)request;
    scores[0] = (double)window->encode[0][0];
    window->totals[0] = window->encode[0][1] * window->encode[0][1];
    return 0;
}

static void summarize(const void *state, const struct metric_request *request,
                      const struct metric_total *totals, uint64_t frames, double *scores)
{
    (void)state;
    (void)request;
    (void)frames;
    scores[1] = (double)totals[0].low;
}

static void check_scores(metric_device *device, metric_plugin *plugin)
{
    struct clip clip = clip_generate(TINY, FRAMES, NOISE, 0);
    const struct metric_colour tags[] = {{0}, {.transfer = METRIC_TRANSFER_GAMMA22}};
    struct outcome got =
        score_clip(device, &clip,
                   METRIC_SCORER_PARAMS(FEATURES("row"), .plugins = &plugin, .plugin_count = 1,
                                        .colours = tags, .batch = 2));
    const struct plan *plan = &got.scorer->plan;
    for (uint32_t f = 0; f < FRAMES; f++) {
        const metric_picture *oldest = clip.encode[f - MIN(f, HISTORY - 1)];
        assert_exactly(score_of(&got, f, "row_sum"),
                       green_bits(plan->groups[0].state, metric_picture_planes(oldest)));
    }
    double squares;
    assert_non_null(metric_scorer_aggregate(got.scorer, 0, 0, &squares));
    assert_exactly(squares, 1 + 4 + 9 + 16 + 25 + 4 * 36);
    assert_true(metric_scorer_output(got.scorer, 0)->lower_is_better);
    assert_string_equal(metric_scorer_setting(got.scorer, 0, 3)->value, "gamma22");
    struct scratch_layout layout = {0};
    assert_ok(metric_scratch_layout_init(
        &layout, plan, plan->groups[0].on_gpu ? BACKEND_TWIN : BACKEND_CPU, false, &last_error));
    assert_int_equal(layout.arena.region_count, 2);
    metric_scratch_layout_free(&layout);
    outcome_free(&got);
    clip_free(&clip);
}

static void a_plugin_gets_the_whole_contract(void **state)
{
    (void)state;
    sample_reset(shader);
    sample.outputs[0].lower_is_better = sample.outputs[1].aggregate = true;
    sample.feature.state_size = sizeof(struct metric_linear);
    sample.feature.declare = declare;
    sample.feature.finish = finish;
    sample.feature.summarize = summarize;
    sample.feature.heeds_colour = true;
    metric_plugin *plugin = NULL;
    assert_ok(
        metric_plugin_create(NULL, &sample.manifest, METRIC_PLUGIN_NO_CACHE, &plugin, &last_error));
    metric_device *cpu = open_cpu(0, 2), *vulkan = open_vulkan(0);
    check_scores(cpu, plugin);
    check_scores(vulkan, plugin);
    metric_device_close(&cpu);
    close_vulkan(&vulkan);
    metric_plugin_unload(&plugin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_plugin_gets_the_whole_contract)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
