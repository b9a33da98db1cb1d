// Notices when an encode is out of step with its reference: offset, or dropping or repeating
// frames.
#ifndef TOOLS_SCORE_SLIPS_H
#define TOOLS_SCORE_SLIPS_H

#include "input/inputs.h"

struct slips;

// Each slip is a warning, and is counted in its input.
struct slips *slips_create(struct inputs *inputs);
// Takes in the inputs' current frame.
void slips_add(struct slips *slips);
void slips_finish(struct slips *slips);
void slips_destroy(struct slips **slips);

// How badly two frames match, on a scale where a difference is the logarithm of a ratio.
double mismatch(const struct thumbnail *a, const struct thumbnail *b);

// align.c: reads the start of each input once more, and sets the skips that bring them into step.
bool align_inputs(struct inputs *inputs, metric_error *error);

#endif
