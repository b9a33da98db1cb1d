// libmetric-files as a program sees it. The tests of the commands cover what files can hold.
#include "base/memory.h"
#include "tests/files/scratch.h"

#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if HAVE_LIBAV
#include <libavutil/log.h>
#endif

enum {
    SHARDS = 4
};

static struct metric_result *score(const struct metric_files_params *params)
{
    struct metric_result *result;
    assert_ok(metric_files_score(params, &result, &last_error));
    return result;
}

static metric_status try_scoring(const struct metric_files_params *params)
{
    struct metric_result unset, *result = &unset;
    const metric_status status =
        (params->parts ? metric_files_merge : metric_files_score)(params, &result, &last_error);
    assert_true((status == METRIC_OK) == (result != NULL));
    metric_result_destroy(&result);
    return status;
}

static void assert_same_file(const char *path, const char *other)
{
    size_t size;
    char *got = read_whole_file(path, &size), *wanted = read_whole_file(other, &size);
    assert_true(size > 0);
    assert_string_equal(got, wanted);
    free(got);
    free(wanted);
}

struct shard {
    struct metric_files_params params;
    pthread_t thread;
    metric_status status;
    struct metric_result *result;
};

static void *score_shard(void *context)
{
    struct shard *shard = context;
    shard->status = metric_files_score(&shard->params, &shard->result, NULL);
    return NULL;
}

static void shards_on_threads_merge_into_the_whole(void **state)
{
    (void)state;
    const struct metric_files_params merge = *METRIC_FILES_PARAMS(
        PARTS("2", "0", "3", "1"), CONDITION(.statistic = METRIC_STATISTIC_MIN, .limit = 1000));
    struct metric_files_params params = ladder_params();
    params.device = open_cpu(0, 3);
    params.subsample = 2;
    struct shard shards[SHARDS];
    for (uint32_t s = 0; s < SHARDS; s++) {
        shards[s].params = params;
        shards[s].params.shard_count = SHARDS;
        shards[s].params.shard_index = (uint32_t)(merge.parts[s][0] - '0');
        shards[s].params.part = merge.parts[s];
        assert_int_equal(pthread_create(&shards[s].thread, NULL, score_shard, &shards[s]), 0);
    }
    params.conditions = merge.conditions;
    params.condition_count = 1;
    struct metric_result *whole = score(&params), *merged;
    for (uint32_t s = 0; s < SHARDS; s++) {
        pthread_join(shards[s].thread, NULL);
        assert_ok(shards[s].status);
        const struct metric_pair *part = shards[s].result->pairs[1], *all = whole->pairs[1];
        assert_true(shards[s].result->is_shard && part->rows == 1 && !part->aggregate_count);
        assert_memory_equal(part->scores, all->scores + part->first_frame / 2 * all->stride,
                            all->output_count * sizeof(double));
        metric_result_destroy(&shards[s].result);
    }
    assert_ok(metric_files_merge(&merge, &merged, &last_error));
    assert_same_result(merged, whole);
    assert_true(merged->gate_missed && !merged->is_shard);
    assert_int_equal(merged->pairs[1]->frames, LADDER_FRAMES);
    assert_int_equal(merged->pairs[1]->aggregate_count, 3);
    assert_int_equal(merged->pairs[1]->miss_count, 1);
    metric_result_destroy(&merged);
    metric_result_destroy(&whole);
    metric_device_close(&params.device);
}

static void a_finished_shard_is_resumed_but_has_no_reports(void **state)
{
    (void)state;
    struct metric_files_params params = ladder_params();
    params.shard_count = 2;
    params.part = "part";
    params.flags = METRIC_FILES_RESUME;
    for (int again = 0; again < 2; again++) {
        struct metric_result *result = score(&params);
        assert_int_equal(result->resumed, again);
        assert_fails(metric_result_write(result, METRIC_REPORT_PARAMS(.html = "page"), &last_error),
                     METRIC_ERR_ARGUMENT, "merge");
        metric_result_destroy(&result);
    }
    assert_fails(try_scoring(METRIC_FILES_PARAMS(PARTS("part"))), METRIC_ERR_PART, "missing");
}

