// A container's key packets, each with the number of packets before it. Timestamps say where a
// packet lies, but never which frame it is: rates vary, and edit lists hide frames.
#ifndef TOOLS_INPUT_LANDMARKS_H
#define TOOLS_INPUT_LANDMARKS_H

#include "input/demuxer.h"

struct landmark {
    uint64_t packets; // before it, of those that are meant to be shown
    uint64_t bytes;   // before it, of all packets
    int64_t position, timestamp;
    int size;
};

struct landmarks {
    struct landmark *all; // none past the point where a packet may no longer be one frame
    size_t count, capacity;
    uint64_t packets, bytes; // of the whole video
    bool found;
};

// From an MP4's index, or else by reading the packets once more. Leaves `demuxer` where it is.
bool landmarks_find(struct landmarks *landmarks, const struct demuxer *demuxer,
                    metric_error *error);
// Makes that landmark the demuxer's current packet. After a failure it may be anywhere.
bool landmarks_visit(const struct landmarks *landmarks, size_t index, struct demuxer *demuxer);

#endif
