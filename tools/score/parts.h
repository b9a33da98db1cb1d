// The parts given to a merge, once they are known to make up one run.
#ifndef TOOLS_SCORE_PARTS_H
#define TOOLS_SCORE_PARTS_H

#include "common/flags.h"
#include "score/part.h"

struct named_part {
    const char *path;
    struct part part; // without its body, unless that came from a pipe
};

struct parts {
    struct named_part *all; // by shard
    uint32_t count;
};

// Names the part that is damaged, foreign, repeated or missing. Free them even if this fails.
bool parts_gather(struct parts *parts, const struct words *paths, metric_error *error);
// Whether each part begins with the very frames that the one before it came to next.
bool parts_check_seams(const struct parts *parts, metric_error *error);
void parts_free(struct parts *parts);

#endif
