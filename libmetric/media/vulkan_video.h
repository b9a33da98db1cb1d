// The route to any vendor's decoders, through Vulkan Video on the device that scores.
#ifndef METRIC_MEDIA_VULKAN_VIDEO_H
#define METRIC_MEDIA_VULKAN_VIDEO_H

#include "media/hardware.h"

// libav decodes with Vulkan from FFmpeg 6.1 on. Its locks for queues are to go after FFmpeg 9.
#define HAVE_VULKAN_VIDEO                                                                          \
    (LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(58, 29, 100) && LIBAVUTIL_VERSION_MAJOR < 62)

extern const struct route metric_vulkan_route;

#if HAVE_VULKAN_VIDEO
// Sets the hardware's context to our own device, whether or not that can decode.
metric_status metric_vulkan_video_lend(struct hardware *hardware, metric_error *error);
#endif

#endif
