// Passes on each warning once, though several scorers give it again and again with other numbers.
#ifndef METRIC_RUN_WARNING_FILTER_H
#define METRIC_RUN_WARNING_FILTER_H

#include "base/log.h"
#include "os/thread.h"
#include "result/storage.h"

struct warning_filter {
    const struct log *log;
    metric_mutex lock;
    struct texts seen;  // The warnings so far, without their digits.
    const char *suffix; // This is added to each warning that is passed on.
};

void metric_warning_filter_init(struct warning_filter *filter, const struct log *log);
// A metric_warn_fn, for any thread.
void metric_warning_filter_warn(void *context, const char *message);
void metric_warning_filter_free(struct warning_filter *filter);

#endif
