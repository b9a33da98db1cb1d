// Finds out from a video's first frame and its container what the file holds, and what has to be
// done to each of its frames.
#include "media/describe.h"

#include <libavcodec/version.h>
#include <libavutil/pixdesc.h>
#include <math.h>

// Returns the stream's side data of that type, or NULL if there is none of at least `least` bytes.
static const uint8_t *stream_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                       size_t least)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *side = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    return side && side->size >= least ? side->data : NULL;
#else
    size_t size = 0;
    const uint8_t *data = av_stream_get_side_data(stream, type, &size);
    return size >= least ? data : NULL;
#endif
}

static void find_orientation(const struct source *source, const struct demuxer *demuxer,
                             const AVFrame *frame)
{
    const size_t needed = 9 * sizeof(int32_t);
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *matrix =
        (const void *)(own && own->size >= needed
                           ? own->data
                           : stream_side_data(demuxer->video, AV_PKT_DATA_DISPLAYMATRIX, needed));
    if (!matrix)
        return;
    const long degrees = (lround(atan2(matrix[1], matrix[0]) * 180 / M_PI) + 360) % 360;
    if (degrees % 90)
        metric_warn(source->log, "%s asks for a rotation that is no right angle; it is ignored",
                    source->input.name);
    else
        source->unpacking->orientation = (struct orientation){
            (double)matrix[0] * matrix[4] < (double)matrix[1] * matrix[3], (int)degrees};
}

// libav uses the code points of H.273 as we do, except that "unspecified" is 2 there and 0 here.
static uint32_t colour_tag(uint32_t code_point)
{
    return code_point == AVCOL_SPC_UNSPECIFIED ? 0 : code_point;
}

static bool is_interlaced(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

metric_status metric_describe_frame(struct source *source, const AVFrame *frame,
                                    AVRational pixel_aspect, metric_error *error)
{
    struct metric_input *input = &source->input;
    const struct orientation orientation = source->unpacking->orientation;
    input->format = metric_unpack_format(source->unpacking, frame);
    input->rgb = is_rgb(av_pix_fmt_desc_get(frame->format));
    input->colour = (struct metric_colour){.range = metric_unpack_range(frame),
                                           .matrix = input->rgb ? METRIC_MATRIX_RGB
                                                                : colour_tag(frame->colorspace),
                                           .transfer = colour_tag(frame->color_trc),
                                           .primaries = colour_tag(frame->color_primaries),
                                           .chroma_location = frame->chroma_location};
    input->hdr =
        frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
    input->rotated = orientation.flip || orientation.degrees;
    input->interlaced = is_interlaced(frame);
    input->pixel_aspect = 0;
    if (pixel_aspect.num > 0 && pixel_aspect.den > 0)
        input->pixel_aspect =
            av_q2d(orientation.degrees % 180 ? av_inv_q(pixel_aspect) : pixel_aspect);
    return metric_pictures_check_size(frame->width, frame->height, error);
}

static void describe_time(struct source *source, const struct demuxer *demuxer)
{
    const AVStream *stream = demuxer->video;
    const AVRational rate =
        stream->avg_frame_rate.num > 0 ? stream->avg_frame_rate : stream->r_frame_rate;
    const double seconds = (double)MAX(demuxer->container->duration, 0) / AV_TIME_BASE;
    source->input.frame_rate = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
    source->frames = stream->nb_frames > 0
                         ? (uint64_t)stream->nb_frames
                         : (uint64_t)MIN(seconds * source->input.frame_rate + 0.5, 1e12);
    // libav names its demuxers of still images "png_pipe" and so on.
    if (demuxer_is(demuxer, "_pipe") && source->stream.seekable)
        source->frames = 1;
}

metric_status metric_describe_video(struct source *source, const struct demuxer *demuxer,
                                    AVFrame *frame, metric_error *error)
{
    AVStream *stream = demuxer->video;
    TRY(ALLOCATE(source->unpacking, 1, error));
    find_orientation(source, demuxer, frame);
    TRY(metric_describe_frame(
        source, frame, av_guess_sample_aspect_ratio(demuxer->container, stream, frame), error));
    // Some codecs do not mark their frames, and leave that to the container.
    source->input.interlaced |= stream->codecpar->field_order > AV_FIELD_PROGRESSIVE;
    source->input.codec = avcodec_get_name(stream->codecpar->codec_id);
    describe_time(source, demuxer);
    return METRIC_OK;
}
