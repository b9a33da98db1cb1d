#include "media/demuxer.h"

#include "media/boxes.h"
#include "media/film_grain.h"
#include "media/tiles.h"

#include <libavutil/avstring.h>

enum {
    IO_BYTES = 1 << 16
};

// Of numbered images libav sees only the first, from which it learns their format.
static uint64_t visible_size(const struct stream *stream)
{
    const struct segments *segments = stream->segments;
    return segments && segments->are_images ? segments->all[0].range.size : stream->size;
}

static int read_bytes(void *context, uint8_t *to, int size)
{
    struct stream *stream = context;
    if (stream->segments)
        size = (int)MIN((uint64_t)size,
                        visible_size(stream) - MIN(stream->position, visible_size(stream)));
    const size_t got = metric_stream_read(stream, to, (size_t)size);
    return got ? (int)got : stream->failure ? AVERROR(stream->failure) : AVERROR_EOF;
}

static int64_t seek_bytes(void *context, int64_t offset, int whence)
{
    struct stream *stream = context;
    whence &= ~AVSEEK_FORCE;
    if (whence == AVSEEK_SIZE)
        return (int64_t)visible_size(stream);
    const uint64_t base = whence == SEEK_END   ? visible_size(stream)
                          : whence == SEEK_CUR ? stream->position
                                               : 0;
    // A damaged index can point anywhere, and the system refuses a read that ends past INT64_MAX.
    if (__builtin_add_overflow(offset, base, &offset) || offset < 0 || offset > INT64_MAX / 2)
        return AVERROR(EINVAL);
    metric_stream_seek(stream, (uint64_t)offset);
    return offset;
}

// Whether libav had to read past frames to reach an MP4's index. A pipe cannot give them again.
static bool index_came_late(const struct demuxer *demuxer)
{
    const int64_t oldest = avio_tell(demuxer->io) - (demuxer->io->buf_ptr - demuxer->io->buffer);
    for (unsigned i = 0; !demuxer->bytes->seekable && i < demuxer->container->nb_streams; i++) {
        AVStream *stream = demuxer->container->streams[i];
        const AVIndexEntry *first = avformat_index_get_entry(stream, 0);
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && first && first->pos < oldest)
            return demuxer_is(demuxer, "mp4");
    }
    return false;
}

// These are the ffmpeg command's preferences: a stream that has packets, then the most pixels, with
// a bonus for the default stream. Cover art comes last.
static int64_t rank_video(const AVStream *stream)
{
    if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return 0;
    return 1 + (int64_t)stream->codecpar->width * stream->codecpar->height +
           (stream->event_flags & AVSTREAM_EVENT_FLAG_NEW_PACKETS ? 100000000 : 0) +
           (stream->disposition & AV_DISPOSITION_DEFAULT ? 5000000 : 0);
}

static AVStream *nth_video(const AVFormatContext *container, uint32_t number)
{
    for (unsigned i = 0; i < container->nb_streams; i++) {
        if (container->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !number--)
            return container->streams[i];
    }
    return NULL;
}

static metric_status choose_video(struct demuxer *demuxer, metric_error *error)
{
    const AVFormatContext *container = demuxer->container;
    const struct reading *reading = demuxer->reading;
    uint32_t count = 0, first = 0; // The first that is no cover art.
    for (const AVStream *stream; (stream = nth_video(container, count)); count++) {
        if (rank_video(stream) > rank_video(nth_video(container, demuxer->best_video)))
            demuxer->best_video = count;
        first = rank_video(nth_video(container, first)) || !rank_video(stream) ? first : count;
    }
    demuxer->video_count = count;
    // Among a playlist's segments the choice has been made already.
    TRY(metric_reading_choose(demuxer->bytes->segments ? &(struct reading){0} : reading, count,
                              reading->as_stored ? first : demuxer->best_video,
                              &demuxer->video_number, error));
    AVStream *tile =
        reading->stream || !demuxer->bytes->seekable ? NULL : metric_tiles_first(container);
    demuxer->tiled = tile;
    demuxer->video = tile ? tile : nth_video(container, demuxer->video_number);
    for (unsigned i = 0; i < container->nb_streams; i++)
        container->streams[i]->discard =
            container->streams[i] == demuxer->video ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    return METRIC_OK;
}

// A container has no field for a log offset, but its class can name any int in it as one.
// max_ts_probe serves: it is 50, which is enough to hide every message, and libav never changes it.
static void quieten_container(struct demuxer *demuxer)
{
    demuxer->quiet_class = *demuxer->container->av_class;
    demuxer->quiet_class.version =
        LIBAVUTIL_VERSION_INT; // The copy has only the fields that we know.
    demuxer->quiet_class.log_level_offset_offset = offsetof(AVFormatContext, max_ts_probe);
    demuxer->container->av_class = &demuxer->quiet_class;
}

