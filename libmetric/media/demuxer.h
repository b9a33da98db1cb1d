// The packets of a container's video, through libavformat.
#ifndef METRIC_MEDIA_DEMUXER_H
#define METRIC_MEDIA_DEMUXER_H

#include "media/image_tags.h"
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
    // How many video streams there are, which of them is read, and which one FFmpeg would choose.
    uint32_t video_count, video_number, best_video;
    bool tiled;             // Whether the video is the first tile of a larger image.
    struct image_tags tags; // These three come from the first packet.
    bool has_film_grain;
    bool is_one_photo; // Whether all that follows the first packet is only attached to it.
    uint64_t packets_read;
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

static inline bool demuxer_reads_numbered_images(const struct demuxer *demuxer)
{
    return demuxer->bytes->segments && demuxer->bytes->segments->are_images;
}

static inline bool demuxer_is(const struct demuxer *demuxer, const char *name)
{
    return strstr(demuxer->container->iformat->name, name);
}

// libav names its demuxers of still images "png_pipe" and so on, and "image2".
static inline bool demuxer_is_for_images(const struct demuxer *demuxer)
{
    return demuxer_is(demuxer, "_pipe") || demuxer_is(demuxer, "image2");
}

#endif
