// Fills in a decoded source's input, and decides how its frames are unpacked.
#ifndef METRIC_MEDIA_DESCRIBE_H
#define METRIC_MEDIA_DESCRIBE_H

#include "media/demuxer.h"
#include "media/unpack.h"

static inline bool is_hdr(enum AVColorTransferCharacteristic transfer)
{
    return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

static inline bool is_interlaced(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

// Makes the source's `unpacking`, and says what it will do. `frame` is the first, in host memory.
metric_status metric_describe_video(struct source *source, const struct demuxer *demuxer,
                                    AVFrame *frame, metric_error *error);
// Refuses one of several images if the first one's description does not fit it. `checked_profile`
// starts as 0, and saves building the same profile for every image.
metric_status metric_describe_check_image(const struct source *source,
                                          const struct demuxer *demuxer,
                                          const struct image_tags *tags, const AVFrame *frame,
                                          uint32_t *checked_profile, metric_error *error);
// Sets the input's format, scan and colour tags. The source must have its `unpacking`.
metric_status metric_describe_frame(struct source *source, const AVFrame *frame,
                                    AVRational pixel_aspect, metric_error *error);

#endif
