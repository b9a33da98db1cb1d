// The checked parameters of one call to the files library, and the log of its warnings.
#ifndef METRIC_RUN_OPTIONS_H
#define METRIC_RUN_OPTIONS_H

#include "os/thread.h"
#include "result/gate.h"

#include <metric/files.h>

// The structs are copies in this library's layouts, and are zero where the caller gave none. The
// log points at this struct, so it must not move.
struct options {
    struct metric_files_params params;
    struct metric_device_params device;
    struct metric_report_params reports;
    struct metric_map_params maps;
    struct metric_image *images;
    struct gate gate;

    struct log log; // It keeps each warning and passes it on to the caller, from any thread.
    metric_mutex log_lock;
    struct texts warnings;
    bool lost_warning; // Memory ran out while a warning was being kept.
};

enum purpose {
    FOR_SCORING,
    FOR_MERGING
};

// Free the options even if this fails.
metric_status metric_options_init(struct options *options, const struct metric_files_params *params,
                                  enum purpose purpose, metric_error *error);
void metric_options_free(struct options *options);

// Fails with METRIC_ERR_CANCELLED if the caller asks to stop.
metric_status metric_options_poll(const struct options *options, metric_error *error);
void metric_options_show_progress(const struct options *options, uint64_t done, uint64_t expected);

static inline bool options_want_worst_maps(const struct options *options)
{
    return options->maps.folder && !options->maps.range_count;
}

// Our callers take METRIC_ERR_ARGUMENT for wrong usage. When the core gives it, it has refused the
// value of an option.
static inline metric_status from_core(metric_status status)
{
    return status == METRIC_ERR_ARGUMENT ? METRIC_ERR_OPTION : status;
}

#endif
