// A source whose frames are those of an inner source, passed through an FFmpeg filter graph. A
// filter can keep state, or drop and add frames, so such a source is always read from its start.
#include "media/describe.h"
#include "media/filter_graph.h"
#include "media/filter_grey.h"
#include "media/swscale.h"
#include "result/table.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <math.h>

// A timestamp that goes back by more than this has started again.
#define MAX_JITTER_SECONDS 0.1

enum {
    ASSUMED_RATE = 25,
    MAX_RATE_TERM = 1001000
};

struct filter {
    struct source inner;
    void *inner_workspace;
    struct filter_graph graph;
    AVRational rate, time_base; // Of the frames that enter.
    AVFrame *waiting;           // The first frame that came out, until it is asked for.
    AVFrame *second;            // Likewise the next, if an image has entered.
    int64_t end_time;           // Of the frames that have entered.
    int64_t origin;             // The timestamp that enters as 0.
    bool has_origin;
    uint64_t last_stamped; // The last frame that had a timestamp, which entered at `last_time`.
    int64_t last_time;
    int64_t first_given_time;
    bool ended;                     // Whether the graph has been told of the end.
    bool has_entered[AVCOL_SPC_NB]; // The matrices of the frames that have entered.
    bool marks_fields;              // Whether only the container says that they are interlaced.
    uint64_t entered, given;
    // The inner source's totals so far, and before the earliest frame that has come out.
    struct coded_data coded, dropped;
};

static metric_status fail_to_filter(const struct source *source, int result, metric_error *error)
{
    return FAIL(error, status_of_libav(result), "the filter graph \"%.200s\" fails: %s",
                source->reading.filter, av_err2str(result));
}

static void release_picture(void *context, uint8_t *data) // NOLINT(readability-non-const-parameter)
{
    (void)data;
    metric_picture *picture = context;
    metric_picture_unref(&picture);
}

