// What each system's files in os/ and its C library must do alike.
#include "tests/harness.h"

#include "os/clock.h"
#include "os/input.h"
#include "os/text.h"
#include "os/thread.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define FOLDER "scratch/caf\xc3\xa9 \xe6\x98\xa0\xe5\x83\x8f/"
#define NAME "\xf0\x9f\x8e\xac.bin"
// Text mode would change the line ends, and stop reading at the fourth byte.
#define BYTES "\n\r\n\x1a end"

static void write_file(const char *path, const char *mode, const char *text)
{
    assert_int_equal(metric_path_make_folders(path), 0);
    FILE *file = metric_path_open(path, mode);
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fflush(file), 0);
    assert_int_equal(metric_stdio_sync(file), 0);
    assert_int_equal(fclose(file), 0);
}

static void assert_holds(const char *path, const char *text)
{
    char held[64] = "";
    int descriptor;
    size_t got;
    assert_int_equal(metric_input_open(path, &descriptor), 0);
    assert_int_equal(metric_input_read_at(descriptor, held, sizeof held - 1, 0, &got), 0);
    assert_string_equal(held, text);
    // An offset that was cut to 32 bits would find bytes again.
    assert_int_equal(metric_input_read_at(descriptor, held, 1, UINT64_C(1) << 32, &got), 0);
    assert_int_equal(got, 0);
    metric_input_close(descriptor);
}

static bool note_name(void *found, const char *name)
{
    *(bool *)found |= !strcmp(name, NAME);
    return true;
}

static void names_are_utf8_and_contents_are_bytes(void **state)
{
    (void)state;
    write_file(FOLDER NAME, "w", BYTES);
    assert_holds(FOLDER NAME, BYTES);
    bool found = false;
    assert_int_equal(metric_path_list(FOLDER, note_name, &found), 0);
    assert_true(found);
    assert_int_equal(metric_path_write_at(FOLDER NAME, 5, "END", 3), 0);
    assert_holds(FOLDER NAME, "\n\r\n\x1a END");
    metric_path_remove(FOLDER NAME);
    assert_int_equal(metric_path_info(FOLDER NAME, &(struct file_info){0}), ENOENT);
}

static void a_path_can_be_longer_than_260_characters(void **state)
{
    (void)state;
    char path[512];
    snprintf(path, sizeof path, "scratch/%0200d/%0200d", 1, 2);
    write_file(path, "w", BYTES);
    char *resolved = metric_path_resolve(path);
    assert_string_equal(resolved + strlen(resolved) - strlen(path), path);
    assert_holds(resolved, BYTES);
    metric_path_remove(resolved);
    free(resolved);
}

static void a_file_is_replaced_but_never_created_twice(void **state)
{
    (void)state;
    write_file(FOLDER "report", "w", "old");
    assert_null(metric_path_open(FOLDER "report", "wx"));
    assert_int_equal(errno, EEXIST);
    char *temporary = metric_path_name_temporary(FOLDER "report");
    write_file(temporary, "wx", "new");
    struct file_info old, new, after;
    assert_int_equal(metric_path_info(FOLDER "report", &old), 0);
    assert_int_equal(metric_path_info(temporary, &new), 0);
    assert_int_equal(metric_path_replace(temporary, FOLDER "report"), 0);
    assert_int_equal(metric_path_info(FOLDER "./report", &after), 0);
    assert_true(file_info_is_same(&new, &after) && !file_info_is_same(&old, &after));
    assert_holds(FOLDER "report", "new");
    free(temporary);
}

static void pause_for(double seconds)
{
    metric_mutex mutex = METRIC_MUTEX_INITIALIZER;
    metric_condition condition;
    metric_condition_init(&condition);
    metric_mutex_lock(&mutex);
    while (metric_condition_wait_for(&condition, &mutex, seconds))
        continue;
    metric_mutex_unlock(&mutex);
    metric_condition_destroy(&condition);
}

static void close_soon(void *file)
{
    pause_for(0.05);
    fclose(file);
}

static void a_file_is_replaced_although_it_is_being_read(void **state)
{
    (void)state;
    write_file(FOLDER "busy", "w", "old");
    write_file(FOLDER "next", "w", "new");
    FILE *file = metric_path_open(FOLDER "busy", "r");
    assert_non_null(file);
    struct thread reader;
    assert_true(metric_thread_start(&reader, close_soon, file));
    const int cause = metric_path_replace(FOLDER "next", FOLDER "busy");
    metric_thread_join(&reader);
    assert_int_equal(cause, 0);
    assert_holds(FOLDER "busy", "new");
}

enum {
    SAMPLES = 20000
};

static void sample_mathematics(void *results)
{
    for (int i = 0; i < SAMPLES; i++) {
        const double x = (i + 1) / 97.0;
        const double values[] = {pow(x, 2.4), exp(-x), log(x), log2(x), sin(x), expm1(1 / x)};
        ((double *)results)[i] = values[i % 6];
    }
}

static void every_thread_computes_the_same_functions(void **state)
{
    (void)state;
    static double here[SAMPLES], there[SAMPLES];
    struct thread thread;
    assert_true(metric_thread_start(&thread, sample_mathematics, there));
    sample_mathematics(here);
    metric_thread_join(&thread);
    for (int i = 0; i < SAMPLES; i++)
        assert_exactly(there[i], here[i]);
}

static void numbers_are_printed_and_read_exactly(void **state)
{
    (void)state;
    char text[128];
    snprintf(text, sizeof text, "%.20f %.2f %.0f %g %zu %f", 0.1, 0.125, 2.5, 1e-5, (size_t)7,
             INFINITY);
    assert_string_equal(text, "0.10000000000000000555 0.12 2 1e-05 7 inf");
    // This lies just above the midpoint of two doubles.
    assert_exactly(strtod("9007199254740993.0000000000000001", NULL), 9007199254740994.0);
}

static void a_timed_wait_runs_out(void **state)
{
    (void)state;
    const double start = metric_clock_seconds();
    pause_for(0.05);
    assert_true(metric_clock_seconds() - start > 0.025);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_utf8_and_contents_are_bytes),
        cmocka_unit_test(a_path_can_be_longer_than_260_characters),
        cmocka_unit_test(a_file_is_replaced_but_never_created_twice),
        cmocka_unit_test(a_file_is_replaced_although_it_is_being_read),
        cmocka_unit_test(every_thread_computes_the_same_functions),
        cmocka_unit_test(numbers_are_printed_and_read_exactly),
        cmocka_unit_test(a_timed_wait_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
