// What decoder.c shares with seeking.c.
#ifndef METRIC_MEDIA_DECODER_H
#define METRIC_MEDIA_DECODER_H

#include "media/keyframe_index.h"
#include "media/unpack.h"

#include <libavcodec/avcodec.h>

enum {
    RECENT_PACKETS = 512 // This is far more than a decoder ever holds back.
};

// Remembers a packet until its frame comes out of the decoder.
struct recent_packet {
    int64_t time;
    uint64_t packets, bytes; // The totals up to and including this packet.
};

struct decoder {
    struct demuxer demuxer;
    AVCodecContext *codec;
    uint32_t threads;
    AVFrame *waiting; // A frame that was decoded early, to learn the format or to check a seek.
    int64_t first_time;
    bool is_verbatim; // Whether the video is uncompressed, so that samples can exceed their depth.

    // The totals so far. A packet that an edit list hides adds only to `bytes`.
    uint64_t packets, bytes, frames;
    // How many opening packets give no frame, because their references were cut off the stream.
    uint64_t frameless;
    bool opens_with_key;
    struct recent_packet recent[RECENT_PACKETS];

    struct keyframe_index keyframes;
    bool seeking; // During a seek, decoding errors are expected and do not count as damage.
};

static inline bool is_key(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

static inline bool is_flawed(const AVFrame *frame)
{
    return frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
}

// Adds the demuxer's current packet to the totals.
void metric_decoder_count_packet(struct decoder *decoder);
// How many of the packets that were read from number `first` on are shown before `time`.
uint64_t metric_decoder_count_earlier(const struct decoder *decoder, uint64_t first, int64_t time);
// Makes sure that a frame is waiting, or gives METRIC_END.
metric_status metric_decoder_look_ahead(struct source *source, metric_error *error);
// Opens the file again from its start, and leaves the first frame waiting.
metric_status metric_decoder_rewind(struct source *source, metric_error *error);

// These are in seeking.c, and source_ops describes them.
metric_status metric_decoder_measure(struct source *source, metric_error *error);
metric_status metric_decoder_seek(struct source *source, uint64_t frame, uint64_t *reached,
                                  metric_error *error);

#endif
