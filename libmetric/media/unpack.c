#include "media/unpack.h"

#include "media/components.h"
#include "media/recolour.h"
#include "media/swscale.h"

#include <libyuv.h>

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

metric_range metric_unpack_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    const bool full = frame->color_range == AVCOL_RANGE_JPEG || !strncmp(pixels->name, "yuvj", 4);
    return full && !is_rgb(pixels) ? METRIC_RANGE_FULL : METRIC_RANGE_LIMITED;
}

struct metric_format metric_unpack_format(const struct unpacking *unpacking, const AVFrame *frame)
{
    struct metric_format format = stored_format(frame, unpacking->orientation);
    format.width -= unpacking->crop.left + unpacking->crop.right;
    format.height -= unpacking->crop.top + unpacking->crop.bottom;
    return turned(format, unpacking->orientation);
}

bool metric_unpack_is_plain(const struct source *source)
{
    const struct unpacking *unpacking = source->unpacking;
    const struct margins *crop = &unpacking->crop;
    return !unpacking->whole && !unpacking->profile &&
           !(crop->top || crop->bottom || crop->left || crop->right);
}

bool metric_unpack_notice_alpha(const struct source *source, const AVFrame *frame)
{
    const enum transparency transparency = metric_frame_transparency(frame);
    const bool blends = transparency != OPAQUE && !source->reading.as_stored;
    if (transparency == OPAQUE || atomic_exchange(&source->unpacking->met_alpha, true))
        return blends;
    metric_warn(source->log, "%s has transparent pixels, %s%s", source->input.name,
                blends ? "and is blended onto a grey background" : "but its alpha is ignored",
                blends && transparency == WHOLLY_TRANSPARENT
                    ? ". A whole frame is transparent; if its alpha means nothing, drop it with a "
                      "filter such as format=rgb24"
                    : "");
    return blends;
}

metric_status metric_unpack_crop(const struct unpacking *unpacking, AVFrame **frame,
                                 metric_error *error)
{
    if (unpacking->whole) {
        av_frame_free(frame);
        if (!(*frame = av_frame_clone(unpacking->whole)))
            return FAIL_MEMORY(error);
    }
    const struct margins *crop = &unpacking->crop;
    if (!(crop->top || crop->bottom || crop->left || crop->right))
        return METRIC_OK;
    (*frame)->crop_top = crop->top;
    (*frame)->crop_bottom = crop->bottom;
    (*frame)->crop_left = crop->left;
    (*frame)->crop_right = crop->right;
    return av_frame_apply_cropping(*frame, AV_FRAME_CROP_UNALIGNED) >= 0
               ? METRIC_OK
               : FAIL(error, METRIC_ERR_INPUT, "a frame is too small for its container's crop");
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

static bool is_semiplanar(const AVFrame *frame)
{
    return frame->format == AV_PIX_FMT_NV12 || frame->format == AV_PIX_FMT_NV21 ||
           frame->format == AV_PIX_FMT_P010LE;
}

static metric_status copy_semiplanar(const AVFrame *frame, const metric_picture *picture,
                                     metric_error *error)
{
    const struct metric_format *format = metric_picture_format(picture);
    const struct metric_plane *planes = metric_picture_planes(picture);
    // NV21 has Cr before Cb, so it is copied into a view whose chroma planes are swapped.
    const int swap = frame->format == AV_PIX_FMT_NV21;
    const struct metric_plane in[2] = {{frame->data[0], frame->linesize[0]},
                                       {frame->data[1], frame->linesize[1]}};
    const struct metric_plane out[3] = {planes[0], planes[1 + swap], planes[2 - swap]};
    metric_picture *from = NULL, *to = NULL;
    metric_status status = metric_picture_wrap_semiplanar(format, in, NULL, NULL, &from, error);
    if (status == METRIC_OK)
        status = metric_picture_wrap(format, out, NULL, NULL, &to, error);
    if (status == METRIC_OK)
        status = metric_picture_copy(from, to, error);
    metric_picture_unref(&from);
    metric_picture_unref(&to);
    return status;
}

// BT.601 in limited range, with factors of 8 bits. Luma is rounded and chroma is truncated, which
// gives the samples of libyuv's x86 code. libyuv itself rounds otherwise on Arm.
static void convert_bgra_row(const uint8_t *restrict bgra, uint8_t *restrict y,
                             uint8_t *restrict cb, uint8_t *restrict cr, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        const int blue = bgra[4 * x], green = bgra[4 * x + 1], red = bgra[4 * x + 2];
        y[x] = (uint8_t)((uint16_t)(66 * red + 129 * green + 25 * blue + (16 << 8) + 128) >> 8);
        cb[x] = (uint8_t)((uint16_t)(112 * blue - 74 * green - 38 * red + (128 << 8)) >> 8);
        cr[x] = (uint8_t)((uint16_t)(112 * red - 94 * green - 18 * blue + (128 << 8)) >> 8);
    }
}

