// The FFmpeg filter graph that a user's text describes, with the filters that we put around it.
// These functions return libav's results.
#ifndef METRIC_MEDIA_FILTER_GRAPH_H
#define METRIC_MEDIA_FILTER_GRAPH_H

#include "media/unpack.h"

#include <libavfilter/avfilter.h>

struct filter_graph_params {
    const char *text;
    const AVFrame *first; // The first frame that will enter.
    AVRational rate, time_base;
    struct orientation orientation;
    bool has_alpha;
};

struct filter_graph {
    AVFilterGraph *all;
    AVFilterContext *entry, *sink;
    int width, height, format; // Of the frames that enter.
    bool is_limited_grey;      // Whether they are grey, and not tagged as full range.
    enum AVColorRange range;   // The true range of grey.
    bool restores_range;       // Whether the frames that come out are tagged with it.
};

// AVERROR(EPIPE) means that the text does not have one input and one output. The caller frees
// graph->all, even on a failure.
int metric_filter_graph_build(struct filter_graph *graph, const struct filter_graph_params *params);
// Tells whether a frame is enough like the first to enter.
bool metric_filter_graph_takes(const struct filter_graph *graph, const AVFrame *frame);
int metric_filter_graph_send(struct filter_graph *graph, AVFrame *frame);
int metric_filter_graph_receive(struct filter_graph *graph, AVFrame *frame);

#endif
