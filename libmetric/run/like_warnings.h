// Keeps a thousand images from giving a thousand warnings. Of those that differ only in the files'
// names and in numbers, the first is passed on and the others are counted.
#ifndef METRIC_RUN_LIKE_WARNINGS_H
#define METRIC_RUN_LIKE_WARNINGS_H

#include "base/log.h"
#include "result/storage.h"

// It starts zeroed.
struct like_warnings {
    struct warning_kind *kinds;
    uint32_t count;
};

// Takes the warnings of the pair whose two files have these names.
metric_status metric_like_warnings_add(struct like_warnings *self, const struct texts *warnings,
                                       const char *const names[2], const struct log *log,
                                       metric_error *error);
// Says how many warnings about files were held back.
void metric_like_warnings_finish(const struct like_warnings *self, const struct log *log);
void metric_like_warnings_free(struct like_warnings *self);

#endif
