// Containers and still images, through libavformat and libavcodec.
#include "input/unpack.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

enum {
    IO_BYTES = 1 << 16
};

struct decoder {
    AVIOContext *io;
    AVFormatContext *demuxer;
    AVStream *stream;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *first; // decoded early, to learn the format
    struct orientation orientation;
    int64_t first_time;
    uint64_t coded_bytes;
    uint64_t packets, frames; // of those meant to be shown: read, and handed on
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
    offset += (int64_t)(whence == SEEK_END   ? stream->size
                        : whence == SEEK_CUR ? stream->position
                                             : 0);
    if (offset < 0)
        return AVERROR(EINVAL);
    stream_seek(stream, (uint64_t)offset);
    return offset;
}

static void note_damage(struct source *source)
{
    if (!atomic_exchange(&source->damaged, true))
        warning("%s is damaged or truncated; some frames may be missing or wrong", source->path);
}

// Reads the video's next packet. STEP_END leaves it empty, which drains a decoder.
static enum step read_packet(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    int result;
    do {
        av_packet_unref(decoder->packet);
        result = av_read_frame(decoder->demuxer, decoder->packet);
    } while (result >= 0 &&
             (decoder->packet->stream_index != decoder->stream->index || !decoder->packet->size));
    if (source->stream.failure) {
        explain_failure(error, "cannot read it: %s", strerror(source->stream.failure));
        return STEP_FAILED;
    }
    if (result < 0 ? result != AVERROR_EOF : decoder->packet->flags & AV_PKT_FLAG_CORRUPT)
        note_damage(source);
    if (result < 0)
        return STEP_END;
    decoder->packets += !(decoder->packet->flags & AV_PKT_FLAG_DISCARD);
    decoder->coded_bytes += (uint64_t)decoder->packet->size;
    return STEP_FRAME;
}

static enum step decode(struct source *source, AVFrame *frame, metric_error *error)
{
    struct decoder *decoder = source->state;
    for (;;) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result >= 0 && (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT))
            note_damage(source);
        if (result >= 0 || result == AVERROR_EOF)
            return result >= 0 ? STEP_FRAME : STEP_END;
        if (result == AVERROR(EAGAIN)) {
            const enum step step = read_packet(source, error);
            if (step == STEP_FAILED)
                return step;
            result = avcodec_send_packet(decoder->codec, step == STEP_END ? NULL : decoder->packet);
        }
        if (result == AVERROR_EOF)
            return STEP_END;
        if (result == AVERROR(ENOMEM) || result == AVERROR(ENOSYS) ||
            result == AVERROR_PATCHWELCOME) {
            explain_failure(error, "cannot decode it: %s", av_err2str(result));
            return STEP_FAILED;
        }
        if (result < 0)
            note_damage(source);
    }
}

static enum step advance(struct source *source, const struct target *target, struct ticket *ticket,
                         metric_error *error)
{
    struct decoder *decoder = source->state;
    AVFrame *frame = decoder->first ? decoder->first : av_frame_alloc();
    if (!frame) {
        explain_failure(error, "out of memory");
        return STEP_FAILED;
    }
    const enum step step = decoder->first ? STEP_FRAME : decode(source, frame, error);
    decoder->first = NULL;
    decoder->frames += step == STEP_FRAME;
    if (step != STEP_FRAME || !target) {
        av_frame_free(&frame);
        return step;
    }
    *ticket = (struct ticket){.decoded = frame,
                              .seconds = -1,
                              .coded_bytes = decoder->coded_bytes,
                              .coded_frames = decoder->packets};
    if (frame->best_effort_timestamp != AV_NOPTS_VALUE && decoder->first_time != AV_NOPTS_VALUE)
        ticket->seconds = ((double)frame->best_effort_timestamp - (double)decoder->first_time) *
                          av_q2d(decoder->stream->time_base);
    return STEP_FRAME;
}

static bool complete(struct source *source, const struct target *target, struct ticket *ticket,
                     void **workspace, metric_error *error)
{
    const struct decoder *decoder = source->state;
    return unpack_frame(ticket->decoded, &source->video, decoder->orientation, target,
                        (struct SwsContext **)workspace, &ticket->picture, error);
}

// A packet is taken for a frame.
static enum step count(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    while (decoder->frames >= decoder->packets) {
        const enum step step = read_packet(source, error);
        if (step != STEP_FRAME)
            return step;
    }
    decoder->frames++;
    return STEP_FRAME;
}

static void free_workspace(void *workspace)
{
    sws_freeContext(workspace);
}

static void close_decoder(struct source *source)
{
    struct decoder *decoder = source->state;
    av_frame_free(&decoder->first);
    av_packet_free(&decoder->packet);
    avcodec_free_context(&decoder->codec);
    avformat_close_input(&decoder->demuxer);
    if (decoder->io)
        av_freep(&decoder->io->buffer);
    avio_context_free(&decoder->io);
    free(decoder);
}

// Whether the way to a pipe's index has led past frames, which cannot be read again.
static bool index_came_late(const struct source *source)
{
    const struct decoder *decoder = source->state;
    const int64_t oldest = avio_tell(decoder->io) - (decoder->io->buf_ptr - decoder->io->buffer);
    for (unsigned i = 0; !source->stream.seekable && i < decoder->demuxer->nb_streams; i++) {
        AVStream *stream = decoder->demuxer->streams[i];
        const AVIndexEntry *first = avformat_index_get_entry(stream, 0);
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && first && first->pos < oldest)
            return strstr(decoder->demuxer->iformat->name, "mp4") != NULL;
    }
    return false;
}

