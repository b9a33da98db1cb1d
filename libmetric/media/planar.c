// Y4M and raw video. A file's frames are read by many threads at once, straight into their
// pictures, and planes that nothing needs are not read at all.
#include "media/y4m.h"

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
    bool semiplanar; // Whether the second plane has Cb and Cr in turns, and there is no third.
    size_t row_bytes[3], rows[3], frame_bytes;
    uint64_t frames; // How many have been found so far.
};

// Returns the length of the next line, including its newline. The result is 0 if the stream ends
// first, and TOO_LONG if the line is over the limit.
static size_t peek_line(struct stream *stream, size_t least, const uint8_t **line)
{
    // This peeks one byte at a time, since a pipe's writer may have nothing more to give yet.
    for (size_t length = least; length <= MAX_LINE_BYTES; length++) {
        if (metric_stream_peek(stream, length, line) < length)
            return 0;
        if ((*line)[length - 1] == '\n')
            return length;
    }
    return TOO_LONG;
}

static metric_status end_inside_frame(struct source *source, metric_error *error)
{
    const struct planar *planar = source->state;
    TRY(metric_stream_check(&source->stream, error));
    source->damaged = true;
    metric_warn(source->log, "%s ends inside a frame, after %" PRIu64 " whole frames%s",
                source->input.name, planar->frames,
                planar->y4m ? "" : "; it is truncated, or -w, -h, -p or -b is wrong");
    return METRIC_END;
}

// Adds a likely cause to a failure.
static metric_status suspect_short_rows(const struct source *source, metric_status status,
                                        metric_error *error)
{
    const struct planar *planar = source->state;
    const struct metric_format *format = &source->input.format;
    if (status != METRIC_OK && planar->y4m && format->depth > 8 && format->width % 2 &&
        (format->layout == METRIC_LAYOUT_420 || format->layout == METRIC_LAYOUT_422))
        metric_explain_more(error, ". At an odd width and over 8 bits, FFmpeg 5.1 writes Y4M with "
                                   "its chroma rows a byte short; use raw video or FFV1");
    return status;
}

static metric_status read_marker(struct source *source, metric_error *error)
{
    const struct planar *planar = source->state;
    const uint8_t *line;
    const size_t size = metric_stream_peek(&source->stream, sizeof marker, &line);
    if (size < sizeof marker)
        TRY(metric_stream_check(&source->stream, error));
    if (!size)
        return METRIC_END;
    if (!planar->y4m)
        return METRIC_OK;
    if (memcmp(line, marker, MIN(size, strlen(marker))) != 0) {
        metric_explain(error,
                       "frame %" PRIu64 " does not start with FRAME: the data is damaged, "
                       "or the header's size or format is wrong",
                       planar->frames);
        return suspect_short_rows(source, METRIC_ERR_INPUT, error);
    }
    const size_t length = peek_line(&source->stream, sizeof marker, &line);
    if (length == TOO_LONG) {
        return FAIL(error, METRIC_ERR_INPUT,
                    "the marker of frame %" PRIu64 " is over the limit of %d bytes", planar->frames,
                    MAX_LINE_BYTES);
    }
    metric_stream_read(&source->stream, NULL, length);
    return length ? METRIC_OK : end_inside_frame(source, error);
}

// Gives the frame's planes to the picture, if there is one, and skips the rest.
static bool read_in_order(struct source *source, const metric_picture *picture)
{
    const struct planar *planar = source->state;
    size_t left = planar->frame_bytes;
    for (int p = 0; picture && p < 3; p++) {
        const size_t size = planar->row_bytes[p] * planar->rows[p];
        if (metric_stream_read(&source->stream, metric_picture_planes(picture)[p].data, size) <
            size)
            return false;
        left -= size;
    }
    return metric_stream_read(&source->stream, NULL, left) == left;
}

