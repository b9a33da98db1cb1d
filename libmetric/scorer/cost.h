// The cost model by which work goes to the CPU or to a GPU. Its figures are rough ones for a slow
// server's core. They decide the speed, never a score.
#ifndef METRIC_SCORER_COST_H
#define METRIC_SCORER_COST_H

#include <metric/metric.h>

// The time that it takes to open a GPU, and to create a scorer on one that is open.
#define GPU_OPEN_SECONDS 0.25
#define GPU_SCORER_SECONDS 0.005
// An integrated GPU keeps a job down to this share of the CPU's speed, since it leaves the CPU free
// to decode.
#define GPU_LEAST_SPEEDUP 0.7

// The time that opening a GPU has taken on this machine, or GPU_OPEN_SECONDS if that is unknown.
// `flags` are those of the device's parameters.
double metric_cost_open_seconds(uint32_t flags);
void metric_cost_note_open(uint32_t flags, double seconds);

// The luma samples a second that the device's threads score with VMAF. It asks the system for the
// number of cores, so do not call it for every picture.
double metric_cost_cpu_rate(const metric_device *device);

#endif
