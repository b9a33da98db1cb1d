// Opens libavcodec's decoders, and judges their frames.
#ifndef METRIC_MEDIA_CODEC_H
#define METRIC_MEDIA_CODEC_H

#include "media/hardware.h"

struct codec_params {
    const AVCodecParameters *video;
    AVRational time_base;
    struct hardware *hardware; // NULL means software.
    // With 0 the decoder is a careful one: it has no threads and starts each picture blank, so that
    // even damaged video always gives the same frames.
    uint32_t threads;
    bool strict; // Whether errors that libav would pass over are reported. It suits H.264 and HEVC.
    bool no_film_grain;
};

// Free the codec even if this fails.
metric_status metric_codec_open(const struct codec_params *params, AVCodecContext **opened,
                                metric_error *error);

// Whether a strict decoder in software has left part of the frame undecoded.
bool metric_codec_left_gaps(const AVCodecContext *codec, const AVFrame *frame);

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

// Keeps a hardware decoder's pools of surfaces until libav has finished with them. A change of size
// gives a decoder a new pool, and the old one goes with its last frame. Only then does libav's
// Vulkan decoder wait on that frame's semaphore, which the pool has just destroyed.
struct surface_pools {
    AVBufferRef **all;
    uint32_t count;
};

// Holds the codec's pool, if it has one, and frees those that nothing else uses any more. Call it
// before each packet is sent.
metric_status metric_surface_pools_update(struct surface_pools *pools, const AVCodecContext *codec,
                                          metric_error *error);
// The codec must have been freed.
void metric_surface_pools_free(struct surface_pools *pools);

#endif