// libav opens decoders of its own to learn about the streams, and they must be quiet too.
static int find_stream_info(AVFormatContext *container)
{
    const unsigned count = container->nb_streams;
    AVDictionary **options = av_calloc(MAX(count, 1), sizeof(AVDictionary *));
    int result = options ? 0 : AVERROR(ENOMEM);
    for (unsigned i = 0; result >= 0 && i < count; i++)
        result = av_dict_set_int(&options[i], "log_level_offset", QUIET_LOG_OFFSET, 0);
    if (result >= 0)
        result = avformat_find_stream_info(container, options);
    for (unsigned i = 0; options && i < count; i++)
        av_dict_free(&options[i]);
    av_free(options);
    return result;
}

static bool allocate_contexts(struct demuxer *demuxer)
{
    uint8_t *buffer = av_malloc(IO_BYTES);
    if (buffer)
        demuxer->io = avio_alloc_context(buffer, IO_BYTES, 0, demuxer->bytes, read_bytes, NULL,
                                         demuxer->bytes->seekable ? seek_bytes : NULL);
    if (!demuxer->io)
        av_free(buffer);
    demuxer->packet = av_packet_alloc();
    demuxer->container = avformat_alloc_context();
    if (!demuxer->io || !demuxer->packet || !demuxer->container)
        return false;
    quieten_container(demuxer);
    // A playlist must not make us open other files or addresses.
    demuxer->container->protocol_whitelist = av_strdup("none");
    return demuxer->container->protocol_whitelist;
}

// An older libav takes the description of a grid for a picture, and finds no format in it.
static bool has_unreadable_tiles(const struct demuxer *demuxer, const AVInputFormat *format)
{
    const AVStream *video = demuxer->container ? nth_video(demuxer->container, 0) : NULL;
    return LIBAVFORMAT_VERSION_MAJOR < 61 && strstr(format->name, "mp4") &&
           demuxer->bytes->seekable && (!video || video->codecpar->format < 0) &&
           metric_boxes_search(demuxer->bytes, 0, 0).tiled;
}

// Targa and a few other image formats have no signature. They go by their extension, for which
// this makes a harmless name. It returns NULL for any other file.
static const AVInputFormat *find_by_extension(const struct stream *bytes, char *name, size_t size)
{
    const char *extension = strrchr(metric_path_name(bytes->path), '.');
    if (!extension || !bytes->seekable || strchr(extension, '%'))
        return NULL;
    snprintf(name, size, "image%s", extension);
    uint8_t nothing[1 + AVPROBE_PADDING_SIZE] = {0};
    const AVInputFormat *format =
        av_probe_input_format(&(AVProbeData){.filename = name, .buf = nothing, .buf_size = 1}, 1);
    // libav counts raw planes among its images, but their size is unknown.
    return format && !strcmp(format->name, "image2") && !av_match_ext(name, "y,raw") ? format
                                                                                     : NULL;
}

