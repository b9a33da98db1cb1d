#include "media/codec.h"

#include "media/demuxer.h"

#include <libavcodec/version.h>
#include <libavutil/imgutils.h>

enum {
    MAX_CODEC_THREADS = 16, // libav advises against more.
    BLOCK_ROWS = 16
};

// A damaged slice can end early without an error. To notice that, this is written at the right end
// of each row of blocks, for the decoder to overwrite.
static const uint8_t marker[8] = {0x9d, 0x02, 0xe7, 0x00, 0x31, 0x03, 0xc4, 0x01};

static uint8_t *marker_place(const AVFrame *frame, int width, int y)
{
    const ptrdiff_t end = av_image_get_linesize(frame->format, width, 0);
    return y < 0 || end < (ptrdiff_t)sizeof marker
               ? NULL
               : frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + end - sizeof marker;
}

static int get_marked_buffer(AVCodecContext *codec, AVFrame *frame, int flags)
{
    const int result = avcodec_default_get_buffer2(codec, frame, flags);
    const int width = MIN(codec->width, frame->width);
    uint8_t *place;
    for (int y = MIN(codec->height, frame->height) - 1;
         result >= 0 && (place = marker_place(frame, width, y)); y -= BLOCK_ROWS)
        memcpy(place, marker, sizeof marker);
    return result;
}

bool metric_codec_left_gaps(const AVCodecContext *codec, const AVFrame *frame)
{
    const uint8_t *place;
    for (int y = frame->height - 1;
         codec->get_buffer2 == get_marked_buffer && (place = marker_place(frame, frame->width, y));
         y -= BLOCK_ROWS) {
        if (!memcmp(place, marker, sizeof marker))
            return true;
    }
    return false;
}

// A decoder leaves alone what it cannot decode, so a reused buffer would show some earlier frame.
static int get_blank_buffer(AVCodecContext *codec, AVFrame *frame, int flags)
{
    const int result = avcodec_default_get_buffer2(codec, frame, flags);
    for (int p = 0; result >= 0 && p < AV_NUM_DATA_POINTERS && frame->buf[p]; p++) {
        if (p == 0 || frame->format != AV_PIX_FMT_PAL8)
            memset(frame->buf[p]->data, 0, frame->buf[p]->size);
    }
    return result;
}

metric_status metric_codec_open(const struct codec_params *params, AVCodecContext **opened,
                                metric_error *error)
{
    const AVCodecParameters *video = params->video;
    if (video->width)
        TRY(metric_pictures_check_size(video->width, video->height, error));
    const AVCodec *kind = params->hardware
                              ? metric_hardware_find_codec(params->hardware, video->codec_id)
                              : avcodec_find_decoder(video->codec_id);
    if (!kind)
        return FAIL(error, METRIC_ERR_INPUT, "there is no decoder for its %s video",
                    avcodec_get_name(video->codec_id));
    AVCodecContext *codec = *opened = avcodec_alloc_context3(kind);
    if (!codec || avcodec_parameters_to_context(codec, video) < 0)
        return FAIL_MEMORY(error);
    codec->thread_count = (int)MIN(MAX(params->threads, 1), MAX_CODEC_THREADS);
    codec->log_level_offset = QUIET_LOG_OFFSET;
    codec->pkt_timebase = params->time_base;
    // Without this flag, libav crops less on the left than the stream asks, to keep rows aligned.
    codec->flags |= AV_CODEC_FLAG_UNALIGNED;
    if (params->no_film_grain)
        codec->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
    if (!params->threads)
        codec->get_buffer2 = get_blank_buffer;
    if (params->strict && !params->hardware)
        codec->get_buffer2 = get_marked_buffer;
    // Before libavcodec 61, threads lose the flag of a concealed frame, so the gaps have to stay.
    if (params->strict && params->threads > 1 && LIBAVCODEC_VERSION_MAJOR < 61)
        codec->error_concealment = 0;
    if (params->hardware)
        TRY(metric_hardware_attach(params->hardware, codec, error));
    const int result = avcodec_open2(codec, kind, NULL);
    // This is set late, because libav repairs some headers only if it need not be strict.
    if (params->strict)
        codec->err_recognition |= AV_EF_EXPLODE;
    return result >= 0
               ? METRIC_OK
               : FAIL(error, status_of_libav(result), "cannot decode it: %s", av_err2str(result));
}

metric_status metric_surface_pools_update(struct surface_pools *pools, const AVCodecContext *codec,
                                          metric_error *error)
{
    const AVBufferRef *current = codec->hw_frames_ctx;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pools->count; i++) {
        if (av_buffer_get_ref_count(pools->all[i]) == 1)
            av_buffer_unref(&pools->all[i]);
        else
            pools->all[kept++] = pools->all[i];
    }
    pools->count = kept;
    if (!current || (kept && pools->all[kept - 1]->data == current->data))
        return METRIC_OK;
    TRY(metric_array_resize(&pools->all, kept + 1, sizeof(AVBufferRef *), error));
    pools->all[kept] = av_buffer_ref(current);
    if (!pools->all[kept])
        return FAIL_MEMORY(error);
    pools->count++;
    return METRIC_OK;
}

void metric_surface_pools_free(struct surface_pools *pools)
{
    while (pools->count)
        av_buffer_unref(&pools->all[--pools->count]);
    free(pools->all);
}
