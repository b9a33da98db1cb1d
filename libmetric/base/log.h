// Where warnings go. The libraries print nothing: they hand each warning to the caller's function.
#ifndef METRIC_BASE_LOG_H
#define METRIC_BASE_LOG_H

#include "base/error.h"

struct log {
    metric_warn_fn warn; // NULL drops the warnings.
    void *context;
};

void metric_warn(const struct log *log, const char *format, ...) PRINTF_LIKE(2);

#endif
