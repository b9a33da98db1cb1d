#include "media/demuxer.h"

enum {
    IO_BYTES = 1 << 16
};

static int read_bytes(void *context, uint8_t *to, int size)
{
    struct stream *stream = context;
    const size_t got = metric_stream_read(stream, to, (size_t)size);
    return got ? (int)got : stream->failure ? AVERROR(stream->failure) : AVERROR_EOF;
}

static int64_t seek_bytes(void *context, int64_t offset, int whence)
{
    struct stream *stream = context;
    whence &= ~AVSEEK_FORCE;
    if (whence == AVSEEK_SIZE)
        return (int64_t)stream->size;
    const uint64_t base = whence == SEEK_END   ? stream->size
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

// Picks the first video stream. Cover art is taken only if there is no other.
static metric_status choose_video(struct demuxer *demuxer, metric_error *error)
{
    for (unsigned i = 0; i < demuxer->container->nb_streams; i++) {
        AVStream *stream = demuxer->container->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            (!demuxer->video || demuxer->video->disposition & AV_DISPOSITION_ATTACHED_PIC))
            demuxer->video = stream;
    }
    if (!demuxer->video)
        return FAIL(error, METRIC_ERR_INPUT, "it has no video stream");
    demuxer->video->discard = AVDISCARD_DEFAULT;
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

// libav sees our bytes and no name, so a name is never taken for a protocol or a pattern.
metric_status metric_demuxer_open(struct demuxer *demuxer, struct stream *bytes,
                                  const struct reading *reading, metric_error *error)
{
    *demuxer = (struct demuxer){.bytes = bytes, .reading = reading};
    if (!allocate_contexts(demuxer))
        return FAIL_MEMORY(error);
    const AVInputFormat *format = NULL;
    const int score = av_probe_input_buffer2(demuxer->io, &format, "", demuxer->container, 0, 0);
    if (score == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (score <= AVPROBE_SCORE_RETRY) {
        TRY(metric_stream_check(bytes, error));
        return FAIL(error, METRIC_ERR_INPUT,
                    "its format is not recognised. Raw video needs -w, -h, -p and -b");
    }
    demuxer->container->pb = demuxer->io;
    int result = avformat_open_input(&demuxer->container, "", format, NULL);
    if (result >= 0 && index_came_late(demuxer))
        return FAIL(error, METRIC_ERR_INPUT,
                    "an MP4 with its index at the end cannot be read from a pipe. Name the "
                    "file, or write it with -movflags +faststart");
    if (result >= 0)
        result = find_stream_info(demuxer->container);
    TRY(metric_stream_check(bytes, error));
    if (result < 0)
        return FAIL(error, status_of_libav(result),
                    "this %s file is damaged or incomplete, or refers to other files: %s",
                    format->long_name ? format->long_name : format->name, av_err2str(result));
    return choose_video(demuxer, error);
}

metric_status metric_demuxer_read(struct demuxer *demuxer, metric_error *error)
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

void metric_demuxer_close(struct demuxer *demuxer)
{
    av_packet_free(&demuxer->packet);
    avformat_close_input(&demuxer->container);
    if (demuxer->io)
        av_freep(&demuxer->io->buffer);
    avio_context_free(&demuxer->io);
}
