#ifndef METRIC_TESTS_VULKAN_PROBE_LAYOUT_H
#define METRIC_TESTS_VULKAN_PROBE_LAYOUT_H

#include "vif/layout.h"

// What the probe does with each case of four operands.
#define PROBE_VIF 0
#define PROBE_ADM 1
#define PROBE_REDUCE 2
#define PROBE_STRAY 3

METRIC_STRUCT(probe_args)
{
    vif_limit limit;
    int32_t count;
    int32_t unused;
};

#endif
