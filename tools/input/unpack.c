#include "input/unpack.h"

#include "input/swscale.h"

#include <libavutil/pixdesc.h>
#include <libyuv.h>
#include <math.h>

bool orientation_from_matrix(const int32_t *matrix, struct orientation *orientation)
{
    *orientation = (struct orientation){0};
    if (!matrix)
        return true;
    const long degrees = (lround(atan2(matrix[1], matrix[0]) * 180 / M_PI) + 360) % 360;
    if (degrees % 90)
        return false;
    orientation->flip = (double)matrix[0] * matrix[4] < (double)matrix[1] * matrix[3];
    orientation->degrees = (int)degrees;
    return true;
}

static bool is_rgb(const AVPixFmtDescriptor *pixels)
{
    return pixels->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
           !strncmp(pixels->name, "xyz", 3);
}

// The planar format that holds the frame without loss, before any rotation.
static struct metric_format stored_format(const AVFrame *frame, struct orientation orientation)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    struct metric_format format = {(uint32_t)frame->width, (uint32_t)frame->height,
                                   (uint32_t)MIN(MAX(pixels->comp[0].depth, 8), 16),
                                   METRIC_LAYOUT_444};
    if (pixels->nb_components < 3 && !is_rgb(pixels))
        format.layout = METRIC_LAYOUT_400;
    else if (pixels->log2_chroma_w && pixels->log2_chroma_h)
        format.layout = METRIC_LAYOUT_420;
    else if (pixels->log2_chroma_w && orientation.degrees % 180 == 0)
        format.layout = METRIC_LAYOUT_422;
    return format;
}

static struct metric_format turned(struct metric_format format, struct orientation orientation)
{
    if (orientation.degrees % 180)
        return (struct metric_format){format.height, format.width, format.depth, format.layout};
    return format;
}

static enum matrix matrix_of(enum AVColorSpace space)
{
    if (space == AVCOL_SPC_BT709)
        return MATRIX_709;
    if (space == AVCOL_SPC_BT2020_NCL || space == AVCOL_SPC_BT2020_CL)
        return MATRIX_2020;
    return space == AVCOL_SPC_BT470BG || space == AVCOL_SPC_SMPTE170M ? MATRIX_601 : MATRIX_UNKNOWN;
}

enum range unpack_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    const bool full = frame->color_range == AVCOL_RANGE_JPEG || !strncmp(pixels->name, "yuvj", 4);
    return full && !is_rgb(pixels) ? RANGE_FULL : RANGE_LIMITED;
}

bool unpack_describe(const AVFrame *frame, struct orientation orientation, struct video *video,
                     metric_error *error)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    video->format = turned(stored_format(frame, orientation), orientation);
    video->rgb = is_rgb(pixels);
    video->matrix = matrix_of(frame->colorspace);
    video->hdr =
        frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
    video->rotated = orientation.flip || orientation.degrees;
    video->range = unpack_range(frame);
    return check_picture_size(frame->width, frame->height, error);
}

static bool is_planar_as(const AVFrame *frame, const struct metric_format *format)
{
    const AVPixFmtDescriptor *theirs = av_pix_fmt_desc_get(frame->format);
    const AVPixFmtDescriptor *ours = av_pix_fmt_desc_get(swscale_pixel_format(format));
    const uint64_t harmless = AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_ALPHA;
    return !(theirs->flags & ~harmless) && theirs->log2_chroma_w == ours->log2_chroma_w &&
           theirs->log2_chroma_h == ours->log2_chroma_h &&
           !memcmp(theirs->comp, ours->comp, ours->nb_components * sizeof ours->comp[0]);
}

static void free_frame(void *context)
{
    AVFrame *frame = context;
    av_frame_free(&frame);
}

static bool split_chroma(const AVFrame *frame, const struct metric_plane to[3])
{
    const int width = (frame->width + 1) / 2, height = (frame->height + 1) / 2;
    const int stride = (int)to[1].stride, swap = frame->format == AV_PIX_FMT_NV21;
    if (frame->format == AV_PIX_FMT_NV12 || swap) {
        CopyPlane(frame->data[0], frame->linesize[0], to[0].data, (int)to[0].stride, frame->width,
                  frame->height);
        SplitUVPlane(frame->data[1], frame->linesize[1], to[1 + swap].data, stride,
                     to[2 - swap].data, stride, width, height);
        return true;
    }
    if (frame->format != AV_PIX_FMT_P010LE)
        return false;
    ConvertToLSBPlane_16((const uint16_t *)frame->data[0], frame->linesize[0] / 2, to[0].data,
                         (int)to[0].stride / 2, frame->width, frame->height, 10);
    SplitUVPlane_16((const uint16_t *)frame->data[1], frame->linesize[1] / 2, to[1].data,
                    stride / 2, to[2].data, stride / 2, width, height, 10);
    return true;
}

