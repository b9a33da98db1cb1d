#include "media/convert.h"

#include "media/converters.h"
#include "media/scaler.h"
#include "result/names.h"

static void release_picture(void *context)
{
    metric_picture *picture = context;
    metric_picture_unref(&picture);
}

// If only luma is scored, this gives *picture the target's layout, without copying a sample.
static metric_status relabel(const struct target *target, metric_picture **picture,
                             metric_error *error)
{
    const struct metric_format format =
        metric_target_adapt(target, *metric_picture_format(*picture));
    if (format.layout == metric_picture_format(*picture)->layout)
        return METRIC_OK;
    const struct metric_plane planes[3] = {metric_picture_planes(*picture)[0]};
    return metric_picture_wrap(&format, planes, release_picture, *picture, picture, error);
}

// The conversion that only turns and crops a picture.
static struct metric_converter_params plan_framing(struct metric_format format,
                                                   struct orientation orientation,
                                                   struct metric_rectangle crop,
                                                   const struct target *target)
{
    struct metric_converter_params params = {
        .to = metric_target_adapt(target, turned(format, orientation)),
        .planes = target->planes,
        .degrees = (uint32_t)orientation.degrees,
        .flags = orientation.flip ? METRIC_CONVERTER_FLIP : 0,
    };
    if (crop.width) {
        params.crop_x = crop.x;
        params.crop_y = crop.y;
        params.crop_width = params.to.width = crop.width;
        params.crop_height = params.to.height = crop.height;
    }
    return params;
}

// Whether a picture has to go through a converter even if its format and range are right.
static bool must_move(const struct metric_converter_params *framing, const metric_picture *picture)
{
    // A picture on the GPU also gets its thumbnail that way.
    return framing->degrees || framing->flags || framing->crop_width ||
           metric_picture_is_on_gpu(picture);
}

// Scales on the host with libswscale or libyuv, and leaves the depth and the range as they are.
static metric_status scale_with_library(const char *scaler, struct metric_converter_params framing,
                                        const struct target *target,
                                        struct convert_workspace *workspace,
                                        metric_picture **picture, metric_error *error)
{
    if (must_move(&framing, *picture)) {
        framing.flags |= METRIC_CONVERTER_ON_HOST;
        TRY(metric_converters_run(target->converters, framing, picture, error));
    }
    struct metric_format format = target->format;
    format.depth = framing.to.depth;
    metric_picture *scaled = NULL;
    metric_status status = metric_target_get(target, format, &scaled, error);
    if (status == METRIC_OK)
        status = metric_scaler_run(scaler, *picture, scaled, &workspace->scaler, error);
    metric_picture_unref(picture);
    *picture = scaled;
    return status;
}

metric_status metric_convert_picture(const struct metric_preparation *preparation,
                                     struct orientation orientation, const struct target *target,
                                     struct convert_workspace *workspace, metric_picture **picture,
                                     metric_error *error)
{
    const struct metric_converter_params framing =
        plan_framing(*metric_picture_format(*picture), orientation, preparation->crop, target);
    const struct metric_format *old = &framing.to, *new = &target->format;
    if (old->depth > new->depth)
        return FAIL(error, METRIC_ERR_INPUT, "its bit depth rises to %u in mid-stream", old->depth);
    if (old->layout == METRIC_LAYOUT_400 && target->planes != METRIC_PLANE_Y)
        return FAIL(error, METRIC_ERR_INPUT, "it loses its chroma in mid-stream");
    const bool scales = !same_size(old, new) || old->layout != new->layout;
    const bool keeps_levels = old->depth == new->depth && !preparation->new_range;
    if (!scales && keeps_levels && !must_move(&framing, *picture))
        return relabel(target, picture, error);

    const char *scaler = preparation->scaler ? preparation->scaler : DEFAULT_SCALER;
    struct metric_converter_params whole = framing;
    whole.to = *new;
    whole.new_range = preparation->new_range;
    if (!scales || metric_scaler_is_ours(scaler, &whole.filter)) {
        const metric_status status =
            metric_converters_run(target->converters, whole, picture, error);
        if (status != METRIC_ERR_FORMAT || !scales)
            return status;
    }
    TRY(scale_with_library(scaler, framing, target, workspace, picture, error));
    // Scaling at an odd depth can overshoot, and a converter clips that.
    if (keeps_levels && old->depth % 2 == 0)
        return METRIC_OK;
    const struct metric_converter_params levels = {
        .to = *new, .planes = target->planes, .new_range = preparation->new_range};
    return metric_converters_run(target->converters, levels, picture, error);
}

void metric_convert_workspace_free(struct convert_workspace *workspace)
{
    metric_scaler_free_workspace(workspace->scaler);
}
