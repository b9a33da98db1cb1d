// Slow and integrated GPUs: the length of submissions, the choice of `auto`, and unified memory.
#include "scorer/cost.h"
#include "tests/faults/fixture.h"

#include <string.h>

enum {
    PSNR_PASSES = 3,
    STREAMED_FRAMES = 2 * METRIC_MAX_BATCH,
    SMALL_SHAPE = 12, // Lavapipe compiles this shape of PSNR and motion fastest.
    MILLION = 1000 * 1000
};

// Sends the clip over and over without waiting, checks the scores, and returns the longest batch.
static long stream(const struct fixture *fixture, long pass_microseconds, uint32_t batch)
{
    const struct job *job = &fixture->job;
    struct simulation *simulation = fixture->simulation;
    simulation->hides_progress = true;
    simulation->pass_microseconds = pass_microseconds;
    simulation->most_pairs = 0;
    simulation->timestamps = 0;
    simulation->longest_nanoseconds = 0;
    metric_device *device = open_vulkan(0);
    struct outcome outcome = start_scoring(
        device, TINY, METRIC_SCORER_PARAMS(FEATURES("psnr"), .batch = batch, .shape = SMALL_SHAPE));
    const uint32_t frames = job->clip.frames;
    for (uint32_t f = 0; f < STREAMED_FRAMES; f++)
        assert_ok(metric_scorer_send(outcome.scorer, job->clip.reference[f % frames],
                                     &job->clip.encode[f % frames], &last_error));
    finish_scoring(&outcome);
    assert_int_equal(outcome.frames, STREAMED_FRAMES);
    for (uint32_t f = 0; f < outcome.frames; f++)
        assert_memory_equal(&outcome.scores[f * outcome.outputs],
                            &job->wanted.scores[f % frames * outcome.outputs],
                            outcome.outputs * sizeof(double));
    outcome_free(&outcome);
    close_vulkan(&device);
    return simulation->most_pairs;
}

static void a_fast_gpu_is_timed_once_and_keeps_full_batches(void **state)
{
    const struct fixture *fixture = fixture_of(state);
    assert_int_equal(stream(fixture, 100, 0), METRIC_MAX_BATCH);
    assert_int_equal(fixture->simulation->timestamps, 2);
    assert_int_equal(stream(fixture, 100, 20), 20);
    assert_int_equal(fixture->simulation->timestamps, 0);
}

static void batches_are_sized_by_their_time(void **state)
{
    const struct fixture *fixture = fixture_of(state);
    assert_int_equal(stream(fixture, 10000, 0), 8);
    assert_int_equal(fixture->simulation->longest_nanoseconds, 8 * PSNR_PASSES * 10 * MILLION);
    assert_int_equal(stream(fixture, 10000, 20), 20);
}

static void a_slow_frame_is_submitted_pass_by_pass(void **state)
{
    const struct fixture *fixture = fixture_of(state);
    fixture->simulation->is_integrated = true;
    assert_int_equal(stream(fixture, 200000, 0), 1);
    assert_int_equal(fixture->simulation->longest_nanoseconds, 200 * MILLION);
    // Maps are drawn in batches of one frame, which must be split too.
    assert_int_equal(stream(fixture, 200000, 1), 1);
    assert_int_equal(fixture->simulation->longest_nanoseconds, 200 * MILLION);
    // The caution ends with the first measurement.
    assert_int_equal(stream(fixture, 100, 0), METRIC_MAX_BATCH);
}

static void a_discrete_gpu_is_not_trusted_with_a_large_frame(void **state)
{
    struct fixture *fixture = fixture_of(state);
    struct job *job = &fixture->job;
    job_free(job);
    job->scorer = (struct metric_scorer_params){FEATURES("psnr"), .shape = SMALL_SHAPE,
                                                .flags = METRIC_SCORER_NO_SELF_TEST};
    job_prepare(job, (struct metric_format){2048, 1400, 16, METRIC_LAYOUT_444}, 1);
    fixture->simulation->pass_microseconds = 200000;
    assert_true(job_run(job).used_gpu);
    assert_int_equal(fixture->simulation->longest_nanoseconds, 200 * MILLION);
}

