// Which frames of two files are compared. They are paired in order, unless one file has a higher
// frame rate and lasts as long: then only those of its frames are used that the other one shows.
#ifndef METRIC_RUN_PAIRING_H
#define METRIC_RUN_PAIRING_H

#include "result/frame_numbers.h"
#include "run/preparation.h"

// Whether both files state a frame rate, and those differ by more than timestamps may.
bool metric_pairing_rates_differ(const struct metric_input *a, const struct metric_input *b);
// Decides the pairing of a pair whose rates differ, from the two files' frames; 0 is unknown.
void metric_pairing_decide(struct pair_plan *plan, uint64_t reference_frames,
                           uint64_t encode_frames, const struct metric_files_params *params);

#endif
