#ifndef METRIC_TESTS_PLUGIN_LAYOUT_H
#define METRIC_TESTS_PLUGIN_LAYOUT_H

#include "metric/layout.h"

// All invocations of a workgroup work on the same elements of two arrays, from element 1 on.
#define CONTENDERS 256
#define ELEMENTS 6
#define MOST_COMPONENTS 4

// A workgroup's row of the table has a step for each invocation, then the elements' first value.
// Each is a uint64_t for its form, and one for the bits of each component.
#define STEP_LENGTH (1 + MOST_COMPONENTS)
#define ROW_LENGTH ((CONTENDERS + 1) * STEP_LENGTH)
// Each array's results are what each step gave, then the elements' last values.
#define RESULT_LENGTH (CONTENDERS * MOST_COMPONENTS + ELEMENTS)

// X(number, operation, components)
#define FORMS(X)                                                                                   \
    X(0, add, 1)                                                                                   \
    X(1, sub, 1)                                                                                   \
    X(2, min, 1)                                                                                   \
    X(3, max, 1) X(4, store, 1) X(5, add, 4) X(6, sub, 3) X(7, min, 2) X(8, max, 4) X(9, store, 2)

#define TILE_MARGIN 3

METRIC_STRUCT(toolkit_args)
{
    int32_t width, height, border, wide;
};

#endif
