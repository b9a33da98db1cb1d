// A reference and its encodes, open together, whose frames are paired in order.
#ifndef METRIC_RUN_INPUTS_H
#define METRIC_RUN_INPUTS_H

#include "media/reader.h"
#include "run/options.h"

enum {
    MAX_INPUTS = 1 + METRIC_MAX_ENCODES
};

struct input {
    struct source source;
    struct reader *reader;
    struct reader_frame frame; // The current frame. Its picture is NULL once the input has ended.
};

// In each array the reference comes first. The readers point at this struct, so it must not move.
struct inputs {
    const struct options *options;
    uint32_t count;
    struct input *all;
    struct track *tracks;
    metric_picture *pictures[MAX_INPUTS];           // The current frame's, borrowed from `all`.
    struct metric_format coded[METRIC_MAX_ENCODES]; // As metric_scorer_params takes them.
    bool on_gpu; // Whether pictures may stay on the GPU. Set it before the start.
    struct target target;
    uint64_t frame_limit; // UINT64_MAX if the caller has set none.
    struct cancel cancel;
    atomic_bool closing;
};

// The frames to read, counted after the skipped ones.
struct read_range {
    uint64_t first, end; // An end of UINT64_MAX reads to the end of the run.
    bool seeks;          // Whether to reach the first frame by seeking, where that is possible.
};
#define WHOLE_RUN ((struct read_range){0, UINT64_MAX, false})

// Probes the files and decides their preparation. Close the inputs even if this fails.
metric_status metric_inputs_open(struct inputs *inputs, const struct options *options,
                                 const struct log *log, metric_error *error);
void metric_inputs_close(struct inputs *inputs);

// Improves the estimate of the frames, at the cost of reading some containers through. It needs
// seekable files.
metric_status metric_inputs_measure(struct inputs *inputs, metric_error *error);
// An estimate of the frames to be scored, or 0 if there is none.
uint64_t metric_inputs_expected_frames(const struct inputs *inputs);

// Whether a GPU could decode or convert some input, so that its pictures would be there already.
bool metric_inputs_suit_gpu(const struct inputs *inputs);
// Starts reading `planes` into pictures for the device, which may be NULL.
metric_status metric_inputs_start(struct inputs *inputs, metric_device *device, uint32_t planes,
                                  struct read_range range, metric_error *error);
// Warns about what is done to each file. Call it after the start.
void metric_inputs_announce(const struct inputs *inputs);
// Moves to the next frame. Gives METRIC_END once the reference, or every encode, has ended.
metric_status metric_inputs_next(struct inputs *inputs, metric_error *error);
// Notes in the tracks which files are damaged. With `count_rest`, for a run that has reached its
// end, it also finds each file's length, and fails if one has no frames.
metric_status metric_inputs_finish(struct inputs *inputs, bool count_rest, metric_error *error);

#endif
