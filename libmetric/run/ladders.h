// Probes a run's files, plans each pair on its own, and puts the encodes into ladders.
#ifndef METRIC_RUN_LADDERS_H
#define METRIC_RUN_LADDERS_H

#include "run/inputs.h"
#include "run/renditions.h"

// Every ladder reads the reference for itself.
struct ladders {
    struct inputs *all[METRIC_MAX_ENCODES * MAX_RENDITIONS];
    uint32_t count;
    bool has_pipes; // If so, the ladders must be read side by side, since one writer may feed all.
};

// The requests must be loaded. Close the ladders even if this fails.
metric_status metric_ladders_open(struct ladders *ladders, const struct options *options,
                                  const struct requests *requests, metric_error *error);
void metric_ladders_close(struct ladders *ladders);

#endif
