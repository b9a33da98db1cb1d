// A reference and its encodes, paired in order and prepared for the scorer.
#ifndef TOOLS_INPUT_INPUTS_H
#define TOOLS_INPUT_INPUTS_H

#include "input/lane.h"

struct input_settings {
    const char *reference;
    const char *const *encodes;
    uint32_t encode_count;
    struct metric_format raw;
    bool has_raw_layout;
    uint32_t frame_limit, skip_reference, skip_encodes, threads;
    const char *scaler;
    bool keep_range; // warn about unequal ranges, but do not convert
};

struct input {
    struct source source;
    struct preparation preparation;
    const char *scaler; // the one in use; NULL if the first picture needs none
    uint64_t skip;
    struct lane *lane;
    struct lane_frame frame; // the current one; its picture is NULL once the input has ended
    uint64_t taken;
    uint32_t slips; // times that it was found to fall out of step

    // Set by inputs_count(). Frames after the skipped ones, up to the limit.
    uint64_t length;
    bool length_known; // if not, there are at least that many
    bool mismatched;   // an encode that is damaged, or not as long as the reference
};

struct inputs {
    const struct input_settings *settings;
    struct input *all; // the reference, then the encodes
    uint32_t count;
    struct target target;
    metric_picture *encodes[METRIC_MAX_ENCODES];    // the current frame's, as the scorer takes them
    struct metric_format coded[METRIC_MAX_ENCODES]; // each encode's own, if it is resized
    int stop_pipe[2];
    bool open; // false for inputs that are only described, as a merge's are

    // To read only a stretch of the run, set these before inputs_start().
    uint64_t first, end; // an end of 0 is the run's own
    bool seeks;
};

// What messages and reports call the file.
const char *input_name(const char *path);

// Opens the inputs and settles the format. Close them even if this fails.
bool inputs_open(struct inputs *inputs, const struct input_settings *settings, metric_error *error);
// In harmonise.c: says what the preparation will do to each input.
void inputs_announce(const struct inputs *inputs);
bool inputs_harmonise(struct inputs *inputs, metric_error *error);

// Improves the next estimate, at the cost of reading some containers through. Needs files.
bool inputs_measure(struct inputs *inputs, metric_error *error);
// An estimate of the frames to be scored; 0 if there is none.
uint64_t inputs_expected_frames(const struct inputs *inputs);

// Starts reading `planes` into pictures for the device, which may be NULL.
bool inputs_start(struct inputs *inputs, metric_device *device, uint32_t planes,
                  metric_error *error);
// Moves to the next frame. It is the end once the reference, or every encode, has ended.
enum step inputs_next(struct inputs *inputs, metric_error *error);
// After the end: counts each input's frames. Fails if one has none.
bool inputs_count(struct inputs *inputs, metric_error *error);
// Then marks the encodes that are mismatched, and warns about their lengths.
void inputs_compare_lengths(struct inputs *inputs);
// Both of these.
bool inputs_finish(struct inputs *inputs, metric_error *error);
void inputs_close(struct inputs *inputs);

#endif