static void auto_leaves_an_integrated_gpu_that_was_slower(void **state)
{
    struct fixture *fixture = fixture_of(state);
    struct job *job = &fixture->job;
    struct simulation *simulation = fixture->simulation;
    simulation->pass_microseconds = 100L * MILLION;
    assert_true(job_run(job).used_gpu);

    // The self-test's result is cached by now, but no speed is.
    simulation->is_integrated = true;
    const struct ending ending = job_run(job);
    assert_ok(ending.status);
    assert_false(ending.used_gpu);
    assert_non_null(strstr(ending.warning.message, "slower for such a job; the CPU takes over"));

    simulation->pass_microseconds = 0;
    simulation->most_dispatches = 0;
    assert_false(job_run(job).used_gpu);
    assert_int_equal(simulation->most_dispatches, 0);
    job->device.backend = METRIC_BACKEND_VULKAN;
    assert_true(job_run(job).used_gpu);

    // Frames of another size are measured anew.
    job->device.backend = METRIC_BACKEND_AUTO;
    job_free(job);
    job_prepare(job, (struct metric_format){128, 96, 8, METRIC_LAYOUT_420}, 3);
    assert_true(job_run(job).used_gpu);
}

static metric_backend choice_for(double cpu_seconds, uint32_t flags)
{
    metric_device *device = open_cpu(0, 1);
    const uint64_t workload = (uint64_t)(cpu_seconds * metric_cost_cpu_rate(device));
    metric_device_close(&device);
    assert_ok(
        metric_device_open(METRIC_DEVICE_PARAMS(.threads = 1, .workload = workload, .flags = flags),
                           &device, &last_error));
    const metric_backend backend = metric_device_get_info(device)->backend;
    metric_device_close(&device);
    return backend;
}

static void auto_learns_how_long_a_gpu_takes_to_open(void **state)
{
    fixture_of(state)->simulation->open_microseconds = MILLION / 2;
    assert_int_equal(choice_for(0.4, 0), METRIC_BACKEND_VULKAN);
    assert_int_equal(choice_for(0.4, 0), METRIC_BACKEND_CPU);
    assert_int_equal(choice_for(0.4, METRIC_DEVICE_NO_CACHE), METRIC_BACKEND_VULKAN);
    metric_cost_note_open(0, 100);
    assert_exactly(metric_cost_open_seconds(0), 4 * GPU_OPEN_SECONDS);
    metric_cost_note_open(0, 0.05);
    assert_exactly(metric_cost_open_seconds(0), 2 * GPU_OPEN_SECONDS);
    metric_cost_note_open(0, 0.05);
    assert_int_equal(choice_for(0.4, 0), METRIC_BACKEND_VULKAN);
}

static long long bytes_copied(const struct fixture *fixture)
{
    fixture->simulation->copied_bytes = 0;
    const struct ending ending = job_run(&fixture->job);
    assert_ok(ending.status);
    assert_true(ending.used_gpu);
    return fixture->simulation->copied_bytes;
}

// The job's reference comes from a pool, and its encode does not.
static void pool_pictures_are_not_uploaded_to_unified_memory(void **state)
{
    struct fixture *fixture = fixture_of(state);
    struct job *job = &fixture->job;
    struct simulation *simulation = fixture->simulation;
    static const char *const features[] = {"psnr=enable_chroma=false", "motion"};
    job_free(job);
    // The clip ends before the batches grow, so no frame is uploaded twice.
    job->scorer = (struct metric_scorer_params){.features = features,
                                                .feature_count = 2,
                                                .batch = 4,
                                                .shape = SMALL_SHAPE,
                                                .flags = METRIC_SCORER_NO_SELF_TEST};
    job->device.flags = METRIC_DEVICE_VALIDATE;
    job_prepare(job, TINY, 4);
    const long long uploading = bytes_copied(fixture), luma = (long long)TINY.width * TINY.height;
    simulation->is_integrated = true;
    assert_int_equal(bytes_copied(fixture), uploading - 4 * luma);
    simulation->is_incoherent = true;
    assert_int_equal(bytes_copied(fixture), uploading - 4 * luma);
    simulation->is_misaligned = true;
    assert_int_equal(bytes_copied(fixture), uploading);

    // Motion reads pictures of earlier batches, also from before the batches grew.
    simulation->is_misaligned = false;
    job_free(job);
    job->scorer.batch = 0;
    job_prepare(job, TINY, CLIP_CAPACITY);
    bytes_copied(fixture);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_fast_gpu_is_timed_once_and_keeps_full_batches),
        TEST(batches_are_sized_by_their_time),
        TEST(a_slow_frame_is_submitted_pass_by_pass),
        TEST(a_discrete_gpu_is_not_trusted_with_a_large_frame),
        TEST(auto_leaves_an_integrated_gpu_that_was_slower),
        TEST(auto_learns_how_long_a_gpu_takes_to_open),
        TEST(pool_pictures_are_not_uploaded_to_unified_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
