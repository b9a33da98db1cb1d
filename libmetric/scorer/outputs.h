// What a scorer reports: turns its models and features into a plan, and a frame's sums into scores.
#ifndef METRIC_SCORER_OUTPUTS_H
#define METRIC_SCORER_OUTPUTS_H

#include "model/model.h"
#include "plan/plan.h"

// A frame's values are all outputs of all instances, then each model's members and statistics.
// Those that are reported are picked from there.
struct output {
    struct metric_output info;
    uint32_t value;
};

struct bound_model {
    metric_model *model;
    uint32_t (*inputs)[MAX_INPUTS]; // by member: the value that each input reads
    uint32_t first_value;
};

struct outputs {
    const struct plan *plan;
    struct bound_model *models; // those that predict
    struct output *per_frame, *aggregates;
    uint32_t model_count, count, aggregate_count;
    uint32_t value_count;
};

// The sums of the frames round one frame: entry METRIC_MAX_REACH is its own; NULL beyond the clip.
struct neighbours {
    uint64_t index;
    const uint64_t *sums[2 * METRIC_MAX_REACH + 1];
};

// Before metric_plan_build(): adds the requests of the models, then those of the features.
metric_status metric_outputs_request(struct outputs *outputs, struct plan *plan,
                                     const struct metric_scorer_params *params,
                                     metric_error *error);
// After it: names the outputs, in the order of libvmaf's reports.
metric_status metric_outputs_name(struct outputs *outputs, metric_error *error);
void metric_outputs_free(struct outputs *outputs);

typedef _Atomic uint64_t notice_counts[METRIC_MAX_NOTICES];

// One thread's means to finish frames.
struct finisher {
    double *values; // room for value_count numbers
    void *memory;
    notice_counts *notices; // by instance; shared by all threads
};

// Can run on any thread.
void metric_outputs_score(const struct outputs *outputs, const struct neighbours *neighbours,
                          uint32_t encode, const struct finisher *finisher, double *scores);
// Fails if a frame had a notice that is an error. With `last`, it gives the warnings.
metric_status metric_outputs_read_notices(const struct outputs *outputs, notice_counts *notices,
                                          bool last, metric_error *error);
void metric_outputs_summarize(const struct outputs *outputs, uint32_t encode,
                              const struct metric_total *totals, uint64_t frames, double *values,
                              double *aggregates);

#endif
