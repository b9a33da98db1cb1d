#include "media/tiles.h"

#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>

#if LIBAVFORMAT_VERSION_MAJOR >= 61

static const AVStreamGroup *find_grid(const AVFormatContext *container)
{
    for (unsigned g = 0; g < container->nb_stream_groups; g++) {
        const AVStreamGroup *group = container->stream_groups[g];
        if (group->type == AV_STREAM_GROUP_PARAMS_TILE_GRID && group->nb_streams &&
            group->disposition & AV_DISPOSITION_DEFAULT)
            return group;
    }
    return NULL;
}

AVStream *metric_tiles_first(const AVFormatContext *container)
{
    const AVStreamGroup *group = find_grid(container);
    return group ? group->streams[0] : NULL;
}

// Returns libav's result.
static int decode_tile(const struct demuxer *demuxer, AVFrame *tile)
{
    const AVCodecParameters *parameters =
        demuxer->container->streams[demuxer->packet->stream_index]->codecpar;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    AVCodecContext *context = avcodec_alloc_context3(codec);
    int result = context ? avcodec_parameters_to_context(context, parameters) : AVERROR(ENOMEM);
    if (result >= 0) {
        context->log_level_offset = QUIET_LOG_OFFSET;
        context->flags |= AV_CODEC_FLAG_UNALIGNED;
        if (demuxer->reading->no_film_grain)
            context->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
        result = avcodec_open2(context, codec, NULL);
    }
    if (result >= 0)
        result = avcodec_send_packet(context, demuxer->packet);
    if (result >= 0)
        result = avcodec_send_packet(context, NULL);
    if (result >= 0)
        result = avcodec_receive_frame(context, tile);
    avcodec_free_context(&context);
    return result;
}

// The first tile gives the whole image its format and tags.
static int place_tile(const AVStreamGroupTileGrid *grid, unsigned number, const AVFrame *tile,
                      AVFrame *whole)
{
    if (!whole->data[0]) {
        whole->width = grid->coded_width;
        whole->height = grid->coded_height;
        whole->format = tile->format;
        if (av_frame_copy_props(whole, tile) < 0 || av_frame_get_buffer(whole, 0) < 0)
            return AVERROR(ENOMEM);
    }
    const int x = grid->offsets[number].horizontal, y = grid->offsets[number].vertical;
    if (tile->format != whole->format || x < 0 || y < 0 || x > whole->width - tile->width ||
        y > whole->height - tile->height)
        return AVERROR_INVALIDDATA;
    AVFrame *window = av_frame_clone(whole);
    if (!window)
        return AVERROR(ENOMEM);
    window->crop_left = (size_t)x;
    window->crop_top = (size_t)y;
    int result = av_frame_apply_cropping(window, AV_FRAME_CROP_UNALIGNED);
    if (result >= 0)
        result = av_frame_copy(window, tile);
    av_frame_free(&window);
    return result;
}

static int read_tiles(struct demuxer *demuxer, struct unpacking *unpacking, AVFrame *tile)
{
    const AVStreamGroup *group = find_grid(demuxer->container);
    if (!group)
        return AVERROR_INVALIDDATA;
    const AVStreamGroupTileGrid *grid = group->params.tile_grid;
    for (unsigned s = 0; s < group->nb_streams; s++)
        group->streams[s]->discard = AVDISCARD_DEFAULT;
    int result = 0;
    int64_t area = 0;
    for (unsigned placed = 0; result >= 0 && placed < grid->nb_tiles;) {
        av_packet_unref(demuxer->packet);
        result = av_read_frame(demuxer->container, demuxer->packet);
        for (unsigned t = 0; result >= 0 && t < grid->nb_tiles; t++) {
            if (group->streams[grid->offsets[t].idx]->index != demuxer->packet->stream_index)
                continue;
            result = decode_tile(demuxer, tile);
            if (result >= 0)
                result = place_tile(grid, t, tile, unpacking->whole);
            unpacking->whole_bytes += (uint64_t)demuxer->packet->size;
            area += (int64_t)tile->width * tile->height;
            placed++;
        }
    }
    // An overlay may leave parts of the image uncovered.
    const bool covered = area == (int64_t)grid->coded_width * grid->coded_height;
    return result < 0 || covered ? result : AVERROR_PATCHWELCOME;
}

metric_status metric_tiles_assemble(const struct demuxer *demuxer, struct unpacking *unpacking,
                                    const int32_t **matrix, metric_error *error)
{
    const AVStreamGroupTileGrid *grid = find_grid(demuxer->container)->params.tile_grid;
    TRY(metric_pictures_check_size(grid->coded_width, grid->coded_height, error));
    unpacking->crop = (struct margins){
        .left = (uint32_t)grid->horizontal_offset,
        .top = (uint32_t)grid->vertical_offset,
        .right = (uint32_t)(grid->coded_width - grid->width - grid->horizontal_offset),
        .bottom = (uint32_t)(grid->coded_height - grid->height - grid->vertical_offset)};
#if LIBAVFORMAT_VERSION_MAJOR >= 62
    const AVPacketSideData *side = av_packet_side_data_get(
        grid->coded_side_data, grid->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    *matrix = side && side->size >= 9 * sizeof(int32_t) ? (const int32_t *)side->data : *matrix;
#else
    (void)matrix;
#endif
    struct stream bytes = metric_stream_borrow(demuxer->bytes);
    struct demuxer second;
    metric_status status = metric_demuxer_open(&second, &bytes, demuxer->reading, error);
    AVFrame *tile = av_frame_alloc();
    unpacking->whole = av_frame_alloc();
    if (status == METRIC_OK) {
        const int result =
            tile && unpacking->whole ? read_tiles(&second, unpacking, tile) : AVERROR(ENOMEM);
        if (result < 0)
            status = FAIL(error, status_of_libav(result), "cannot assemble its tiles: %s",
                          av_err2str(result));
    }
    av_frame_free(&tile);
    metric_demuxer_close(&second);
    return status;
}

#else

AVStream *metric_tiles_first(const AVFormatContext *container)
{
    (void)container;
    return NULL;
}

metric_status metric_tiles_assemble(const struct demuxer *demuxer, struct unpacking *unpacking,
                                    const int32_t **matrix, metric_error *error)
{
    (void)demuxer;
    (void)unpacking;
    (void)matrix;
    return FAIL(error, METRIC_ERR_INPUT, "its tiles need the libav of FFmpeg 7 or later");
}

#endif
