// Threads that decode and convert one source's frames ahead of the scorer, and hand them on in
// order.
#ifndef METRIC_MEDIA_READER_H
#define METRIC_MEDIA_READER_H

#include "media/pictures.h"
#include "media/source.h"
#include "media/thumbnail.h"

struct reader;

struct reader_params {
    struct source *source;
    const struct target *target;
    const struct metric_preparation *preparation;
    const char *scaler;   // The user's choice, or NULL, for frames that change size in mid-stream.
    uint64_t skip, limit; // How many frames to drop first, and how many to give at most.
    uint32_t threads;
    bool seeks;      // Whether to get past the dropped frames by seeking, where that is possible.
    bool keep_range; // Whether to leave a frame unconverted if its range is not the first frame's.
};

struct reader_frame {
    metric_picture *picture; // Whoever takes the frame must release it.
    struct thumbnail thumbnail;
    double seconds; // The time from the first frame; negative if only the frame rate tells.
    uint64_t coded_bytes, coded_frames; // The compressed data up to and including this frame.
};

// What `params` points to must outlive the reader.
metric_status metric_reader_start(const struct reader_params *params, struct reader **created,
                                  metric_error *error);
// Waits for the next frame. Gives METRIC_END after the last, and leaves `frame` alone then.
metric_status metric_reader_take(struct reader *reader, struct reader_frame *frame,
                                 metric_error *error);

// Stops converting frames, and only counts the rest in the background.
void metric_reader_start_counting(struct reader *reader);
// Waits up to `seconds` for the counting to end, and returns whether it has. `frames` is the number
// found so far, skipped ones included.
bool metric_reader_await_count(struct reader *reader, double seconds, uint64_t *frames);
// Fails if cancellation or a lack of memory ended the counting, since the count is then too low.
// Damage in the file is no failure here: the frames before it are the count.
metric_status metric_reader_check_count(struct reader *reader, metric_error *error);

// The frame at which decoding began, once a frame has been taken or the end is reached.
uint64_t metric_reader_entry(const struct reader *reader);

// A thread that waits for a pipe ends only once the source's cancel function returns true.
void metric_reader_stop(struct reader **reader);

#endif
