// Compressed video and still images, through libavcodec.
#include "media/decoder.h"

#include "media/describe.h"

enum {
    MAX_STALLS = 1024 // Decoding ends after this many errors in a row that consume no packet.
};

static void note_damage(struct source *source)
{
    const struct decoder *decoder = source->state;
    if (!decoder->seeking && !atomic_exchange(&source->damaged, true))
        metric_warn(source->log, "%s is damaged or truncated; some frames may be missing or wrong",
                    source->input.name);
}

void metric_decoder_count_packet(struct decoder *decoder)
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

uint64_t metric_decoder_count_earlier(const struct decoder *decoder, uint64_t first, int64_t time)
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

static metric_status read_packet(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    const metric_status status = metric_demuxer_read(&decoder->demuxer, error);
    if (status >= 0 && decoder->demuxer.damaged)
        note_damage(source);
    if (status == METRIC_OK)
        metric_decoder_count_packet(decoder);
    return status;
}

static metric_status decode(struct source *source, AVFrame *frame, metric_error *error)
{
    struct decoder *decoder = source->state;
    for (int stalls = 0; stalls < MAX_STALLS; stalls++) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result >= 0 && is_flawed(frame))
            note_damage(source);
        if (result >= 0)
            return METRIC_OK;
        if (result == AVERROR(EAGAIN)) {
            stalls = 0;
            const metric_status status = read_packet(source, error);
            if (status < 0)
                return status;
            result = avcodec_send_packet(decoder->codec,
                                         status == METRIC_END ? NULL : decoder->demuxer.packet);
        }
        if (result == AVERROR_EOF)
            return METRIC_END;
        if (result == AVERROR(ENOMEM) || result == AVERROR(ENOSYS) ||
            result == AVERROR_PATCHWELCOME)
            return FAIL(error, status_of_libav(result), "cannot decode it: %s", av_err2str(result));
        if (result < 0)
            note_damage(source);
    }
    return METRIC_END;
}

metric_status metric_decoder_look_ahead(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    if (decoder->waiting)
        return METRIC_OK;
    decoder->waiting = av_frame_alloc();
    if (!decoder->waiting)
        return FAIL_MEMORY(error);
    const metric_status status = decode(source, decoder->waiting, error);
    if (status != METRIC_OK)
        av_frame_free(&decoder->waiting);
    return status;
}

static metric_status advance(struct source *source, const struct target *target,
                             struct pending_frame *pending, metric_error *error)
{
    struct decoder *decoder = source->state;
    const metric_status status = metric_decoder_look_ahead(source, error);
    decoder->frames += status == METRIC_OK;
    if (status != METRIC_OK || !target) {
        av_frame_free(&decoder->waiting);
        return status;
    }
    // The totals cover as many packets as there have been frames, so that the bit rate does not
    // depend on how far the decoder's threads have read ahead.
    const uint64_t packets = MIN(decoder->frames + decoder->frameless, decoder->packets);
    const struct recent_packet *coded = &decoder->recent[(packets - 1) % RECENT_PACKETS];
    const int64_t time = decoder->waiting->best_effort_timestamp;
    *pending = (struct pending_frame){.decoded = decoder->waiting,
                                      .range = metric_unpack_range(decoder->waiting),
                                      .seconds = -1,
                                      .coded_bytes = coded->bytes,
                                      .coded_frames = coded->packets};
    decoder->waiting = NULL;
    if (time != AV_NOPTS_VALUE && decoder->first_time != AV_NOPTS_VALUE)
        pending->seconds = ((double)time - (double)decoder->first_time) *
                           av_q2d(decoder->demuxer.video->time_base);
    return METRIC_OK;
}

static metric_status complete(struct source *source, const struct target *target,
                              struct pending_frame *pending, void **workspace, metric_error *error)
{
    const struct decoder *decoder = source->state;
    TRY(metric_unpack_frame(source, pending, target, workspace, error));
    return decoder->is_verbatim ? metric_pictures_check_depth(pending->picture, error) : METRIC_OK;
}

// Counts each packet as one frame, without decoding it.
static metric_status count(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    while (decoder->frames + decoder->frameless >= decoder->packets)
        TRY(read_packet(source, error));
    decoder->frames++;
    return METRIC_OK;
}

static metric_status open_codec(struct decoder *decoder, metric_error *error)
{
    const AVCodecParameters *parameters = decoder->demuxer.video->codecpar;
    if (parameters->width)
        TRY(metric_pictures_check_size(parameters->width, parameters->height, error));
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec)
        return FAIL(error, METRIC_ERR_INPUT, "there is no decoder for its %s video",
                    avcodec_get_name(parameters->codec_id));
    decoder->codec = avcodec_alloc_context3(codec);
    if (!decoder->codec || avcodec_parameters_to_context(decoder->codec, parameters) < 0)
        return FAIL_MEMORY(error);
    decoder->codec->thread_count = (int)MIN(decoder->threads, 16);
    decoder->codec->log_level_offset = QUIET_LOG_OFFSET;
    decoder->codec->pkt_timebase = decoder->demuxer.video->time_base;
    // Without this flag, libav crops less on the left than the stream asks, to keep rows aligned.
    decoder->codec->flags |= AV_CODEC_FLAG_UNALIGNED;
    if (decoder->demuxer.reading->no_film_grain)
        decoder->codec->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
    const int result = avcodec_open2(decoder->codec, codec, NULL);
    return result >= 0
               ? METRIC_OK
               : FAIL(error, status_of_libav(result), "cannot decode it: %s", av_err2str(result));
}

// Opens the demuxer and the decoder, and leaves the first frame waiting.
static metric_status open_video(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    decoder->packets = decoder->bytes = decoder->frames = 0;
    TRY(metric_demuxer_open(&decoder->demuxer, &source->stream, &source->reading, error));
    TRY(open_codec(decoder, error));
    const metric_status status = metric_decoder_look_ahead(source, error);
    if (status != METRIC_OK)
        return status < 0 ? status
                          : FAIL(error, METRIC_ERR_INPUT, "no frames can be decoded from it");
    decoder->first_time = decoder->waiting->best_effort_timestamp;
    decoder->frameless = metric_decoder_count_earlier(decoder, 0, decoder->waiting->pts);
    // In a stream that was cut inside a GOP, HEVC's decoder makes up the missing references
    // silently, and then drops frames at the first key frame.
    if (!decoder->opens_with_key && !is_key(decoder->waiting))
        note_damage(source);
    return METRIC_OK;
}

static void close_video(struct decoder *decoder)
{
    av_frame_free(&decoder->waiting);
    avcodec_free_context(&decoder->codec);
    metric_demuxer_close(&decoder->demuxer);
}

metric_status metric_decoder_rewind(struct source *source, metric_error *error)
{
    close_video(source->state);
    metric_stream_seek(&source->stream, 0);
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
    free(decoder->keyframes.all);
    free(decoder);
}

metric_status metric_decoder_start(struct source *source, uint32_t threads, metric_error *error)
{
    static const struct source_ops ops = {
        advance,        complete,     count, metric_decoder_measure, metric_decoder_seek,
        free_workspace, close_decoder};
    struct decoder *decoder;
    TRY(ALLOCATE(decoder, 1, error));
    decoder->threads = threads;
    source->ops = &ops;
    source->state = decoder;
    TRY(open_video(source, error));
    decoder->is_verbatim = decoder->codec->codec_id == AV_CODEC_ID_RAWVIDEO;
    return metric_describe_video(source, &decoder->demuxer, decoder->waiting, error);
}
