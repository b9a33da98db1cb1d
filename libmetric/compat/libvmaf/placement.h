// Decides where a context runs. libvmaf's callers never say how much work is to come, so a context
// starts on the CPU, and moves to the GPU once it has waited about as long as the move takes.
#ifndef METRIC_COMPAT_LIBVMAF_PLACEMENT_H
#define METRIC_COMPAT_LIBVMAF_PLACEMENT_H

#include "compat/libvmaf/log.h"

struct placement {
    struct shared_gpu *gpu; // The context may use this GPU, or none if it is NULL.
    metric_device *cpu;     // This is NULL if the GPU is demanded.
    double cpu_rate;        // The CPU scores this many luma samples a second.
    double waited;          // The context has waited this many seconds for the CPU.
};

// Heeds METRIC_BACKEND in the environment.
int metric_vmaf_placement_init(struct placement *placement, const VmafConfiguration *config);
void metric_vmaf_placement_free(struct placement *placement);

// Returns the best device for the next picture. The caller borrows it.
metric_device *metric_vmaf_placement_choose(struct placement *placement,
                                            const struct metric_format *format);
void metric_vmaf_placement_count_wait(struct placement *placement, double seconds);
// From now on, only the GPU with this UUID is used.
int metric_vmaf_placement_demand(struct placement *placement, const char *uuid,
                                 metric_device **device);
// Gives up the GPU for good. Returns false, and does nothing, if the GPU is demanded.
bool metric_vmaf_placement_keep_to_cpu(struct placement *placement);

#endif
