// Compares the shapes that two files have on a screen, after their crops.
#ifndef METRIC_RUN_FRAMING_H
#define METRIC_RUN_FRAMING_H

#include "result/result.h"

// Whether the encode looks like the whole reference, scaled. It does not if it has another shape,
// or a size so near the reference's that it was more likely padded or cropped.
bool metric_framing_agrees(const struct track *reference, const struct track *encode);

// Guesses the crop that would make a pair agree, and whether it is the encode's or the reference's.
struct metric_rectangle metric_framing_guess_crop(const struct track *reference,
                                                  const struct track *encode, bool *of_encode);
// The largest rectangle in the middle of `outer` that has the shape of `inner`.
struct metric_rectangle metric_framing_fit(const struct track *outer, const struct track *inner);

// Sets the format's size to that at which the track fills a 16:9 display of this many lines, which
// is turned on its side for an upright picture.
void metric_framing_fill_display(const struct track *track, uint32_t lines,
                                 struct metric_format *format);

#endif
