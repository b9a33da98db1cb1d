// What decoder.c shares with seeking.c and fast_decoding.c.
#ifndef METRIC_MEDIA_DECODER_H
#define METRIC_MEDIA_DECODER_H

#include "media/gop_scheduler.h"
#include "media/keyframe_index.h"
#include "media/packet_history.h"
#include "media/unpack.h"

enum {
    RECENT_PACKETS = 2 * MAX_PACKETS_AHEAD // This is far more than the decoders ever hold back.
};

// The ways to decode, fastest first. They give the same frames unless the video is damaged.
enum method {
    IN_HARDWARE,
    SIDE_BY_SIDE,
    ONE_DECODER,
    CAREFULLY
};

// Remembers a packet until its frame comes out of the decoder.
struct recent_packet {
    int64_t time;
    uint64_t packets, bytes; // The totals up to and including this packet.
    struct image_tags tags;
};

struct decoder {
    struct demuxer demuxer;
    uint32_t threads;
    // The careful decoder probes and seeks. Once frames are read, the scheduler takes over from it
    // if the method allows, and is given the same packets again.
    AVCodecContext *codec;
    struct gop_scheduler *scheduler;
    struct gop_scheduler *verifier; // It decodes in software, to check the hardware.
    struct packet_history history;
    enum method method;
    bool started;     // Whether the method has been applied since the file was last opened.
    AVFrame *waiting; // A frame that was decoded early, to learn the format or to check a seek.
    int64_t first_time;
    bool is_verbatim; // Whether the video is uncompressed, so that samples can exceed their depth.
    uint32_t checked_profile; // A checksum of the last image's profile and tags.

    // The totals so far. They leave out the packets that an edit list hides.
    uint64_t packets, bytes, frames;
    // How many opening packets give no frame, because their references were cut off the stream.
    uint64_t frameless;
    uint64_t damaged_packet; // The count of packets when the demuxer first met damage, or 0.
    // After a fall back, the frames before this one have been given already.
    uint64_t resume_frame;
    int64_t last_time; // The time of the last frame that was given.
    bool opens_with_key, read_any, read_all;
    struct recent_packet recent[RECENT_PACKETS];

    struct keyframe_index keyframes;
    bool seeking; // During a seek, decoding errors are expected and do not count as damage.
};

// Warns, once, unless the decoder is seeking.
void metric_decoder_note_damage(struct source *source);
struct codec_params metric_decoder_careful_params(const struct decoder *decoder);
// Gives the next packet, which is valid until the next call, or NULL after the last.
metric_status metric_decoder_next_packet(struct source *source, const AVPacket **packet,
                                         metric_error *error);
// Adds the demuxer's current packet to the totals.
void metric_decoder_count_packet(struct decoder *decoder);
// How many of the packets that were read from number `first` on are shown before `time`.
uint64_t metric_decoder_count_earlier(const struct decoder *decoder, uint64_t first, int64_t time);
// Makes sure that a frame of the careful decoder is waiting, or gives METRIC_END.
metric_status metric_decoder_look_ahead(struct source *source, metric_error *error);
// Opens the file again from its start, and leaves the first frame waiting. A pipe needs its whole
// history for that.
metric_status metric_decoder_rewind(struct source *source, metric_error *error);

// These are in fast_decoding.c. The first needs the careful decoder's frame to be waiting.
metric_status metric_fast_decoding_start(struct source *source, metric_error *error);
// Leaves the next frame waiting. METRIC_AGAIN means that it has restarted with a slower method.
metric_status metric_fast_decoding_next(struct source *source, metric_error *error);
void metric_fast_decoding_stop(struct decoder *decoder);

// These are in seeking.c. The first goes back to some frame that has been given already, and leaves
// it waiting in a new careful decoder. source_ops describes the others.
metric_status metric_decoder_restart(struct source *source, metric_error *error);
metric_status metric_decoder_measure(struct source *source, metric_error *error);
metric_status metric_decoder_seek(struct source *source, uint64_t frame, uint64_t *reached,
                                  metric_error *error);

#endif
