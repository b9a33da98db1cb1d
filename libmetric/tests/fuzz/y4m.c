// A Y4M stream, which must give the same frames from a file as from a pipe; then a seek in it.
#include "fuzz.h"
#include "media/source.h"

#include <unistd.h>
#include <zlib.h>

enum {
    PIPE_BYTES = 1 << 16,
    MAX_READ_SAMPLES = 1 << 18 // Larger frames cannot be whole, so they are only skipped.
};

struct digest {
    uint64_t frames, checksum;
    bool failed;
};

static void add_picture(struct digest *digest, const metric_picture *picture)
{
    const struct metric_format *format = metric_picture_format(picture);
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane *plane = &metric_picture_planes(picture)[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        for (uint32_t y = 0; plane->data && y < height; y++)
            digest->checksum =
                crc32_z(digest->checksum, row_of(plane, y), width * sample_bytes(format));
    }
    digest->frames++;
}

static bool read_frames(struct source *source, struct digest *digest, metric_error *error)
{
    const struct metric_format *format = &source->input.format;
    const struct target target = {
        .format = *format,
        .planes = format->layout == METRIC_LAYOUT_400 ? METRIC_PLANE_Y : METRIC_PLANES_ALL};
    const bool skip = format->width * format->height > MAX_READ_SAMPLES;
    struct pending_frame pending;
    metric_status status;
    while ((status = source->ops->advance(source, skip ? NULL : &target, &pending, error)) ==
           METRIC_OK) {
        REQUIRE(!skip);
        const bool whole =
            source->ops->complete(source, &target, &pending, &(void *){NULL}, error) == METRIC_OK;
        if (whole)
            add_picture(digest, pending.picture);
        metric_picture_unref(&pending.picture);
        if (!whole)
            return false;
    }
    return status == METRIC_END;
}

static struct digest read_clip(const char *path, uint64_t first)
{
    struct digest digest = {0};
    const struct log log = {0};
    struct source source;
    metric_error error = {""};
    REQUIRE(metric_source_open(&source, path, &log, NULL, &error) == METRIC_OK);
    uint64_t reached = 0;
    digest.failed = metric_source_probe(&source, NULL, 1, &error) != METRIC_OK ||
                    (first && source.ops->seek(&source, first, &reached, &error) != METRIC_OK) ||
                    !read_frames(&source, &digest, &error);
    REQUIRE(reached <= first);
    REQUIRE(!digest.failed || error.message[0]);
    // A run refuses a clip without frames; a file tells that sooner than a pipe.
    digest.failed |= !digest.frames;
    metric_source_close(&source);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > PIPE_BYTES)
        return 0;
    int ends[2];
    REQUIRE(!pipe(ends) && write(ends[1], data, size) == (ssize_t)size);
    REQUIRE(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO && !close(ends[0]) && !close(ends[1]));
    const char *path = fuzz_file(data, size);
    const struct digest piped = read_clip("-", 0), stored = read_clip(path, 0);
    REQUIRE(piped.frames == stored.frames && piped.checksum == stored.checksum &&
            piped.failed == stored.failed);
    read_clip(path, 2);
    return 0;
}
