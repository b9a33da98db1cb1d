// Searches for the constant offset between each encode and the reference.
#ifndef METRIC_RUN_ALIGN_H
#define METRIC_RUN_ALIGN_H

#include "run/inputs.h"

// Reads the start of each file once more, and adds the skips that bring the files into step.
metric_status metric_align_inputs(struct inputs *inputs, metric_error *error);

#endif
