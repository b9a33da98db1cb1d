// Y4M and raw video. A file's frames are read by many threads at once, straight into their
// pictures, and planes that nothing needs are not read at all.
#include "input/y4m.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LINE_BYTES = 1 << 16,
    TOO_LONG
};

static const char marker[] = "FRAME";

struct planar {
    bool y4m, quarter_chroma;
    size_t row_bytes[3], rows[3], frame_bytes;
    uint64_t frames; // found so far
};

// The length of the next line with its end, or TOO_LONG; 0 if the stream ends first.
static size_t peek_line(struct stream *stream, size_t least, const uint8_t **line)
{
    // Byte by byte, since a pipe's writer may have nothing more to give yet.
    for (size_t length = least; length <= MAX_LINE_BYTES; length++) {
        if (stream_peek(stream, length, line) < length)
            return 0;
        if ((*line)[length - 1] == '\n')
            return length;
    }
    return TOO_LONG;
}

static enum step end_inside_frame(struct source *source, metric_error *error)
{
    const struct planar *planar = source->state;
    if (source->stream.failure) {
        explain_failure(error, "cannot read it: %s", strerror(source->stream.failure));
        return STEP_FAILED;
    }
    source->damaged = true;
    warning("%s ends inside a frame, after %" PRIu64 " whole frames%s", source->path,
            planar->frames, planar->y4m ? "" : "; it is truncated, or -w, -h, -p or -b is wrong");
    return STEP_END;
}

static enum step read_marker(struct source *source, metric_error *error)
{
    const struct planar *planar = source->state;
    const uint8_t *line;
    const size_t size = stream_peek(&source->stream, sizeof marker, &line);
    if (!size && !source->stream.failure)
        return STEP_END;
    if (!planar->y4m)
        return STEP_FRAME;
    if (memcmp(line, marker, MIN(size, strlen(marker))) != 0) {
        explain_failure(error,
                        "frame %" PRIu64 " does not start with FRAME: the data is damaged, "
                        "or the header's size or format is wrong",
                        planar->frames);
        return STEP_FAILED;
    }
    const size_t length = peek_line(&source->stream, sizeof marker, &line);
    if (length == TOO_LONG) {
        explain_failure(error, "the marker of frame %" PRIu64 " is over the limit of %d bytes",
                        planar->frames, MAX_LINE_BYTES);
        return STEP_FAILED;
    }
    stream_read(&source->stream, NULL, length);
    return length ? STEP_FRAME : end_inside_frame(source, error);
}

// Gives the frame's planes to the picture, if there is one, and skips the rest.
static bool read_in_order(struct source *source, const metric_picture *picture)
{
    const struct planar *planar = source->state;
    size_t left = planar->frame_bytes;
    for (int p = 0; picture && p < 3; p++) {
        const size_t size = planar->row_bytes[p] * planar->rows[p];
        if (stream_read(&source->stream, metric_picture_planes(picture)[p].data, size) < size)
            return false;
        left -= size;
    }
    return stream_read(&source->stream, NULL, left) == left;
}

static enum step advance(struct source *source, const struct target *target, struct ticket *ticket,
                         metric_error *error)
{
    struct planar *planar = source->state;
    const enum step step = read_marker(source, error);
    if (step != STEP_FRAME)
        return step;
    *ticket = (struct ticket){.position = source->stream.position, .seconds = -1};
    if (target && !source->stream.seekable &&
        !target_get(target, source->video.format, &ticket->picture, error))
        return STEP_FAILED;
    if (!read_in_order(source, ticket->picture)) {
        metric_picture_unref(&ticket->picture);
        return end_inside_frame(source, error);
    }
    planar->frames++;
    return STEP_FRAME;
}

// Moves rows that were read back to back to where the stride puts them.
static void spread_rows(const struct metric_plane *plane, size_t row_bytes, size_t rows)
{
    for (size_t y = rows - 1; y > 0 && (size_t)plane->stride != row_bytes; y--)
        memmove(row_of(plane, (uint32_t)y), (uint8_t *)plane->data + y * row_bytes, row_bytes);
}

static void double_columns(const struct metric_format *format, const struct metric_plane *plane)
{
    const size_t bytes = sample_bytes(format);
    for (uint32_t y = 0; y < format->height; y++) {
        uint8_t *row = row_of(plane, y);
        for (size_t x = (format->width + 1) / 2 - 1; x > 0; x--)
            memcpy(row + x * bytes, row + x / 2 * bytes, bytes);
    }
}