// Every kind of 8-bit RGB takes the same last step, so equal pixels give equal samples.
static metric_status convert_rgb(const AVFrame *frame, struct SwsContext **converter,
                                 const struct metric_plane to[3], metric_error *error)
{
    const int width = frame->width, height = frame->height, stride = FFALIGN(4 * width, 64);
    *converter = sws_getCachedContext(
        *converter, width, height, frame->format, width, height, AV_PIX_FMT_BGRA,
        SWSCALE_EXACT | SWS_POINT | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP, NULL, NULL, NULL);
    if (!*converter)
        return refuse_pixel_format(frame, error);
    uint8_t *packed = av_malloc((size_t)stride * (size_t)height + 64);
    if (!packed)
        return FAIL_MEMORY(error);
    const bool converted =
        sws_scale(*converter, (const uint8_t *const *)frame->data, frame->linesize, 0, height,
                  (uint8_t *[4]){packed}, (int[4]){stride}) >= 0;
    for (uint32_t y = 0; converted && y < (uint32_t)height; y++)
        convert_bgra_row(packed + (size_t)y * (size_t)stride, row_of(&to[0], y), row_of(&to[1], y),
                         row_of(&to[2], y), (size_t)width);
    av_free(packed);
    return converted ? METRIC_OK : refuse_pixel_format(frame, error);
}

static metric_status convert(const AVFrame *frame, uint32_t matrix, struct SwsContext **converter,
                             const metric_picture *picture, metric_error *error)
{
    const struct metric_format *format = metric_picture_format(picture);
    const struct metric_plane *to = metric_picture_planes(picture);
    const bool rgb = is_rgb(av_pix_fmt_desc_get(frame->format));
    if (is_semiplanar(frame))
        return copy_semiplanar(frame, picture, error);
    if (rgb && format->depth == 8 && swscale_matrix(matrix) == SWS_CS_ITU601)
        return convert_rgb(frame, converter, to, error);
    *converter = sws_getCachedContext(*converter, frame->width, frame->height, frame->format,
                                      frame->width, frame->height, swscale_pixel_format(format),
                                      SWSCALE_EXACT | SWS_BICUBIC, NULL, NULL, NULL);
    if (!*converter)
        return refuse_pixel_format(frame, error);
    const int *table = sws_getCoefficients(swscale_matrix(matrix));
    const int full = metric_unpack_range(frame) == METRIC_RANGE_FULL;
    sws_setColorspaceDetails(*converter, table, rgb || full, table, full, 0, 1 << 16, 1 << 16);
    struct swscale_planes out = swscale_planes_of(picture);
    return sws_scale(*converter, (const uint8_t *const *)frame->data, frame->linesize, 0,
                     frame->height, out.data, out.strides) >= 0
               ? METRIC_OK
               : refuse_pixel_format(frame, error);
}

