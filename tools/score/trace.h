// What a shard notes of one input, so that a merge can check its seeking and look for slips.
#ifndef TOOLS_SCORE_TRACE_H
#define TOOLS_SCORE_TRACE_H

#include "input/inputs.h"

enum {
    NO_SEAM = -1
};

struct trace {
    uint32_t file_checksum;
    // Checksums of the range's first frame and of the one after its last, or NO_SEAM if there is
    // no such frame. One shard reaches that by decoding on, and the next by seeking.
    int64_t first_seam, next_seam;
    uint64_t frames, capacity;
    struct thumbnail *thumbnails;
    uint64_t coded_bytes, coded_frames; // up to the range's last frame
};

bool trace_start(struct trace *trace, const struct input *input, metric_error *error);
// Takes in the input's current frame, which may lie outside the range.
bool trace_add(struct trace *trace, const struct input *input, uint64_t index, uint64_t begin,
               uint64_t end, metric_error *error);

// CRC-32 of a small file, or of blocks from all over a large one. On a failure it sets errno.
bool sample_file(const struct stream *file, uint32_t *checksum);

#endif
