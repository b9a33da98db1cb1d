// A shard: one range of a run's frames, and the part that comes of it.
#ifndef METRIC_RUN_SHARD_H
#define METRIC_RUN_SHARD_H

#include "run/run.h"

// Narrows the run to the range that its options name, or refuses what cannot be sharded.
metric_status metric_shard_plan(struct run *run, metric_error *error);
// Whether the part's file is already the one that these runs would write.
bool metric_shard_is_finished(const struct run runs[], uint32_t count);
// Fills in the run's `part`, while its scorers and files are still open.
metric_status metric_shard_describe(struct run *run, metric_error *error);
// Writes the part, with a section for each run.
metric_status metric_shard_write(const struct run runs[], metric_error *error);

// part_describe.c makes the members of a part's header. Each gives NULL if memory runs out.
// The job is what all the parts of a run have in common, as far as it is known before scoring.
struct json_t *metric_part_pack_job(const struct run *run);
// The plugins are no part of the job, since each kind of host has its own build of them.
struct json_t *metric_part_pack_plugins(const struct run *run);
struct json_t *metric_part_pack_header(const struct run *run);

#endif