#define assert_change_fails(change, status, words)                                                 \
    do {                                                                                           \
        struct metric_files_params params = good;                                                  \
        params.change;                                                                             \
        assert_fails(try_scoring(&params), status, words);                                         \
    } while (0)

static void each_failure_has_its_status_and_leaves_the_device_usable(void **state)
{
    (void)state;
    struct metric_files_params good = ladder_params();
    good.device = open_cpu(0, 2);
    struct metric_result *before = score(&good);
    assert_change_fails(scaler = "sharpest", METRIC_ERR_ARGUMENT, "sharpest");
    assert_change_fails(part = "part", METRIC_ERR_ARGUMENT, "shard");
    assert_change_fails(shard_index = 1, METRIC_ERR_ARGUMENT, "shard");
    assert_change_fails(reference = "absent.y4m", METRIC_ERR_INPUT, "absent.y4m");
    assert_change_fails(skip_reference = LADDER_FRAMES, METRIC_ERR_INPUT, "reference.y4m");
    assert_change_fails(models = &(const char *){"path=absent.json"}, METRIC_ERR_MODEL, "absent");
    assert_change_fails(features = &(const char *){"sharpness"}, METRIC_ERR_OPTION, "sharpness");
    assert_change_fails(features = &(const char *){"float_ms_ssim"}, METRIC_ERR_FORMAT, "ms_ssim");
    assert_change_fails(reports = METRIC_REPORT_PARAMS(.html = "absent/page"), METRIC_ERR_IO,
                        "absent/page");
    assert_change_fails(reports = METRIC_REPORT_PARAMS(.path = "{name}.y4m"), METRIC_ERR_IO,
                        "same file as an input");
    assert_fails(try_scoring(METRIC_FILES_PARAMS(PARTS("same.y4m"))), METRIC_ERR_PART, "same.y4m");
    struct metric_result *after = score(&good);
    metric_device_close(&good.device);
    assert_same_result(after, before);
    metric_result_destroy(&before);
    metric_result_destroy(&after);
}

static void files_are_probed_and_read_without_a_device(void **state)
{
    (void)state;
    struct metric_files_params params = ladder_params();
    params.skip_reference = 2;
    metric_files *files;
    uint64_t frames;
    assert_ok(metric_files_open(&params, &files, &last_error));
    assert_int_equal(metric_files_input(files, 2)->format.width, 32);
    assert_string_equal(metric_files_input(files, 2)->codec, "y4m");
    assert_null(metric_files_input(files, 3));
    assert_int_equal(metric_files_scorer_params(files)->encodes, 2);
    assert_ok(metric_files_count_frames(files, &frames, &last_error));
    assert_int_equal(frames, LADDER_FRAMES - 2);

    metric_picture *const *pictures;
    assert_fails(metric_files_read(files, &pictures, &last_error), METRIC_ERR_ARGUMENT, "started");
    assert_ok(metric_files_start(files, NULL, METRIC_PLANES_ALL, &last_error));
    for (uint64_t f = 0; f < frames; f++) {
        assert_ok(metric_files_read(files, &pictures, &last_error));
        assert_int_equal(metric_picture_format(pictures[2])->width, 64);
    }
    for (int again = 0; again < 2; again++)
        assert_int_equal(metric_files_read(files, &pictures, &last_error), METRIC_END);
    metric_files_close(&files);
}

struct watch {
    atomic_uint polls;
    _Atomic uint64_t done;
    uint64_t expected;
};

static void note_progress(void *context, uint64_t done, uint64_t expected)
{
    struct watch *watch = context;
    watch->done = done;
    watch->expected = expected;
}

static bool is_past_three_frames(void *context)
{
    return ((struct watch *)context)->done >= 3;
}