// Takes over the frame, even on a failure.
static metric_status make_planar(AVFrame *frame, uint32_t matrix,
                                 const struct metric_format *format, struct SwsContext **converter,
                                 metric_picture **picture, metric_error *error)
{
    metric_status status;
    if (is_planar_as(frame, format)) {
        struct metric_plane planes[3];
        for (int p = 0; p < 3; p++)
            planes[p] = (struct metric_plane){frame->data[p], frame->linesize[p]};
        status = metric_picture_wrap(format, planes, free_frame, frame, picture, error);
        if (status == METRIC_OK)
            return METRIC_OK;
    } else {
        status = metric_pictures_allocate(format, METRIC_PLANES_ALL, picture, error);
        if (status == METRIC_OK)
            status = convert(frame, matrix, converter, *picture, error);
    }
    av_frame_free(&frame);
    return status;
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

// Gives the frame as a viewer shows it, still in RGB if it was, and the format that it will have.
static metric_status clean(const struct source *source, struct pending_frame *pending,
                           AVFrame **frame, struct metric_format *format, metric_error *error)
{
    const struct unpacking *unpacking = source->unpacking;
    TRY(metric_unpack_crop(unpacking, frame, error));
    *format = stored_format(*frame, unpacking->orientation);
    // Going back to YUV would subsample the chroma a second time. Blending must come afterwards.
    const bool becomes_rgb_later =
        pending->keeps_rgb && !source->input.rgb && (pending->keeps_alpha || !source->input.alpha);
    if (pending->to_srgb && becomes_rgb_later)
        pending->profile = unpacking->profile;
    else if (pending->to_srgb && unpacking->profile)
        TRY(metric_recolour_to_srgb(unpacking->profile, frame, error));
    if (!pending->keeps_alpha && metric_unpack_notice_alpha(source, *frame))
        TRY(metric_recolour_blend(frame, error));
    if (pending->keeps_rgb && source->input.rgb && !metric_components_are_plain(*frame))
        TRY(metric_recolour_to_rgba(frame, error));
    return METRIC_OK;
}

metric_status metric_unpack_make_upright(struct orientation orientation,
                                         const struct target *target, metric_picture **picture,
                                         metric_error *error)
{
    if (!*picture || (!orientation.flip && !orientation.degrees))
        return METRIC_OK;
    metric_picture *stored = *picture;
    *picture = NULL;
    const metric_status status = metric_target_get(
        target, turned(*metric_picture_format(stored), orientation), picture, error);
    if (status == METRIC_OK)
        turn(stored, *picture, orientation);
    metric_picture_unref(&stored);
    return status;
}

void metric_unpack_free_workspace(void *workspace)
{
    sws_freeContext(workspace);
}

void metric_unpack_free(struct unpacking **unpacking)
{
    if (*unpacking) {
        av_frame_free(&(*unpacking)->whole);
        metric_profile_destroy(&(*unpacking)->profile);
    }
    free(*unpacking);
    *unpacking = NULL;
}

metric_status metric_unpack_frame(const struct source *source, struct pending_frame *pending,
                                  const struct target *target, void **workspace,
                                  metric_error *error)
{
    const struct metric_input *input = &source->input;
    const struct orientation orientation = source->unpacking->orientation;
    struct SwsContext **converter = (struct SwsContext **)workspace;
    AVFrame *frame = pending->decoded;
    pending->decoded = NULL;
    struct metric_format format;
    metric_status status = clean(source, pending, &frame, &format, error);
    if (status == METRIC_OK && pending->keeps_alpha &&
        av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA)
        status = metric_components_copy_alpha(frame, &pending->alpha, error);
    const bool stays_rgb = pending->keeps_rgb && input->rgb;
    if (status == METRIC_OK && stays_rgb)
        status = metric_components_copy_rgb(frame, &pending->picture, error);
    if (status != METRIC_OK || stays_rgb)
        av_frame_free(&frame);
    TRY(status);
    if (source->unpacking->whole)
        pending->coded_bytes = source->unpacking->whole_bytes;
    const uint32_t matrix = input->rgb ? pending->rgb_matrix : input->colour.matrix;
    if (!stays_rgb)
        TRY(make_planar(frame, matrix, &format, converter, &pending->picture, error));
    TRY(metric_unpack_make_upright(orientation, target, &pending->alpha, error));
    return metric_unpack_make_upright(orientation, target, &pending->picture, error);
}
