// One job of the metric command, for programs: a whole run, a shard or a merge. Any number can run
// at once, on any threads and on one device. A job prints nothing, handles no signal and ignores
// the locale. Pictures, scores and parts that do not fit in memory are errors; only the failure of
// a small allocation ends the process.
#ifndef TOOLS_SCORE_JOB_H
#define TOOLS_SCORE_JOB_H

#include <metric/metric.h>
#include <stdio.h>

enum job_outcome {
    JOB_DONE,
    JOB_BAD_USAGE,
    JOB_CANNOT_START,
    JOB_CANNOT_SCORE,
    JOB_GATE_MISSED,   // the reports are written, and the result is whole
    JOB_SEAM_MISMATCH, // a merge's parts disagree on a frame: make them again with --no-seek
};

// Borrowed for the call only. All but the arguments may be zero.
struct job_params {
    const char *const *arguments; // the command's, without its name
    uint32_t argument_count;
    metric_device *device; // scores in place of what --backend, --device and the like would open
    void *context;
    // Gets each warning as it arises, on any of the job's threads, but never two at once.
    void (*warn)(void *context, const char *message);
    // Called on the caller's thread after each frame, unless -q is given. `expected` is 0 if it is
    // unknown. False stops the job, which then fails and writes nothing.
    bool (*progress)(void *context, uint64_t done, uint64_t expected);
    // Quality maps to draw, as in metric_scorer_params. `frame` is called on the caller's thread,
    // in order, with the scorer that has just handed out a frame. False stops the job.
    const char *const *maps;
    uint32_t map_count, map_block;
    bool (*frame)(void *context, metric_scorer *scorer);
    bool prints;     // lets the summary, the help and the listings go to standard output
    bool as_libvmaf; // the manners of the command under the name vmaf
};

struct job_texts {
    char **items;
    uint32_t count;
};

struct job_result {
    struct job_texts warnings;
    struct job_texts misses; // why the gate is missed
    bool resumed;            // --resume found the part finished, so nothing was scored

    // The rest is zero unless the job came to its end. A shard has its own range only, which may be
    // empty, and no aggregates.
    uint32_t encodes, output_count, aggregate_count;
    const struct metric_output *outputs;
    uint64_t rows, first_frame, step;    // row r is frame first_frame + r * step
    const double *scores;                // [row][encode][output]; NaN after an encode's end
    const double *seconds;               // [row], from the reference's first frame
    uint64_t frames[METRIC_MAX_ENCODES]; // of each encode, before subsampling
    struct metric_format formats[METRIC_MAX_ENCODES]; // each encode's own
    double kilobits_per_second[METRIC_MAX_ENCODES];   // 0 if it is not compressed, and in a shard
    const char *reports[METRIC_MAX_ENCODES];          // the paths that -o gave; NULL without it
    const char *const *aggregate_names;
    const double *aggregates; // [encode][aggregate]
};

// Writes the reports or the part that the arguments ask for. Always sets *result, which is the
// caller's to free. `error` names the cause unless the outcome is JOB_DONE or JOB_GATE_MISSED.
enum job_outcome job_run(const struct job_params *params, struct job_result **result,
                         metric_error *error);
void job_result_free(struct job_result **result);

struct job_probe {
    uint64_t frames; // that --shard would divide; a container's may be a little off, harmlessly
    struct metric_format format; // in which they would be scored
    bool rgb;                    // whether any input is
};

// Takes a whole run's arguments, opens no device, and fails for what cannot be sharded. Y4M, raw
// video and MP4 tell their length at once; other containers are read through, but not decoded.
bool job_probe(const struct job_params *params, struct job_probe *probe, metric_error *error);

#endif
