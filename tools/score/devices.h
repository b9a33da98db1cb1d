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

#endif
