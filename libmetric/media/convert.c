#include "media/convert.h"

#include "media/scaler.h"
#include "result/names.h"

#include <math.h>
#include <stdlib.h>

// Any 16-bit word has an entry, since a scaler can overshoot a depth that it has no format for.
enum {
    LEVELS = 1 << 16
};

static uint16_t map_level(uint32_t level, bool chroma, uint32_t depth, uint32_t new_depth,
                          metric_range new_range)
{
    const double peak = (1 << depth) - 1, new_peak = (1 << new_depth) - 1;
    const double step = 1 << (depth - 8), new_step = 1 << (new_depth - 8);
    const double span = chroma ? 224 : 219, limited_zero = chroma ? 128 : 16,
                 full_zero = chroma ? 128 : 0;
    double value = MIN(level, peak);
    if (new_range == METRIC_RANGE_LIMITED)
        value = ((value - full_zero * step) * span / peak + limited_zero) * new_step;
    else if (new_range == METRIC_RANGE_FULL)
        value = (value / step - limited_zero) * new_peak / span + full_zero * new_step;
    else
        value *= new_step / step;
    return (uint16_t)lround(MIN(MAX(value, 0), new_peak));
}

static metric_status fill_levels(struct convert_workspace *workspace, uint32_t depth,
                                 uint32_t new_depth, metric_range new_range, metric_error *error)
{
    if (workspace->levels_depth == depth && workspace->levels_range == new_range)
        return METRIC_OK;
    TRY(RESIZE(workspace->levels, 2 * LEVELS, error));
    workspace->levels_depth = depth;
    workspace->levels_range = new_range;
    for (uint32_t i = 0; i < 2 * LEVELS; i++)
        workspace->levels[i] = map_level(i % LEVELS, i >= LEVELS, depth, new_depth, new_range);
    return METRIC_OK;
}

static void map_row(const uint16_t *levels, const void *from, bool wide, void *to, bool new_wide,
                    uint32_t width)
{
    for (uint32_t x = 0; x < width; x++) {
        const uint16_t level =
            levels[wide ? ((const uint16_t *)from)[x] : ((const uint8_t *)from)[x]];
        if (new_wide)
            ((uint16_t *)to)[x] = level;
        else
            ((uint8_t *)to)[x] = (uint8_t)level;
    }
}

static void map_levels(const uint16_t *levels, const metric_picture *from, const metric_picture *to)
{
    const struct metric_format *format = metric_picture_format(to);
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane *in = &metric_picture_planes(from)[p],
                                  *out = &metric_picture_planes(to)[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        for (uint32_t y = 0; out->data && y < height; y++)
            map_row(levels + (p ? LEVELS : 0), row_of(in, y),
                    metric_picture_format(from)->depth > 8, row_of(out, y), format->depth > 8,
                    width);
    }
}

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

static metric_status scale(const struct metric_preparation *preparation,
                           const struct target *target, struct convert_workspace *workspace,
                           metric_picture **picture, metric_error *error)
{
    const struct metric_format *old = metric_picture_format(*picture);
    struct metric_format format = target->format;
    format.depth = old->depth;
    const char *scaler =
        preparation->scaler ? preparation->scaler : metric_scaler_default(!same_size(old, &format));
    if (!scaler)
        return FAIL(error, METRIC_ERR_INPUT, "it needs scaling; choose a --scaler");
    if (old->layout == METRIC_LAYOUT_400 && target->planes != METRIC_PLANE_Y)
        return FAIL(error, METRIC_ERR_INPUT, "it loses its chroma in mid-stream");
    metric_picture *scaled = NULL;
    metric_status status = metric_target_get(target, format, &scaled, error);
    if (status == METRIC_OK)
        status = metric_scaler_run(scaler, *picture, scaled, &workspace->scaler, error);
    metric_picture_unref(picture);
    *picture = scaled;
    return status;
}

metric_status metric_convert_picture(const struct metric_preparation *preparation,
                                     const struct target *target,
                                     struct convert_workspace *workspace, metric_picture **picture,
                                     metric_error *error)
{
    TRY(relabel(target, picture, error));
    const struct metric_format old = *metric_picture_format(*picture), *new = &target->format;
    if (old.depth > new->depth)
        return FAIL(error, METRIC_ERR_INPUT, "its bit depth rises to %u in mid-stream", old.depth);
    const bool scales = !same_size(&old, new) || old.layout != new->layout;
    if (scales)
        TRY(scale(preparation, target, workspace, picture, error));
    // Scaling at an odd depth can overshoot, and the tables clip that.
    if (old.depth == new->depth && !preparation->new_range && !(scales && old.depth % 2))
        return METRIC_OK;
    TRY(fill_levels(workspace, old.depth, new->depth, preparation->new_range, error));
    metric_picture *mapped;
    TRY(metric_target_get(target, *new, &mapped, error));
    map_levels(workspace->levels, *picture, mapped);
    metric_picture_unref(picture);
    *picture = mapped;
    return METRIC_OK;
}

void metric_convert_workspace_free(struct convert_workspace *workspace)
{
    metric_scaler_free_workspace(workspace->scaler);
    free(workspace->levels);
}
