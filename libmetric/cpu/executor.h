#ifndef METRIC_CPU_EXECUTOR_H
#define METRIC_CPU_EXECUTOR_H

#include "plan/executor.h"

// Creates an executor that runs the kernels of `backend`, which is BACKEND_CPU or BACKEND_TWIN.
metric_status metric_cpu_executor_create(const struct executor_params *params, enum backend backend,
                                         struct executor **executor, metric_error *error);

#endif
