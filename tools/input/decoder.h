// What decoder.c shares with seeking.c.
#ifndef TOOLS_INPUT_DECODER_H
#define TOOLS_INPUT_DECODER_H

#include "input/landmarks.h"
#include "input/unpack.h"

#include <libavcodec/avcodec.h>

enum {
    RECENT_PACKETS = 512 // far more than a decoder holds back
};

struct recent_packet {
    int64_t time;
    uint64_t packets, bytes; // up to and with it
};

struct decoder {
    struct demuxer demuxer;
    AVCodecContext *codec;
    uint32_t threads;
    AVFrame *waiting; // decoded early: to learn the format, or to prove a seek
    struct orientation orientation;
    int64_t first_time;
    bool is_verbatim; // the samples are the file's own words, which nothing has clipped

    // Packets that an edit list hides count for their bytes alone.
    uint64_t packets, bytes, frames;
    uint64_t frameless; // opening packets that refer to frames from before the stream was cut
    bool opens_with_key;
    struct recent_packet recent[RECENT_PACKETS];

    struct landmarks landmarks;
    bool entering; // after a seek, when errors are to be expected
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

// Takes in the demuxer's current packet.
void decoder_count_packet(struct decoder *decoder);
// How many of the packets that were read from number `first` on are shown before `time`.
uint64_t decoder_count_earlier(const struct decoder *decoder, uint64_t first, int64_t time);
// Makes sure that a frame is waiting.
enum step decoder_look_ahead(struct source *source, metric_error *error);
// Starts afresh, and leaves the first frame waiting.
bool decoder_rewind(struct source *source, metric_error *error);

// seeking.c: as in source_ops.
bool decoder_measure(struct source *source, metric_error *error);
bool decoder_seek(struct source *source, uint64_t frame, uint64_t *reached, metric_error *error);

#endif
