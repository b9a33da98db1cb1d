#include "media/entry_points.h"

#include <libavutil/avutil.h>
#include <string.h>
#include <zlib.h>

// The types of NAL units.
enum {
    H264_IDR = 5,
    H264_SPS = 7,
    H264_PPS = 8,
    HEVC_IDR_WITH_LEADING = 19,
    HEVC_IDR = 20,
    HEVC_CRA = 21,
    HEVC_VPS = 32,
    HEVC_PPS = 34,
    HEVC_END_OF_SEQUENCE = 36,
    HEVC_END_OF_STREAM = 37
};

// What one packet's NAL units tell.
struct summary {
    bool refreshes, ends_sequence;
    uint32_t headers;
};

void metric_entry_points_init(struct entry_points *finder, const AVCodecParameters *video)
{
    const enum AVCodecID id = video->codec_id;
    *finder = (struct entry_points){.video = video, .latest = INT64_MIN};
    // In interlaced video each field can be a packet of its own.
    finder->possible = video->field_order <= AV_FIELD_PROGRESSIVE &&
                       (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP9 ||
                        id == AV_CODEC_ID_AV1);
    // MP4's and Matroska's configuration records begin with their version, which is 1.
    const int at = id == AV_CODEC_ID_H264 ? 4 : 21;
    if (video->extradata_size > at && video->extradata[0] == 1)
        finder->length_bytes = (video->extradata[at] & 3) + 1;
}

// Gives the first byte after the next start code, or `end`.
static const uint8_t *pass_start_code(const uint8_t *at, const uint8_t *end)
{
    for (at += end - at > 2 ? 2 : end - at; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        if (!at[-1] && !at[-2])
            return at + 1;
    }
    return end;
}

// Moves *at past the next NAL unit, and gives that unit's size.
static size_t next_unit(int length_bytes, const uint8_t **at, const uint8_t *end,
                        const uint8_t **unit)
{
    size_t size = 0;
    if (length_bytes) {
        for (int i = 0; i < length_bytes && *at < end; i++)
            size = size << 8 | *(*at)++;
        size = FFMIN(size, (size_t)(end - *at));
    } else {
        *at = pass_start_code(*at, end);
        const uint8_t *next = pass_start_code(*at, end);
        size = (size_t)(next - *at) - (next < end ? 3 : 0);
    }
    *unit = *at;
    *at += size;
    while (size && !(*unit)[size - 1])
        size--;
    return size;
}

static bool is_in_extradata(const AVCodecParameters *video, const uint8_t *unit, size_t size)
{
    for (size_t at = 0; at + size <= (size_t)video->extradata_size; at++) {
        if (!memcmp(video->extradata + at, unit, size))
            return true;
    }
    return false;
}

static struct summary summarise(const struct entry_points *finder, const AVPacket *packet)
{
    const bool hevc = finder->video->codec_id == AV_CODEC_ID_HEVC;
    struct summary summary = {0};
    bool known = true;
    for (const uint8_t *at = packet->data, *end = at + packet->size, *unit; at < end;) {
        const size_t size = next_unit(finder->length_bytes, &at, end, &unit);
        if (!size)
            continue;
        const int type = hevc ? unit[0] >> 1 & 63 : unit[0] & 31;
        // A slice's second bit asks the decoder to drop the pictures that it has not yet shown.
        summary.refreshes |= hevc ? type >= HEVC_IDR_WITH_LEADING && type <= HEVC_CRA && size > 2 &&
                                        !(unit[2] & 0x40)
                                  : type == H264_IDR;
        summary.ends_sequence |=
            hevc && (type == HEVC_END_OF_SEQUENCE || type == HEVC_END_OF_STREAM);
        if (hevc ? type >= HEVC_VPS && type <= HEVC_PPS : type == H264_SPS || type == H264_PPS) {
            summary.headers = (uint32_t)crc32_z(summary.headers, unit, size) | 1;
            known = known && is_in_extradata(finder->video, unit, size);
        }
    }
    // Every decoder has the container's parameter sets, unless others have replaced them.
    if (known && !finder->headers)
        summary.headers = 0;
    return summary;
}

bool metric_entry_points_add(struct entry_points *finder, const AVPacket *packet)
{
    const bool key = packet->flags & AV_PKT_FLAG_KEY;
    // Times tell a GOP's frames from its neighbours', and a key frame out of order is a splice.
    finder->possible &= packet->pts != AV_NOPTS_VALUE &&
                        (key ? packet->pts > finder->latest : packet->pts != finder->latest) &&
                        !av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL);
    if (!finder->possible)
        return false;
    finder->latest = FFMAX(finder->latest, packet->pts);
    const bool shown_key = key && !(packet->flags & AV_PKT_FLAG_DISCARD);
    if (finder->video->codec_id != AV_CODEC_ID_H264 && finder->video->codec_id != AV_CODEC_ID_HEVC)
        return shown_key;
    const struct summary summary = summarise(finder, packet);
    const bool follows_end = finder->sequence_ended;
    finder->sequence_ended = summary.ends_sequence;
    // Once parameter sets have changed, a decoder that missed a packet may hold the wrong ones.
    finder->possible = !summary.headers || !finder->headers || summary.headers == finder->headers;
    if (summary.headers)
        finder->headers = summary.headers;
    return finder->possible && shown_key && summary.refreshes && !follows_end &&
           summary.headers == finder->headers;
}
