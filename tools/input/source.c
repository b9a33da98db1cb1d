// Tells Y4M, raw and compressed input apart.
#include "input/source.h"

#include "input/y4m.h"

#include <string.h>

const char *const range_names[] = {"unknown", "limited", "full", NULL};

bool check_picture_size(long long width, long long height, metric_error *error)
{
    if (width < 1 || height < 1 || width > METRIC_MAX_SIDE || height > METRIC_MAX_SIDE)
        return FAIL(error, "its picture size %lldx%lld is outside 1 to %d a side", width, height,
                    METRIC_MAX_SIDE);
    return true;
}

// Signs too strong for raw samples to show by chance. A demuxer's guess is not: a flat grey
// picture is a perfect transport stream.
static bool is_surely_compressed(const char *path, const uint8_t *head, size_t size)
{
    static const struct {
        size_t at;
        const char *bytes;
    } signs[] = {{4, "ftyp"}, {0, "\x1a\x45\xdf\xa3"}, {8, "AVI "},    {8, "WEBP"},
                 {0, "DKIF"}, {0, "\x89PNG"},          {0, "nut/mul"}, {6, "JFIF"}};
    static const char *const extensions[] = {".264",  ".265",  ".266",  ".av1",  ".bmp",  ".flv",
                                             ".gif",  ".h264", ".h265", ".hevc", ".jpeg", ".jpg",
                                             ".m2ts", ".m2v",  ".mov",  ".mp4",  ".mpg",  ".mts",
                                             ".mxf",  ".obu",  ".tif",  ".tiff", ".ts",   ".wmv"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const size_t length = strlen(signs[i].bytes);
        if (size >= signs[i].at + length && !memcmp(head + signs[i].at, signs[i].bytes, length))
            return true;
    }
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++) {
        if (!strcasecmp(extension, extensions[i]))
            return true;
    }
    return false;
}

bool source_start(struct source *source, const struct metric_format *raw, uint32_t threads,
                  metric_error *error)
{
    const uint8_t *head;
    const size_t size = stream_peek(&source->stream, 12, &head);
    if (source->stream.failure)
        return FAIL(error, "cannot read it: %s", strerror(source->stream.failure));
    if (!size)
        return FAIL(error, "it is empty");
    if (size >= strlen(Y4M_MAGIC) && !memcmp(head, Y4M_MAGIC, strlen(Y4M_MAGIC)))
        return planar_start(source, NULL, error);
    if (raw && !is_surely_compressed(source->path, head, size))
        return planar_start(source, raw, error);
#if HAVE_LIBAV
    return decoder_start(source, threads, error);
#else
    (void)threads;
    return FAIL(error, "it is not Y4M, and this build has no libav to read compressed video or a "
                       "container. Raw video needs -w, -h, -p and -b");
#endif
}

void source_close(struct source *source)
{
    if (source->ops)
        source->ops->close(source);
    stream_close(&source->stream);
}
