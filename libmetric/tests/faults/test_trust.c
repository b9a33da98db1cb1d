// A driver that computes wrongly is caught, by the self-test or by `verify`.
#include "base/error.h"
#include "tests/faults/fixture.h"

#include <string.h>

static void the_self_test_catches_a_corrupted_shader_and_remembers(void **state)
{
    struct fixture *fixture = fixture_of(state);
    struct job *job = &fixture->job;
    fixture->simulation->miscompiles = true;
    const struct ending ending = job_run(job);
    assert_ok(ending.status);
    assert_false(ending.used_gpu);
    assert_non_null(strstr(ending.warning.message, "fails the self-test: \"psnr"));
    assert_non_null(strstr(ending.warning.message, "the CPU takes over"));

    job->device.backend = METRIC_BACKEND_VULKAN;
    fixture->simulation->most_dispatches = 0;
    assert_fails(job_run(job).status, METRIC_ERR_MISMATCH, "remembered in");
    assert_int_equal(fixture->simulation->most_dispatches, 0);
    job->device.flags = METRIC_DEVICE_NO_CACHE;
    assert_fails(job_run(job).status, METRIC_ERR_MISMATCH, "fails the self-test");
}

static void the_self_test_catches_a_wrong_conversion(void **state)
{
    struct fixture *fixture = fixture_of(state);
    struct job *job = &fixture->job;
    job->conversions = 1;
    job->scorer.flags = METRIC_SCORER_NO_SELF_TEST;
    assert_int_equal(job_run(job).converted_on_gpu, job->clip.frames);
    // A conversion has a second dispatch, but the batch of a scorer of luma's PSNR has none.
    job->scorer.features = (const char *const[]){"psnr=enable_chroma=false"};
    job_free(job);
    job_prepare(job, TINY, 3);
    fixture->simulation->skipped_dispatch = 2;
    assert_fails(job_run(job).status, METRIC_ERR_MISMATCH, "converts pictures wrongly");
    job->device.backend = METRIC_BACKEND_VULKAN;
    assert_fails(job_run(job).status, METRIC_ERR_MISMATCH, "converts pictures wrongly");
}

static void verify_catches_what_goes_wrong_after_the_self_test(void **state)
{
    struct fixture *fixture = fixture_of(state);
    struct job *job = &fixture->job;
    job->scorer.verify = 3;
    assert_true(job_run(job).used_gpu);
    fixture->simulation->miscompiles = true;
    for (int backend = METRIC_BACKEND_AUTO; backend <= METRIC_BACKEND_VULKAN; backend += 2) {
        job->device.backend = backend;
        const struct ending ending = job_run(job);
        assert_fails(ending.status, METRIC_ERR_MISMATCH, "a wrong result for frame 0");
        assert_int_equal(ending.frames, 0);
    }
}

static void the_planner_catches_shaders_that_a_device_cannot_run(void **state)
{
    struct simulation *simulation = fixture_of(state)->simulation;
    simulation->is_unrounded = true;
    struct job job = {.scorer = {FEATURES("psnr", "ciede")}};
    job_prepare(&job, TINY, 3);
    assert_ok(job_run(&job).status);
    // One for each of PSNR's planes.
    assert_int_equal(simulation->most_dispatches, 3);
    job_free(&job);
}

static metric_status test_without(struct simulation *simulation, metric_device *device,
                                  const char *feature, long dispatch)
{
    const char *map = metric_feature_map(feature, 0);
    metric_scorer *scorer = NULL;
    simulation->skipped_dispatch = dispatch;
    const metric_status status = metric_scorer_create(
        device,
        METRIC_SCORER_PARAMS(.format = {352, 288, 8, METRIC_LAYOUT_420}, FEATURES(feature),
                             .maps = &map, .map_count = !!map, .frame_rate = 8,
                             .flags = METRIC_SCORER_ALL_SHADERS | METRIC_SCORER_GUARD),
        &scorer, &last_error);
    metric_scorer_destroy(&scorer);
    return status;
}

static void the_self_test_misses_no_pass_of_any_feature(void **state)
{
    struct simulation *simulation = fixture_of(state)->simulation;
    simulation->is_gpu = false;
    for (uint32_t f = 0; metric_feature_name(f); f++) {
        // A device remembers the passes that it has tested, and features can share theirs.
        metric_device *device = open_vulkan(0);
        const char *feature = metric_feature_name(f);
        simulation->most_dispatches = 1;
        for (long dispatch = 1; dispatch <= simulation->most_dispatches; dispatch++) {
            if (test_without(simulation, device, feature, dispatch) != METRIC_ERR_MISMATCH)
                fail_msg("%s passes without its dispatch %ld", feature, dispatch);
        }
        assert_ok(test_without(simulation, device, feature, 0));
        close_vulkan(&device);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_self_test_catches_a_corrupted_shader_and_remembers,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_self_test_catches_a_wrong_conversion, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(verify_catches_what_goes_wrong_after_the_self_test, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_planner_catches_shaders_that_a_device_cannot_run,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_self_test_misses_no_pass_of_any_feature, set_up,
                                        tear_down),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
