// Seeks in compressed video, but only to a key frame whose frame number is certain.
#include "media/decoder.h"

enum {
    MAX_SEEK_TRIES = 16,
    MAX_FRAMES_AGAIN = 1000
};

metric_status metric_decoder_measure(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    TRY(metric_keyframe_index_build(&decoder->keyframes, &decoder->demuxer, error));
    const uint64_t packets = decoder->keyframes.packets;
    source->frames = MAX(packets - MIN(packets, decoder->frameless), 1);
    return METRIC_OK;
}

// Containers also mark as key frames those after which the picture recovers only gradually.
static bool is_clean_keyframe(const AVFrame *frame)
{
    return is_key(frame) && frame->pict_type == AV_PICTURE_TYPE_I && !is_flawed(frame);
}

// Decodes the key frame, leaves it waiting, and works out its number.
static bool seek_to_keyframe(struct source *source, size_t index)
{
    struct decoder *decoder = source->state;
    const struct keyframe *keyframe = &decoder->keyframes.all[index];
    av_frame_free(&decoder->waiting);
    avcodec_flush_buffers(decoder->codec);
    if (!metric_keyframe_index_seek(&decoder->keyframes, index, &decoder->demuxer))
        return false;
    const int64_t time = decoder->demuxer.packet->pts;
    decoder->packets = keyframe->packets;
    decoder->bytes = keyframe->bytes;
    decoder->read_all = false;
    metric_decoder_count_packet(decoder);
    metric_packet_history_clear(&decoder->history, false);
    if (metric_packet_history_add(&decoder->history, decoder->demuxer.packet, NULL) != METRIC_OK)
        metric_packet_history_clear(&decoder->history, true);
    if (time == AV_NOPTS_VALUE || avcodec_send_packet(decoder->codec, decoder->demuxer.packet) < 0)
        return false;
    // An open GOP's leading frames follow the key frame in the file but are shown before it. They
    // come out wrong or not at all, so their packets are counted instead.
    while (metric_decoder_look_ahead(source, NULL) == METRIC_OK && decoder->waiting->pts < time)
        av_frame_free(&decoder->waiting);
    decoder->frames = keyframe->packets - decoder->frameless +
                      metric_decoder_count_earlier(decoder, keyframe->packets, time);
    return decoder->waiting && decoder->waiting->pts == time && is_clean_keyframe(decoder->waiting);
}

metric_status metric_decoder_seek(struct source *source, uint64_t frame, uint64_t *reached,
                                  metric_error *error)
{
    struct decoder *decoder = source->state;
    const struct keyframe_index *keyframes = &decoder->keyframes;
    *reached = 0;
    if (source->damaged || decoder->waiting->pts == AV_NOPTS_VALUE ||
        decoder->packets > RECENT_PACKETS)
        return METRIC_OK;
    TRY(metric_keyframe_index_build(&decoder->keyframes, &decoder->demuxer, error));
    size_t usable = keyframes->count;
    while (usable && keyframes->all[usable - 1].packets > frame + decoder->frameless)
        usable--;
    int tries = 0;
    decoder->seeking = true;
    while (!*reached && usable && keyframes->all[--usable].packets > decoder->frameless &&
           tries++ < MAX_SEEK_TRIES)
        *reached =
            seek_to_keyframe(source, usable) && decoder->frames <= frame ? decoder->frames : 0;
    decoder->seeking = false;
    // Another decoder that takes over must return here, even if no frame has been given yet.
    if (*reached && !decoder->resume_frame) {
        decoder->resume_frame = *reached;
        decoder->last_time = AV_NOPTS_VALUE;
    }
    if (*reached || !tries)
        return METRIC_OK;
    return metric_decoder_rewind(source, error);
}

metric_status metric_decoder_restart(struct source *source, metric_error *error)
{
    const struct decoder *decoder = source->state;
    TRY(metric_decoder_rewind(source, error));
    uint64_t reached;
    // What a decoder makes of damage can depend on all that it has seen. So it begins where a
    // pipe's has to, unless that would take long.
    const uint64_t nearby = decoder->method == CAREFULLY ? MAX_FRAMES_AGAIN : 1;
    // The last frame that was given is decoded again, to see that the count still holds.
    return source->stream.seekable && decoder->resume_frame > nearby
               ? metric_decoder_seek(source, decoder->resume_frame - 1, &reached, error)
               : METRIC_OK;
}
