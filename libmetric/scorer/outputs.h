// What a scorer reports: turns its models and features into a plan, and a frame's sums into scores.
#ifndef METRIC_SCORER_OUTPUTS_H
#define METRIC_SCORER_OUTPUTS_H

#include "model/model.h"
#include "plan/plan.h"

// A frame's values are all outputs of all instances, then each model's members and statistics.
// The reported outputs are a selection of those values.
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

// The sums of a frame and its neighbours. Entry METRIC_MAX_REACH is the frame's own, and entries
// beyond the ends of the clip are NULL.
struct neighbours {
    uint64_t index;
    enum frame_use use;
    uint64_t *sums[2 * METRIC_MAX_REACH + 1];
};

// Adds the models' requests, then the features'. Call it before metric_plan_build().
metric_status metric_outputs_request(struct outputs *outputs, struct plan *plan,
                                     const struct metric_scorer_params *params,
                                     metric_error *error);
// Names the outputs, in the order of libvmaf's reports. Call it after metric_plan_build().
metric_status metric_outputs_name(struct outputs *outputs, metric_error *error);
void metric_outputs_free(struct outputs *outputs);

// For each of a feature's notices, the number of frames that have raised it.
typedef _Atomic uint64_t notice_counts[METRIC_MAX_NOTICES];

// The working memory that one thread needs to turn sums into scores.
struct finisher {
    double *values; // room for value_count numbers
    void *memory;
    notice_counts *notices; // by instance; shared by all threads
};

// The functions below are in finish.c.

// Computes the scores of one encode of a frame. Of a frame that is not scored, it only writes the
// totals. It can run on any thread.
void metric_outputs_score(const struct outputs *outputs, const struct neighbours *neighbours,
                          uint32_t encode, const struct finisher *finisher, double *scores);
// Fails if a frame had a notice that is an error. With `last`, it gives the warnings.
metric_status metric_outputs_read_notices(const struct outputs *outputs, notice_counts *notices,
                                          bool last, metric_error *error);
// Computes one encode's aggregates from its totals. `values` is working memory.
void metric_outputs_summarize(const struct outputs *outputs, uint32_t encode,
                              const struct metric_total *totals, uint64_t frames, double *values,
                              double *aggregates);

#endif
