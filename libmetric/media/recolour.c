#include "media/recolour.h"

#include "media/swscale.h"

#include <libavutil/imgutils.h>

enum {
    SPAN = 512, // Rows are worked on in pieces of this many samples.
    GREY = 128
};

static void read_span(const AVFrame *frame, int component, int x, int y, int count, uint32_t *to)
{
    av_read_image_line2(to, (const uint8_t **)frame->data, frame->linesize,
                        av_pix_fmt_desc_get(frame->format), x, y, component, count, 0, sizeof *to);
}

static uint32_t opaque_value(const AVPixFmtDescriptor *pixels)
{
    const int depth = pixels->comp[pixels->nb_components - 1].depth;
    // For floats these are the bits of 1.0.
    if (pixels->flags & AV_PIX_FMT_FLAG_FLOAT)
        return depth == 16 ? 0x3c00 : 0x3f800000;
    return pixels->flags & AV_PIX_FMT_FLAG_PAL ? UINT8_MAX : UINT32_MAX >> (32 - depth);
}

enum transparency metric_frame_transparency(const AVFrame *frame)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    if (!(pixels->flags & AV_PIX_FMT_FLAG_ALPHA))
        return OPAQUE;
    const uint32_t *palette = pixels->flags & AV_PIX_FMT_FLAG_PAL ? (void *)frame->data[1] : NULL;
    uint32_t least = UINT32_MAX, most = 0, span[SPAN];
    for (int y = 0; y < frame->height; y++) {
        for (int x = 0; x < frame->width; x += SPAN) {
            const int count = MIN(SPAN, frame->width - x);
            read_span(frame, pixels->nb_components - 1, x, y, count, span);
            for (int i = 0; i < count; i++) {
                const uint32_t alpha = palette ? palette[span[i]] >> 24 : span[i];
                least = MIN(least, alpha);
                most = MAX(most, alpha);
            }
        }
    }
    return least >= opaque_value(pixels) ? OPAQUE : most ? PARTLY_TRANSPARENT : WHOLLY_TRANSPARENT;
}

// Returns a frame with the size and tags of `like`, or NULL if memory runs out.
static AVFrame *create_like(const AVFrame *like, enum AVPixelFormat format)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->width = like->width;
    frame->height = like->height;
    frame->format = format;
    if (av_frame_copy_props(frame, like) < 0 || av_frame_get_buffer(frame, 0) < 0)
        av_frame_free(&frame);
    return frame;
}

// The frame's tags describe whichever of the two formats is YUV, and stay as they are.
static metric_status change_format(AVFrame **frame, enum AVPixelFormat format, bool full,
                                   metric_error *error)
{
    AVFrame *from = *frame, *to = create_like(from, format);
    if (!to)
        return FAIL_MEMORY(error);
    struct SwsContext *converter = sws_getContext(
        from->width, from->height, from->format, from->width, from->height, format,
        SWSCALE_EXACT | SWS_BICUBIC | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP, NULL, NULL, NULL);
    const int *table = sws_getCoefficients(swscale_matrix(from->colorspace));
    if (converter)
        sws_setColorspaceDetails(converter, table, full, table, full, 0, 1 << 16, 1 << 16);
    const bool done =
        converter && sws_scale(converter, (const uint8_t *const *)from->data, from->linesize, 0,
                               from->height, to->data, to->linesize) >= 0;
    sws_freeContext(converter);
    const metric_status status = done ? METRIC_OK : refuse_pixel_format(from, error);
    av_frame_free(frame);
    *frame = to;
    return status;
}

static bool is_full(const AVFrame *frame)
{
    return is_rgb(av_pix_fmt_desc_get(frame->format)) ||
           metric_unpack_range(frame) == METRIC_RANGE_FULL;
}

metric_status metric_recolour_to_rgba(AVFrame **frame, metric_error *error)
{
    const bool wide = av_pix_fmt_desc_get((*frame)->format)->comp[0].depth > 8;
    return change_format(frame, wide ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA, is_full(*frame), error);
}

metric_status metric_recolour_to_srgb(const struct profile *profile, AVFrame **frame,
                                      metric_error *error)
{
    const enum AVPixelFormat format = (*frame)->format;
    const bool full = is_full(*frame);
    TRY(metric_recolour_to_rgba(frame, error));
    const AVFrame *rgba = *frame;
    for (ptrdiff_t y = 0; y < rgba->height; y++)
        metric_profile_apply(profile, rgba->data[0] + y * rgba->linesize[0], (uint32_t)rgba->width,
                             rgba->format == AV_PIX_FMT_RGBA64);
    return is_rgb(av_pix_fmt_desc_get(format)) ? METRIC_OK
                                               : change_format(frame, format, full, error);
}

static uint64_t grey_level(const AVFrame *frame, bool chroma, int depth)
{
    if (chroma)
        return 1U << (depth - 1);
    const uint64_t times_255 =
        is_full(frame) ? GREY * ((1U << depth) - 1) : (16 * 255 + 219U * GREY) << (depth - 8);
    return (times_255 + 127) / 255;
}

// Subsampled chroma takes the alpha of the first pixel that it covers.
static void blend_component(const AVFrame *from, AVFrame *to, int c)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(from->format);
    const bool chroma = c && !is_rgb(pixels);
    const int shift_x = chroma ? pixels->log2_chroma_w : 0,
              shift_y = chroma ? pixels->log2_chroma_h : 0;
    const uint64_t opaque = opaque_value(pixels),
                   grey = grey_level(from, chroma, pixels->comp[c].depth);
    uint32_t alphas[SPAN], samples[SPAN];
    for (int y = 0; y < from->height; y += 1 << shift_y) {
        for (int x = 0; x < from->width; x += SPAN) {
            const int covered = MIN(SPAN, from->width - x),
                      count = AV_CEIL_RSHIFT(covered, shift_x);
            read_span(from, pixels->nb_components - 1, x, y, covered, alphas);
            read_span(from, c, x >> shift_x, y >> shift_y, count, samples);
            for (int i = 0; i < count; i++) {
                const uint64_t alpha = alphas[i << shift_x];
                samples[i] =
                    (uint32_t)((samples[i] * alpha + grey * (opaque - alpha) + opaque / 2) /
                               opaque);
            }
            av_write_image_line2(samples, to->data, to->linesize, pixels, x >> shift_x,
                                 y >> shift_y, c, count, sizeof *samples);
        }
    }
}

metric_status metric_recolour_blend(AVFrame **frame, metric_error *error)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get((*frame)->format);
    if (is_rgb(pixels) || pixels->flags & AV_PIX_FMT_FLAG_FLOAT)
        TRY(metric_recolour_to_rgba(frame, error));
    AVFrame *blended = create_like(*frame, (*frame)->format);
    if (!blended)
        return FAIL_MEMORY(error);
    // libav writes a sample by setting bits, so the frame must start as zeros.
    for (int b = 0; b < AV_NUM_DATA_POINTERS && blended->buf[b]; b++)
        memset(blended->buf[b]->data, 0, blended->buf[b]->size);
    for (int c = 0; c < av_pix_fmt_desc_get(blended->format)->nb_components - 1; c++)
        blend_component(*frame, blended, c);
    av_frame_free(frame);
    *frame = blended;
    return METRIC_OK;
}
