// Tells Y4M, raw and compressed input apart.
#include "media/source.h"

#include "media/ascii.h"
#include "media/playlist.h"
#include "media/y4m.h"
#include "result/names.h"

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

#if !HAVE_LIBAV
metric_status metric_hardware_open(const struct hardware_params *params, struct hardware **opened,
                                   metric_error *error)
{
    (void)params;
    *opened = NULL;
    return FAIL(error, METRIC_ERR_NO_DEVICE, "this build has no libav");
}

void metric_hardware_close(struct hardware **hardware)
{
    (void)hardware;
}
#endif

metric_status metric_source_open(struct source *source, const char *path, const struct log *log,
                                 const struct cancel *cancel, metric_error *error)
{
    *source = (struct source){
        .input = {.size = sizeof source->input, .path = path, .name = input_name(path)},
        .log = log};
    struct segments *images = NULL;
    metric_status status = metric_segments_find_numbered(path, &images, error);
    if (status == METRIC_OK)
        status =
            metric_stream_open(&source->stream, images ? images->all[0].path : path, cancel, error);
    if (status == METRIC_OK && images)
        metric_stream_use_segments(&source->stream, images);
    else
        metric_segments_destroy(&images);
    return status;
}

void metric_source_open_memory(struct source *source, const struct metric_image *image,
                               const struct log *log)
{
    *source = (struct source){
        .input = {.size = sizeof source->input, .path = image->name, .name = image->name},
        .stream = {.seekable = true},
        .memory = image,
        .log = log};
}

metric_status metric_reading_choose(const struct reading *reading, uint32_t count, uint32_t best,
                                    uint32_t *chosen, metric_error *error)
{
    if (!count)
        return FAIL(error, METRIC_ERR_INPUT, "it has no video stream");
    // One number serves all the encodes, or all the files, and some of them may have one stream.
    *chosen = reading->stream && count > 1 ? reading->stream - 1 : best;
    if (*chosen >= count)
        return FAIL(error, METRIC_ERR_INPUT, "it has no video stream %u, only 0 to %u", *chosen,
                    count - 1);
    return METRIC_OK;
}

void metric_source_announce_stream(const struct source *source, uint32_t count, uint32_t chosen)
{
    if (count > 1)
        metric_warn(source->log, "%s has %u video streams, and stream %u is scored%s",
                    source->input.name, count, chosen,
                    source->reading.stream ? "" : "; --stream chooses another, from 0");
    else if (source->reading.stream > 1)
        metric_warn(source->log, "%s has only one video stream, so --stream does not apply to it",
                    source->input.name);
}

// Looks for signatures and extensions that raw video would not have by chance. A demuxer's guess is
// not enough, because a flat grey picture is also a valid transport stream.
static bool is_surely_compressed(const char *path, const uint8_t *head, size_t size)
{
    static const struct {
        size_t at, length;
        const char *bytes;
    } signatures[] = {
        {4, 4, "ftyp"},
        {0, 4, "\x1a\x45\xdf\xa3"},
        {8, 4, "AVI "},
        {8, 4, "WEBP"},
        {0, 4, "DKIF"},
        {0, 4, "\x89PNG"},
        {0, 7, "nut/mul"},
        {6, 4, "JFIF"},
        {0, 4, "FLV\x01"},
        {0, 6, "OggS\0\x02"},
        {0, 6, "\x06\x0e\x2b\x34\x02\x05"}, // MXF.
        {0, 6, "\x30\x26\xb2\x75\x8e\x66"}, // ASF.
        {0, 6, "\x47\x40\x11\x10\0\x42"},   // A transport stream's service table.
        {0, 7, "\x47\x40\0\x10\0\0\xb0"},   // Its table of programs.
        {4, 6, "\x47\x40\x11\x10\0\x42"},   // The same two in M2TS, here and below.
        {4, 7, "\x47\x40\0\x10\0\0\xb0"},
        {0, 7, "\0\0\x01\xba\x44\0\x04"},   // A program stream of MPEG-2.
        {0, 7, "\0\0\x01\xba\x21\0\x01"},   // One of MPEG-1.
        {0, 7, "\0\0\0\x01\x40\x01\x0c"},   // HEVC's video parameter set.
        {0, 8, "\0\0\0\x01\x46\x01\x10\0"}, // Its access unit delimiter.
        {0, 8, "\0\0\0\x01\x09\x10\0\0"},   // H.264's delimiters.
        {0, 8, "\0\0\0\x01\x09\xf0\0\0"},
    };
    static const char *const extensions[] = {
        ".264",  ".265",  ".266",  ".av1",  ".bmp",  ".flv",  ".gif", ".h264",
        ".h265", ".hevc", ".jpeg", ".jpg",  ".m2ts", ".m2v",  ".mov", ".mp4",
        ".mpg",  ".mts",  ".mxf",  ".obu",  ".tif",  ".tiff", ".ts",  ".wmv",
        ".dpx",  ".exr",  ".tga",  ".m3u8", ".mpd",  ".vob",  ".m2t", ".mpeg"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const size_t length = signatures[i].length;
        if (size >= signatures[i].at + length &&
            !memcmp(head + signatures[i].at, signatures[i].bytes, length))
            return true;
    }
    // H.264's sequence parameter set goes on with a profile.
    static const uint8_t parameter_set[] = {0, 0, 0, 1, 0x67},
                         profiles[] = {66, 77, 100, 110, 122, 244};
    if (size > sizeof parameter_set && !memcmp(head, parameter_set, sizeof parameter_set) &&
        memchr(profiles, head[sizeof parameter_set], sizeof profiles))
        return true;
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++) {
        if (equals_in_any_case(extension, extensions[i]))
            return true;
    }
    return false;
}

metric_status metric_source_start(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error)
{
#if HAVE_LIBAV
    if (source->memory)
        return metric_memory_image_start(source, error);
#else
    if (source->memory)
        return FAIL(error, METRIC_ERR_INPUT, "this build has no libav to convert RGB");
#endif
    TRY(metric_playlist_follow(source, error));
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

metric_status metric_source_probe(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error)
{
    if (!source->reading.filter)
        return metric_source_start(source, raw, threads, error);
#if HAVE_LIBAV
    return metric_filter_start(source, raw, threads, error);
#else
    return FAIL(error, METRIC_ERR_INPUT, "this build has no libav to run a filter");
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
