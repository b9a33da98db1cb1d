// Compares a GPU's sums with those of the CPU's kernels.
#ifndef METRIC_SCORER_SELF_TEST_H
#define METRIC_SCORER_SELF_TEST_H

#include "plan/executor.h"

// METRIC_ERR_MISMATCH names the first sum of the GPU's groups that differs.
metric_status metric_compare_sums(const struct plan *plan, const uint64_t *gpu, const uint64_t *cpu,
                                  metric_error *error);

// Has both executors measure two synthetic frames, with their context, and compares the sums. The
// frames have the job's own format, so that the job's own pipelines run. An executor that fails is
// destroyed and set to NULL. It also gives the time that the CPU took for a frame.
metric_status metric_self_test(const struct executor_params *params, struct executor **gpu,
                               struct executor **cpu, double *cpu_frame_seconds,
                               metric_error *error);

#endif
