// Compressed video and still images, through libavcodec.
#include "input/decoder.h"

#include <pthread.h>

enum {
    MAX_STALLS = 1024 // errors in a row from a decoder that asks for no packet
};

static void note_damage(struct source *source)
{
    const struct decoder *decoder = source->state;
    if (!decoder->entering && !atomic_exchange(&source->damaged, true))
        warning("%s is damaged or truncated; some frames may be missing or wrong", source->path);
}

void decoder_count_packet(struct decoder *decoder)
{
    const AVPacket *packet = decoder->demuxer.packet;
    if (!decoder->bytes)
        decoder->opens_with_key = packet->flags & AV_PKT_FLAG_KEY;
    decoder->bytes += (uint64_t)packet->size;
    if (packet->flags & AV_PKT_FLAG_DISCARD)
        return;
    struct recent_packet *recent = &decoder->recent[decoder->packets++ % RECENT_PACKETS];
    *recent = (struct recent_packet){packet->pts, decoder->packets, decoder->bytes};
}

uint64_t decoder_count_earlier(const struct decoder *decoder, uint64_t first, int64_t time)
{
    uint64_t earlier = 0;
    for (uint64_t p = first; p < MIN(decoder->packets, first + RECENT_PACKETS); p++) {
        const int64_t other = decoder->recent[p % RECENT_PACKETS].time;
        if (other == AV_NOPTS_VALUE || other > time)
            break;
        earlier += other < time;
    }
    return earlier;
}

static enum step read_packet(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    const enum step step = demuxer_read(&decoder->demuxer, error);
    if (step != STEP_FAILED && decoder->demuxer.damaged)
        note_damage(source);
    if (step == STEP_FRAME)
        decoder_count_packet(decoder);
    return step;
}

static enum step decode(struct source *source, AVFrame *frame, metric_error *error)
{
    struct decoder *decoder = source->state;
    for (int stalls = 0; stalls < MAX_STALLS; stalls++) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result >= 0 && is_flawed(frame))
            note_damage(source);
        if (result >= 0)
            return STEP_FRAME;
        if (result == AVERROR(EAGAIN)) {
            stalls = 0;
            const enum step step = read_packet(source, error);
            if (step == STEP_FAILED)
                return step;
            result = avcodec_send_packet(decoder->codec,
                                         step == STEP_END ? NULL : decoder->demuxer.packet);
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
    return STEP_END;
}

enum step decoder_look_ahead(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    if (decoder->waiting)
        return STEP_FRAME;
    decoder->waiting = av_frame_alloc();
    if (!decoder->waiting) {
        explain_failure(error, "out of memory");
        return STEP_FAILED;
    }
    const enum step step = decode(source, decoder->waiting, error);
    if (step != STEP_FRAME)
        av_frame_free(&decoder->waiting);
    return step;
}

static enum step advance(struct source *source, const struct target *target, struct ticket *ticket,
                         metric_error *error)
{
    struct decoder *decoder = source->state;
    const enum step step = decoder_look_ahead(source, error);
    decoder->frames += step == STEP_FRAME;
    if (step != STEP_FRAME || !target) {
        av_frame_free(&decoder->waiting);
        return step;
    }
    // As many packets as frames, so that the bit rate does not depend on how far the decoder's
    // threads have read ahead.
    const uint64_t packets = MIN(decoder->frames + decoder->frameless, decoder->packets);
    const struct recent_packet *coded = &decoder->recent[(packets - 1) % RECENT_PACKETS];
    const int64_t time = decoder->waiting->best_effort_timestamp;
    *ticket = (struct ticket){.decoded = decoder->waiting,
                              .range = unpack_range(decoder->waiting),
                              .seconds = -1,
                              .coded_bytes = coded->bytes,
                              .coded_frames = coded->packets};
    decoder->waiting = NULL;
    if (time != AV_NOPTS_VALUE && decoder->first_time != AV_NOPTS_VALUE)
        ticket->seconds = ((double)time - (double)decoder->first_time) *
                          av_q2d(decoder->demuxer.video->time_base);
    return STEP_FRAME;
}

static bool complete(struct source *source, const struct target *target, struct ticket *ticket,
                     void **workspace, metric_error *error)
{
    const struct decoder *decoder = source->state;
    return unpack_frame(ticket->decoded, &source->video, decoder->orientation, target,
                        (struct SwsContext **)workspace, &ticket->picture, error) &&
           (!decoder->is_verbatim || check_depth(ticket->picture, error));
}

// A packet is taken for a frame.
static enum step count(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    while (decoder->frames + decoder->frameless >= decoder->packets) {
        const enum step step = read_packet(source, error);
        if (step != STEP_FRAME)
            return step;
    }
    decoder->frames++;
    return STEP_FRAME;
}

