#include "input/demuxer.h"

enum {
    IO_BYTES = 1 << 16
};

static int read_bytes(void *context, uint8_t *to, int size)
{
    struct stream *stream = context;
    const size_t got = stream_read(stream, to, (size_t)size);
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
    stream_seek(stream, (uint64_t)offset);
    return offset;
}

// Whether the way to a pipe's index has led past frames, which cannot be read again.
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

// The first video stream; cover art only if there is no other.
static bool choose_video(struct demuxer *demuxer, metric_error *error)
{
    for (unsigned i = 0; i < demuxer->container->nb_streams; i++) {
        AVStream *stream = demuxer->container->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            (!demuxer->video || demuxer->video->disposition & AV_DISPOSITION_ATTACHED_PIC))
            demuxer->video = stream;
    }
    if (!demuxer->video)
        return FAIL(error, "it has no video stream");
    demuxer->video->discard = AVDISCARD_DEFAULT;
    return true;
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
    // A playlist must not make us open other files or addresses.
    demuxer->container->protocol_whitelist = av_strdup("none");
    return demuxer->container->protocol_whitelist;
}

// libav sees our bytes and no name, so a name is never taken for a protocol or a pattern.
bool demuxer_open(struct demuxer *demuxer, struct stream *bytes, metric_error *error)
{
    *demuxer = (struct demuxer){.bytes = bytes};
    if (!allocate_contexts(demuxer))
        return FAIL(error, "out of memory");
    const AVInputFormat *format = NULL;
    if (av_probe_input_buffer2(demuxer->io, &format, "", NULL, 0, 0) <= AVPROBE_SCORE_RETRY)
        return bytes->failure
                   ? FAIL(error, "cannot read it: %s", strerror(bytes->failure))
                   : FAIL(error, "its format is not recognised. Raw video needs -w, -h, -p and -b");
    demuxer->container->pb = demuxer->io;
    int result = avformat_open_input(&demuxer->container, "", format, NULL);
    if (result >= 0 && index_came_late(demuxer))
        return FAIL(error, "an MP4 with its index at the end cannot be read from a pipe. Name the "
                           "file, or write it with -movflags +faststart");
    if (result >= 0)
        result = avformat_find_stream_info(demuxer->container, NULL);
    if (result < 0)
        return FAIL(error, "this %s file is damaged or incomplete, or refers to other files: %s",
                    format->long_name ? format->long_name : format->name, av_err2str(result));
    return choose_video(demuxer, error);
}

enum step demuxer_read(struct demuxer *demuxer, metric_error *error)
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
    if (demuxer->bytes->failure || result == AVERROR(ENOMEM)) {
        explain_failure(error, "cannot read it: %s",
                        strerror(demuxer->bytes->failure ? demuxer->bytes->failure : ENOMEM));
        return STEP_FAILED;
    }
    demuxer->reconfigured |=
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) != NULL;
    demuxer->damaged = result < 0 ? result != AVERROR_EOF : packet->flags & AV_PKT_FLAG_CORRUPT;
    return result < 0 ? STEP_END : STEP_FRAME;
}

void demuxer_close(struct demuxer *demuxer)
{
    av_packet_free(&demuxer->packet);
    avformat_close_input(&demuxer->container);
    if (demuxer->io)
        av_freep(&demuxer->io->buffer);
    avio_context_free(&demuxer->io);
}
