// FFmpeg's scaler takes grey for full range, and its versions differ in what they make of a tag
// that says otherwise. So grey is tagged as full range inside a graph, and gets its true tag at the
// end. If the graph makes colour or converts the range, limited grey is first turned into YUV,
// whose tag is heeded.
#include "media/filter_graph.h"

#include "media/swscale.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>

static bool is_grey(int format)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(format);
    return pixels && pixels->nb_components <= 2 && pixels->comp[0].depth >= 8 &&
           !(pixels->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_FLOAT));
}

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

static const char *name_with_chroma(int grey)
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
        result = append(last, "format", name_with_chroma(graph->format));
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
    char formats[64];
    snprintf(formats, sizeof formats, "%s|%s", name_with_chroma(grey), av_get_pix_fmt_name(grey));
    result = create(first, "format", formats, graph->all);
    graph->sink = *first;
    if (result >= 0)
        result = append(&graph->sink, "extractplanes", "y");
    return result < 0 ? result : append(&graph->sink, "buffersink", NULL);
}

static int insert_users(AVFilterContext *before, const char *text, AVFilterContext *after)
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
        result = insert_users(last, params->text, after);
    return result < 0 ? result : avfilter_graph_config(all, NULL);
}

static bool is_named(const AVFilterContext *filter, const char *names)
{
    return av_match_name(filter->filter->name, names);
}

static bool has_range_option(AVFilterContext *filter)
{
    if (!is_named(filter, "colorspace,libplacebo,scale,scale2ref,zscale"))
        return false;
    for (const AVOption *option = NULL; (option = av_opt_next(filter->priv, option));) {
        if (option->type != AV_OPT_TYPE_CONST && strstr(option->name, "range") &&
            !av_opt_is_set_to_default(filter->priv, option))
            return true;
    }
    return false;
}

// Returns the range that the filter tags frames with while it converts none, or a negative number.
static int64_t find_set_range(AVFilterContext *filter)
{
    int64_t range = -1, out_range = -1;
    if (is_named(filter, "setparams,setrange"))
        av_opt_get_int(filter->priv, "range", 0, &range);
    if (!is_named(filter, "scale"))
        return range;
    av_opt_get_int(filter->priv, "in_range", 0, &range);
    av_opt_get_int(filter->priv, "out_range", 0, &out_range);
    return range == out_range && range != AVCOL_RANGE_UNSPECIFIED ? range : -1;
}

static bool names_range(AVFilterContext *filter)
{
    return find_set_range(filter) >= 0 || has_range_option(filter);
}

static bool takes_grey(const AVFilterContext *filter)
{
    return filter->nb_inputs && is_grey(filter->inputs[0]->format);
}

static bool gives_grey(const AVFilterContext *filter)
{
    return filter->nb_outputs && is_grey(filter->outputs[0]->format);
}

static bool makes_grey(const AVFilterContext *filter)
{
    return filter->nb_inputs && !takes_grey(filter) && gives_grey(filter);
}

// Tells whether grey that enters as full range comes out as grey of the same range. The scaler
// narrows the range of grey that it turns into YUV, and only the scaler widens it again.
static bool keeps_grey(const struct filter_graph *graph)
{
    bool keeps = takes_grey(graph->sink);
    for (unsigned f = 0; f < graph->all->nb_filters; f++) {
        AVFilterContext *filter = graph->all->filters[f];
        if (names_range(filter))
            keeps &= find_set_range(filter) >= 0 && takes_grey(filter) && gives_grey(filter);
        keeps &= !makes_grey(filter) || is_named(filter, "scale");
    }
    return keeps;
}

// Has every filter that tags a range say "full", and keeps the last one's tag for the end.
static void defer_tags(struct filter_graph *graph)
{
    graph->restores_range = true;
    for (unsigned f = 0; f < graph->all->nb_filters; f++) {
        AVFilterContext *filter = graph->all->filters[f];
        const int64_t range = find_set_range(filter);
        if (range < 0)
            continue;
        graph->range = (enum AVColorRange)range;
        const bool is_scaler = is_named(filter, "scale");
        av_opt_set_int(filter->priv, is_scaler ? "in_range" : "range", AVCOL_RANGE_JPEG, 0);
        if (is_scaler)
            av_opt_set_int(filter->priv, "out_range", AVCOL_RANGE_JPEG, 0);
    }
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
    if (keeps_grey(graph))
        defer_tags(graph);
    if (graph->restores_range || !graph->is_limited_grey)
        return result;
    const int output = av_buffersink_get_format(graph->sink);
    const bool is_one_plane = is_grey(output) && av_pix_fmt_desc_get(output)->nb_components == 1;
    return build(graph, params, true, is_one_plane ? output : AV_PIX_FMT_NONE);
}

static bool scales_grey(AVFilterContext *filter)
{
    if (!is_named(filter, "scale") || !takes_grey(filter))
        return false;
    const AVFilterLink *in = filter->inputs[0], *out = filter->outputs[0];
    return in->w != out->w || in->h != out->h || in->format != out->format ||
           (has_range_option(filter) && find_set_range(filter) < 0);
}

bool metric_filter_graph_mistakes_range(const struct filter_graph *graph)
{
    // These tell what is done later to the grey that the current filter gives.
    bool is_scaled = false, is_retagged = false;
    for (AVFilterContext *filter = graph->sink; !graph->restores_range && filter->nb_inputs;
         filter = filter->inputs[0]->src) {
        if (makes_grey(filter) && is_named(filter, "extractplanes") && is_scaled)
            return !is_rgb(av_pix_fmt_desc_get(filter->inputs[0]->format));
        // The user cannot know that our YUV is stretched here.
        if (makes_grey(filter) && is_named(filter, "scale") && is_retagged &&
            graph->is_limited_grey)
            return true;
        is_scaled = takes_grey(filter) && find_set_range(filter) != AVCOL_RANGE_JPEG &&
                    (is_scaled || scales_grey(filter));
        is_retagged |= names_range(filter);
    }
    return false;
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