static bool open_codec(struct decoder *decoder, metric_error *error)
{
    const AVCodecParameters *parameters = decoder->demuxer.video->codecpar;
    if (parameters->width && !check_picture_size(parameters->width, parameters->height, error))
        return false;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec)
        return FAIL(error, "there is no decoder for its %s video",
                    avcodec_get_name(parameters->codec_id));
    decoder->codec = avcodec_alloc_context3(codec);
    if (!decoder->codec || avcodec_parameters_to_context(decoder->codec, parameters) < 0)
        return FAIL(error, "out of memory");
    decoder->codec->thread_count = (int)MIN(decoder->threads, 16);
    decoder->codec->pkt_timebase = decoder->demuxer.video->time_base;
    // Without this, a crop on the left is kept in part, to keep rows aligned.
    decoder->codec->flags |= AV_CODEC_FLAG_UNALIGNED;
    const int result = avcodec_open2(decoder->codec, codec, NULL);
    return result >= 0 || FAIL(error, "cannot decode it: %s", av_err2str(result));
}

// Leaves the first frame waiting.
static bool open_video(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    decoder->packets = decoder->bytes = decoder->frames = 0;
    if (!demuxer_open(&decoder->demuxer, &source->stream, error) || !open_codec(decoder, error))
        return false;
    const enum step step = decoder_look_ahead(source, error);
    if (step != STEP_FRAME)
        return step == STEP_END && FAIL(error, "no frames can be decoded from it");
    decoder->first_time = decoder->waiting->best_effort_timestamp;
    decoder->frameless = decoder_count_earlier(decoder, 0, decoder->waiting->pts);
    // In a stream that was cut inside a GOP, HEVC's decoder makes up the missing references without
    // a word, and then drops frames at the first key frame.
    if (!decoder->opens_with_key && !is_key(decoder->waiting))
        note_damage(source);
    return true;
}

static void close_video(struct decoder *decoder)
{
    av_frame_free(&decoder->waiting);
    avcodec_free_context(&decoder->codec);
    demuxer_close(&decoder->demuxer);
}

bool decoder_rewind(struct source *source, metric_error *error)
{
    close_video(source->state);
    stream_seek(&source->stream, 0);
    return open_video(source, error);
}

static void free_workspace(void *workspace)
{
    sws_freeContext(workspace);
}

static void close_decoder(struct source *source)
{
    struct decoder *decoder = source->state;
    close_video(decoder);
    free(decoder->landmarks.all);
    free(decoder);
}

static const void *find_display_matrix(const struct decoder *decoder)
{
    const size_t needed = 9 * sizeof(int32_t);
    const AVFrameSideData *own =
        av_frame_get_side_data(decoder->waiting, AV_FRAME_DATA_DISPLAYMATRIX);
    if (own && own->size >= needed)
        return own->data;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVCodecParameters *parameters = decoder->demuxer.video->codecpar;
    const AVPacketSideData *side = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side && side->size >= needed ? side->data : NULL;
#else
    size_t size = 0;
    const void *matrix =
        av_stream_get_side_data(decoder->demuxer.video, AV_PKT_DATA_DISPLAYMATRIX, &size);
    return size >= needed ? matrix : NULL;
#endif
}

static bool describe(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    const AVStream *stream = decoder->demuxer.video;
    struct video *video = &source->video;
    if (!orientation_from_matrix(find_display_matrix(decoder), &decoder->orientation))
        warning("%s asks for a rotation that is no right angle; it is ignored", source->path);
    if (!unpack_describe(decoder->waiting, decoder->orientation, video, error))
        return false;
    const AVRational rate =
        stream->avg_frame_rate.num > 0 ? stream->avg_frame_rate : stream->r_frame_rate;
    const double seconds = (double)MAX(decoder->demuxer.container->duration, 0) / AV_TIME_BASE;
    decoder->is_verbatim = decoder->codec->codec_id == AV_CODEC_ID_RAWVIDEO;
    video->codec = avcodec_get_name(decoder->codec->codec_id);
    video->rate = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
    video->frames = stream->nb_frames > 0 ? (uint64_t)stream->nb_frames
                                          : (uint64_t)MIN(seconds * video->rate + 0.5, 1e12);
    if (demuxer_is(&decoder->demuxer, "_pipe") && source->stream.seekable)
        video->frames = 1;
    return true;
}

static void silence_libav(void)
{
    av_log_set_level(AV_LOG_QUIET);
}

bool decoder_start(struct source *source, uint32_t threads, metric_error *error)
{
    static const struct source_ops ops = {
        advance, complete, count, decoder_measure, decoder_seek, free_workspace, close_decoder};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_libav);
    struct decoder *decoder = allocate(1, sizeof *decoder);
    decoder->threads = threads;
    source->ops = &ops;
    source->state = decoder;
    return open_video(source, error) && describe(source, error);
}
