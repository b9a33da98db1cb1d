// --merge: puts a finished run together from its parts, which must outlive it.
#ifndef TOOLS_SCORE_MERGE_H
#define TOOLS_SCORE_MERGE_H

#include "score/parts.h"
#include "score/run.h"

// Gives the run, and its settings, the inputs, requests and keys that the shards had.
void merge_describe(const struct parts *parts, struct run *run);
bool merge_scores(const struct parts *parts, struct run *run, metric_error *error);
bool merge_aggregates(const struct parts *parts, struct run *run, metric_error *error);

#endif
