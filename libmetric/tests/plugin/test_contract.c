// What a plugin declares: each mistake is refused by name, and older plugins keep working.
#include "tests/plugin/sample.h"

#include <math.h>
#include <stdlib.h>

#define assert_refused(spoil, words)                                                               \
    (sample_reset(NULL), (spoil), assert_fails(sample_try(0), METRIC_ERR_PLUGIN, words))
#define assert_breach(spoil, words)                                                                \
    (sample_reset(NULL), (spoil), assert_fails(sample_try_scorer(*state), METRIC_ERR_PLUGIN, words))

static void a_manifest_of_another_version_is_refused(void **state)
{
    (void)state;
    assert_refused(sample.manifest.abi = 2, "ABI version 2, and this library has version 1");
    assert_refused(sample.manifest.sizes[SIZE_OF_metric_plan] += 8, "newer libmetric");
    assert_refused(sample.manifest.sizes[CONTRACT_STRUCT_COUNT] = 8, "newer libmetric");
    assert_refused(sample.manifest.sizes[SIZE_OF_metric_pass] = 0, "size for struct metric_pass");
}

static void faulty_features_are_refused(void **state)
{
    (void)state;
    assert_refused(sample.manifest.features = NULL, "1 to 64 features");
    assert_refused(sample.features[0] = NULL, "1 to 64 features");
    assert_refused(sample.features[1] = &sample.feature, "two features are called row");
    assert_refused(sample.feature.size = 0, "size field");
    assert_refused(sample.feature.name = NULL, "a feature has no name");
    assert_refused(sample.feature.name = "a=b", "a name is a letter");
    assert_refused(sample.feature.name = "", "a name is a letter");
    assert_refused(sample.feature.finish = NULL, "the feature row: it needs declare() and finish");
    assert_refused(sample.feature.state_size = SIZE_MAX, "its state");
    assert_refused(sample.feature.map_count = 1, "1 maps, but their list is NULL");
    assert_refused(sample.feature.notice_count = 9, "9 notices; the limit is 8");
}

static void faulty_options_are_refused(void **state)
{
    (void)state;
    assert_refused(sample.feature.option_count = 25, "25 options; the limit is 24");
    assert_refused(sample.feature.option_count = 0, "0 options, but their list is set");
    assert_refused(sample.options[0].name = "tone", "but side follows tone");
    assert_refused(sample.options[0].name = "side", "but side follows side");
    assert_refused(sample.options[0].tag = "s", "the same tag");
    assert_refused(sample.options[0].tag = "<", "a tag is called");
    assert_refused(sample.options[0].help = NULL, "gain has no help");
    assert_refused(sample.options[0].type = 5, "unknown type");
    assert_refused(sample.options[0].initial = NAN, "not from 0 to 9");
    assert_refused(sample.options[0].adds_outputs = true, "not a switch");
    assert_refused(sample.options[1].initial = 2, "not one of its choices");
    assert_refused(sample.options[1].initial = 0.5, "not a whole number");
    assert_refused(sample.options[1].choices = NULL, "not one of its choices");
}

static void faulty_outputs_are_refused(void **state)
{
    (void)state;
    assert_refused(sample.feature.output_count = 0, "no outputs");
    assert_refused(sample.feature.outputs = NULL, "2 outputs, but their list is NULL");
    assert_refused(sample.outputs[1].name = "a\"b", "an output is called");
    assert_refused(sample.outputs[1].name = "frameNum", "the frame's number");
    assert_refused(sample.outputs[1].model_name = "row_sum", "share a name");
    assert_refused(sample.outputs[1].aggregate = true, "no summarize()");
}

static void faulty_work_is_refused(void **state)
{
    assert_breach(sample.kernel.run = NULL, "without a name or a function");
    assert_breach(sample.kernel.items = 0, "items");
    assert_breach(sample.shader.begin = "", "a shader that is not among the plugin's files");
    static const struct metric_shader unaudited = {.shape_count = 1};
    assert_breach((sample.shader.begin = "", sample.pass.shader = &unaudited), "plan->shader()");
}

static void a_notice_that_is_not_declared_fails_the_scorer(void **state)
{
    sample_reset(NULL);
    sample.notices = 4;
    metric_plugin *plugin = NULL;
    assert_ok(metric_plugin_create(NULL, &sample.manifest, 0, &plugin, &last_error));
    struct clip clip = clip_generate(TINY, 1, FLAT, 0);
    struct outcome got = start_scoring(
        *state, TINY, METRIC_SCORER_PARAMS(FEATURES("row"), .plugins = &plugin, .plugin_count = 1));
    metric_scorer_send(got.scorer, clip.reference[0], clip.encode, &last_error);
    assert_fails(metric_scorer_flush(got.scorer, &last_error), METRIC_ERR_PLUGIN, "not declared");
    outcome_free(&got);
    clip_free(&clip);
    metric_plugin_unload(&plugin);
}

// As if the structs had grown since: what lies beyond the plugin's sizes is not its own.
static void a_plugin_with_shorter_structs_works(void **state)
{
    static const char *const names_only[] = {"row_sum", "row_gained"};
    sample_reset(NULL);
    sample.feature.outputs = (const void *)names_only;
    sample.manifest.sizes[SIZE_OF_metric_feature_output] = sizeof *names_only;
    sample.feature.release = (void (*)(void *))abort;
    sample.feature.size = offsetof(struct metric_feature, release);
    sample.manifest.sizes[SIZE_OF_metric_feature] = (uint32_t)sample.feature.size;
    sample.kernel.bindings[1].buffer = 99;
    sample.manifest.sizes[SIZE_OF_metric_kernel] = offsetof(struct metric_kernel, bindings[1]);
    sample_check_score(*state, 0);
}

static int set_up(void **state)
{
    *state = open_cpu(0, 1);
    return 0;
}

static int tear_down(void **state)
{
    metric_device *device = *state;
    metric_device_close(&device);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_of_another_version_is_refused),
        cmocka_unit_test(faulty_features_are_refused),
        cmocka_unit_test(faulty_options_are_refused),
        cmocka_unit_test(faulty_outputs_are_refused),
        cmocka_unit_test(faulty_work_is_refused),
        cmocka_unit_test(a_notice_that_is_not_declared_fails_the_scorer),
        cmocka_unit_test(a_plugin_with_shorter_structs_works),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
