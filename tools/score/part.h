// A part: one shard's results, as a file. The page on shards defines the format.
#ifndef TOOLS_SCORE_PART_H
#define TOOLS_SCORE_PART_H

#include "input/inputs.h"

#include <jansson.h>
#include <stdio.h>

enum {
    PART_VERSION = 1,
    PART_MAX_SHARDS = 1000000,
    PART_MAX_HEADER_BYTES = 4 << 20,
    PART_MAX_ITEMS = 4096 // in each of the header's lists
};
#define PART_MAX_FRAMES (UINT64_C(1) << 40)

// The blocks of the body, in order. Each input has a block of thumbnails.
enum {
    PART_TOTALS,
    PART_SECONDS,
    PART_SCORES,
    PART_THUMBNAILS,
    PART_MAX_BLOCKS = PART_THUMBNAILS + 1 + METRIC_MAX_ENCODES
};

struct part_block {
    const void *bytes; // with no alignment
    size_t size;
};

struct part_input {
    const char *path, *scaler;
    struct video video;
    enum range new_range;
    json_int_t skip, read_from, frames, first_seam, next_seam, coded_bytes, coded_frames, length;
    bool damaged;
};

// Every field has been checked, as have the members of the lists. Texts belong to `header`.
struct part {
    json_t *header, *job;
    const char *made_by;
    uint32_t index, count, checksum;
    uint64_t begin, end, rows;
    double seconds;

    struct metric_format format;
    uint32_t subsample;
    bool no_prediction, as_libvmaf, threaded, chroma;
    json_t *models, *features, *keys, *totals, *aggregates, *devices;
    json_t *plugins; // unchecked, only to be compared; may be NULL
    struct part_input *inputs;
    uint32_t input_count;

    struct part_block blocks[PART_MAX_BLOCKS];
    void *loaded; // what they lie in, if part_load() has read it
};

// The frames of one shard; the last one's end is UINT64_MAX, as `frames` is only an estimate.
void part_range(uint32_t index, uint32_t count, uint64_t frames, uint64_t *begin, uint64_t *end);

// Takes any bytes, and borrows them for the blocks. Free the part even if this fails.
bool part_parse(struct part *part, const void *bytes, size_t size, metric_error *error);
// Likewise from a file or a pipe.
bool part_load(struct part *part, const char *path, metric_error *error);
void part_free(struct part *part);

// If they do not, says how the first differs.
bool part_jobs_agree(json_t *job, json_t *other, metric_error *error);

struct part_contents {
    char *header;
    struct part_block blocks[PART_MAX_BLOCKS];
};
// Takes a struct part_contents.
void part_write(FILE *out, const void *context);

#endif
