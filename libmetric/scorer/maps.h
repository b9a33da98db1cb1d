// The quality maps that a scorer is asked for: where each lies among the sums, and its copy for
// the caller.
#ifndef METRIC_SCORER_MAPS_H
#define METRIC_SCORER_MAPS_H

#include "plan/plan.h"

// A requested map, as the index of a plan's instance and of one of its feature's maps.
struct map_source {
    uint32_t instance, map;
};

struct maps {
    const struct plan *plan;
    struct map_source *sources;
    uint32_t count;
    struct metric_map *views; // `count` for each encode
};

// Call this after adding the other requests, and before metric_plan_build().
metric_status metric_maps_request(struct maps *maps, struct plan *plan,
                                  const struct metric_scorer_params *params, metric_error *error);
void metric_maps_free(struct maps *maps);

// The size of one frame's maps, for all encodes, in units of 8 bytes.
size_t metric_maps_words(const struct maps *maps);
void metric_maps_copy(const struct maps *maps, const uint64_t *sums, void *copy);
const struct metric_map *metric_maps_view(struct maps *maps, const void *copy, uint32_t encode,
                                          uint32_t index);

#endif
