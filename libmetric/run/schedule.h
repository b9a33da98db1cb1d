// Takes the runs of all the ladders through their frames.
#ifndef METRIC_RUN_SCHEDULE_H
#define METRIC_RUN_SCHEDULE_H

#include "run/run.h"

// Scores the open runs, and moves each into the result. Files are read one ladder after another, so
// that only one holds memory. With pipes, the ladders go side by side.
metric_status metric_schedule_runs(struct run runs[], uint32_t count, struct result *result,
                                   metric_error *error);

#endif
