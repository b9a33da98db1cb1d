// An index of a container's key frames, each with the number of packets before it. Timestamps say
// where a packet lies, but never which frame it is: rates vary, and edit lists hide frames.
#ifndef METRIC_MEDIA_KEYFRAME_INDEX_H
#define METRIC_MEDIA_KEYFRAME_INDEX_H

#include "media/demuxer.h"

struct keyframe {
    uint64_t packets; // How many packets come before it, leaving out those that an edit list hides.
    uint64_t bytes;   // The size of those packets.
    int64_t position, timestamp;
    int size;
};

struct keyframe_index {
    // The list stops at the first sign that a packet may no longer be exactly one frame.
    struct keyframe *all;
    size_t count, capacity;
    uint64_t packets, bytes; // The same totals for the whole video.
    bool built;
};

// Builds the index, once, from an MP4's own index or else by reading all the packets. It does not
// move `demuxer`.
metric_status metric_keyframe_index_build(struct keyframe_index *keyframes,
                                          const struct demuxer *demuxer, metric_error *error);
// Makes key frame `index` the demuxer's current packet. If it returns false, the demuxer may be
// anywhere.
bool metric_keyframe_index_seek(const struct keyframe_index *keyframes, size_t index,
                                struct demuxer *demuxer);

#endif
