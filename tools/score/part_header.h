// The JSON header of a part, in both directions.
#ifndef TOOLS_SCORE_PART_HEADER_H
#define TOOLS_SCORE_PART_HEADER_H

#include "score/part.h"

struct run;

// What all the parts of a run have in common, as far as it is known before a scorer is made.
// These three return NULL if memory runs out.
json_t *part_header_job(const struct run *run, uint32_t shards);
// Apart from the job, since each kind of host has its own build of a plugin.
json_t *part_header_plugins(const struct run *run);
char *part_header_text(const struct run *run, uint32_t index, uint32_t shards);

bool part_header_parse(struct part *part, const char *text, size_t size, metric_error *error);

// Members of a part's lists. False if the item is not one.
bool part_header_key(json_t *item, struct metric_output *key);
bool part_header_device(json_t *item, struct metric_device_info *device);
bool part_header_model(json_t *item, const char **text, const char **name, const char **label);

#endif
