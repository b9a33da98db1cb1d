// What the tests of converters share.
#ifndef METRIC_TESTS_CONVERSIONS_H
#define METRIC_TESTS_CONVERSIONS_H

#include "tests/harness.h"

#include <metric/convert.h>

// Draws a filter, a depth, two layouts, and two sizes that a converter can scale between.
struct metric_converter_params draw_scaling(uint64_t *state, uint32_t longest_side);
// Uses a converter of its own, and sets the parameters' size.
metric_picture *convert_once(metric_device *device, struct metric_converter_params params,
                             metric_picture *from);
// Either picture may be on a GPU. A failure names the seed.
void assert_same_samples(metric_picture *got, metric_picture *wanted, uint32_t seed);

#endif
