// Scores one sequence of frames on any number of devices. They take turns at stretches of it, each
// with the neighbouring frames as context, so the scores are those of one scorer, in its order.
#ifndef TOOLS_SCORE_RELAY_H
#define TOOLS_SCORE_RELAY_H

#include "score/devices.h"
#include "score/totals.h"

struct relay;

struct relay_params {
    const struct settings *settings;
    const struct devices *devices;
    const struct metric_scorer_params *scorer; // as settings_create_scorer() takes them
    struct totals *totals;                     // to add to
    void *context;
    // Gets each frame's scores on the sender's thread. False fails the call in progress.
    bool (*take)(void *context, metric_scorer *scorer, const struct metric_frame *frame,
                 metric_error *error);
};

// Destroy it even if this fails.
metric_status relay_create(const struct relay_params *params, struct relay **relay,
                           metric_error *error);
// One of the scorers, to describe them all; and to use once the relay has finished.
metric_scorer *relay_scorer(const struct relay *relay);
// `index` is that of the first frame to be sent.
bool relay_start(struct relay *relay, uint64_t index, metric_error *error);
// Sends the inputs' current frame.
bool relay_send(struct relay *relay, const struct inputs *inputs, bool as_context,
                metric_error *error);
bool relay_finish(struct relay *relay, metric_error *error);
void relay_destroy(struct relay **relay);

#endif
