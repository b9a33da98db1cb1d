// Threads that read and prepare one source's frames ahead of the scorer, and hand them on in order.
#ifndef TOOLS_INPUT_LANE_H
#define TOOLS_INPUT_LANE_H

#include "input/prepare.h"
#include "input/thumbnail.h"

struct lane;

struct lane_params {
    struct source *source;
    const struct target *target;
    struct preparation preparation;
    uint64_t skip, limit; // frames to drop first, and to give at most
    uint32_t threads;
    bool seeks;      // gets past the dropped frames by seeking, where it can
    bool keep_range; // does not convert even a frame whose range is not the first one's
};

struct lane_frame {
    metric_picture *picture; // the taker's
    struct thumbnail thumbnail;
    double seconds;
    uint64_t coded_bytes, coded_frames;
};

struct lane *lane_start(const struct lane_params *params);
// Waits for the next frame.
enum step lane_take(struct lane *lane, struct lane_frame *frame, metric_error *error);

// Stops preparing frames and only counts the rest, in the background.
void lane_start_counting(struct lane *lane);
// The frames found so far, skipped ones included. `final` tells whether there are no more.
uint64_t lane_count(struct lane *lane, bool *final);

// The frame at which reading began, once one has been taken or the end is reached.
uint64_t lane_entry(const struct lane *lane);

// If a thread may be waiting for a pipe, signal the stream's stop_fd first.
void lane_stop(struct lane **lane);

#endif
