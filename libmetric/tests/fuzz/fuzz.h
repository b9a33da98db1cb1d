// What the fuzz targets share. ci/fuzz builds and runs them.
#ifndef METRIC_TESTS_FUZZ_FUZZ_H
#define METRIC_TESTS_FUZZ_FUZZ_H

#include <metric/metric.h>

// libFuzzer's side. A target defines the first, and can define the second.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// Unlike assert(), it is in every build.
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

// Gives a file in memory these contents, and returns its path. There is only one.
const char *fuzz_file(const void *data, size_t size);
// With one thread; it is never closed.
metric_device *fuzz_device(void);

#endif
