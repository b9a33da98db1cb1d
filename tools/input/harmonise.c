// Decides how inputs that differ are made comparable, and tells the user.
#include "input/inputs.h"
#include "input/scaler.h"

#include <stdlib.h>
#include <string.h>

// RGB is converted as the video beside it was.
static void share_matrix(struct inputs *inputs)
{
    enum matrix matrix = MATRIX_UNKNOWN;
    for (uint32_t i = 0; i < inputs->count && !matrix; i++)
        matrix =
            inputs->all[i].source.video.rgb ? MATRIX_UNKNOWN : inputs->all[i].source.video.matrix;
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (inputs->all[i].source.video.rgb)
            inputs->all[i].source.video.matrix = matrix;
    }
}

bool inputs_harmonise(struct inputs *inputs, metric_error *error)
{
    const struct input_settings *settings = inputs->settings;
    const struct video *reference = &inputs->all[0].source.video;
    struct metric_format *target = &inputs->target.format;
    *target = reference->format;
    for (uint32_t i = 1; i < inputs->count; i++) {
        const struct metric_format *format = &inputs->all[i].source.video.format;
        target->depth = MAX(target->depth, format->depth);
        target->layout = format->layout == METRIC_LAYOUT_400 ? format->layout : target->layout;
    }
    share_matrix(inputs);
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->all[i];
        const struct video *video = &input->source.video;
        const bool resizes = !same_size(&video->format, target);
        input->preparation.scaler = settings->scaler;
        if (resizes)
            inputs->coded[i - 1] = video->format;
        if (resizes ||
            (video->format.layout != target->layout && target->layout != METRIC_LAYOUT_400))
            input->scaler = settings->scaler ? settings->scaler : scaler_default(resizes);
        if (resizes && !input->scaler)
            return FAIL(error,
                        "%s is %ux%u and the reference is %ux%u. This build has no libswscale "
                        "for the usual bicubic scaling, so choose a scaler, such as --scaler "
                        "libyuv-bilinear",
                        input->source.path, video->format.width, video->format.height,
                        target->width, target->height);
        if (video->range && reference->range && video->range != reference->range &&
            !settings->keep_range)
            input->preparation.new_range = reference->range;
    }
    return true;
}

static void announce_geometry(const struct inputs *inputs, const struct input *input)
{
    const struct metric_format *format = &input->source.video.format,
                               *target = &inputs->target.format;
    const char *path = input->source.path;
    if (!same_size(format, target)) {
        char *scaler = scaler_describe(input->scaler);
        warning("%s is scaled from %ux%u to %ux%u with %s", path, format->width, format->height,
                target->width, target->height, scaler);
        free(scaler);
        // Ladders often have pixels that are not square, by up to about a fifth.
        const double stretch =
            (double)format->width * target->height / format->height / target->width;
        if (stretch < 0.8 || stretch > 1.25)
            warning(
                "%s has another shape than the reference; if it was cropped, padded or rotated, "
                "its scores mean little",
                path);
    }
    if (format->layout != target->layout && target->layout == METRIC_LAYOUT_400)
        warning("the chroma of %s is left out, since another input has none", path);
    else if (format->layout != target->layout && inputs->target.planes != METRIC_PLANE_Y)
        warning("the chroma of %s is resampled from %s to %s", path, layout_names[format->layout],
                layout_names[target->layout]);
    if (format->depth != target->depth)
        warning("%s is shifted up from %u to %u bits", path, format->depth, target->depth);
    const struct metric_format *raw = &inputs->settings->raw;
    if (raw->width && !strcmp(input->source.video.codec, "y4m") &&
        memcmp(raw, format, sizeof *raw) != 0)
        warning("%s is read as its Y4M header says, not as the raw format given", path);
}

static void announce_colour(const struct inputs *inputs, const struct input *input)
{
    const struct video *video = &input->source.video, *reference = &inputs->all[0].source.video;
    const char *path = input->source.path;
    if (input->preparation.new_range)
        warning("%s is converted from %s range to the reference's %s range", path,
                range_names[video->range], range_names[reference->range]);
    else if ((video->range == RANGE_FULL) != (reference->range == RANGE_FULL))
        warning("of %s and the reference, only one is marked as full range; the samples are "
                "compared as they are",
                path);
    if (video->hdr)
        warning("%s has an HDR transfer function (PQ or HLG); the models were trained on SDR, so "
                "their scores may mislead",
                path);
}

void inputs_announce(const struct inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        announce_geometry(inputs, &inputs->all[i]);
        announce_colour(inputs, &inputs->all[i]);
    }
}
