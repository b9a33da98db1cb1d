// Finds from their pictures how the frames of an encode and the reference belong together. Each
// function reads the start of the files once more, so they must be seekable.
#ifndef METRIC_RUN_ALIGN_H
#define METRIC_RUN_ALIGN_H

#include "run/preparation.h"

// Searches for each encode's constant offset, and adds the skips that bring its pair into step. The
// plans must prepare the reference alike.
metric_status metric_align_offsets(const struct options *options, struct pair_plan *const plans[],
                                   uint32_t count, metric_error *error);
// For a pair that is paired by time: finds which of the faster file's frames the other one kept.
metric_status metric_align_phase(const struct options *options, struct pair_plan *plan,
                                 metric_error *error);

#endif
