// Decides how files that differ are made comparable, and tells the user. The conversion in media/
// carries the decision out.
#ifndef METRIC_RUN_PREPARATION_H
#define METRIC_RUN_PREPARATION_H

#include "result/result.h"

#include <metric/files.h>

// Fills in each track's preparation from the inputs that the probe found.
void metric_preparation_decide(struct track tracks[], uint32_t count,
                               const struct metric_files_params *params);
// Warns about all that the preparation does. `reads_chroma` tells whether any feature does.
void metric_preparation_announce(const struct track tracks[], uint32_t count, bool reads_chroma,
                                 const struct log *log);
// An encode's own format, as metric_scorer_params.coded_formats takes it.
struct metric_format metric_preparation_coded_format(const struct track *track);

#endif
