// One pair of a run over folders. It has files, warnings and scorers of its own, and borrows the
// run's requests and devices.
#ifndef METRIC_RUN_IMAGE_PAIR_H
#define METRIC_RUN_IMAGE_PAIR_H

#include "run/run.h"

struct image_pair {
    const char *reference, *encode;
    metric_files files; // Its options keep the pair's warnings.
    struct run runs[MAX_RENDITIONS];
    uint32_t run_count;

    struct thread thread;
    bool has_thread;
    metric_status status; // Of opening the files.
    metric_error error;
};

// Starts to open and decode the two files in the background. Destroy the pair even if this fails.
metric_status metric_image_pair_create(const metric_files *whole, const char *reference,
                                       const char *encode, struct image_pair **pair,
                                       metric_error *error);
// Waits for the files. Afterwards the pair has its runs.
metric_status metric_image_pair_await(struct image_pair *pair, metric_error *error);
// Creates the scorers.
metric_status metric_image_pair_open(struct image_pair *pair, const struct devices *devices,
                                     metric_error *error);
metric_status metric_image_pair_score(struct image_pair *pair, metric_error *error);
// Adds the scored pair to the end of the result's.
metric_status metric_image_pair_fill_result(struct image_pair *pair, const char *folder,
                                            const char *group, struct result *result,
                                            metric_error *error);
void metric_image_pair_destroy(struct image_pair **pair);

#endif
