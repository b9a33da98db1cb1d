// The packets of a container's video, through libavformat.
#ifndef TOOLS_INPUT_DEMUXER_H
#define TOOLS_INPUT_DEMUXER_H

#include "input/source.h"

#include <libavformat/avformat.h>

struct demuxer {
    struct stream *bytes;
    AVIOContext *io;
    AVFormatContext *container;
    AVStream *video;
    AVPacket *packet; // the last one read
    bool damaged;     // whether that is corrupt, or the end came too soon
    // Whether any packet so far has brought the decoder new settings, which a seek would pass over.
    bool reconfigured;
};

// Close it even if this fails.
bool demuxer_open(struct demuxer *demuxer, struct stream *bytes, metric_error *error);
enum step demuxer_read(struct demuxer *demuxer, metric_error *error);
void demuxer_close(struct demuxer *demuxer);

static inline bool demuxer_is(const struct demuxer *demuxer, const char *name)
{
    return strstr(demuxer->container->iformat->name, name);
}

#endif
