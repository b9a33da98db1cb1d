// Finds the packets from which a fresh decoder is sure, by the codec's standard, to give the same
// frames as one that has decoded everything before them.
#ifndef METRIC_MEDIA_ENTRY_POINTS_H
#define METRIC_MEDIA_ENTRY_POINTS_H

#include <libavcodec/codec_par.h>
#include <libavcodec/packet.h>
#include <stdbool.h>

struct entry_points {
    const AVCodecParameters *video;
    int length_bytes; // The size of the length before each NAL unit, or 0 if they have start codes.
    bool possible;    // It turns false for good at the first sign that no packet is safe any more.
    bool sequence_ended; // Whether the last packet ended a coded sequence.
    int64_t latest;      // The latest time so far.
    uint32_t headers;    // A checksum of the parameter sets that packets have carried, or 0.
};

// `video` must outlive the finder.
void metric_entry_points_init(struct entry_points *finder, const AVCodecParameters *video);
// Takes each packet in turn, and tells whether it is an entry point.
bool metric_entry_points_add(struct entry_points *finder, const AVPacket *packet);

#endif