static bool was_polled_often(void *context)
{
    return ++((struct watch *)context)->polls > 12;
}

static void a_cancelled_run_writes_no_report(void **state)
{
    (void)state;
    struct watch watch = {0};
    struct metric_files_params params = ladder_params();
    params.reports = METRIC_REPORT_PARAMS(.path = "out/{name}.json", .html = "out/page.html");
    params.context = &watch;
    params.progress = note_progress;
    params.cancelled = is_past_three_frames;
    assert_int_equal(mkdir("out", 0700), 0);
    assert_int_equal(try_scoring(&params), METRIC_ERR_CANCELLED);
    assert_int_equal(watch.done, 3);
    assert_int_equal(watch.expected, LADDER_FRAMES);
    assert_int_equal(remove_tree("out"), 0);
}

static void a_silent_pipe_does_not_hold_up_a_cancellation(void **state)
{
    (void)state;
    size_t size;
    char *clip = read_whole_file("reference.y4m", &size);
    struct metric_files_params params = ladder_params();
    params.reference = "pipe";
    params.cancelled = was_polled_often;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    // The pipe has no writer, or falls silent before its header, inside it, or inside a frame.
    static const int lengths[] = {-1, 0, 12, 6000};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const int writer = lengths[i] < 0 ? -1 : open("pipe", O_RDWR);
        if (lengths[i] > 0)
            assert_int_equal(write(writer, clip, (size_t)lengths[i]), lengths[i]);
        params.context = &(struct watch){0};
        assert_int_equal(try_scoring(&params), METRIC_ERR_CANCELLED);
        if (writer >= 0)
            close(writer);
    }
    free(clip);
}

static void a_result_writes_the_reports_that_its_run_would(void **state)
{
    (void)state;
    struct metric_files_params params = ladder_params();
    params.reports = METRIC_REPORT_PARAMS(.path = "run-{name}.json", .html = "run.html",
                                          .table = "run.txt", .precision = 17);
    struct metric_result *result = score(&params);
    assert_string_equal(result->pairs[1]->report, "run-small.json");
    assert_ok(metric_result_write(
        result,
        METRIC_REPORT_PARAMS(.path = "later-{name}", .format = METRIC_REPORT_JSON,
                             .html = "later.html", .table = "later.txt", .precision = 17),
        &last_error));
    assert_same_file("later-small", "run-small.json");
    assert_same_file("later.html", "run.html");
    assert_same_file("later.txt", "run.txt");
    assert_fails(metric_result_write(result, METRIC_REPORT_PARAMS(.path = "one.xml"), &last_error),
                 METRIC_ERR_ARGUMENT, "{name}");
    assert_fails(metric_result_write(result, METRIC_REPORT_PARAMS(.html = "same.y4m"), &last_error),
                 METRIC_ERR_IO, "same file as an input");
    assert_fails(
        metric_result_write(result, METRIC_REPORT_PARAMS(.html = "run.html", .table = "./run.html"),
                            &last_error),
        METRIC_ERR_IO, "same output");
    metric_result_destroy(&result);
}

static void older_and_newer_structs_are_read(void **state)
{
    (void)state;
    struct {
        struct metric_files_params known;
        uint64_t later;
    } params = {ladder_params(), 0};
    struct metric_result *wanted = score(&params.known);
    params.known.size = sizeof params;
    struct metric_result *newer = score(&params.known);
    params.later = 1;
    assert_int_equal(try_scoring(&params.known), METRIC_ERR_ARGUMENT);

    const size_t old_size = offsetof(struct metric_files_params, device_names);
    memset((char *)&params + old_size, 0xff, sizeof params - old_size);
    params.known.size = old_size;
    struct metric_result *older = score(&params.known);
    params.known.size = 0;
    assert_int_equal(metric_files_check(&params.known, NULL), METRIC_ERR_ARGUMENT);
    assert_same_result(newer, wanted);
    assert_same_result(older, wanted);
    metric_result_destroy(&wanted);
    metric_result_destroy(&newer);
    metric_result_destroy(&older);
}