// Semiplanar frames are first read into a 4:4:4 picture, whose second plane has room for theirs.
static metric_status get_picture(const struct source *source, const struct target *target,
                                 metric_picture **picture, metric_error *error)
{
    struct metric_format format = source->input.format;
    if (!((const struct planar *)source->state)->semiplanar)
        return metric_target_get(target, format, picture, error);
    format.layout = METRIC_LAYOUT_444;
    return metric_pictures_allocate(&format, METRIC_PLANES_ALL, picture, error);
}

static metric_status advance(struct source *source, const struct target *target,
                             struct pending_frame *pending, metric_error *error)
{
    struct planar *planar = source->state;
    TRY(read_marker(source, error));
    *pending = (struct pending_frame){.position = source->stream.position, .seconds = -1};
    if (target && !source->stream.seekable)
        TRY(get_picture(source, target, &pending->picture, error));
    if (!read_in_order(source, pending->picture)) {
        metric_picture_unref(&pending->picture);
        return end_inside_frame(source, error);
    }
    planar->frames++;
    return METRIC_OK;
}

// Moves rows that were read back to back to where the stride puts them.
static void spread_rows(const struct metric_plane *plane, size_t row_bytes, size_t rows)
{
    for (size_t y = rows - 1; y > 0 && (size_t)plane->stride != row_bytes; y--)
        memmove(row_of(plane, (uint32_t)y), (uint8_t *)plane->data + y * row_bytes, row_bytes);
}

// Turns 4:1:1 chroma into 4:2:2, in place.
static void double_columns(const struct metric_format *format, const struct metric_plane *plane)
{
    const size_t bytes = sample_bytes(format);
    for (uint32_t y = 0; y < format->height; y++) {
        uint8_t *row = row_of(plane, y);
        for (size_t x = (format->width + 1) / 2 - 1; x > 0; x--)
            memcpy(row + x * bytes, row + x / 2 * bytes, bytes);
    }
}

// Replaces the picture that holds a semiplanar frame with a planar one.
static metric_status split_chroma(const struct source *source, const struct target *target,
                                  metric_picture **picture, metric_error *error)
{
    const struct metric_format *format = &source->input.format;
    const bool same_layout = metric_target_adapt(target, *format).layout == format->layout;
    metric_picture *stored = *picture, *view = NULL;
    *picture = NULL;
    metric_status status = metric_picture_wrap_semiplanar(format, metric_picture_planes(stored),
                                                          NULL, NULL, &view, error);
    if (status == METRIC_OK)
        status = metric_target_get(same_layout ? target : &all_planes, *format, picture, error);
    if (status == METRIC_OK)
        status = metric_picture_copy(view, *picture, error);
    metric_picture_unref(&view);
    metric_picture_unref(&stored);
    return status;
}

static metric_status complete(struct source *source, const struct target *target,
                              struct pending_frame *pending, void **workspace, metric_error *error)
{
    (void)workspace;
    const struct planar *planar = source->state;
    const struct metric_format *format = &source->input.format;
    if (source->stream.seekable)
        TRY(get_picture(source, target, &pending->picture, error));
    uint64_t position = pending->position;
    for (int p = 0; p < 3; p++) {
        const struct metric_plane *plane = &metric_picture_planes(pending->picture)[p];
        const size_t size = planar->row_bytes[p] * planar->rows[p];
        position += size;
        if (!plane->data || !size)
            continue;
        if (source->stream.seekable)
            TRY(metric_stream_read_at(&source->stream, plane->data, size, position - size, error));
        spread_rows(plane, planar->row_bytes[p], planar->rows[p]);
        if (p && planar->quarter_chroma)
            double_columns(format, plane);
    }
    if (planar->semiplanar)
        return split_chroma(source, target, &pending->picture, error);
    return suspect_short_rows(source, metric_pictures_check_depth(pending->picture, error), error);
}

static bool has_bare_marker(const struct stream *stream, uint64_t position)
{
    char line[sizeof marker];
    return metric_stream_read_at(stream, line, sizeof line, position, NULL) == METRIC_OK &&
           !memcmp(line, "FRAME\n", sizeof line);
}

