// The libraries print nothing. They pass each warning to the caller's function through a log.
#ifndef METRIC_BASE_LOG_H
#define METRIC_BASE_LOG_H

#include "base/error.h"

struct log {
    metric_warn_fn warn; // NULL drops the warnings.
    void *context;
};

void metric_warn(const struct log *log, const char *format, ...) PRINTF_LIKE(2);

#endif
