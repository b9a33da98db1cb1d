#include "media/filter_grey.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

// Commas separate the names.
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
static int64_t find_range_tag(AVFilterContext *filter)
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
    return find_range_tag(filter) >= 0 || has_range_option(filter);
}

static bool takes_grey(const AVFilterContext *filter)
{
    return filter->nb_inputs && is_grey(filter->inputs[0]->format);
}

static bool gives_grey(const AVFilterContext *filter)
{
    return filter->nb_outputs && is_grey(filter->outputs[0]->format);
}

static bool turns_colour_grey(const AVFilterContext *filter)
{
    return filter->nb_inputs && !takes_grey(filter) && gives_grey(filter);
}

// The scaler narrows the range of grey that it turns into YUV, and only the scaler widens it again.
bool metric_filter_grey_keeps_range(const struct filter_graph *graph)
{
    bool keeps = takes_grey(graph->sink);
    for (unsigned f = 0; f < graph->all->nb_filters; f++) {
        AVFilterContext *filter = graph->all->filters[f];
        if (names_range(filter))
            keeps &= find_range_tag(filter) >= 0 && takes_grey(filter) && gives_grey(filter);
        keeps &= !turns_colour_grey(filter) || is_named(filter, "scale");
    }
    return keeps;
}

void metric_filter_grey_defer_range_tags(struct filter_graph *graph)
{
    for (unsigned f = 0; f < graph->all->nb_filters; f++) {
        AVFilterContext *filter = graph->all->filters[f];
        const int64_t range = find_range_tag(filter);
        if (range < 0)
            continue;
        graph->range = (enum AVColorRange)range;
        const bool is_scaler = is_named(filter, "scale");
        av_opt_set_int(filter->priv, is_scaler ? "in_range" : "range", AVCOL_RANGE_JPEG, 0);
        if (is_scaler)
            av_opt_set_int(filter->priv, "out_range", AVCOL_RANGE_JPEG, 0);
    }
}

// A scaler that is asked for no change passes its frames on untouched.
static bool scales_grey(AVFilterContext *filter)
{
    if (!is_named(filter, "scale") || !takes_grey(filter))
        return false;
    const AVFilterLink *in = filter->inputs[0], *out = filter->outputs[0];
    return in->w != out->w || in->h != out->h || in->format != out->format ||
           (has_range_option(filter) && find_range_tag(filter) < 0);
}

bool metric_filter_grey_may_mistake_range(const struct filter_graph *graph)
{
    // These tell what is done later to the grey that the current filter gives.
    bool is_scaled = false, has_range_named = false;
    for (AVFilterContext *filter = graph->sink; !graph->restores_range && filter->nb_inputs;
         filter = filter->inputs[0]->src) {
        if (turns_colour_grey(filter) && is_named(filter, "extractplanes") && is_scaled)
            return !is_rgb(av_pix_fmt_desc_get(filter->inputs[0]->format));
        // Limited grey entered as YUV, so here it is stretched to full range. A later filter that
        // names a range was written for the grey as it was.
        if (turns_colour_grey(filter) && is_named(filter, "scale") && has_range_named &&
            graph->is_limited_grey)
            return true;
        is_scaled = takes_grey(filter) && find_range_tag(filter) != AVCOL_RANGE_JPEG &&
                    (is_scaled || scales_grey(filter));
        has_range_named |= names_range(filter);
    }
    return false;
}