static metric_status seek(struct source *source, uint64_t frame, uint64_t *reached,
                          metric_error *error)
{
    (void)error;
    struct planar *planar = source->state;
    struct stream *stream = &source->stream;
    const uint64_t first = stream->position,
                   stride = planar->frame_bytes + (planar->y4m ? sizeof marker : 0);
    frame = MIN(frame, MAX(source->frames, 1) - 1);
    const uint64_t position = first + frame * stride;
    // A marker can carry parameters of any length. If one does, the reader has to
    // walk from frame to frame.
    const bool regular =
        !planar->y4m || ((stream->size - first) % stride == 0 && has_bare_marker(stream, first) &&
                         has_bare_marker(stream, position));
    *reached = planar->frames = regular ? frame : 0;
    metric_stream_seek(stream, regular ? position : first);
    return METRIC_OK;
}

static void close_planar(struct source *source)
{
    free(source->state);
}

static metric_status read_header(struct source *source, struct y4m_header *header,
                                 metric_error *error)
{
    const uint8_t *bytes;
    const size_t length = peek_line(&source->stream, strlen(Y4M_MAGIC), &bytes);
    TRY(metric_stream_check(&source->stream, error));
    if (!length)
        return FAIL(error, METRIC_ERR_INPUT, "its Y4M header has no end");
    if (length == TOO_LONG)
        return FAIL(error, METRIC_ERR_INPUT, "its Y4M header is over the limit of %d bytes",
                    MAX_LINE_BYTES);
    char *line;
    TRY(ALLOCATE(line, length, error));
    memcpy(line, bytes, length - 1);
    metric_stream_read(&source->stream, NULL, length);
    const metric_status status = metric_y4m_parse_header(line, header, error);
    free(line);
    return status;
}

metric_status metric_planar_start(struct source *source, const struct metric_format *raw,
                                  metric_error *error)
{
    static const struct source_ops ops = {advance, complete, NULL, NULL, seek, NULL, close_planar};
    struct y4m_header header = {0};
    if (raw)
        header.format = *raw;
    TRY(raw ? metric_pictures_check_size(raw->width, raw->height, error)
            : read_header(source, &header, error));
    struct planar *planar;
    TRY(ALLOCATE(planar, 1, error));
    planar->y4m = !raw;
    planar->semiplanar = raw && source->reading.semiplanar;
    planar->quarter_chroma = header.quarter_chroma;
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(&header.format, p, &width, &height);
        width = p && header.quarter_chroma ? (width + 1) / 2 : width;
        width = p && planar->semiplanar ? (p == 1 ? 2 * width : 0) : width;
        planar->row_bytes[p] = width * sample_bytes(&header.format);
        planar->rows[p] = height;
        planar->frame_bytes += planar->row_bytes[p] * height * (!p && header.alpha ? 2 : 1);
    }
    source->input.codec = raw ? "raw" : "y4m";
    source->input.format = header.format;
    source->input.colour.range = header.range;
    source->input.frame_rate = header.frame_rate;
    source->input.pixel_aspect = header.pixel_aspect;
    source->input.interlaced = header.scan && strchr("tbm", header.scan);
    source->bottom_field_first = header.scan == 'b';
    const uint64_t size = source->stream.size - MIN(source->stream.size, source->stream.position);
    source->frames = size / (planar->frame_bytes + (raw ? 0 : sizeof marker));
    source->ops = &ops;
    source->state = planar;
    // A damaged header can claim a huge size, so this is checked before any picture is allocated.
    if (!source->stream.seekable || source->frames)
        return METRIC_OK;
    return FAIL(error, METRIC_ERR_FORMAT,
                "it has no whole frames: one of %ux%u takes %zu bytes, and there are %" PRIu64 "%s",
                header.format.width, header.format.height, planar->frame_bytes, size,
                raw ? "; it is truncated, or -w, -h, -p or -b is wrong" : "");
}
