#include "media/keyframe_index.h"

#include <libavcodec/codec_desc.h>

// Packets that an edit list hides can trail this far into those that it shows.
enum {
    MAX_REORDERING = 16
};

struct builder {
    struct keyframe_index *keyframes;
    bool trusted; // Whether every packet so far is known to be exactly one frame.
    int64_t last_position;
};

// Whether the codec has one frame in each packet, and carries no state past a key frame. Interlaced
// video does not qualify, because each field can be a packet of its own.
static bool is_countable(const AVCodecParameters *video)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(video->codec_id);
    if (codec && codec->props & AV_CODEC_PROP_INTRA_ONLY)
        return true;
    const enum AVCodecID id = video->codec_id;
    return video->field_order <= AV_FIELD_PROGRESSIVE &&
           (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP9 ||
            id == AV_CODEC_ID_AV1 || id == AV_CODEC_ID_MPEG2VIDEO || id == AV_CODEC_ID_FFV1);
}

static metric_status add_packet(struct builder *builder, struct keyframe packet, bool key,
                                bool hidden, metric_error *error)
{
    struct keyframe_index *keyframes = builder->keyframes;
    // An edit list that cuts or repeats in mid-stream also breaks the references between frames.
    builder->trusted &= !(hidden && keyframes->packets > MAX_REORDERING) &&
                        (packet.position < 0 || packet.position >= builder->last_position);
    builder->last_position = MAX(builder->last_position, packet.position);
    if (builder->trusted && key && !hidden && packet.position >= 0) {
        if (keyframes->count == keyframes->capacity) {
            const size_t capacity = MAX(2 * keyframes->capacity, 64);
            TRY(RESIZE(keyframes->all, capacity, error));
            keyframes->capacity = capacity;
        }
        packet.packets = keyframes->packets;
        packet.bytes = keyframes->bytes;
        keyframes->all[keyframes->count++] = packet;
    }
    keyframes->packets += !hidden;
    keyframes->bytes += hidden ? 0 : (uint64_t)packet.size;
    return METRIC_OK;
}

static metric_status read_index(struct builder *builder, AVStream *video, metric_error *error)
{
    const AVIndexEntry *entry;
    for (int i = 0; (entry = avformat_index_get_entry(video, i)); i++) {
        if (entry->size)
            TRY(add_packet(
                builder,
                (struct keyframe){
                    .position = entry->pos, .timestamp = entry->timestamp, .size = entry->size},
                entry->flags & AVINDEX_KEYFRAME, entry->flags & AVINDEX_DISCARD_FRAME, error));
    }
    return METRIC_OK;
}

static metric_status read_packets(struct builder *builder, struct demuxer *demuxer,
                                  metric_error *error)
{
    const AVPacket *packet = demuxer->packet;
    int64_t latest = INT64_MIN;
    metric_status status;
    while ((status = metric_demuxer_read(demuxer, error)) == METRIC_OK) {
        const bool key = packet->flags & AV_PKT_FLAG_KEY;
        // Two packets with one time are one frame, and a key frame out of order is a splice.
        builder->trusted &= !demuxer->damaged && !demuxer->reconfigured &&
                            packet->pts != AV_NOPTS_VALUE &&
                            (key ? packet->pts > latest : packet->pts != latest);
        latest = MAX(latest, packet->pts);
        TRY(add_packet(builder,
                       (struct keyframe){.position = packet->pos,
                                         .timestamp = packet->dts == AV_NOPTS_VALUE ? packet->pts
                                                                                    : packet->dts,
                                         .size = packet->size},
                       key, packet->flags & AV_PKT_FLAG_DISCARD, error));
        if (key)
            TRY(metric_stream_check_cancel(demuxer->bytes, error));
    }
    return status == METRIC_END ? METRIC_OK : status;
}

// Reads the file through a second demuxer.
static metric_status scan_file(struct builder *builder, const struct demuxer *first,
                               metric_error *error)
{
    struct stream bytes = metric_stream_borrow(first->bytes);
    struct demuxer demuxer;
    metric_status status = metric_demuxer_open(&demuxer, &bytes, first->reading, error);
    if (status == METRIC_OK)
        status = read_packets(builder, &demuxer, error);
    metric_demuxer_close(&demuxer);
    return status;
}

metric_status metric_keyframe_index_build(struct keyframe_index *keyframes,
                                          const struct demuxer *demuxer, metric_error *error)
{
    if (keyframes->built)
        return METRIC_OK;
    // An earlier attempt may have failed part of the way through.
    keyframes->count = keyframes->packets = keyframes->bytes = 0;
    struct builder builder = {keyframes, is_countable(demuxer->video->codecpar), 0};
    // A fragmented MP4 states no count, and libav may have read only part of its index.
    const bool indexed = demuxer_is(demuxer, "mp4") && demuxer->video->nb_frames > 0;
    TRY(indexed ? read_index(&builder, demuxer->video, error)
                : scan_file(&builder, demuxer, error));
    keyframes->built = true;
    return METRIC_OK;
}

bool metric_keyframe_index_seek(const struct keyframe_index *keyframes, size_t index,
                                struct demuxer *demuxer)
{
    // Demuxers differ in which timestamp they seek by, and parsers need some earlier data, so this
    // seeks to the key frame before and reads on.
    const struct keyframe *wanted = &keyframes->all[index];
    const int64_t aim = keyframes->all[index ? index - 1 : 0].timestamp;
    const int stream = demuxer->video->index;
    if (av_seek_frame(demuxer->container, stream, aim, AVSEEK_FLAG_BACKWARD) < 0 &&
        av_seek_frame(demuxer->container, stream, aim, 0) < 0)
        return false;
    const AVPacket *packet = demuxer->packet;
    while (metric_demuxer_read(demuxer, NULL) == METRIC_OK) {
        if (packet->pos >= wanted->position)
            return packet->pos == wanted->position && packet->size == wanted->size &&
                   !demuxer->reconfigured && !(packet->flags & AV_PKT_FLAG_DISCARD);
    }
    return false;
}