// libav sees our bytes and no name, so a name is never taken for a protocol or a pattern.
static bool open_demuxer(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    uint8_t *buffer = av_malloc(IO_BYTES);
    decoder->io = avio_alloc_context(buffer, IO_BYTES, 0, &source->stream, read_bytes, NULL,
                                     source->stream.seekable ? seek_bytes : NULL);
    decoder->demuxer = avformat_alloc_context();
    decoder->packet = av_packet_alloc();
    if (!buffer || !decoder->io || !decoder->demuxer || !decoder->packet)
        return FAIL(error, "out of memory");
    const AVInputFormat *format = NULL;
    if (av_probe_input_buffer2(decoder->io, &format, "", NULL, 0, 0) <= AVPROBE_SCORE_RETRY)
        return FAIL(error, "its format is not recognised. Raw video needs -w, -h, -p and -b");
    decoder->demuxer->pb = decoder->io;
    // A playlist must not make us open other files or addresses.
    decoder->demuxer->protocol_whitelist = av_strdup("none");
    int result = avformat_open_input(&decoder->demuxer, "", format, NULL);
    if (result >= 0 && index_came_late(source))
        return FAIL(error, "an MP4 with its index at the end cannot be read from a pipe. Name the "
                           "file, or write it with -movflags +faststart");
    if (result >= 0)
        result = avformat_find_stream_info(decoder->demuxer, NULL);
    if (result < 0)
        return FAIL(error, "this %s file is damaged or incomplete, or refers to other files: %s",
                    format->long_name ? format->long_name : format->name, av_err2str(result));
    return true;
}

// The first video stream; cover art only if there is no other.
static void choose_stream(struct decoder *decoder)
{
    for (unsigned i = 0; i < decoder->demuxer->nb_streams; i++) {
        AVStream *stream = decoder->demuxer->streams[i];
        stream->discard = AVDISCARD_ALL;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            (!decoder->stream || decoder->stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
            decoder->stream = stream;
    }
    if (decoder->stream)
        decoder->stream->discard = AVDISCARD_DEFAULT;
}

static bool open_codec(struct decoder *decoder, uint32_t threads, metric_error *error)
{
    choose_stream(decoder);
    if (!decoder->stream)
        return FAIL(error, "it has no video stream");
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    if (parameters->width && !check_picture_size(parameters->width, parameters->height, error))
        return false;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec)
        return FAIL(error, "there is no decoder for its %s video",
                    avcodec_get_name(parameters->codec_id));
    decoder->codec = avcodec_alloc_context3(codec);
    if (!decoder->codec || avcodec_parameters_to_context(decoder->codec, parameters) < 0)
        return FAIL(error, "out of memory");
    decoder->codec->thread_count = (int)MIN(threads, 16);
    decoder->codec->pkt_timebase = decoder->stream->time_base;
    // Without this, a crop on the left is kept in part, to keep rows aligned.
    decoder->codec->flags |= AV_CODEC_FLAG_UNALIGNED;
    const int result = avcodec_open2(decoder->codec, codec, NULL);
    return result >= 0 || FAIL(error, "cannot decode it: %s", av_err2str(result));
}

static const void *find_display_matrix(const struct decoder *decoder)
{
    const AVFrameSideData *own =
        av_frame_get_side_data(decoder->first, AV_FRAME_DATA_DISPLAYMATRIX);
    if (own)
        return own->data;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? side->data : NULL;
#else
    return av_stream_get_side_data(decoder->stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}

static bool describe(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    decoder->first = av_frame_alloc();
    if (!decoder->first)
        return FAIL(error, "out of memory");
    const enum step step = decode(source, decoder->first, error);
    if (step != STEP_FRAME)
        return step == STEP_END && FAIL(error, "no frames can be decoded from it");
    decoder->first_time = decoder->first->best_effort_timestamp;
    struct video *video = &source->video;
    if (!orientation_from_matrix(find_display_matrix(decoder), &decoder->orientation))
        warning("%s asks for a rotation that is no right angle; it is ignored", source->path);
    if (!unpack_describe(decoder->first, decoder->orientation, video, error))
        return false;
    const AVRational average = decoder->stream->avg_frame_rate;
    const AVRational rate = average.num > 0 ? average : decoder->stream->r_frame_rate;
    const double seconds = (double)MAX(decoder->demuxer->duration, 0) / AV_TIME_BASE;
    video->codec = avcodec_get_name(decoder->codec->codec_id);
    video->rate = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
    video->frames = decoder->stream->nb_frames > 0
                        ? (uint64_t)decoder->stream->nb_frames
                        : (uint64_t)MIN(seconds * video->rate + 0.5, 1e12);
    if (strstr(decoder->demuxer->iformat->name, "_pipe") && source->stream.seekable)
        video->frames = 1;
    return true;
}

bool decoder_start(struct source *source, uint32_t threads, metric_error *error)
{
    static const struct source_ops ops = {advance, complete, count, free_workspace, close_decoder};
    av_log_set_level(AV_LOG_QUIET);
    source->ops = &ops;
    source->state = allocate(1, sizeof(struct decoder));
    return open_demuxer(source, error) && open_codec(source->state, threads, error) &&
           describe(source, error);
}