static void a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    const char *locales = getenv("METRIC_TEST_LOCALES");
    if (!locales || !locales[0]) {
        skip();
        return;
    }
    struct metric_files_params params = *METRIC_FILES_PARAMS(CONDITION(.limit = 100.5));
    const struct metric_condition *const *conditions = params.conditions;
    params = ladder_params();
    params.conditions = conditions;
    params.condition_count = 1;
    params.features = &(const char *){"motion=motion_fps_weight=0.5"};
    params.reports = METRIC_REPORT_PARAMS(.path = "point-{name}.csv");
    struct metric_result *wanted = score(&params);
    setenv("LOCPATH", locales, 1);
    assert_non_null(setlocale(LC_ALL, "comma"));
    unsetenv("LOCPATH");
    params.reports = METRIC_REPORT_PARAMS(.path = "comma-{name}.csv");
    struct metric_result *got = score(&params);
    assert_ok(metric_result_write(got, METRIC_REPORT_PARAMS(.path = "{name}.csv"), &last_error));
    char half[8];
    snprintf(half, sizeof half, "%g", 0.5);
    setlocale(LC_ALL, "C");
    assert_string_equal(half, "0,5");
    assert_same_result(got, wanted);
    assert_string_equal(got->pairs[0]->misses[0], wanted->pairs[0]->misses[0]);
    assert_same_file("comma-small.csv", "point-small.csv");
    assert_same_file("small.csv", "point-small.csv");
    metric_result_destroy(&got);
    metric_result_destroy(&wanted);
}

static void nothing_is_printed(void **state)
{
    (void)state;
#if HAVE_LIBAV
    av_log_set_level(AV_LOG_WARNING);
#endif
    struct metric_files_params params = ladder_params();
    params.reports = METRIC_REPORT_PARAMS(.path = "{name}.xml", .html = "page.html");
    assert_int_equal(truncate("same.y4m", 20000), 0);
    fflush(NULL);
    const int out = dup(1), err = dup(2), printed = creat("printed", 0600);
    assert_true(dup2(printed, 1) == 1 && dup2(printed, 2) == 2);
    struct metric_result *result, *none;
    const metric_status cut_off = metric_files_score(&params, &result, NULL);
    params.reference = TESTDATA "/toy_model.json";
    const metric_status no_video = metric_files_score(&params, &none, NULL);
    fflush(NULL);
    assert_true(dup2(out, 1) == 1 && dup2(err, 2) == 2);
    assert_int_equal(lseek(printed, 0, SEEK_END), 0);
    close(out), close(err), close(printed);
    assert_ok(cut_off);
    assert_true(result->warning_count && result->pairs[0]->mismatched);
    assert_int_equal(no_video, METRIC_ERR_INPUT);
    metric_result_destroy(&result);
#if HAVE_LIBAV
    assert_int_equal(av_log_get_level(), AV_LOG_WARNING);
    metric_files_silence_libav();
    assert_int_equal(av_log_get_level(), AV_LOG_QUIET);
#endif
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(shards_on_threads_merge_into_the_whole),
        IN_SCRATCH(a_finished_shard_is_resumed_but_has_no_reports),
        IN_SCRATCH(each_failure_has_its_status_and_leaves_the_device_usable),
        IN_SCRATCH(files_are_probed_and_read_without_a_device),
        IN_SCRATCH(a_cancelled_run_writes_no_report),
        IN_SCRATCH(a_silent_pipe_does_not_hold_up_a_cancellation),
        IN_SCRATCH(a_result_writes_the_reports_that_its_run_would),
        IN_SCRATCH(older_and_newer_structs_are_read),
        IN_SCRATCH(a_decimal_comma_changes_nothing),
        IN_SCRATCH(nothing_is_printed),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
