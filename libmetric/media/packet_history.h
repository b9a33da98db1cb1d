// Keeps the packets that have been read, so that another decoder can be given them again.
#ifndef METRIC_MEDIA_PACKET_HISTORY_H
#define METRIC_MEDIA_PACKET_HISTORY_H

#include "base/memory.h"

#include <libavcodec/packet.h>

struct packet_history {
    AVPacket **packets;
    uint32_t count;
    uint32_t next; // The packet to give again, or `count` if the demuxer has the next one.
    uint64_t bytes;
    bool incomplete; // It was given up, and holds nothing.
};

// Whether the next packet will be kept.
bool metric_packet_history_has_room(const struct packet_history *history);
// Appends a reference to the packet, or gives up if that would take too much memory.
metric_status metric_packet_history_add(struct packet_history *history, const AVPacket *packet,
                                        metric_error *error);
// Frees the packets. The history then starts anew, or with `give_up` stays empty.
void metric_packet_history_clear(struct packet_history *history, bool give_up);

#endif
