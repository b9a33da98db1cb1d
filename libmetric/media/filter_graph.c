// FFmpeg's scaler takes grey for full range, and its versions differ in what they make of a tag
// that says otherwise. So grey is tagged as full range inside a graph, and gets its true tag at the
// end. If the graph makes colour or converts the range, limited grey is first turned into YUV,
// whose tag is heeded.
#include "media/filter_graph.h"

#include "media/filter_grey.h"
#include "media/swscale.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

static bool is_limited_grey(const AVFrame *frame)
{
    return is_grey(frame->format) && frame->color_range != AVCOL_RANGE_JPEG;
}

static int create_entry(struct filter_graph *graph, const struct filter_graph_params *params)
{
    const AVFrame *first = params->first;
    graph->entry = avfilter_graph_alloc_filter(graph->all, avfilter_get_by_name("buffer"), "in");
    AVBufferSrcParameters *parameters = graph->entry ? av_buffersrc_parameters_alloc() : NULL;
    if (!parameters)
        return AVERROR(ENOMEM);
    parameters->format = first->format;
    parameters->width = first->width;
    parameters->height = first->height;
    parameters->time_base = params->time_base;
    parameters->frame_rate = params->rate;
    parameters->sample_aspect_ratio = first->sample_aspect_ratio;
#if LIBAVFILTER_VERSION_MAJOR >= 10
    parameters->color_space = first->colorspace;
    parameters->color_range = graph->is_limited_grey ? AVCOL_RANGE_JPEG : first->color_range;
#endif
    const int result = av_buffersrc_parameters_set(graph->entry, parameters);
    av_free(parameters);
    return result < 0 ? result : avfilter_init_str(graph->entry, NULL);
}

static int create(AVFilterContext **made, const char *name, const char *options, AVFilterGraph *all)
{
    const AVFilter *kind = avfilter_get_by_name(name);
    return kind ? avfilter_graph_create_filter(made, kind, name, options, NULL, all)
                : AVERROR_FILTER_NOT_FOUND;
}

static int append(AVFilterContext **last, const char *name, const char *options)
{
    AVFilterContext *before = *last;
    const int result = create(last, name, options, before->graph);
    return result < 0 ? result : avfilter_link(before, 0, *last, 0);
}

// As in FFmpeg, the user's filters see the picture upright.
static int append_turn(AVFilterContext **last, const struct filter_graph_params *params)
{
    const struct orientation orientation = params->orientation;
    // Left to itself, FFmpeg turns a palette into a format that loses its alpha or its colours.
    int result = orientation.degrees % 180 && params->first->format == AV_PIX_FMT_PAL8
                     ? append(last, "format", params->has_alpha ? "rgba" : "rgb24")
                     : 0;
    if (result >= 0 && orientation.flip)
        result = append(last, "vflip", NULL);
    if (result >= 0 && orientation.degrees % 180)
        return append(last, "transpose", orientation.degrees == 90 ? "clock" : "cclock");
    if (result >= 0 && orientation.degrees)
        result = append(last, "hflip", NULL);
    return result >= 0 && orientation.degrees ? append(last, "vflip", NULL) : result;
}

// Names the 4:4:4 format that has a grey format's depth and alpha.
static const char *yuv_format_name(int grey)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(grey);
    const struct metric_format format = {.layout = METRIC_LAYOUT_444,
                                         .depth = (uint32_t)pixels->comp[0].depth};
    if (pixels->nb_components > 1)
        return format.depth > 8 ? "yuva444p16" : "yuva444p";
    return av_get_pix_fmt_name(swscale_pixel_format(&format));
}

// Gives grey a neutral chroma and its true range, and changes no sample.
static int append_chroma(AVFilterContext **last, const struct filter_graph *graph)
{
    int result = append(last, "scale", "in_range=pc:out_range=pc:flags=accurate_rnd+bitexact");
    if (result >= 0)
        result = append(last, "format", yuv_format_name(graph->format));
    return result < 0 ? result
                      : append(last, "setparams",
                               graph->range == AVCOL_RANGE_MPEG ? "range=tv" : "range=unknown");
}

