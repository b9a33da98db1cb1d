// Opens the devices that a run names: one, several, or all.
#ifndef METRIC_RUN_DEVICES_H
#define METRIC_RUN_DEVICES_H

#include "run/options.h"

struct devices {
    metric_device *all[METRIC_MAX_DEVICES];
    uint32_t count;
    bool borrowed; // Whether the one device is the caller's, which the run must not close.
};

// `workload` is that of metric_device_params. Close the devices even if this fails.
metric_status metric_devices_open(struct devices *devices, const struct options *options,
                                  uint64_t workload, metric_error *error);
void metric_devices_close(struct devices *devices);

// Opens the CPU with the run's instruction sets. With 0 threads it takes the run's number.
metric_status metric_devices_open_cpu(const struct options *options, uint32_t threads,
                                      metric_device **cpu, metric_error *error);

// The devices that have really scored, for the reports.
struct devices_used {
    struct metric_device_info all[METRIC_MAX_DEVICES];
    uint32_t count;
};

// This is false even on a GPU if the scorer leaves every feature to the CPU, or has fallen back.
bool metric_devices_scorer_uses_gpu(const metric_scorer *scorer);
// The CPU comes first if it has finished a GPU's work, and alone if it has done all of it.
metric_status metric_devices_list_used(const struct devices *devices, const struct options *options,
                                       bool gpu_began, bool gpu_finished, struct devices_used *used,
                                       metric_error *error);

#endif
