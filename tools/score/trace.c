#include "score/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    SAMPLED_BLOCKS = 64,
    BLOCK_BYTES = 1 << 16
};

bool sample_file(const struct stream *file, uint32_t *checksum)
{
    uint8_t *block = allocate(BLOCK_BYTES, 1);
    const uint64_t last = file->size - MIN(file->size, BLOCK_BYTES);
    const bool whole = file->size <= (uint64_t)SAMPLED_BLOCKS * BLOCK_BYTES;
    bool read = true;
    *checksum = 0;
    for (uint64_t b = 0; read && b < SAMPLED_BLOCKS; b++) {
        const uint64_t position =
            whole ? MIN(b * BLOCK_BYTES, file->size) : last * b / (SAMPLED_BLOCKS - 1);
        const size_t size = MIN(file->size - position, BLOCK_BYTES);
        read = stream_read_at(file, block, size, position);
        *checksum = (uint32_t)crc32_z(*checksum, block, size);
    }
    free(block);
    return read;
}

bool trace_start(struct trace *trace, const struct input *input, metric_error *error)
{
    *trace = (struct trace){.first_seam = NO_SEAM, .next_seam = NO_SEAM};
    return sample_file(&input->source.stream, &trace->file_checksum) ||
           FAIL(error, "%s: cannot read it: %s", input->source.path, strerror(errno));
}

// The time tells apart the frames of a still scene.
static uint32_t checksum_frame(const struct lane_frame *frame)
{
    const struct metric_format *format = metric_picture_format(frame->picture);
    uLong checksum = crc32_z(0, (const Bytef *)&frame->seconds, sizeof frame->seconds);
    for (uint32_t y = 0; y < format->height; y++)
        checksum = crc32_z(checksum, row_of(metric_picture_planes(frame->picture), y),
                           format->width * sample_bytes(format));
    return (uint32_t)checksum;
}

bool trace_add(struct trace *trace, const struct input *input, uint64_t index, uint64_t begin,
               uint64_t end, metric_error *error)
{
    const struct lane_frame *frame = &input->frame;
    if (frame->picture && (index == begin || index == end))
        *(index == begin ? &trace->first_seam : &trace->next_seam) = checksum_frame(frame);
    if (!frame->picture || index < begin || index >= end)
        return true;
    if (trace->frames == trace->capacity) {
        trace->capacity = MAX(2 * trace->capacity, 16);
        if (!resize(&trace->thumbnails, trace->capacity, sizeof frame->thumbnail, error))
            return false;
    }
    trace->thumbnails[trace->frames++] = frame->thumbnail;
    trace->coded_bytes = frame->coded_bytes;
    trace->coded_frames = frame->coded_frames;
    return true;
}