// Otherwise libav sees our bytes and no name, so a name is never taken for a protocol or a pattern.
static metric_status find_format(struct demuxer *demuxer, const AVInputFormat **format, char *name,
                                 size_t size, metric_error *error)
{
    const int score = av_probe_input_buffer2(demuxer->io, format, "", demuxer->container, 0, 0);
    if (score == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    TRY(metric_stream_check(demuxer->bytes, error));
    if (score <= AVPROBE_SCORE_RETRY && !(*format = find_by_extension(demuxer->bytes, name, size)))
        return FAIL(error, METRIC_ERR_INPUT,
                    "its format is not recognised. Raw video needs -w, -h, -p and -b");
    if (av_match_name((*format)->name, "concat,dash,hls,imf"))
        return FAIL(error, METRIC_ERR_INPUT,
                    "it refers to other files, which only an HLS or DASH playlist may do, and "
                    "not from within a segment");
    return METRIC_OK;
}

metric_status metric_demuxer_open(struct demuxer *demuxer, struct stream *bytes,
                                  const struct reading *reading, metric_error *error)
{
    *demuxer = (struct demuxer){.bytes = bytes, .reading = reading};
    if (!allocate_contexts(demuxer))
        return FAIL_MEMORY(error);
    const AVInputFormat *format = NULL;
    char name[16] = "";
    TRY(find_format(demuxer, &format, name, sizeof name, error));
    demuxer->container->pb = demuxer->io;
    int result = avformat_open_input(&demuxer->container, name, format, NULL);
    if (result >= 0 && index_came_late(demuxer))
        return FAIL(error, METRIC_ERR_INPUT,
                    "an MP4 with its index at the end cannot be read from a pipe. Name the "
                    "file, or write it with -movflags +faststart");
    if (result >= 0)
        result = find_stream_info(demuxer->container);
    TRY(metric_stream_check(bytes, error));
    if (result != AVERROR(ENOMEM) && has_unreadable_tiles(demuxer, format))
        return FAIL(error, METRIC_ERR_INPUT,
                    "it is a grid of tiles, which needs the libav of FFmpeg 7 or later; convert it "
                    "to PNG first");
    if (result < 0)
        return FAIL(error, status_of_libav(result),
                    "this %s file is damaged or incomplete, or refers to other files: %s",
                    format->long_name ? format->long_name : format->name, av_err2str(result));
    if (demuxer_reads_numbered_images(demuxer) && !demuxer_is_for_images(demuxer))
        return FAIL(error, METRIC_ERR_INPUT, "numbered files must be still images, not %s",
                    format->long_name ? format->long_name : format->name);
    return choose_video(demuxer, error);
}

// Each of the numbered images is one packet. It has no position, so nothing seeks to it.
static metric_status read_image(struct demuxer *demuxer, metric_error *error)
{
    const struct segments *images = demuxer->bytes->segments;
    AVPacket *packet = demuxer->packet;
    av_packet_unref(packet);
    if (demuxer->packets_read == images->count)
        return METRIC_END;
    const struct segment *image = &images->all[demuxer->packets_read];
    if (image->range.size > INT_MAX / 2 || av_new_packet(packet, (int)image->range.size) < 0)
        return FAIL_MEMORY(error);
    packet->pts = packet->dts = (int64_t)demuxer->packets_read;
    packet->duration = 1;
    packet->flags = AV_PKT_FLAG_KEY;
    packet->stream_index = demuxer->video->index;
    TRY(in_context(
        metric_stream_read_at(demuxer->bytes, packet->data, image->range.size, image->start, error),
        image->path, error));
    // libav fills in the rest of a JPEG that is cut off, and says nothing.
    demuxer->damaged = demuxer->video->codecpar->codec_id == AV_CODEC_ID_MJPEG &&
                       metric_jpeg_inspect(packet->data, (size_t)packet->size).is_cut_off;
    return METRIC_OK;
}

static metric_status read_from_container(struct demuxer *demuxer, metric_error *error)
{
    AVPacket *packet = demuxer->packet;
    int result;
    // Some demuxers ask to be called again after bytes that gave no packet. An empty packet would
    // drain the decoder.
    for (bool again = true; again;) {
        const int64_t before = avio_tell(demuxer->io);
        av_packet_unref(packet);
        result = av_read_frame(demuxer->container, packet);
        again = result < 0 ? result == AVERROR(EAGAIN) && avio_tell(demuxer->io) > before
                           : packet->stream_index != demuxer->video->index || !packet->size;
    }
    TRY(metric_stream_check(demuxer->bytes, error));
    if (result == AVERROR(ENOMEM))
        return FAIL(error, METRIC_ERR_MEMORY, "cannot read it: %s", strerror(ENOMEM));
    demuxer->reconfigured |=
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) != NULL;
    demuxer->damaged = result < 0 ? result != AVERROR_EOF : packet->flags & AV_PKT_FLAG_CORRUPT;
    return result < 0 ? METRIC_END : METRIC_OK;
}

static void inspect_first_packet(struct demuxer *demuxer)
{
    const AVCodecParameters *video = demuxer->video->codecpar;
    const AVPacket *packet = demuxer->packet;
    const enum AVCodecID codec = video->codec_id;
    if (codec == AV_CODEC_ID_APNG)
        metric_image_tags_read(video->extradata, (size_t)video->extradata_size, &demuxer->tags);
    if (codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_WEBP)
        metric_image_tags_read(packet->data, (size_t)packet->size, &demuxer->tags);
    demuxer->has_film_grain =
        codec == AV_CODEC_ID_AV1 && metric_av1_has_film_grain(packet->data, (size_t)packet->size);
    // A motion photo has no mark that all makers share, so the name has to tell.
    if (codec == AV_CODEC_ID_MJPEG && demuxer_is_for_images(demuxer) &&
        !demuxer_reads_numbered_images(demuxer))
        demuxer->is_one_photo =
            (demuxer->bytes->seekable && av_match_ext(demuxer->bytes->path, "jpg,jpeg")) ||
            metric_jpeg_inspect(packet->data, (size_t)packet->size).has_attachments;
}

// libav makes a packet of any bytes that follow a PNG, which neither begin nor end as one does.
static bool is_trailer_of_png(const struct demuxer *demuxer)
{
    const AVPacket *packet = demuxer->packet;
    if (demuxer->packets_read != 1 || !demuxer_is(demuxer, "png_pipe") ||
        demuxer_reads_numbered_images(demuxer))
        return false;
    return packet->size < 8 || (memcmp(packet->data, "\x89PNG", 4) != 0 &&
                                memcmp(packet->data + packet->size - 8, "IEND", 4) != 0);
}

metric_status metric_demuxer_read(struct demuxer *demuxer, metric_error *error)
{
    if (demuxer->is_one_photo)
        return METRIC_END;
    TRY(demuxer_reads_numbered_images(demuxer) ? read_image(demuxer, error)
                                               : read_from_container(demuxer, error));
    if (is_trailer_of_png(demuxer))
        return METRIC_END;
    if (!demuxer->packets_read++)
        inspect_first_packet(demuxer);
    return METRIC_OK;
}

void metric_demuxer_close(struct demuxer *demuxer)
{
    av_packet_free(&demuxer->packet);
    avformat_close_input(&demuxer->container);
    if (demuxer->io)
        av_freep(&demuxer->io->buffer);
    avio_context_free(&demuxer->io);
}
