// The core's converters that a target's readers share: one for each kind of frame that they meet.
#ifndef METRIC_MEDIA_CONVERTERS_H
#define METRIC_MEDIA_CONVERTERS_H

#include "base/log.h"

#include <metric/convert.h>

struct converters;

// What a device's GPU does. With zeros the CPU converts, and all results are in host memory.
struct gpu_use {
    bool converts;         // Results then stay on the GPU.
    uint32_t verify;       // Only without `converts`: it repeats every Nth one, and has to agree.
    const struct log *log; // It hears if that could not be done.
};

// The device may be NULL.
metric_status metric_converters_create(metric_device *device, struct gpu_use use,
                                       struct converters **created, metric_error *error);
void metric_converters_destroy(struct converters **converters);

// Whether results stay on the GPU.
bool metric_converters_use_gpu(const struct converters *self);

// Replaces *picture by its conversion, or leaves it on a failure. Any thread may call this.
// METRIC_ERR_FORMAT means that the conversion is beyond the core's converters.
metric_status metric_converters_run(struct converters *self, struct metric_converter_params params,
                                    metric_picture **picture, metric_error *error);

#endif
