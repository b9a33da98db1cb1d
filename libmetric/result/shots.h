// Divides a result into shots.
#ifndef METRIC_RESULT_SHOTS_H
#define METRIC_RESULT_SHOTS_H

#include "result/result.h"

// Gives the result its shots, and each pair its share of them. `given` lists frames of the
// reference's file; if it is empty, the cuts that the run has found are used.
metric_status metric_result_add_shots(struct result *result, const struct cuts *given,
                                      const struct log *log, metric_error *error);

#endif
