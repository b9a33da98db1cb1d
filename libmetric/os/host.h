// Describes the processor: its name, its instruction sets, and the cores that this process may use.
#ifndef METRIC_OS_HOST_H
#define METRIC_OS_HOST_H

#include <metric/feature.h>

enum metric_isa metric_host_isa(uint32_t cpu_mask);
const char *metric_host_isa_name(enum metric_isa isa);
void metric_host_processor_name(char *name, size_t capacity);
// Returns the number of usable cores, within the affinity mask and a container's quota.
uint32_t metric_host_core_count(void);

#endif
