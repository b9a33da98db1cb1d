// The parts given to a merge, once they are known to make up one run.
#ifndef METRIC_RUN_PARTS_H
#define METRIC_RUN_PARTS_H

#include "run/options.h"
#include "run/part.h"

struct named_part {
    const char *path;
    struct part part; // Its body is kept only if it came from a pipe, and so cannot be read again.
};

struct parts {
    struct named_part *all; // In the order of their shards.
    uint32_t count;
};

// Loads the parts that the options name. It names any part that is damaged, foreign, repeated or
// missing, and checks that each begins with the very frames that the one before it came to next.
// Free the parts even if this fails.
metric_status metric_parts_gather(struct parts *parts, const struct options *options,
                                  metric_error *error);
void metric_parts_free(struct parts *parts);

#endif
