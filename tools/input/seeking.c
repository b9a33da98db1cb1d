// Enters compressed video at a key frame whose number is known.
#include "input/decoder.h"

enum {
    MAX_ENTRY_TRIES = 16
};

bool decoder_measure(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    if (!landmarks_find(&decoder->landmarks, &decoder->demuxer, error))
        return false;
    const uint64_t packets = decoder->landmarks.packets;
    source->video.frames = MAX(packets - MIN(packets, decoder->frameless), 1);
    return true;
}

// Containers also mark packets after which the picture heals only gradually.
static bool is_fresh_start(const AVFrame *frame)
{
    return is_key(frame) && frame->pict_type == AV_PICTURE_TYPE_I && !is_flawed(frame);
}

// Decodes a landmark's frame, leaves it waiting, and works out its number.
static bool enter_at(struct source *source, size_t index)
{
    struct decoder *decoder = source->state;
    const struct landmark *landmark = &decoder->landmarks.all[index];
    av_frame_free(&decoder->waiting);
    avcodec_flush_buffers(decoder->codec);
    if (!landmarks_visit(&decoder->landmarks, index, &decoder->demuxer))
        return false;
    const int64_t time = decoder->demuxer.packet->pts;
    decoder->packets = landmark->packets;
    decoder->bytes = landmark->bytes;
    decoder_count_packet(decoder);
    if (time == AV_NOPTS_VALUE || avcodec_send_packet(decoder->codec, decoder->demuxer.packet) < 0)
        return false;
    // An open GOP's leading frames follow the key frame in the file but are shown before it. They
    // come out wrong or not at all, so their packets are counted instead.
    while (decoder_look_ahead(source, &(metric_error){""}) == STEP_FRAME &&
           decoder->waiting->pts < time)
        av_frame_free(&decoder->waiting);
    decoder->frames = landmark->packets - decoder->frameless +
                      decoder_count_earlier(decoder, landmark->packets, time);
    return decoder->waiting && decoder->waiting->pts == time && is_fresh_start(decoder->waiting);
}

bool decoder_seek(struct source *source, uint64_t frame, uint64_t *reached, metric_error *error)
{
    struct decoder *decoder = source->state;
    const struct landmarks *landmarks = &decoder->landmarks;
    *reached = 0;
    if (source->damaged || decoder->waiting->pts == AV_NOPTS_VALUE ||
        decoder->packets > RECENT_PACKETS)
        return true;
    if (!landmarks_find(&decoder->landmarks, &decoder->demuxer, error))
        return false;
    size_t usable = landmarks->count;
    while (usable && landmarks->all[usable - 1].packets > frame + decoder->frameless)
        usable--;
    int tries = 0;
    decoder->entering = true;
    while (!*reached && usable && landmarks->all[--usable].packets > decoder->frameless &&
           tries++ < MAX_ENTRY_TRIES)
        *reached = enter_at(source, usable) && decoder->frames <= frame ? decoder->frames : 0;
    decoder->entering = false;
    if (*reached || !tries)
        return true;
    return decoder_rewind(source, error);
}
