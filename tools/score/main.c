// metric: scores encodes against their source. Under the name vmaf it keeps libvmaf's manners.
#include "common/messages.h"
#include "score/job.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define PROGRESS_SECONDS 0.25

// Under its own name, and as vmaf.
static const int exit_codes[][2] = {
    [JOB_DONE] = {0, 0},           [JOB_BAD_USAGE] = {2, 1},   [JOB_CANNOT_START] = {1, 255},
    [JOB_CANNOT_SCORE] = {1, 234}, [JOB_GATE_MISSED] = {3, 3}, [JOB_SEAM_MISMATCH] = {1, 255},
};

struct progress {
    double started, shown;
};

static bool show_progress(void *context, uint64_t done, uint64_t expected)
{
    struct progress *progress = context;
    const double now = seconds_now();
    if (!progress->started)
        progress->started = progress->shown = now;
    if (now - progress->shown < PROGRESS_SECONDS)
        return true;
    progress->shown = now;
    const double speed = (double)done / (now - progress->started);
    char line[128];
    if (expected < done) {
        snprintf(line, sizeof line, "%" PRIu64 " frames, %.0f frames/s", done, speed);
    } else {
        const long long left = (long long)((double)(expected - done) / speed + 0.5);
        snprintf(line, sizeof line,
                 "%" PRIu64 " of %" PRIu64 " frames (%.0f%%), %.0f frames/s, %lld:%02lld left",
                 done, expected, 100 * (double)done / (double)expected, speed, left / 60,
                 left % 60);
    }
    show_status(line);
    return true;
}

int main(int argc, char **argv)
{
    const char *slash = strrchr(argv[0], '/');
    const bool as_libvmaf = !strcmp(slash ? slash + 1 : argv[0], "vmaf");
    messages_init(as_libvmaf ? "libvmaf ERROR " : "metric: ",
                  as_libvmaf ? "libvmaf WARNING " : "metric: warning: ",
                  exit_codes[JOB_CANNOT_SCORE][as_libvmaf]);
    const struct job_params params = {
        .arguments = (const char *const *)argv + 1,
        .argument_count = (uint32_t)argc - 1,
        .context = &(struct progress){0},
        .warn = print_warning,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
        .prints = true,
        .as_libvmaf = as_libvmaf,
    };
    struct job_result *result;
    metric_error error = {""};
    const enum job_outcome outcome = job_run(&params, &result, &error);
    if (outcome != JOB_DONE && outcome != JOB_GATE_MISSED)
        print_error(&error);
    for (uint32_t m = 0; m < result->misses.count; m++) {
        explain_failure(&error, "%s", result->misses.items[m]);
        print_error(&error);
    }
    job_result_free(&result);
    return exit_codes[outcome][as_libvmaf];
}
