// The devices that the flags name: one, several, or all.
#ifndef TOOLS_SCORE_DEVICES_H
#define TOOLS_SCORE_DEVICES_H

#include "common/settings.h"

enum {
    MAX_DEVICES = 64
};

struct devices {
    metric_device *all[MAX_DEVICES];
    uint32_t count;
    bool borrowed;
};

// Close them even if this fails.
bool devices_open(struct devices *devices, const struct settings *settings, uint64_t workload,
                  metric_error *error);
void devices_close(struct devices *devices);

// What has really scored, for the reports.
struct roster {
    struct metric_device_info all[MAX_DEVICES];
    uint32_t count;
};

// False for a GPU's scorer too, if it leaves every feature to the CPU or the CPU has taken over.
bool uses_gpu(const metric_scorer *scorer);
// The CPU comes first if it has finished a GPU's work, and alone if it has done all of it.
bool roster_fill(struct roster *roster, const struct devices *devices, uint32_t cpu_mask,
                 bool gpu_began, bool gpu_finished, metric_error *error);

#endif
