// Describes a GPU's features and limits, which decide the passes that it can run.
#ifndef METRIC_BASE_ABILITIES_H
#define METRIC_BASE_ABILITIES_H

#include <metric/feature.h>

struct gpu_abilities {
    bool rounds_to_even, float64;
    bool rounds_float32_alone;      // A shader may declare float32's rounding and not float64's.
    uint32_t threads, shared_bytes; // These limit one workgroup.
    uint32_t workgroups;            // A dispatch may have this many workgroups along x or y.
};

// Returns the first shape that the GPU can run, starting at `wanted` and wrapping, or -1.
int metric_gpu_fitting_shape(const struct gpu_abilities *gpu, const struct metric_pass *pass,
                             uint32_t wanted);

#endif
