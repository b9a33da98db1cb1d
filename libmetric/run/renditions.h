// Decides in which forms a pair is scored. Models and most features read YUV. If the pair is two
// images or has RGB, the colour metrics read RGB, and two of them blend alpha in ways of their own.
// Each form makes a ladder, and the result joins their scores.
#ifndef METRIC_RUN_RENDITIONS_H
#define METRIC_RUN_RENDITIONS_H

#include "run/preparation.h"

enum {
    MAX_RENDITIONS = 4
};

// Returns whether the requests need the pair in the form with this number. If so, it sets *formed.
bool metric_renditions_plan(const struct pair_plan *plan, uint32_t rendition,
                            const struct options *options, const struct requests *requests,
                            struct pair_plan *formed);
// Narrows `scorer` to the requests that are the plan's. It then points into `features`.
metric_status metric_renditions_select(const struct pair_plan *plan,
                                       struct metric_scorer_params *scorer, struct texts *features,
                                       metric_error *error);

#endif
