// Compressed video and still images, through libavcodec.
#include "media/decoder.h"

#include "media/describe.h"
#include "media/matrix.h"
#include "media/recolour.h"
#include "os/host.h"

#include <inttypes.h>

enum {
    MAX_STALLS = 1024 // Decoding ends after this many errors in a row that consume no packet.
};

void metric_decoder_note_damage(struct source *source)
{
    const struct decoder *decoder = source->state;
    if (!decoder->seeking && !atomic_exchange(&source->damaged, true))
        metric_warn(source->log, "%s is damaged or truncated; some frames may be missing or wrong",
                    source->input.name);
}

void metric_decoder_count_packet(struct decoder *decoder)
{
    const AVPacket *packet = decoder->demuxer.packet;
    if (!decoder->read_any)
        decoder->opens_with_key = packet->flags & AV_PKT_FLAG_KEY;
    decoder->read_any = true;
    if (packet->flags & AV_PKT_FLAG_DISCARD)
        return;
    decoder->bytes += (uint64_t)packet->size;
    struct recent_packet *recent = &decoder->recent[decoder->packets++ % RECENT_PACKETS];
    *recent = (struct recent_packet){packet->pts, decoder->packets, decoder->bytes, {0}};
    const enum AVCodecID codec = decoder->demuxer.video->codecpar->codec_id;
    if (codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_WEBP)
        metric_image_tags_read(packet->data, (size_t)packet->size, &recent->tags);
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

// Damage counts once the frames have reached it, so that reading ahead makes no difference.
static void note_damage_so_far(struct source *source, bool ended)
{
    const struct decoder *decoder = source->state;
    if (decoder->damaged_packet &&
        (ended || !decoder->scheduler ||
         decoder->frames + decoder->frameless >= decoder->damaged_packet))
        metric_decoder_note_damage(source);
}

static metric_status read_packet(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    if (decoder->read_all)
        return METRIC_END;
    const metric_status status = metric_demuxer_read(&decoder->demuxer, error);
    if (status >= 0 && decoder->demuxer.damaged && !decoder->damaged_packet && !decoder->seeking)
        decoder->damaged_packet = decoder->packets + 1;
    note_damage_so_far(source, false);
    if (status == METRIC_OK)
        metric_decoder_count_packet(decoder);
    decoder->read_all = status == METRIC_END;
    return status;
}

metric_status metric_decoder_next_packet(struct source *source, const AVPacket **packet,
                                         metric_error *error)
{
    struct decoder *decoder = source->state;
    struct packet_history *history = &decoder->history;
    *packet = history->next < history->count ? history->packets[history->next++] : NULL;
    if (*packet)
        return METRIC_OK;
    // Only a pipe needs its history for long, since a file can be read again.
    if (decoder->started && (source->stream.seekable || decoder->method == CAREFULLY))
        metric_packet_history_clear(history, true);
    const metric_status status = read_packet(source, error);
    if (status != METRIC_OK)
        return status == METRIC_END ? METRIC_OK : status;
    *packet = decoder->demuxer.packet;
    return metric_packet_history_add(history, *packet, error);
}

// Grey images use the full range and sRGB's curve, but libav says so only of some formats.
static void tag_grey_image(const struct decoder *decoder, AVFrame *frame)
{
    if (!demuxer_is_for_images(&decoder->demuxer) ||
        av_pix_fmt_desc_get(frame->format)->nb_components > 2)
        return;
    if (frame->color_range == AVCOL_RANGE_UNSPECIFIED)
        frame->color_range = AVCOL_RANGE_JPEG;
    if (decoder->demuxer.video->codecpar->codec_id == AV_CODEC_ID_TIFF &&
        frame->color_trc == AVCOL_TRC_GAMMA22)
        frame->color_trc = AVCOL_TRC_UNSPECIFIED;
}

// The tags go on the frame, so that a filter passes them on. Only later versions of libav read a
// PNG's cICP chunk. They also make tags of its gamma, which becomes a profile here.
static void tag_image(const struct decoder *decoder, AVFrame *frame)
{
    const struct image_tags *tags = &decoder->demuxer.tags;
    tag_grey_image(decoder, frame);
    if (tags->transfer) {
        frame->color_trc = tags->transfer;
        frame->color_primaries = tags->primaries;
    } else if (tags->gamma) {
        // No gamma can state HDR, so a container that does is believed.
        const AVCodecParameters *video = decoder->demuxer.video->codecpar;
        const bool hdr = is_hdr(video->color_trc);
        frame->color_trc = hdr ? video->color_trc : AVCOL_TRC_UNSPECIFIED;
        frame->color_primaries = hdr ? video->color_primaries : AVCOL_PRI_UNSPECIFIED;
    }
}

static metric_status decode(struct source *source, AVFrame *frame, metric_error *error)
{
    struct decoder *decoder = source->state;
    for (int stalls = 0; stalls < MAX_STALLS; stalls++) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result >= 0 && is_flawed(frame))
            metric_decoder_note_damage(source);
        if (result >= 0) {
            tag_image(decoder, frame);
            return METRIC_OK;
        }
        if (result == AVERROR(EAGAIN)) {
            stalls = 0;
            const AVPacket *packet;
            TRY(metric_decoder_next_packet(source, &packet, error));
            result = avcodec_send_packet(decoder->codec, packet);
        }
        if (result == AVERROR_EOF)
            return METRIC_END;
        if (result == AVERROR(ENOMEM) || result == AVERROR(ENOSYS) ||
            result == AVERROR_PATCHWELCOME)
            return FAIL(error, status_of_libav(result), "cannot decode it: %s", av_err2str(result));
        if (result < 0)
            metric_decoder_note_damage(source);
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

static metric_status decode_next(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    metric_status status = METRIC_AGAIN;
    while (status == METRIC_AGAIN) {
        if (!decoder->started)
            TRY(metric_fast_decoding_start(source, error));
        decoder->started = true;
        status = decoder->scheduler ? metric_fast_decoding_next(source, error)
                                    : metric_decoder_look_ahead(source, error);
    }
    if (status == METRIC_OK && decoder->scheduler)
        tag_image(decoder, decoder->waiting);
    decoder->frames += status == METRIC_OK;
    note_damage_so_far(source, status == METRIC_END);
    return status;
}

// Leaves waiting the first frame that has not been given yet.
static metric_status find_next(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    TRY(decode_next(source, error));
    while (decoder->frames <= decoder->resume_frame) {
        if (decoder->frames == decoder->resume_frame && decoder->last_time != AV_NOPTS_VALUE &&
            decoder->waiting->pts != decoder->last_time)
            return FAIL(error, METRIC_ERR_INPUT,
                        "it is damaged, so that its frames change when it is decoded again");
        av_frame_free(&decoder->waiting);
        TRY(metric_stream_check_cancel(&source->stream, error));
        TRY(decode_next(source, error));
    }
    decoder->resume_frame = decoder->frames;
    decoder->last_time = decoder->waiting->pts;
    return METRIC_OK;
}

static void name_decoder(struct source *source)
{
    const struct decoder *decoder = source->state;
    const struct hardware *hardware = source->decoding.hardware;
    if (decoder->method == IN_HARDWARE)
        source->decoder = hardware->route->name;
    else if (hardware && source->decoder == hardware->route->name)
        source->decoder = hardware->route->then_software;
}

// Optimisers save a black frame as grey, although its neighbours are RGB.
static metric_status match_first_image(struct source *source, const struct image_tags *tags,
                                       metric_error *error)
{
    struct decoder *decoder = source->state;
    metric_error cause;
    const metric_status status = metric_describe_check_image(
        source, &decoder->demuxer, tags, decoder->waiting, &decoder->checked_profile, &cause);
    const struct segments *images = source->stream.segments;
    // Damage can drop an image, so only its time tells which it is.
    const uint64_t number = (uint64_t)decoder->waiting->pts;
    if (status != METRIC_OK && demuxer_reads_numbered_images(&decoder->demuxer) &&
        number < images->count)
        return FAIL(error, status, "%s: %s", metric_path_name(images->all[number].path),
                    cause.message);
    if (status != METRIC_OK)
        return FAIL(error, status, "frame %" PRIu64 ": %s", decoder->frames - 1, cause.message);
    if (source->input.rgb && !is_rgb(av_pix_fmt_desc_get(decoder->waiting->format)))
        return metric_recolour_to_rgba(&decoder->waiting, error);
    return METRIC_OK;
}

// Broadcast HLG is tagged as SDR, with a correction that libav applies to only some frames.
static void keep_hlg(const struct source *source, AVFrame *frame)
{
    if (source->input.colour.transfer == METRIC_TRANSFER_HLG &&
        (frame->color_trc == AVCOL_TRC_UNSPECIFIED ||
         plain_transfer(frame->color_trc, false) == METRIC_TRANSFER_BT709))
        frame->color_trc = AVCOL_TRC_ARIB_STD_B67;
}

static metric_status advance(struct source *source, const struct target *target,
                             struct pending_frame *pending, metric_error *error)
{
    struct decoder *decoder = source->state;
    const metric_status status = find_next(source, error);
    if (status != METRIC_OK || !target) {
        av_frame_free(&decoder->waiting);
        return status;
    }
    name_decoder(source);
    // The totals cover as many packets as there have been frames, so that the bit rate does not
    // depend on how far the decoder's threads have read ahead.
    const uint64_t packets = MIN(decoder->frames + decoder->frameless, decoder->packets);
    const struct recent_packet *coded = &decoder->recent[(packets - 1) % RECENT_PACKETS];
    if (demuxer_is_for_images(&decoder->demuxer) && !source->input.image)
        TRY(match_first_image(source, &coded->tags, error));
    keep_hlg(source, decoder->waiting);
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
    AVFrame *frame = pending->decoded;
    if (picture_on_device(frame)) {
        pending->picture = metric_picture_ref(picture_on_device(frame));
        pending->orientation = source->unpacking->orientation;
        pending->decoded = NULL;
        av_frame_free(&frame);
        return METRIC_OK;
    }
    TRY(metric_unpack_frame(source, pending, target, workspace, error));
    return decoder->is_verbatim ? metric_pictures_check_depth(pending->picture, error) : METRIC_OK;
}

// Counts each packet as one frame, without decoding it.
static metric_status count(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    metric_status status = METRIC_OK;
    while (status == METRIC_OK && decoder->frames + decoder->frameless >= decoder->packets)
        status = read_packet(source, error);
    decoder->frames += status == METRIC_OK;
    note_damage_so_far(source, status == METRIC_END);
    return status;
}

struct codec_params metric_decoder_careful_params(const struct decoder *decoder)
{
    const struct demuxer *demuxer = &decoder->demuxer;
    return (struct codec_params){demuxer->video->codecpar, demuxer->video->time_base,
                                 .no_film_grain = demuxer->reading->no_film_grain};
}

static metric_status open_codec(struct decoder *decoder, metric_error *error)
{
    const struct codec_params params = metric_decoder_careful_params(decoder);
    TRY(metric_codec_open(&params, &decoder->codec, error));
    // Otherwise libav fills in the rest of a JPEG that is cut off, and says nothing.
    const struct demuxer *demuxer = &decoder->demuxer;
    if (params.video->codec_id == AV_CODEC_ID_MJPEG && demuxer_is_for_images(demuxer) &&
        !demuxer_reads_numbered_images(demuxer))
        decoder->codec->err_recognition |= AV_EF_EXPLODE;
    return METRIC_OK;
}

// Opens the demuxer and the decoder, and leaves the first frame waiting.
static metric_status open_video(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    decoder->packets = decoder->bytes = decoder->frames = decoder->damaged_packet = 0;
    decoder->started = decoder->read_any = decoder->read_all = false;
    TRY(metric_demuxer_open(&decoder->demuxer, &source->stream, &source->reading, error));
    TRY(open_codec(decoder, error));
    const metric_status status = metric_decoder_look_ahead(source, error);
    // Without a parser, libav cannot tell where an image in a pipe ends.
    if (status == METRIC_END && !source->stream.seekable &&
        demuxer_is_for_images(&decoder->demuxer) && !av_stream_get_parser(decoder->demuxer.video))
        return FAIL(error, METRIC_ERR_INPUT, "a %s image cannot be read from a pipe; name the file",
                    avcodec_get_name(decoder->codec->codec_id));
    if (status != METRIC_OK)
        return status < 0 ? status
                          : FAIL(error, METRIC_ERR_INPUT, "no frames can be decoded from it");
    decoder->first_time = decoder->waiting->best_effort_timestamp;
    decoder->frameless = metric_decoder_count_earlier(decoder, 0, decoder->waiting->pts);
    // In a stream that was cut inside a GOP, HEVC's decoder makes up the missing references
    // silently, and then drops frames at the first key frame.
    if (!decoder->opens_with_key && !is_key(decoder->waiting))
        metric_decoder_note_damage(source);
    return METRIC_OK;
}

static void close_video(struct decoder *decoder)
{
    metric_fast_decoding_stop(decoder);
    metric_packet_history_clear(&decoder->history, false);
    av_frame_free(&decoder->waiting);
    avcodec_free_context(&decoder->codec);
    metric_demuxer_close(&decoder->demuxer);
}

metric_status metric_decoder_rewind(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    if (source->stream.seekable) {
        close_video(decoder);
        metric_stream_seek(&source->stream, 0);
        return open_video(source, error);
    }
    metric_fast_decoding_stop(decoder);
    decoder->frames = decoder->history.next = 0;
    decoder->started = false;
    TRY(open_codec(decoder, error));
    return metric_decoder_look_ahead(source, error);
}

static void close_decoder(struct source *source)
{
    struct decoder *decoder = source->state;
    close_video(decoder);
    free(decoder->keyframes.all);
    free(decoder);
}

// No header tells one image from several in a row, so this looks for a second packet.
static metric_status confirm_image(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    const AVPacket *next = NULL;
    if (decoder->packets == 1 && metric_packet_history_has_room(&decoder->history))
        TRY(metric_decoder_next_packet(source, &next, error));
    decoder->history.next -= next != NULL;
    if (decoder->packets <= 1)
        return METRIC_OK;
    source->input.image = false;
    source->frames = 0;
    // libav makes up a rate for images.
    if (demuxer_is_for_images(&decoder->demuxer))
        source->input.frame_rate = 0;
    return METRIC_OK;
}

metric_status metric_decoder_start(struct source *source, uint32_t threads, metric_error *error)
{
    static const struct source_ops ops = {advance,
                                          complete,
                                          count,
                                          metric_decoder_measure,
                                          metric_decoder_seek,
                                          metric_unpack_free_workspace,
                                          close_decoder};
    struct decoder *decoder;
    TRY(ALLOCATE(decoder, 1, error));
    decoder->threads = threads ? threads : metric_host_core_count();
    source->ops = &ops;
    source->state = decoder;
    source->decoder = "software";
    source->input.libav_version = av_version_info();
    TRY(open_video(source, error));
    decoder->is_verbatim = decoder->codec->codec_id == AV_CODEC_ID_RAWVIDEO;
    TRY(metric_describe_video(source, &decoder->demuxer, decoder->waiting, error));
    return source->input.image && !decoder->demuxer.tiled ? confirm_image(source, error)
                                                          : METRIC_OK;
}
