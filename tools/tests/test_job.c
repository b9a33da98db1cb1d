// Jobs as a program sees them: on one device, side by side, and silent.
#include "score/job.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    FRAMES = 7,
    SHARDS = 4
};

#define SCORING                                                                                    \
    TESTDATA "/scene8_ref.y4m", TESTDATA "/scene8_dis.y4m", "-m",                                  \
        "path=" TESTDATA "/toy_model.json", "--feature", "psnr=enable_apsnr=true", "--subsample",  \
        "2"
#define ARGUMENTS(...)                                                                             \
    .arguments = (const char *const[]){__VA_ARGS__},                                               \
    .argument_count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)

struct task {
    metric_device *device;
    char shard[16], path[64];
    enum job_outcome outcome;
    struct job_result *result;
};

static void *run_shard(void *context)
{
    struct task *task = context;
    const struct job_params params = {ARGUMENTS(SCORING, "--shard", task->shard, "-o", task->path),
                                      .device = task->device};
    task->outcome = job_run(&params, &task->result, &(metric_error){""});
    return NULL;
}

static struct job_result *run(const struct job_params *params, enum job_outcome expected)
{
    struct job_result *result;
    metric_error error = {""};
    if (job_run(params, &result, &error) != expected)
        fail_msg("another outcome: %s", error.message);
    return result;
}

static void shards_on_threads_merge_into_the_whole(void **state)
{
    char folder[] = "/tmp/metric-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct task tasks[SHARDS];
    pthread_t threads[SHARDS];
    for (int s = 0; s < SHARDS; s++) {
        tasks[s].device = *state;
        snprintf(tasks[s].shard, sizeof tasks[s].shard, "%d/%d", s, SHARDS);
        snprintf(tasks[s].path, sizeof tasks[s].path, "%s/%d", folder, s);
        assert_int_equal(pthread_create(&threads[s], NULL, run_shard, &tasks[s]), 0);
    }
    struct job_result *whole =
        run(&(struct job_params){ARGUMENTS(SCORING), .device = *state}, JOB_DONE);
    const size_t row_bytes = whole->output_count * sizeof(double);
    for (int s = 0; s < SHARDS; s++) {
        pthread_join(threads[s], NULL);
        const struct job_result *part = tasks[s].result;
        assert_int_equal(tasks[s].outcome, JOB_DONE);
        assert_int_equal(part->warnings.count, 1);
        assert_int_equal(part->rows, 1);
        assert_memory_equal(part->scores,
                            whole->scores + part->first_frame / 2 * whole->output_count, row_bytes);
        job_result_free(&tasks[s].result);
    }
    struct job_result *merged =
        run(&(struct job_params){ARGUMENTS("--merge", tasks[0].path, tasks[1].path, tasks[2].path,
                                           tasks[3].path, "--fail-below", "min=1000")},
            JOB_GATE_MISSED);
    assert_int_equal(merged->misses.count, 1);
    assert_int_equal(merged->frames[0], FRAMES);
    assert_int_equal(merged->aggregate_count, 3);
    assert_memory_equal(merged->scores, whole->scores, SHARDS * row_bytes);
    assert_memory_equal(merged->aggregates, whole->aggregates, 3 * sizeof(double));
    job_result_free(&merged);
    job_result_free(&whole);
    for (int s = 0; s < SHARDS; s++)
        unlink(tasks[s].path);
    assert_int_equal(rmdir(folder), 0);
}

static bool stop_at_three(void *context, uint64_t done, uint64_t expected)
{
    *(uint64_t *)context = expected;
    return done < 3;
}

static void a_failure_leaves_the_device_usable(void **state)
{
    uint64_t expected = 0;
    const struct {
        struct job_params params;
        enum job_outcome outcome;
    } jobs[] = {
        {{ARGUMENTS(SCORING, "-qZ"), .device = *state}, JOB_BAD_USAGE},
        {{ARGUMENTS(SCORING, "absent.y4m"), .device = *state}, JOB_CANNOT_START},
        {{ARGUMENTS(SCORING), .device = *state, .context = &expected, .progress = stop_at_three},
         JOB_CANNOT_SCORE},
        {{ARGUMENTS(SCORING), .device = *state}, JOB_DONE},
    };
    for (size_t j = 0; j < sizeof jobs / sizeof jobs[0]; j++) {
        struct job_result *result = run(&jobs[j].params, jobs[j].outcome);
        assert_int_equal(result->frames[0], jobs[j].outcome == JOB_DONE ? FRAMES : 0);
        job_result_free(&result);
    }
    assert_int_equal(expected, FRAMES);
}

static void a_probe_counts_the_frames_to_score(void **state)
{
    (void)state;
    struct job_probe probe;
    assert_true(job_probe(&(struct job_params){ARGUMENTS(SCORING, "--frame_skip_ref", "2")}, &probe,
                          &(metric_error){""}));
    assert_int_equal(probe.frames, FRAMES - 2);
    assert_int_equal(probe.format.width, 320);
}

int main(void)
{
    metric_device *device;
    if (metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 3),
                           &device, NULL) != METRIC_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(shards_on_threads_merge_into_the_whole, device),
        cmocka_unit_test_prestate(a_failure_leaves_the_device_usable, device),
        cmocka_unit_test(a_probe_counts_the_frames_to_score),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    metric_device_close(&device);
    return failures;
}
