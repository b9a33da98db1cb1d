// What the Python package needs besides the public headers: the command's flag parser, and the
// callbacks that must be C because they run on the library's threads. libmetric/_native.py declares
// the same for ctypes.
#ifndef TOOLS_PYTHON_BINDING_H
#define TOOLS_PYTHON_BINDING_H

#include <metric/files.h>
#include <stdatomic.h>

// A queue of warnings. Any thread can add to it, and Python takes them out after each call.
struct binding_warnings;

METRIC_API metric_status binding_warnings_create(struct binding_warnings **queue,
                                                 metric_error *error);
METRIC_API void binding_warnings_destroy(struct binding_warnings **queue);
// A metric_warn_fn whose context is the queue. The warning is lost if memory has run out.
METRIC_API void binding_warnings_add(void *context, const char *message);
// Moves the oldest warning into `warning`. Returns false if the queue is empty.
METRIC_API bool binding_warnings_take(struct binding_warnings *queue, metric_error *warning);

// The caller sets `count` to the capacity of `infos`, and gets back the number of devices.
METRIC_API metric_status binding_list_devices(struct metric_device_info *infos, uint32_t *count,
                                              metric_error *error);

// Wraps and sends `count` pictures, the reference first. A picture without planes is sent as NULL.
// `held` counts the pictures that the library has not yet released. All this is one C call, so that
// a KeyboardInterrupt cannot come between the steps and leak a picture.
METRIC_API metric_status binding_send(metric_scorer *scorer, const struct metric_format *format,
                                      const struct metric_plane planes[][3], uint32_t count,
                                      bool as_context, atomic_uint *held, metric_error *error);

// The context of a run's callbacks. Through it, another thread reads the progress and cancels.
struct binding_run_state {
    _Atomic uint64_t frames_done;
    atomic_bool cancelled;
};

METRIC_API void binding_record_progress(void *context, uint64_t done, uint64_t expected);
METRIC_API bool binding_is_cancelled(void *context);

struct command;

// Applies flags of the metric command on top of `typed`. The words, and all that `typed` points to,
// must outlive the command. Free the command even if this fails.
METRIC_API metric_status binding_flags_parse(const struct metric_files_params *typed,
                                             const char *const words[], uint32_t count,
                                             struct binding_warnings *warnings,
                                             struct command **command, metric_error *error);
METRIC_API const struct metric_files_params *binding_flags_params(const struct command *command);
METRIC_API void binding_flags_free(struct command **command);

#endif