static void tag_scan(const struct source *inner, AVFrame *frame)
{
    const struct metric_input *input = &inner->input;
    const bool top_first = input->interlaced && !inner->bottom_field_first;
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags |= (input->interlaced ? AV_FRAME_FLAG_INTERLACED : 0) |
                    (top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = input->interlaced;
    frame->top_field_first = top_first;
#endif
}

// Makes a frame of a Y4M or raw picture, which it takes over unless it fails.
static metric_status wrap_picture(const struct source *inner, metric_picture *picture,
                                  AVFrame **wrapped, metric_error *error)
{
    const struct metric_format *format = metric_picture_format(picture);
    const enum AVPixelFormat pixels = swscale_pixel_format(format);
    if ((uint32_t)av_pix_fmt_desc_get(pixels)->comp[0].depth != format->depth)
        return FAIL(error, METRIC_ERR_INPUT, "FFmpeg's filters take no samples of %u bits",
                    format->depth);
    AVFrame *frame = *wrapped = av_frame_alloc();
    if (!frame)
        return FAIL_MEMORY(error);
    const struct swscale_planes planes = swscale_planes_of(picture);
    memcpy(frame->data, planes.data, sizeof planes.data);
    memcpy(frame->linesize, planes.strides, sizeof planes.strides);
    frame->width = (int)format->width;
    frame->height = (int)format->height;
    frame->format = pixels;
    frame->color_range = (enum AVColorRange)inner->input.colour.range; // The numbers are the same.
    frame->sample_aspect_ratio = av_d2q(inner->input.pixel_aspect, MAX_RATE_TERM);
    tag_scan(inner, frame);
    frame->buf[0] = av_buffer_create(planes.data[0], (size_t)planes.strides[0] * format->height,
                                     release_picture, picture, AV_BUFFER_FLAG_READONLY);
    return frame->buf[0] ? METRIC_OK : FAIL_MEMORY(error);
}

// Filters pass a frame's opaque_ref on, so it tells which part of the file their output is from.
static metric_status attach_totals(struct coded_data before, AVFrame *frame, metric_error *error)
{
    av_buffer_unref(&frame->opaque_ref);
    frame->opaque_ref = av_buffer_alloc(sizeof before);
    if (!frame->opaque_ref)
        return FAIL_MEMORY(error);
    memcpy(frame->opaque_ref->data, &before, sizeof before);
    return METRIC_OK;
}

// As in FFmpeg, a file's time starts at 0, which filters such as trim rely on. It goes on at the
// file's rate where a frame has no timestamp, or where they start again, as after a splice.
// Filters such as fps would drop those frames.
static int64_t entry_time(struct filter *filter, int64_t stamp)
{
    const int64_t since = (int64_t)(filter->entered - filter->last_stamped),
                  expected =
                      av_sat_add64(filter->last_time,
                                   av_rescale_q(since, av_inv_q(filter->rate), filter->time_base));
    if (stamp == AV_NOPTS_VALUE)
        return expected;
    const double back = ((double)filter->last_time - (double)av_sat_sub64(stamp, filter->origin)) *
                        av_q2d(filter->time_base);
    if (!filter->has_origin || back > MAX_JITTER_SECONDS)
        filter->origin = av_sat_sub64(stamp, expected);
    filter->has_origin = true;
    filter->last_stamped = filter->entered;
    return filter->last_time = av_sat_sub64(stamp, filter->origin);
}

// Gives the inner source's next frame, or METRIC_END. The caller frees *frame even on a failure.
static metric_status read_inner(struct source *source, AVFrame **frame, metric_error *error)
{
    struct filter *filter = source->state;
    struct source *inner = &filter->inner;
    struct pending_frame pending = {0};
    metric_status status = inner->ops->advance(inner, &all_planes, &pending, error);
    source->damaged = inner->damaged;
    source->decoder = inner->decoder;
    if (status != METRIC_OK)
        return status;
    const struct coded_data before = filter->coded;
    filter->coded = (struct coded_data){pending.coded_bytes, pending.coded_frames};
    int64_t time = AV_NOPTS_VALUE;
    if (inner->unpacking) {
        *frame = pending.decoded;
        time = (*frame)->best_effort_timestamp;
        TRY(metric_unpack_crop(inner->unpacking, frame, error));
        (*frame)->sample_aspect_ratio = inner->unpacking->pixel_aspect;
        if (!filter->entered)
            filter->marks_fields = inner->input.interlaced && !is_interlaced(*frame);
        // The top field counts as the first, as filters assume of a frame without a mark.
        if (filter->marks_fields && !is_interlaced(*frame))
            tag_scan(inner, *frame);
    } else {
        status =
            inner->ops->complete(inner, &all_planes, &pending, &filter->inner_workspace, error);
        if (status == METRIC_OK)
            status = wrap_picture(inner, pending.picture, frame, error);
        if (status != METRIC_OK) {
            metric_picture_unref(&pending.picture);
            return status;
        }
    }
    (*frame)->pts = entry_time(filter, time);
    filter->entered++;
#if LIBAVUTIL_VERSION_MAJOR >= 58
    (*frame)->duration = inner->unpacking ? (*frame)->duration : 1;
#endif
    return attach_totals(before, *frame, error);
}

static metric_status build_graph(struct source *source, const AVFrame *first, metric_error *error)
{
    struct filter *filter = source->state;
    const struct unpacking *unpacking = filter->inner.unpacking;
    const struct filter_graph_params params = {.text = source->reading.filter,
                                               .first = first,
                                               .rate = filter->rate,
                                               .time_base = filter->time_base,
                                               .orientation = unpacking ? unpacking->orientation
                                                                        : (struct orientation){0},
                                               .has_alpha = filter->inner.input.alpha};
    const int result = metric_filter_graph_build(&filter->graph, &params);
    if (result == AVERROR(EPIPE))
        return FAIL(error, METRIC_ERR_INPUT, "a filter graph needs one input and one output");
    return result < 0 ? fail_to_filter(source, result, error) : METRIC_OK;
}

// Sends the graph the next frame, or tells it of the end. The first frame builds the graph.
static metric_status feed(struct source *source, metric_error *error)
{
    struct filter *filter = source->state;
    AVFrame *frame = NULL;
    metric_status status = read_inner(source, &frame, error);
    if (status == METRIC_OK && !filter->graph.all)
        status = build_graph(source, frame, error);
    if (status == METRIC_OK && !metric_filter_graph_takes(&filter->graph, frame))
        status = FAIL(error, METRIC_ERR_INPUT,
                      "it changes its size or format in mid-stream, or is grey and changes its "
                      "range, which a filter cannot follow");
    if (status >= 0 && filter->graph.all) {
        if (frame && frame->colorspace < AVCOL_SPC_NB)
            filter->has_entered[frame->colorspace] = true;
        if (frame)
            filter->end_time = av_sat_add64(
                frame->pts, av_rescale_q(1, av_inv_q(filter->rate), filter->time_base));
        const int result = frame ? metric_filter_graph_send(&filter->graph, frame)
                                 : av_buffersrc_close(filter->graph.entry, filter->end_time, 0);
        filter->ended = !frame;
        status = result < 0 ? fail_to_filter(source, result, error) : METRIC_OK;
    }
    av_frame_free(&frame);
    return status;
}

// Returns the matrix that the graph's last out_color_matrix option names, if it names one.
static enum AVColorSpace find_named_matrix(const char *graph)
{
    static const char option[] = "out_color_matrix=";
    static const struct {
        const char *name;
        enum AVColorSpace matrix;
    } names[] = {{"bt709", AVCOL_SPC_BT709},         {"bt601", AVCOL_SPC_SMPTE170M},
                 {"bt470", AVCOL_SPC_BT470BG},       {"smpte170m", AVCOL_SPC_SMPTE170M},
                 {"smpte240m", AVCOL_SPC_SMPTE240M}, {"fcc", AVCOL_SPC_FCC},
                 {"bt2020", AVCOL_SPC_BT2020_NCL}};
    enum AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;
    while ((graph = strstr(graph, option))) {
        graph += strlen(option);
        graph += strspn(graph, "' ");
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            if (!strncmp(graph, names[n].name, strlen(names[n].name)))
                matrix = names[n].matrix;
        }
    }
    return matrix;
}

