// The packets of a container's video, through libavformat.
#ifndef METRIC_MEDIA_DEMUXER_H
#define METRIC_MEDIA_DEMUXER_H

#include "media/source.h"

#include <libavformat/avformat.h>

enum {
    // Added to the level of a libav object's messages, this puts them past the most verbose level.
    // libav keeps only a level's low byte, so a much larger offset would wrap around.
    QUIET_LOG_OFFSET = AV_LOG_TRACE
};

// An open demuxer must not move, because its container points to `quiet_class`.
struct demuxer {
    struct stream *bytes;
    const struct reading *reading;
    AVIOContext *io;
    AVFormatContext *container;
    AVClass quiet_class;
    AVStream *video;
    AVPacket *packet; // The last packet that was read.
    bool damaged;     // Whether that packet is corrupt, or the file ended too soon.
    // Whether any packet so far has brought the decoder new settings, which a seek would pass over.
    bool reconfigured;
};

// Close it even if this fails.
metric_status metric_demuxer_open(struct demuxer *demuxer, struct stream *bytes,
                                  const struct reading *reading, metric_error *error);
// Reads the next packet of the video, or gives METRIC_END.
metric_status metric_demuxer_read(struct demuxer *demuxer, metric_error *error);
void metric_demuxer_close(struct demuxer *demuxer);

static inline metric_status status_of_libav(int result)
{
    return result == AVERROR(ENOMEM) ? METRIC_ERR_MEMORY : METRIC_ERR_INPUT;
}

static inline bool demuxer_is(const struct demuxer *demuxer, const char *name)
{
    return strstr(demuxer->container->iformat->name, name);
}

#endif
