// Scores one sequence of frames on any number of devices. They take turns at stretches of it, each
// with the neighbouring frames as context, so the scores are those of one scorer, in its order.
#ifndef METRIC_RUN_MULTI_DEVICE_H
#define METRIC_RUN_MULTI_DEVICE_H

#include "run/devices.h"
#include "run/totals.h"

struct multi_device;

struct multi_device_params {
    const struct devices *devices;
    const struct metric_scorer_params *scorer;
    const struct log *log;
    struct totals *totals; // Each finished stretch is added to these.
    void *context;
    // Gets each frame's scores, in order, on the thread that sends.
    void (*take)(void *context, metric_scorer *scorer, const struct metric_frame *frame);
};

// Destroy it even if this fails.
metric_status metric_multi_device_create(const struct multi_device_params *params,
                                         struct multi_device **multi, metric_error *error);
// Returns one of the scorers, which describes them all. After the finish it is free for other use.
metric_scorer *metric_multi_device_scorer(const struct multi_device *multi);
// `index` is that of the first frame to be sent.
metric_status metric_multi_device_start(struct multi_device *multi, uint64_t index,
                                        metric_error *error);
// `pictures` has the reference's, then each encode's.
metric_status metric_multi_device_send(struct multi_device *multi, metric_picture *const pictures[],
                                       bool as_context, metric_error *error);
metric_status metric_multi_device_finish(struct multi_device *multi, metric_error *error);
void metric_multi_device_destroy(struct multi_device **multi);

#endif
