// A temporary working folder with a small ladder in it, for the tests of libmetric-files.
#ifndef METRIC_TESTS_FILES_SCRATCH_H
#define METRIC_TESTS_FILES_SCRATCH_H

#include "tests/harness.h"

#include <metric/files.h>

enum {
    LADDER_FRAMES = 7
};

#define TEXTS(list, count, ...)                                                                    \
    .list = (const char *const[]){__VA_ARGS__},                                                    \
    .count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)
#define ENCODES(...) TEXTS(encodes, encode_count, __VA_ARGS__)
#define PARTS(...) TEXTS(parts, part_count, __VA_ARGS__)
#define CONDITION(...)                                                                             \
    .conditions = (const struct metric_condition *const[]){METRIC_CONDITION(__VA_ARGS__)},         \
    .condition_count = 1

// A fixture. The folder holds reference.y4m and same.y4m at 64x48, and small.y4m at 32x24.
int scratch_enter(void **state);
int scratch_leave(void **state);

// Both encodes, with a model and a feature that has aggregates, on the CPU.
struct metric_files_params ladder_params(void);

// The caller frees it. A zero follows the bytes.
char *read_whole_file(const char *path, size_t *size);
// Removes a file, or a folder with all that it holds. Returns the number of files that there were.
unsigned remove_tree(const char *path);
// Whether the frames, times, scores and aggregates have the same bits, and the verdicts agree.
void assert_same_result(const struct metric_result *got, const struct metric_result *wanted);

#endif
