// One run of the scorer over the inputs.
#ifndef TOOLS_SCORE_RUN_H
#define TOOLS_SCORE_RUN_H

#include "report/report.h"
#include "score/slips.h"

struct run {
    struct settings *settings;
    bool align, keep_stills, show_progress;

    struct inputs inputs;
    metric_device *device;
    metric_scorer *scorer;
    struct table table;
    struct stills stills;
    struct slips *slips;
    uint32_t main_output;
    double fps;
};

// Loads the models, and opens the inputs and the device. Close the run even if this fails.
bool run_open(struct run *run, metric_error *error);
bool run_score(struct run *run, metric_error *error);
struct report run_report(const struct run *run);
void run_close(struct run *run);

#endif