// Makes the filters that follow the user's. Unless `grey` is AV_PIX_FMT_NONE, they keep only luma.
static int create_end(struct filter_graph *graph, int grey, AVFilterContext **first)
{
    int result;
    if (grey == AV_PIX_FMT_NONE) {
        result = create(first, "buffersink", NULL, graph->all);
        graph->sink = *first;
        return result;
    }
    // The extractplanes filter fails unless its input's formats are named.
    char formats[64];
    snprintf(formats, sizeof formats, "%s|%s", yuv_format_name(grey), av_get_pix_fmt_name(grey));
    result = create(first, "format", formats, graph->all);
    graph->sink = *first;
    if (result >= 0)
        result = append(&graph->sink, "extractplanes", "y");
    return result < 0 ? result : append(&graph->sink, "buffersink", NULL);
}

static int insert_user_filters(AVFilterContext *before, const char *text, AVFilterContext *after)
{
    AVFilterInOut *in = NULL, *out = NULL;
    int result = avfilter_graph_parse2(before->graph, text, &in, &out);
    if (result >= 0 && (!in || in->next || !out || out->next))
        result = AVERROR(EPIPE);
    if (result >= 0)
        result = avfilter_link(before, 0, in->filter_ctx, (unsigned)in->pad_idx);
    if (result >= 0)
        result = avfilter_link(out->filter_ctx, (unsigned)out->pad_idx, after, 0);
    avfilter_inout_free(&in);
    avfilter_inout_free(&out);
    return result;
}

// With `adds_chroma`, grey reaches the user's filters as YUV. Unless `grey_output` is
// AV_PIX_FMT_NONE, their output is made grey of that format's depth.
static int build(struct filter_graph *graph, const struct filter_graph_params *params,
                 bool adds_chroma, int grey_output)
{
    avfilter_graph_free(&graph->all);
    AVFilterGraph *all = graph->all = avfilter_graph_alloc();
    if (!all || !(all->scale_sws_opts = av_strdup("flags=bicubic+accurate_rnd+bitexact")))
        return AVERROR(ENOMEM);
    // Some filters give other samples when a picture is cut into another number of slices.
    all->nb_threads = 1;
    int result = create_entry(graph, params);
    AVFilterContext *last = graph->entry;
    if (result >= 0)
        result = append_turn(&last, params);
    if (result >= 0 && adds_chroma)
        result = append_chroma(&last, graph);
    AVFilterContext *after = NULL;
    if (result >= 0)
        result = create_end(graph, grey_output, &after);
    if (result >= 0)
        result = insert_user_filters(last, params->text, after);
    return result < 0 ? result : avfilter_graph_config(all, NULL);
}

int metric_filter_graph_build(struct filter_graph *graph, const struct filter_graph_params *params)
{
    const AVFrame *first = params->first;
    *graph = (struct filter_graph){.width = first->width,
                                   .height = first->height,
                                   .format = first->format,
                                   .range = first->color_range,
                                   .is_limited_grey = is_limited_grey(first)};
    // Only a finished graph shows its formats, so one for grey may have to be built again.
    const int result = build(graph, params, false, AV_PIX_FMT_NONE);
    if (result < 0 || !is_grey(first->format))
        return result;
    graph->restores_range = metric_filter_grey_keeps_range(graph);
    if (graph->restores_range)
        metric_filter_grey_defer_range_tags(graph);
    if (graph->restores_range || !graph->is_limited_grey)
        return result;
    const int output = av_buffersink_get_format(graph->sink);
    const bool is_one_plane = is_grey(output) && av_pix_fmt_desc_get(output)->nb_components == 1;
    return build(graph, params, true, is_one_plane ? output : AV_PIX_FMT_NONE);
}

bool metric_filter_graph_takes(const struct filter_graph *graph, const AVFrame *frame)
{
    return frame->width == graph->width && frame->height == graph->height &&
           frame->format == graph->format && is_limited_grey(frame) == graph->is_limited_grey;
}

int metric_filter_graph_send(struct filter_graph *graph, AVFrame *frame)
{
    if (graph->is_limited_grey)
        frame->color_range = AVCOL_RANGE_JPEG;
    return av_buffersrc_add_frame(graph->entry, frame);
}

int metric_filter_graph_receive(struct filter_graph *graph, AVFrame *frame)
{
    const int result = av_buffersink_get_frame(graph->sink, frame);
    if (result >= 0 && graph->restores_range)
        frame->color_range = graph->range;
    return result;
}
