// Decoding on the GPU, through libavcodec's hardware acceleration.
#ifndef METRIC_MEDIA_HARDWARE_H
#define METRIC_MEDIA_HARDWARE_H

#include "media/decoding.h"
#include "os/thread.h"

#include <libavcodec/avcodec.h>
#include <stdatomic.h>

// One way to reach a GPU's decoders. Its frames are NV12 or P010, of which the top left counts.
struct route {
    const char *name;          // As reports give it.
    const char *then_software; // The same, for a file that software had to finish.
    enum AVPixelFormat pixels; // What libav calls its frames.
    // Sets the hardware's context, and its memory if that is known. The hardware is closed even if
    // this fails.
    metric_status (*open)(struct hardware *hardware, metric_error *error);
    // An intake turns frames of one format into pictures with these METRIC_PLANE_* bits. Several
    // threads take at once, and each frees its frame as soon as `take` returns.
    metric_status (*create_intake)(const struct hardware *hardware,
                                   const struct metric_format *format, uint32_t planes,
                                   void **intake, metric_error *error);
    metric_status (*take)(void *intake, const AVFrame *frame, metric_picture **picture,
                          metric_error *error);
    void (*destroy_intake)(void *intake);
    // If set, this is called on a decoder's thread just before libav opens the hardware's decoder.
    void (*prepare_decoder)(const struct hardware *hardware);
};

extern const struct route metric_nvdec_route, metric_simulated_route;

struct hardware {
    const struct route *route;
    metric_device *device;
    AVBufferRef *context;  // libav's AVHWDeviceContext.
    uint64_t memory;       // The GPU's bytes, or 0 if they are unknown.
    uint64_t memory_limit; // The bytes that the user allows, or 0.
    // A decoder has stopped answering. Its thread may yet go on, so nothing is freed any more.
    atomic_bool hung;

    metric_mutex lock; // It guards the intakes.
    struct known_intake *intakes;
    uint32_t intake_count;
};

// Says why the hardware must not decode this video, or gives NULL. `first` is its first frame.
const char *metric_hardware_objection(const AVCodecParameters *video, const AVFrame *first);
// Finds libav's decoder that can use the hardware, or gives NULL.
const AVCodec *metric_hardware_find_codec(const struct hardware *hardware, enum AVCodecID id);
// Makes an unopened codec use the hardware, or fail where it cannot.
metric_status metric_hardware_attach(struct hardware *hardware, AVCodecContext *codec,
                                     metric_error *error);

// Frees the decoder's surface. The frame keeps its properties, and its samples move to host memory
// or, where `decoding` allows that, to a picture on the device.
metric_status metric_hardware_take(const struct decoding *decoding, const AVCodecContext *codec,
                                   AVFrame *frame, metric_error *error);

// The picture on the device that holds a frame's samples, or NULL if the frame has them itself.
static inline metric_picture *picture_on_device(const AVFrame *frame)
{
    return frame->opaque_ref && !frame->buf[0] ? (metric_picture *)frame->opaque_ref->data : NULL;
}

#endif
