// --shard: which range of a run to score, and the part that comes of it.
#ifndef TOOLS_SCORE_SHARD_H
#define TOOLS_SCORE_SHARD_H

#include "score/run.h"

struct shard {
    uint32_t index, count; // a count of 0 is a whole run
    bool resume, no_seek;
};

// A flag's parser; `target` is the shard.
bool shard_parse(void *target, const char *flag, const char *text, metric_error *error);
// For a run whose inputs are open. Both refuse what cannot be sharded.
bool shard_count_frames(struct run *run, uint64_t *frames, metric_error *error);
bool shard_plan(const struct shard *shard, struct run *run, metric_error *error);
// Whether the file is already the part that this shard would write.
bool shard_is_finished(const struct shard *shard, const struct run *run, const char *path);
bool shard_write(const struct shard *shard, const struct run *run, const char *path,
                 metric_error *error);

#endif
