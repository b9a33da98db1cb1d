// Finds out what a finished filter graph does to the range of grey pictures.
#ifndef METRIC_MEDIA_FILTER_GREY_H
#define METRIC_MEDIA_FILTER_GREY_H

#include "media/filter_graph.h"

#include <libavutil/pixdesc.h>

// Only integer samples of at least 8 bits count, with or without alpha.
static inline bool is_grey(int format)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(format);
    return pixels && pixels->nb_components <= 2 && pixels->comp[0].depth >= 8 &&
           !(pixels->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_FLOAT));
}

// Tells whether grey that enters as full range comes out as grey with its levels unchanged.
bool metric_filter_grey_keeps_range(const struct filter_graph *graph);
// Makes each filter that sets a range tag set "full", so that no later scaler acts on the tag. The
// last tag that was asked for becomes graph->range.
void metric_filter_grey_defer_range_tags(struct filter_graph *graph);
// Tells whether the graph makes grey of limited YUV, and then works on it in a way that can leave
// samples of one range with the tag of the other.
bool metric_filter_grey_may_mistake_range(const struct filter_graph *graph);

#endif