// Before FFmpeg 7 the scale filter does not tag the matrix that it converts to. In any version it
// turns RGB into BT.601 without a tag, unless it is told of another matrix.
static void tag_matrix(const struct source *source, AVFrame *frame)
{
    const struct filter *filter = source->state;
    const bool unchanged =
        frame->colorspace < AVCOL_SPC_NB && filter->has_entered[frame->colorspace];
    const bool untagged =
        frame->colorspace == AVCOL_SPC_UNSPECIFIED || frame->colorspace == AVCOL_SPC_RGB;
    if (is_rgb(av_pix_fmt_desc_get(frame->format)))
        return;
    const enum AVColorSpace named = find_named_matrix(source->reading.filter);
    if (named != AVCOL_SPC_UNSPECIFIED && (untagged || unchanged))
        frame->colorspace = named;
    // A graph that loses a tag has gone through RGB, unless setparams took the tag away.
    else if (untagged && (filter->inner.input.rgb ||
                          (!unchanged && !strstr(source->reading.filter, "setparams"))))
        frame->colorspace = AVCOL_SPC_SMPTE170M;
}

// Filters that are asked for limited range can keep a yuvj format. Some have then converted the
// samples and others have not.
static metric_status check_range(const AVFrame *frame, metric_error *error)
{
    const char *format = av_get_pix_fmt_name(frame->format);
    if (frame->color_range != AVCOL_RANGE_MPEG || metric_unpack_range(frame) != METRIC_RANGE_FULL)
        return METRIC_OK;
    return FAIL(error, METRIC_ERR_INPUT,
                "its filter graph marks frames as limited range, but leaves them in the full-range "
                "format %s; to convert them, end the graph with format=yuv%s",
                format, format + strlen("yuvj"));
}

