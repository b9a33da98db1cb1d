// Makes each allocation of a run, a shard and a merge fail in turn. The call must give the right
// result and files, or METRIC_ERR_MEMORY, and leave neither memory nor a temporary file behind.
#include "tests/faults/allocator.h"
#include "tests/files/scratch.h"

#include <fts.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Waiting for the disk would take most of the time.
int wrapped_fsync(int file) __asm__("__wrap_fsync");
int wrapped_fsync(int file)
{
    (void)file;
    return 0;
}

// Each job writes into the folder "out". What it wrote without a fault is moved to "wanted".
struct files_job {
    const char *name;
    struct metric_files_params params;
    struct metric_result *wanted;
};

static metric_status call(const struct files_job *job, struct metric_result **result)
{
    assert_int_equal(mkdir("out", 0700), 0);
    return (job->params.parts ? metric_files_merge : metric_files_score)(&job->params, result,
                                                                         &last_error);
}

// Blanks the rate of scoring, which is all that differs from run to run.
static size_t remove_rates(char *text, size_t size)
{
    for (char *at = text; (at = strstr(at, "\"fps\":"));) {
        char *number = at + strlen("\"fps\":"), *end = number + strspn(number, " 0123456789.e+");
        memmove(number, end, size + 1 - (size_t)(end - text));
        size -= (size_t)(end - number);
        at = number;
    }
    return size;
}

static void assert_file_is_right(const struct files_job *job, const char *name, long point)
{
    char path[300];
    size_t size, wanted_size;
    snprintf(path, sizeof path, "out/%s", name);
    char *got = read_whole_file(path, &size);
    snprintf(path, sizeof path, "wanted/%s", name);
    char *wanted = read_whole_file(path, &wanted_size);
    size = remove_rates(got, size);
    if (size != remove_rates(wanted, wanted_size) || memcmp(got, wanted, size) != 0)
        fail_msg("%s, point %ld: %s is wrong", job->name, point, name);
    free(got);
    free(wanted);
}

// A part holds the time that it took, so it is judged by the result of its merge.
static void assert_part_is_right(const struct files_job *job)
{
    struct metric_result *got, *wanted;
    assert_ok(metric_files_merge(METRIC_FILES_PARAMS(PARTS("0", job->params.part)), &got, NULL));
    assert_ok(metric_files_merge(METRIC_FILES_PARAMS(PARTS("0", "1")), &wanted, NULL));
    assert_same_result(got, wanted);
    metric_result_destroy(&got);
    metric_result_destroy(&wanted);
}

// Maps and a part are written before the result is made, so a failure may leave them, but whole.
static void check_files(const struct files_job *job, const char *folder, bool finished, long point)
{
    char *roots[] = {(char *)folder, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    assert_non_null(tree);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_F)
            continue;
        const char *name = entry->fts_path + strlen(folder) + 1;
        // Only maps lie in a folder of their own.
        const bool is_part = !strcmp(name, "part");
        if (!finished && !is_part && entry->fts_level == 1)
            fail_msg("%s, point %ld: %s is left behind", job->name, point, name);
        if (is_part)
            assert_part_is_right(job);
        else
            assert_file_is_right(job, name, point);
    }
    fts_close(tree);
}

// Returns whether the job came as far as the call that was to fail.
static bool try_point(const struct files_job *job, long point, bool stays_out)
{
    struct metric_result *result;
    allocator = (struct allocator){.point = point, .stays_out = stays_out};
    const metric_status status = call(job, &result);
    const bool reached = allocator.calls >= point;
    allocator.point = 0;
    if (status != METRIC_OK && (status != METRIC_ERR_MEMORY || !reached))
        fail_msg("%s, point %ld: status %d: %s", job->name, point, status, last_error.message);
    if (status == METRIC_OK)
        assert_same_result(result, job->wanted);
    metric_result_destroy(&result);
    if (allocator.live)
        fail_msg("%s, point %ld: %ld blocks leak", job->name, point, allocator.live);
    check_files(job, status == METRIC_OK ? "wanted" : "out", status == METRIC_OK, point);
    if (status == METRIC_OK)
        check_files(job, "out", true, point);
    remove_tree("out");
    return reached;
}

static void sweep(const char *name, const struct metric_files_params *params)
{
    struct files_job job = {name, *params, NULL};
    // Reports name the number of threads, which would drop if one could not be started.
    job.params.device_params = METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1);
    assert_ok(call(&job, &job.wanted));
    assert_int_equal(rename("out", "wanted"), 0);
    long point = 1;
    for (; try_point(&job, point, false); point++) {
        // Cleaning up without any memory differs little from one point to the next.
        if (point % 5 == 0)
            try_point(&job, point, true);
    }
    assert_true(point > 100);
    printf("%-52s %4ld points\n", name, point - 1);
    metric_result_destroy(&job.wanted);
    assert_true(remove_tree("wanted") > 0);
}

static void allocations_fail_in_a_ladder(void **state)
{
    (void)state;
    const struct metric_files_params gate = {CONDITION(.limit = 1000)};
    const char *const map = metric_feature_map("psnr", 0);
    struct metric_files_params params = ladder_params();
    params.frame_limit = 3;
    params.conditions = gate.conditions;
    params.condition_count = 1;
    params.reports = METRIC_REPORT_PARAMS(.path = "out/{name}.json", .html = "out/page.html");
    params.maps =
        METRIC_MAP_PARAMS(.folder = "out", .names = &map, .name_count = 1, .worst_count = 1,
                          .range_count = 1, .ranges = &(struct metric_frame_range){1, 1});
    sweep("a ladder with reports, maps and a gate", &params);
    params.maps = NULL;
    params.encode_count = 1;
    params.reports = METRIC_REPORT_PARAMS(.html = "out/page.html");
    sweep("a page that draws its own maps", &params);
}

static void allocations_fail_in_a_shard_and_a_merge(void **state)
{
    (void)state;
    const struct metric_files_params *merge = METRIC_FILES_PARAMS(
        PARTS("0", "1"), CONDITION(.limit = 1000),
        .reports = METRIC_REPORT_PARAMS(.path = "out/{name}.json", .html = "out/page.html"));
    struct metric_files_params params = ladder_params();
    params.frame_limit = 3;
    params.shard_count = 2;
    for (uint32_t s = 0; s < 2; s++) {
        struct metric_result *result;
        params.shard_index = s;
        params.part = merge->parts[s];
        assert_ok(metric_files_score(&params, &result, &last_error));
        metric_result_destroy(&result);
    }
    params.part = "out/part";
    sweep("a shard", &params);
    sweep("a merge", merge);
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(malloc, free);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_fail_in_a_ladder),
        cmocka_unit_test(allocations_fail_in_a_shard_and_a_merge),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
