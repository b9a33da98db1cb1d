// Size-tagged structs, through which callers built against other versions pass their parameters.
#ifndef METRIC_BASE_PARAMS_H
#define METRIC_BASE_PARAMS_H

#include <metric/metric.h>

// Copies the caller's struct, which may be older or newer than ours. NULL gives zeros.
metric_status metric_params_read(void *ours, size_t size, const void *theirs, metric_error *error);

#endif