// Makes sure that a filtered frame is waiting, or gives METRIC_END.
static metric_status look_ahead(struct source *source, metric_error *error)
{
    struct filter *filter = source->state;
    if (filter->second && !(filter->waiting && filter->waiting->buf[0])) {
        av_frame_free(&filter->waiting);
        filter->waiting = filter->second;
        filter->second = NULL;
    }
    if (!filter->waiting && !(filter->waiting = av_frame_alloc()))
        return FAIL_MEMORY(error);
    while (!filter->waiting->buf[0]) {
        const int result = filter->graph.all
                               ? metric_filter_graph_receive(&filter->graph, filter->waiting)
                               : AVERROR(EAGAIN);
        if (result == AVERROR_EOF || (result == AVERROR(EAGAIN) && filter->ended))
            return METRIC_END;
        if (result == AVERROR(EAGAIN)) {
            TRY(metric_stream_check_cancel(&source->stream, error));
            TRY(feed(source, error));
        } else if (result < 0) {
            return fail_to_filter(source, result, error);
        } else {
            TRY(check_range(filter->waiting, error));
            tag_matrix(source, filter->waiting);
        }
    }
    return METRIC_OK;
}

// The bit rate is that of the part of the file that the graph has used, whatever number of frames
// it makes of it. So the file's frames are counted at the rate of the graph's.
static void count_coded(struct source *source, const AVFrame *frame, struct pending_frame *pending)
{
    struct filter *filter = source->state;
    const double inner_rate = filter->inner.input.frame_rate,
                 ratio = inner_rate ? source->input.frame_rate / inner_rate : 1;
    struct coded_data before = {0};
    if (frame->opaque_ref && frame->opaque_ref->size == sizeof before)
        memcpy(&before, frame->opaque_ref->data, sizeof before);
    // A lower rate may pass over the first frames without shortening the clip.
    if ((double)before.frames * ratio < 1)
        before = (struct coded_data){0};
    if (!filter->given || before.frames < filter->dropped.frames)
        filter->dropped = before;
    const double frames = (double)(filter->coded.frames - filter->dropped.frames) * ratio;
    pending->coded_bytes = filter->coded.bytes - filter->dropped.bytes;
    pending->coded_frames = (uint64_t)MIN(round(frames), 1e12);
}

static metric_status advance(struct source *source, const struct target *target,
                             struct pending_frame *pending, metric_error *error)
{
    struct filter *filter = source->state;
    TRY(look_ahead(source, error));
    AVFrame *frame = filter->waiting;
    *pending = (struct pending_frame){.seconds = -1};
    count_coded(source, frame, pending);
    filter->first_given_time = filter->given++ ? filter->first_given_time : frame->pts;
    if (source->input.frame_rate && frame->pts != AV_NOPTS_VALUE)
        pending->seconds = ((double)frame->pts - (double)filter->first_given_time) *
                           av_q2d(av_buffersink_get_time_base(filter->graph.sink));
    if (!target) {
        av_frame_unref(frame);
        return METRIC_OK;
    }
    pending->range = source->input.colour.range ? metric_unpack_range(frame) : 0;
    pending->decoded = frame;
    filter->waiting = NULL;
    return METRIC_OK;
}

static metric_status complete(struct source *source, const struct target *target,
                              struct pending_frame *pending, void **workspace, metric_error *error)
{
    return metric_unpack_frame(source, pending, target, workspace, error);
}

// The rates give only an estimate, which is all that shards need.
static void estimate_frames(struct source *source)
{
    const struct filter *filter = source->state;
    const AVRational rate = av_buffersink_get_frame_rate(filter->graph.sink);
    const double ratio = rate.num > 0 && rate.den > 0 ? av_q2d(av_div_q(rate, filter->rate)) : 1;
    source->frames = (uint64_t)MIN(ceil((double)filter->inner.frames * ratio), 1e12);
}

static metric_status measure(struct source *source, metric_error *error)
{
    struct filter *filter = source->state;
    TRY(metric_source_measure(&filter->inner, error));
    estimate_frames(source);
    return METRIC_OK;
}

static metric_status seek(struct source *source, uint64_t frame, uint64_t *reached,
                          metric_error *error)
{
    (void)source;
    (void)frame;
    (void)error;
    *reached = 0;
    return METRIC_OK;
}

