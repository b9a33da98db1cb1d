#include "input/landmarks.h"

#include <libavcodec/codec_desc.h>

// Packets that an edit list hides can trail this far into those that it shows.
enum {
    MAX_REORDERING = 16
};

struct survey {
    struct landmarks *landmarks;
    bool trusted;
    int64_t last_position;
};

// Codecs with one frame in each packet, and nothing carried over a key frame. Fields can be packets
// of their own.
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

static void add_packet(struct survey *survey, struct landmark packet, bool key, bool hidden)
{
    struct landmarks *landmarks = survey->landmarks;
    // An edit list that cuts or repeats in mid-stream also breaks the references between frames.
    survey->trusted &= !(hidden && landmarks->packets > MAX_REORDERING) &&
                       (packet.position < 0 || packet.position >= survey->last_position);
    survey->last_position = MAX(survey->last_position, packet.position);
    if (survey->trusted && key && !hidden && packet.position >= 0) {
        if (landmarks->count == landmarks->capacity) {
            landmarks->capacity = MAX(2 * landmarks->capacity, 64);
            landmarks->all = reallocate(landmarks->all, landmarks->capacity, sizeof packet);
        }
        packet.packets = landmarks->packets;
        packet.bytes = landmarks->bytes;
        landmarks->all[landmarks->count++] = packet;
    }
    landmarks->packets += !hidden;
    landmarks->bytes += (uint64_t)packet.size;
}

static void read_index(struct survey *survey, AVStream *video)
{
    const AVIndexEntry *entry;
    for (int i = 0; (entry = avformat_index_get_entry(video, i)); i++) {
        if (entry->size)
            add_packet(survey,
                       (struct landmark){.position = entry->pos,
                                         .timestamp = entry->timestamp,
                                         .size = entry->size},
                       entry->flags & AVINDEX_KEYFRAME, entry->flags & AVINDEX_DISCARD_FRAME);
    }
}

static bool read_packets(struct survey *survey, struct demuxer *scout, metric_error *error)
{
    const AVPacket *packet = scout->packet;
    int64_t latest = INT64_MIN;
    enum step step;
    while ((step = demuxer_read(scout, error)) == STEP_FRAME) {
        const bool key = packet->flags & AV_PKT_FLAG_KEY;
        // Two packets with one time are one frame, and a key frame out of order is a splice.
        survey->trusted &= !scout->damaged && !scout->reconfigured &&
                           packet->pts != AV_NOPTS_VALUE &&
                           (key ? packet->pts > latest : packet->pts != latest);
        latest = MAX(latest, packet->pts);
        add_packet(survey,
                   (struct landmark){.position = packet->pos,
                                     .timestamp =
                                         packet->dts == AV_NOPTS_VALUE ? packet->pts : packet->dts,
                                     .size = packet->size},
                   key, packet->flags & AV_PKT_FLAG_DISCARD);
    }
    return step == STEP_END;
}

bool landmarks_find(struct landmarks *landmarks, const struct demuxer *demuxer, metric_error *error)
{
    if (landmarks->found)
        return true;
    landmarks->found = true;
    struct survey survey = {landmarks, is_countable(demuxer->video->codecpar), 0};
    // A file of fragments states no count, and its index may be read bit by bit.
    if (demuxer_is(demuxer, "mp4") && demuxer->video->nb_frames > 0) {
        read_index(&survey, demuxer->video);
        return true;
    }
    const struct stream *file = demuxer->bytes;
    struct stream bytes = {
        .fd = file->fd, .seekable = true, .start = file->start, .size = file->size};
    struct demuxer scout;
    const bool read = demuxer_open(&scout, &bytes, error) && read_packets(&survey, &scout, error);
    demuxer_close(&scout);
    return read;
}

bool landmarks_visit(const struct landmarks *landmarks, size_t index, struct demuxer *demuxer)
{
    // Demuxers differ in which timestamp they seek by, and parsers need a run-up, so this aims at
    // the landmark before and reads on.
    const struct landmark *wanted = &landmarks->all[index];
    const int64_t aim = landmarks->all[index ? index - 1 : 0].timestamp;
    const int stream = demuxer->video->index;
    if (av_seek_frame(demuxer->container, stream, aim, AVSEEK_FLAG_BACKWARD) < 0 &&
        av_seek_frame(demuxer->container, stream, aim, 0) < 0)
        return false;
    const AVPacket *packet = demuxer->packet;
    while (demuxer_read(demuxer, &(metric_error){""}) == STEP_FRAME) {
        if (packet->pos >= wanted->position)
            return packet->pos == wanted->position && packet->size == wanted->size &&
                   !demuxer->reconfigured && !(packet->flags & AV_PKT_FLAG_DISCARD);
    }
    return false;
}
