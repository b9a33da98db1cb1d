// The line on the terminal that shows how far a run has come.
#ifndef TOOLS_METRIC_PROGRESS_H
#define TOOLS_METRIC_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool visible; // If it is false, nothing is shown.
    bool started; // Whether the library has finished its setup and begun to score.
    double start_time, shown_time;
};

// This is the `progress` of metric_files_params. Its context is a struct progress.
void progress_update(void *context, uint64_t done, uint64_t expected);

#endif
