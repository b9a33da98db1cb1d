// Chooses between the GPU's video decoders and software.
#ifndef METRIC_RUN_DECODERS_H
#define METRIC_RUN_DECODERS_H

#include "run/inputs.h"

// Whether Vulkan Video may be used for `frames`, so that the device must be opened with its queues.
bool metric_decoders_need_queues(const struct inputs *inputs, uint64_t frames);
// Opens the hardware if the parameters name it, or if `frames` are enough to repay the time that
// takes; 0 frames means many. Without this call, software decodes.
metric_status metric_decoders_open(struct inputs *inputs, metric_device *const devices[],
                                   uint32_t device_count, uint64_t frames, metric_error *error);
// Tells each source how to decode. The target must be complete.
void metric_decoders_assign(struct inputs *inputs, struct read_range range);

#endif
