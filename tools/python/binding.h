// What the Python package needs besides metric.h and job.h. libmetric/_native.py mirrors it.
#ifndef TOOLS_PYTHON_BINDING_H
#define TOOLS_PYTHON_BINDING_H

#include "score/job.h"

#include <stdatomic.h>

// A queue of warnings, for any threads.
struct binding_notes;

METRIC_API metric_status binding_notes_create(struct binding_notes **notes, metric_error *error);
METRIC_API void binding_notes_destroy(struct binding_notes **notes);
// A metric_warn_fn.
METRIC_API void binding_notes_add(void *context, const char *message);
// False if there is none.
METRIC_API bool binding_notes_take(struct binding_notes *notes, metric_error *note);

// `count` comes in as the capacity.
METRIC_API metric_status binding_list_devices(struct metric_device_info *infos, uint32_t *count,
                                              metric_error *error);
// Takes what -m takes.
METRIC_API metric_status binding_load_model(const char *text, struct binding_notes *notes,
                                            metric_model **model, metric_error *error);

// Sends `count` pictures, the reference first; one without any plane stands for NULL. `users`
// counts those that the library still reads. Being one call, it cannot be interrupted half way.
METRIC_API metric_status binding_send(metric_scorer *scorer, const struct metric_format *format,
                                      const struct metric_plane planes[][3], uint32_t count,
                                      bool as_context, atomic_uint *users, metric_error *error);

// The context of a job, through which another thread follows and stops it.
struct binding_watch {
    _Atomic uint64_t done;
    atomic_bool stop;
};

METRIC_API enum job_outcome binding_job_run(const struct job_params *params,
                                            struct job_result **result, metric_error *error);
METRIC_API void binding_job_free(struct job_result **result);
METRIC_API bool binding_job_probe(const struct job_params *params, struct job_probe *probe,
                                  metric_error *error);

#endif
