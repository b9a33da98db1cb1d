#include "media/packet_history.h"

#include <stdlib.h>

enum {
    MAX_BYTES = 64 << 20,
    OVERHEAD_BYTES = 512 // A packet takes about this much besides its data.
};

bool metric_packet_history_has_room(const struct packet_history *history)
{
    return !history->incomplete && history->bytes <= MAX_BYTES;
}

metric_status metric_packet_history_add(struct packet_history *history, const AVPacket *packet,
                                        metric_error *error)
{
    if (history->bytes > MAX_BYTES)
        metric_packet_history_clear(history, true);
    if (history->incomplete)
        return METRIC_OK;
    TRY(metric_array_resize(&history->packets, history->count + 1, sizeof(AVPacket *), error));
    history->packets[history->count] = av_packet_clone(packet);
    if (!history->packets[history->count])
        return FAIL_MEMORY(error);
    history->next = ++history->count;
    history->bytes += (uint64_t)packet->size + OVERHEAD_BYTES;
    return METRIC_OK;
}

void metric_packet_history_clear(struct packet_history *history, bool give_up)
{
    for (uint32_t i = 0; i < history->count; i++)
        av_packet_free(&history->packets[i]);
    free(history->packets);
    *history = (struct packet_history){.incomplete = give_up};
}