// Every kind of 8-bit RGB takes the same last step, so equal pixels give equal samples.
static bool convert_rgb(const AVFrame *frame, struct SwsContext **converter,
                        const struct metric_plane to[3])
{
    const int width = frame->width, height = frame->height, stride = FFALIGN(4 * width, 64);
    *converter = sws_getCachedContext(
        *converter, width, height, frame->format, width, height, AV_PIX_FMT_BGRA,
        SWSCALE_EXACT | SWS_POINT | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP, NULL, NULL, NULL);
    uint8_t *packed = *converter ? av_malloc((size_t)stride * (size_t)height + 64) : NULL;
    if (!packed)
        return false;
    const bool converted =
        sws_scale(*converter, (const uint8_t *const *)frame->data, frame->linesize, 0, height,
                  (uint8_t *[4]){packed}, (int[4]){stride}) >= 0 &&
        !ARGBToI444(packed, stride, to[0].data, (int)to[0].stride, to[1].data, (int)to[1].stride,
                    to[2].data, (int)to[2].stride, width, height);
    av_free(packed);
    return converted;
}

static bool convert(const AVFrame *frame, const struct video *video, struct SwsContext **converter,
                    const metric_picture *picture)
{
    const struct metric_format *format = metric_picture_format(picture);
    const struct metric_plane *to = metric_picture_planes(picture);
    const bool rgb = is_rgb(av_pix_fmt_desc_get(frame->format));
    if (split_chroma(frame, to))
        return true;
    // libyuv has only the BT.601 matrix, at 8 bits.
    if (rgb && format->depth == 8 && video->matrix <= MATRIX_601)
        return convert_rgb(frame, converter, to);
    *converter = sws_getCachedContext(*converter, frame->width, frame->height, frame->format,
                                      frame->width, frame->height, swscale_pixel_format(format),
                                      SWSCALE_EXACT | SWS_BICUBIC, NULL, NULL, NULL);
    if (!*converter)
        return false;
    static const int matrices[] = {SWS_CS_ITU601, SWS_CS_ITU601, SWS_CS_ITU709, SWS_CS_BT2020};
    const int *matrix = sws_getCoefficients(matrices[video->matrix]),
              full = unpack_range(frame) == RANGE_FULL;
    sws_setColorspaceDetails(*converter, matrix, rgb || full, matrix, full, 0, 1 << 16, 1 << 16);
    struct swscale_planes out = swscale_planes_of(picture);
    return sws_scale(*converter, (const uint8_t *const *)frame->data, frame->linesize, 0,
                     frame->height, out.data, out.strides) >= 0;
}

// Takes the frame over.
static bool make_planar(AVFrame *frame, const struct video *video,
                        const struct metric_format *format, struct SwsContext **converter,
                        metric_picture **picture, metric_error *error)
{
    bool made;
    if (is_planar_as(frame, format)) {
        struct metric_plane planes[3];
        for (int p = 0; p < 3; p++)
            planes[p] = (struct metric_plane){frame->data[p], frame->linesize[p]};
        made = metric_picture_wrap(format, planes, free_frame, frame, picture, error) == METRIC_OK;
        if (made)
            return true;
    } else {
        made = picture_allocate(format, METRIC_PLANES_ALL, picture, error) &&
               (convert(frame, video, converter, *picture) ||
                FAIL(error, "its pixel format %s is not supported",
                     av_get_pix_fmt_name(frame->format)));
    }
    av_frame_free(&frame);
    return made;
}

static void turn(const metric_picture *from, const metric_picture *to,
                 struct orientation orientation)
{
    const struct metric_format *format = metric_picture_format(from);
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane *in = &metric_picture_planes(from)[p],
                                  *out = &metric_picture_planes(to)[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        // libyuv reads a negative height as upside down.
        const int rows = orientation.flip ? -(int)height : (int)height;
        if (out->data && format->depth == 8)
            RotatePlane(in->data, (int)in->stride, out->data, (int)out->stride, (int)width, rows,
                        orientation.degrees);
        else if (out->data)
            RotatePlane_16(in->data, (int)in->stride / 2, out->data, (int)out->stride / 2,
                           (int)width, rows, orientation.degrees);
    }
}

bool unpack_frame(AVFrame *frame, const struct video *video, struct orientation orientation,
                  const struct target *target, struct SwsContext **converter,
                  metric_picture **picture, metric_error *error)
{
    const struct metric_format format = stored_format(frame, orientation);
    if (!make_planar(frame, video, &format, converter, picture, error))
        return false;
    if (!video->rotated)
        return true;
    metric_picture *stored = *picture;
    *picture = NULL;
    const bool made = target_get(target, turned(format, orientation), picture, error);
    if (made)
        turn(stored, *picture, orientation);
    metric_picture_unref(&stored);
    return made;
}
