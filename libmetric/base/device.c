#include "base/device.h"

#include <stdlib.h>

metric_device *metric_device_ref(metric_device *device)
{
    if (device)
        atomic_fetch_add(&device->references, 1);
    return device;
}

const struct metric_device_info *metric_device_get_info(const metric_device *device)
{
    return device ? &device->info : NULL;
}

void metric_device_close(metric_device **device)
{
    if (!device)
        return;
    metric_device *self = *device;
    *device = NULL;
    if (!self || atomic_fetch_sub(&self->references, 1) > 1)
        return;
    if (self->gpu)
        self->gpu_ops->close(self->gpu);
    metric_workers_destroy(&self->workers);
    free(self);
}
