// Decodes one video's GOPs side by side, and gives their frames in order.
//
// The packets are cut into segments at entry points, and each segment goes to a decoder on a thread
// of its own. Only so many packets are taken ahead of the caller, which bounds the frames that
// wait. A video without entry points is one segment. The scheduler repairs nothing: it gives the
// frames up to the first fault, and then that fault.
#ifndef METRIC_MEDIA_GOP_SCHEDULER_H
#define METRIC_MEDIA_GOP_SCHEDULER_H

#include "media/codec.h"

enum {
    MAX_PACKETS_AHEAD = 2048
};

struct gop_scheduler;

struct gop_scheduler_params {
    struct codec_params codec; // Its threads are shared among the decoders.
    struct decoding decoding;
    uint32_t max_decoders;
    // How many packets and frames may wait. With 0, a packet is asked for only when it is needed.
    uint32_t window;
    int64_t first_time; // After a seek, earlier frames are dropped. Otherwise it is AV_NOPTS_VALUE.
};

metric_status metric_gop_scheduler_create(const struct gop_scheduler_params *params,
                                          struct gop_scheduler **created, metric_error *error);
void metric_gop_scheduler_destroy(struct gop_scheduler **scheduler);

// Takes a reference to the next packet, or NULL after the last. It never waits.
metric_status metric_gop_scheduler_send(struct gop_scheduler *scheduler, const AVPacket *packet,
                                        metric_error *error);
// Waits for the next frame, which the caller frees. Gives METRIC_AGAIN to ask for a packet first,
// and METRIC_END after the last frame. METRIC_ERR_SEAM means that the segments do not fit together,
// and METRIC_ERR_INPUT that the decoder has found a fault in the video.
metric_status metric_gop_scheduler_receive(struct gop_scheduler *scheduler, AVFrame **frame,
                                           metric_error *error);

#endif
