// Finds the cuts of a clip from its thumbnails, as they pass.
#ifndef METRIC_RUN_CUT_FINDER_H
#define METRIC_RUN_CUT_FINDER_H

#include "media/thumbnail.h"
#include "result/shot_list.h"

struct cut_finder;

// It adds the index of each frame that follows a cut to `cuts`. Release it with free().
metric_status metric_cut_finder_create(struct cuts *cuts, struct cut_finder **finder,
                                       metric_error *error);
metric_status metric_cut_finder_add(struct cut_finder *finder, const struct thumbnail *thumbnail,
                                    metric_error *error);
metric_status metric_cut_finder_finish(struct cut_finder *finder, metric_error *error);

#endif
