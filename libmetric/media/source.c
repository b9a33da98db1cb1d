// Tells Y4M, raw and compressed input apart.
#include "media/source.h"

#include "media/ascii.h"
#include "media/y4m.h"

#include <metric/files.h>

#include <string.h>

#if HAVE_LIBAV
#include "media/unpack.h"

#include <libavutil/log.h>
#endif

void metric_files_silence_libav(void)
{
#if HAVE_LIBAV
    av_log_set_level(AV_LOG_QUIET);
#endif
}

metric_status metric_source_open(struct source *source, const char *path, const struct log *log,
                                 const struct cancel *cancel, metric_error *error)
{
    *source = (struct source){.input = {.size = sizeof source->input,
                                        .path = path,
                                        .name = strcmp(path, "-") != 0 ? path : "standard input"},
                              .log = log};
    return metric_stream_open(&source->stream, path, cancel, error);
}

// Looks for signatures and extensions that raw video would not have by chance. A demuxer's guess is
// not enough, because a flat grey picture is also a valid transport stream.
static bool is_surely_compressed(const char *path, const uint8_t *head, size_t size)
{
    static const struct {
        size_t at;
        const char *bytes;
    } signatures[] = {{4, "ftyp"}, {0, "\x1a\x45\xdf\xa3"}, {8, "AVI "},    {8, "WEBP"},
                      {0, "DKIF"}, {0, "\x89PNG"},          {0, "nut/mul"}, {6, "JFIF"}};
    static const char *const extensions[] = {".264",  ".265",  ".266",  ".av1",  ".bmp",  ".flv",
                                             ".gif",  ".h264", ".h265", ".hevc", ".jpeg", ".jpg",
                                             ".m2ts", ".m2v",  ".mov",  ".mp4",  ".mpg",  ".mts",
                                             ".mxf",  ".obu",  ".tif",  ".tiff", ".ts",   ".wmv"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const size_t length = strlen(signatures[i].bytes);
        if (size >= signatures[i].at + length &&
            !memcmp(head + signatures[i].at, signatures[i].bytes, length))
            return true;
    }
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++) {
        if (equals_in_any_case(extension, extensions[i]))
            return true;
    }
    return false;
}

metric_status metric_source_probe(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error)
{
    const uint8_t *head;
    const size_t size = metric_stream_peek(&source->stream, 12, &head);
    TRY(metric_stream_check(&source->stream, error));
    if (!size)
        return FAIL(error, METRIC_ERR_INPUT, "it is empty");
    if (size >= strlen(Y4M_MAGIC) && !memcmp(head, Y4M_MAGIC, strlen(Y4M_MAGIC)))
        return metric_planar_start(source, NULL, error);
    if (raw && !is_surely_compressed(source->input.name, head, size))
        return metric_planar_start(source, raw, error);
#if HAVE_LIBAV
    return metric_decoder_start(source, threads, error);
#else
    (void)threads;
    return FAIL(error, METRIC_ERR_INPUT,
                "it is not Y4M, and this build has no libav to read compressed video or a "
                "container. Raw video needs -w, -h, -p and -b");
#endif
}

metric_status metric_source_measure(struct source *source, metric_error *error)
{
    return source->ops->measure ? source->ops->measure(source, error) : METRIC_OK;
}

void metric_source_close(struct source *source)
{
    if (source->ops)
        source->ops->close(source);
    source->ops = NULL;
#if HAVE_LIBAV
    metric_unpack_free(&source->unpacking);
#endif
    metric_stream_close(&source->stream);
}
