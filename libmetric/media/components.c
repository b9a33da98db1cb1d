#include "media/components.h"

#include <libavutil/imgutils.h>

bool metric_components_are_plain(const AVFrame *frame)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    const uint64_t harmless =
        AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA | AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PLANAR;
    const int depth = pixels->comp[0].depth;
    bool plain = pixels->flags & AV_PIX_FMT_FLAG_RGB && !(pixels->flags & ~harmless) &&
                 depth >= 8 && depth <= 16;
    for (int c = 1; c < pixels->nb_components; c++)
        plain &= pixels->comp[c].depth == depth;
    return plain;
}

static void copy_component(const AVFrame *frame, int index, const struct metric_plane *plane)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *component = &pixels->comp[index];
    for (int y = 0; y < frame->height; y++) {
        if (component->depth > 8) {
            av_read_image_line2(row_of(plane, (uint32_t)y), (const uint8_t **)frame->data,
                                frame->linesize, pixels, 0, y, index, frame->width, 0, 2);
            continue;
        }
        const uint8_t *from = frame->data[component->plane] +
                              (ptrdiff_t)y * frame->linesize[component->plane] + component->offset;
        uint8_t *to = row_of(plane, (uint32_t)y);
        for (ptrdiff_t x = 0; x < frame->width; x++)
            to[x] = from[x * component->step];
    }
}

static metric_status copy_components(const AVFrame *frame, const int indices[], uint32_t count,
                                     metric_picture **picture, metric_error *error)
{
    const struct metric_format format = {
        (uint32_t)frame->width, (uint32_t)frame->height,
        (uint32_t)av_pix_fmt_desc_get(frame->format)->comp[indices[0]].depth,
        count > 1 ? METRIC_LAYOUT_444 : METRIC_LAYOUT_400};
    TRY(metric_pictures_allocate(&format, count > 1 ? METRIC_PLANES_ALL : METRIC_PLANE_Y, picture,
                                 error));
    for (uint32_t p = 0; p < count; p++)
        copy_component(frame, indices[p], &metric_picture_planes(*picture)[p]);
    return METRIC_OK;
}

metric_status metric_components_copy_rgb(const AVFrame *frame, metric_picture **picture,
                                         metric_error *error)
{
    return copy_components(frame, (const int[]){1, 2, 0}, 3, picture, error);
}

metric_status metric_components_copy_alpha(const AVFrame *frame, metric_picture **picture,
                                           metric_error *error)
{
    const int last = av_pix_fmt_desc_get(frame->format)->nb_components - 1;
    return copy_components(frame, &last, 1, picture, error);
}