static void close_filter(struct source *source)
{
    struct filter *filter = source->state;
    av_frame_free(&filter->waiting);
    av_frame_free(&filter->second);
    avfilter_graph_free(&filter->graph.all);
    if (filter->inner_workspace)
        filter->inner.ops->free_workspace(filter->inner_workspace);
    metric_source_close(&filter->inner);
    free(filter);
}

// A graph can make a video of one image, so this looks for a second frame.
static metric_status confirm_image(struct source *source, metric_error *error)
{
    struct filter *filter = source->state;
    AVFrame *first = filter->waiting;
    filter->waiting = NULL;
    const metric_status status = look_ahead(source, error);
    filter->second = filter->waiting;
    filter->waiting = first;
    if (status == METRIC_OK) {
        source->input.image = false;
        source->input.frame_rate = 0;
    }
    return status < 0 ? status : METRIC_OK;
}

static metric_status describe(struct source *source, metric_error *error)
{
    struct filter *filter = source->state;
    const struct source *inner = &filter->inner;
    const AVFrame *frame = filter->waiting;
    source->input = inner->input;
    source->holds_images = inner->holds_images;
    TRY(ALLOCATE(source->unpacking, 1, error));
    TRY(metric_describe_frame(source, frame, frame->sample_aspect_ratio, error));
    if (!inner->input.colour.range && !frame->color_range && !source->input.rgb)
        source->input.colour.range = METRIC_RANGE_UNKNOWN;
    if (inner->input.profile)
        source->input.colour.transfer = source->input.colour.primaries = 0;
    if (inner->unpacking) {
        source->unpacking->profile = inner->unpacking->profile;
        inner->unpacking->profile = NULL;
    }
    const AVRational rate = av_buffersink_get_frame_rate(filter->graph.sink);
    if (inner->input.frame_rate && rate.num > 0 && rate.den > 0)
        source->input.frame_rate = av_q2d(rate);
    estimate_frames(source);
    metric_warn(source->log, "%s is filtered with %s", source->input.name, source->reading.filter);
    if (inner->input.colour.range != METRIC_RANGE_FULL &&
        metric_filter_grey_may_mistake_range(&filter->graph)) {
        source->input.doubtful = true;
        metric_warn(
            source->log,
            "the filter graph of %s makes grey and then scales or converts it, so FFmpeg may "
            "mistake its range; make grey last, as in format=yuv420p,extractplanes=y",
            source->input.name);
    }
    metric_unpack_notice_alpha(source, frame);
    return source->input.image ? confirm_image(source, error) : METRIC_OK;
}

metric_status metric_filter_start(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error)
{
    static const struct source_ops ops = {.advance = advance,
                                          .complete = complete,
                                          .measure = measure,
                                          .seek = seek,
                                          .free_workspace = metric_unpack_free_workspace,
                                          .close = close_filter};
    struct filter *filter;
    TRY(ALLOCATE(filter, 1, error));
    source->ops = &ops;
    source->state = filter;
    struct source *inner = &filter->inner;
    *inner = (struct source){.reading = source->reading,
                             .input = source->input,
                             .memory = source->memory,
                             .log = source->log};
    metric_stream_move(&source->stream, &inner->stream);
    metric_status status = metric_source_start(inner, raw, threads, error);
    if (status == METRIC_OK) {
        const double rate = inner->input.frame_rate;
        filter->rate = av_d2q(rate >= 1e-3 && rate <= 1e6 ? rate : ASSUMED_RATE, MAX_RATE_TERM);
        const bool is_timed = inner->unpacking && inner->unpacking->time_base.den;
        filter->time_base = is_timed ? inner->unpacking->time_base : av_inv_q(filter->rate);
        status = look_ahead(source, error);
    }
    // The inner source may have followed a playlist, and the outer stream only borrows from it.
    source->stream.segments = inner->stream.segments;
    source->stream.size = inner->stream.size;
    inner->stream.siblings = NULL;
    inner->stream.sibling_count = 0;
    if (status == METRIC_END)
        return FAIL(error, METRIC_ERR_INPUT, "no frames come out of its filter graph");
    return status == METRIC_OK ? describe(source, error) : status;
}
