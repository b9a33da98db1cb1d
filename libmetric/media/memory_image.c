// A source whose one frame is the caller's interleaved RGB. From there on it goes the way of a
// decoded file, and so gets the same scores as a PNG of the same pixels.
#include "media/describe.h"

#include <libavutil/imgutils.h>
#include <stdlib.h>

struct memory_image {
    AVFrame *frame; // It is NULL once it has been given out.
};

static metric_status advance(struct source *source, const struct target *target,
                             struct pending_frame *pending, metric_error *error)
{
    (void)error;
    struct memory_image *self = source->state;
    if (!self->frame)
        return METRIC_END;
    if (target)
        pending->decoded = self->frame;
    else
        av_frame_free(&self->frame);
    self->frame = NULL;
    return METRIC_OK;
}

static metric_status complete(struct source *source, const struct target *target,
                              struct pending_frame *pending, void **workspace, metric_error *error)
{
    return metric_unpack_frame(source, pending, target, workspace, error);
}

static void close_image(struct source *source)
{
    struct memory_image *self = source->state;
    av_frame_free(&self->frame);
    free(self);
}

static const struct source_ops ops = {.advance = advance,
                                      .complete = complete,
                                      .free_workspace = metric_unpack_free_workspace,
                                      .close = close_image};

metric_status metric_memory_image_start(struct source *source, metric_error *error)
{
    static const enum AVPixelFormat formats[2][2] = {{AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
                                                     {AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64}};
    const struct metric_image *image = source->memory;
    TRY(metric_pictures_check_size(image->width, image->height, error));
    struct memory_image *self;
    TRY(ALLOCATE(self, 1, error));
    source->state = self;
    source->ops = &ops;
    AVFrame *frame = self->frame = av_frame_alloc();
    if (!frame)
        return FAIL_MEMORY(error);
    frame->width = (int)image->width;
    frame->height = (int)image->height;
    frame->format = formats[image->depth == 16][image->channels == 4];
    if (av_frame_get_buffer(frame, 0) < 0)
        return FAIL_MEMORY(error);
    const size_t row_bytes = (size_t)image->width * image->channels * image->depth / 8;
    const ptrdiff_t stride = image->stride ? image->stride : (ptrdiff_t)row_bytes;
    for (ptrdiff_t y = 0; y < frame->height; y++)
        memcpy(frame->data[0] + y * frame->linesize[0], (const uint8_t *)image->pixels + y * stride,
               row_bytes);
    TRY(ALLOCATE(source->unpacking, 1, error));
    source->unpacking->pixel_aspect = (AVRational){0, 1};
    source->input.codec = "rawvideo";
    source->input.image = source->holds_images = true;
    source->frames = 1;
    metric_unpack_notice_alpha(source, frame);
    return metric_describe_frame(source, frame, source->unpacking->pixel_aspect, error);
}
