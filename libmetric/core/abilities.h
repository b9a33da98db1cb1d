// What a GPU offers beyond the baseline, and so which shaders it can run.
#ifndef METRIC_CORE_ABILITIES_H
#define METRIC_CORE_ABILITIES_H

#include <metric/feature.h>

struct gpu_abilities {
    bool rounds_to_even, float64;
};

static inline bool gpu_can_run(const struct gpu_abilities *gpu, const struct metric_shader *shader)
{
    return (gpu->rounds_to_even || !shader->rounds_to_even) &&
           (gpu->float64 || !shader->needs_float64);
}

#endif
