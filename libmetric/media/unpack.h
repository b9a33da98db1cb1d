// Turns a decoder's frame, in any pixel format, into an upright planar picture.
#ifndef METRIC_MEDIA_UNPACK_H
#define METRIC_MEDIA_UNPACK_H

#include "media/source.h"

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

// What is done to each of a source's frames.
struct unpacking {
    struct orientation orientation;
};

static inline bool is_rgb(const AVPixFmtDescriptor *pixels)
{
    return pixels->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
           !strncmp(pixels->name, "xyz", 3);
}

// The range and the format of the picture that the frame becomes.
metric_range metric_unpack_range(const AVFrame *frame);
struct metric_format metric_unpack_format(const struct unpacking *unpacking, const AVFrame *frame);
// Whether the source's frames are neither turned, cropped nor recoloured.
bool metric_unpack_is_plain(const struct source *source);
// Makes the pending frame's picture, and takes over its decoded frame even on a failure. A planar
// frame that is upright becomes the picture without a copy. The workspace is an SwsContext.
metric_status metric_unpack_frame(const struct source *source, struct pending_frame *pending,
                                  const struct target *target, void **workspace,
                                  metric_error *error);
void metric_unpack_free(struct unpacking **unpacking);

#endif
