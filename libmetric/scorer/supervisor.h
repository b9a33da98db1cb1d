// Stands between a scorer and the GPU's executor, so that no wrong sum gets through. It has the
// pipelines tested before their first use and verifies frames on request. Where the device allows
// it, the CPU takes over from a GPU that fails.
#ifndef METRIC_SCORER_SUPERVISOR_H
#define METRIC_SCORER_SUPERVISOR_H

#include "plan/executor.h"

metric_status metric_supervisor_create(const struct executor_params *params,
                                       struct executor **executor, metric_error *error);
// The GPU's executor, or NULL once the CPU has taken over.
struct executor *metric_supervisor_gpu(const struct executor *executor);

#endif
