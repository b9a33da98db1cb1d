// A video of any kind, as a sequence of pictures.
#ifndef TOOLS_INPUT_SOURCE_H
#define TOOLS_INPUT_SOURCE_H

#include "input/pictures.h"
#include "input/stream.h"

#include <stdatomic.h>

// Raw files say nothing of their range. Other files that say nothing are limited.
enum range {
    RANGE_UNKNOWN,
    RANGE_LIMITED,
    RANGE_FULL
};
extern const char *const range_names[];
enum matrix {
    MATRIX_UNKNOWN,
    MATRIX_601,
    MATRIX_709,
    MATRIX_2020
};

struct video {
    struct metric_format format; // of the first picture, after any rotation
    const char *codec;
    enum range range;
    enum matrix matrix; // for RGB, the one to convert with
    bool rgb, hdr, rotated;
    double rate;     // frames a second; 0 if unknown
    uint64_t frames; // an estimate; 0 if unknown
};

// One frame on its way. Finding it is sequential; completing it can be done by any thread.
struct ticket {
    metric_picture *picture; // in the source's own size and depth, once complete
    uint64_t position;       // of a frame that has yet to be read
    void *decoded;           // or the decoder's frame
    enum range range;        // the frame's own, if frames can differ
    double seconds;          // from the first frame; negative if only the frame rate tells
    uint64_t coded_bytes, coded_frames; // of compressed video, up to this frame
};

enum step {
    STEP_FRAME,
    STEP_END,
    STEP_FAILED
};

struct source {
    const char *path;
    struct stream stream;
    struct video video;
    atomic_bool damaged; // cut off inside a frame, or decoded with errors
    bool frameless;      // refused for being too short to hold a frame
    const struct source_ops *ops;
    void *state;
};

struct source_ops {
    // Finds the next frame. With a NULL target it is skipped, and the ticket is not completed.
    enum step (*advance)(struct source *source, const struct target *target, struct ticket *ticket,
                         metric_error *error);
    // `workspace` starts as NULL and is the calling thread's own.
    bool (*complete)(struct source *source, const struct target *target, struct ticket *ticket,
                     void **workspace, metric_error *error);
    // Optional: skips faster than `advance`, after which no frame can be read.
    enum step (*count)(struct source *source, metric_error *error);
    // These two are for a file, before its first frame is found. The first is optional, and makes
    // the estimate of its frames as good as it gets without decoding. The second goes as far
    // towards `frame` as it can while sure of the count, and tells which frame comes next.
    bool (*measure)(struct source *source, metric_error *error);
    bool (*seek)(struct source *source, uint64_t frame, uint64_t *reached, metric_error *error);
    void (*free_workspace)(void *workspace); // optional
    void (*close)(struct source *source);
};

// Finds out what the open stream holds. `raw` describes it if nothing else does; it may be NULL.
bool source_start(struct source *source, const struct metric_format *raw, uint32_t threads,
                  metric_error *error);
void source_close(struct source *source);

bool check_picture_size(long long width, long long height, metric_error *error);

// planar.c and decoder.c
bool planar_start(struct source *source, const struct metric_format *raw, metric_error *error);
bool decoder_start(struct source *source, uint32_t threads, metric_error *error);

#endif