static bool complete(struct source *source, const struct target *target, struct ticket *ticket,
                     void **workspace, metric_error *error)
{
    (void)workspace;
    const struct planar *planar = source->state;
    const struct metric_format *format = &source->video.format;
    if (source->stream.seekable && !target_get(target, *format, &ticket->picture, error))
        return false;
    uint64_t position = ticket->position;
    for (int p = 0; p < 3; p++) {
        const struct metric_plane *plane = &metric_picture_planes(ticket->picture)[p];
        const size_t size = planar->row_bytes[p] * planar->rows[p];
        position += size;
        if (!plane->data)
            continue;
        if (source->stream.seekable &&
            !stream_read_at(&source->stream, plane->data, size, position - size))
            return FAIL(error, "cannot read it: %s", strerror(errno));
        spread_rows(plane, planar->row_bytes[p], planar->rows[p]);
        if (p && planar->quarter_chroma)
            double_columns(format, plane);
    }
    return check_depth(ticket->picture, error);
}

static bool has_bare_marker(const struct stream *stream, uint64_t position)
{
    char line[sizeof marker];
    return stream_read_at(stream, line, sizeof line, position) &&
           !memcmp(line, "FRAME\n", sizeof line);
}

static bool seek(struct source *source, uint64_t frame, uint64_t *reached, metric_error *error)
{
    (void)error;
    struct planar *planar = source->state;
    struct stream *stream = &source->stream;
    const uint64_t first = stream->position,
                   stride = planar->frame_bytes + (planar->y4m ? sizeof marker : 0);
    frame = MIN(frame, MAX(source->video.frames, 1) - 1);
    const uint64_t position = first + frame * stride;
    // A marker can carry parameters of any length. Then the lane walks from one to the next.
    const bool regular =
        !planar->y4m || ((stream->size - first) % stride == 0 && has_bare_marker(stream, first) &&
                         has_bare_marker(stream, position));
    *reached = planar->frames = regular ? frame : 0;
    stream_seek(stream, regular ? position : first);
    return true;
}

static void close_planar(struct source *source)
{
    free(source->state);
}

static bool read_header(struct source *source, struct y4m_header *header, metric_error *error)
{
    const uint8_t *bytes;
    const size_t length = peek_line(&source->stream, strlen(Y4M_MAGIC), &bytes);
    if (!length)
        return FAIL(error, "its Y4M header has no end");
    if (length == TOO_LONG)
        return FAIL(error, "its Y4M header is over the limit of %d bytes", MAX_LINE_BYTES);
    char *line = allocate(length, 1);
    memcpy(line, bytes, length - 1);
    stream_read(&source->stream, NULL, length);
    const bool parsed = y4m_parse_header(line, header, error);
    free(line);
    return parsed;
}

bool planar_start(struct source *source, const struct metric_format *raw, metric_error *error)
{
    static const struct source_ops ops = {advance, complete, NULL, NULL, seek, NULL, close_planar};
    struct y4m_header header = {.video = {.codec = "raw"}};
    if (raw)
        header.video.format = *raw;
    if (raw ? !check_picture_size(raw->width, raw->height, error)
            : !read_header(source, &header, error))
        return false;
    struct planar *planar = allocate(1, sizeof *planar);
    planar->y4m = !raw;
    planar->quarter_chroma = header.quarter_chroma;
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(&header.video.format, p, &width, &height);
        width = p && header.quarter_chroma ? (width + 1) / 2 : width;
        planar->row_bytes[p] = width * sample_bytes(&header.video.format);
        planar->rows[p] = height;
        planar->frame_bytes += planar->row_bytes[p] * height * (!p && header.alpha ? 2 : 1);
    }
    source->video = header.video;
    const uint64_t size = source->stream.size - MIN(source->stream.size, source->stream.position);
    source->video.frames = size / (planar->frame_bytes + (raw ? 0 : sizeof marker));
    source->ops = &ops;
    source->state = planar;
    // Before memory is set aside for pictures of a size that only the header believes in.
    source->frameless = source->stream.seekable && !source->video.frames;
    return !source->frameless ||
           FAIL(error,
                "it has no whole frames: one of %ux%u takes %zu bytes, and there are %" PRIu64 "%s",
                header.video.format.width, header.video.format.height, planar->frame_bytes, size,
                raw ? "; it is truncated, or -w, -h, -p or -b is wrong" : "");
}
