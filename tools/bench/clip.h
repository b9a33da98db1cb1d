// Pairs of pictures in host memory, and runs of a scorer over them.
#ifndef TOOLS_BENCH_CLIP_H
#define TOOLS_BENCH_CLIP_H

#include "common/settings.h"

struct clip {
    const struct settings *settings;
    struct metric_format format, coded[METRIC_MAX_ENCODES];
    uint32_t frames, pictures_per_frame;
    metric_picture **pictures; // for each frame: the reference, then the encodes
};

// Every frame's sums, then its scores, as they came.
struct answers {
    uint8_t *bytes;
    size_t size;
};

// Reads up to `frames` frames into the device's pool. Free the clip even if this fails.
bool clip_load(struct clip *clip, const struct settings *settings, metric_device *device,
               uint32_t frames, metric_error *error);
void clip_free(struct clip *clip);

bool clip_create_scorer(const struct clip *clip, metric_device *device, uint32_t flags,
                        uint32_t shape, metric_scorer **scorer, metric_error *error);
// Sends `frames` frames, going round the clip, and receives what is ready. `answers` may be NULL.
bool clip_send(const struct clip *clip, metric_scorer *scorer, uint64_t frames,
               struct answers *answers, metric_error *error);
// Likewise, then ends the clip and receives the rest.
bool clip_play(const struct clip *clip, metric_scorer *scorer, uint64_t frames,
               struct answers *answers, metric_error *error);
// Plays the clip `repeats` times through a new scorer. The caller frees the answers' bytes.
bool clip_answer(const struct clip *clip, metric_device *device, uint32_t shape, uint32_t repeats,
                 struct answers *answers, metric_error *error);
// Sets *right to whether the device gives the expected bits with this shape.
bool clip_check(const struct clip *clip, metric_device *device, uint32_t shape,
                const struct answers *expected, bool *right, metric_error *error);

// profile.c: both leave their findings on stdout.
bool print_passes(const struct clip *clip, metric_device *device, uint64_t frames,
                  metric_error *error);
bool tune(const struct clip *clip, metric_device *device, const struct answers *expected,
          uint64_t frames, metric_error *error);

// soak.c: `plain` gives the answers.
bool soak(const struct clip *clip, metric_device *device, metric_device *plain, uint64_t frames,
          bool *right, metric_error *error);

#endif
