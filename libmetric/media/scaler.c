#include "media/scaler.h"

#include <libyuv.h>
#include <metric/convert.h>
#include <metric/files.h>
#include <string.h>

#if HAVE_LIBAV
#include "media/swscale.h"
#endif

// The order is that of libyuv's FilterMode, and then that of swscale_flags below, which begins
// with that of metric_filter.
static const char *const scaler_names[] = {
    "libyuv-point", "libyuv-linear", "libyuv-bilinear", "libyuv-box",
    "bicubic",      "bilinear",      "lanczos",
#if HAVE_LIBAV
    "spline",       "area",          "neighbor",
#endif
    NULL,
};
enum {
    LIBYUV_SCALERS = 4
};

static size_t find_scaler(const char *name)
{
    size_t index = 0;
    while (scaler_names[index + 1] && strcmp(scaler_names[index], name) != 0)
        index++;
    return index;
}

bool metric_scaler_is_ours(const char *name, uint32_t *filter)
{
    const size_t index = find_scaler(name);
    if (index < LIBYUV_SCALERS || index > LIBYUV_SCALERS + METRIC_FILTER_LANCZOS)
        return false;
    *filter = (uint32_t)(index - LIBYUV_SCALERS);
    return true;
}

const char *metric_files_scaler(uint32_t index)
{
    return index < COUNT_OF(scaler_names) ? scaler_names[index] : NULL;
}

static void scale_with_libyuv(enum FilterMode mode, const metric_picture *from,
                              const metric_picture *to)
{
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane *in = &metric_picture_planes(from)[p],
                                  *out = &metric_picture_planes(to)[p];
        uint32_t width, height, new_width, new_height;
        metric_plane_size(metric_picture_format(from), p, &width, &height);
        metric_plane_size(metric_picture_format(to), p, &new_width, &new_height);
        if (out->data && metric_picture_format(from)->depth == 8)
            ScalePlane(in->data, (int)in->stride, (int)width, (int)height, out->data,
                       (int)out->stride, (int)new_width, (int)new_height, mode);
        else if (out->data)
            ScalePlane_16(in->data, (int)in->stride / 2, (int)width, (int)height, out->data,
                          (int)out->stride / 2, (int)new_width, (int)new_height, mode);
    }
}

#if HAVE_LIBAV
static bool scale_with_swscale(size_t method, const metric_picture *from, const metric_picture *to,
                               struct SwsContext **context)
{
    static const int swscale_flags[] = {SWS_BICUBIC, SWS_BILINEAR, SWS_LANCZOS,
                                        SWS_SPLINE,  SWS_AREA,     SWS_POINT};
    struct metric_format old = *metric_picture_format(from), new = *metric_picture_format(to);
    // Luma comes out the same with or without chroma beside it.
    if (!metric_picture_planes(to)[1].data)
        old.layout = new.layout = METRIC_LAYOUT_400;
    *context =
        sws_getCachedContext(*context, (int)old.width, (int)old.height, swscale_pixel_format(&old),
                             (int)new.width, (int)new.height, swscale_pixel_format(&new),
                             swscale_flags[method] | SWSCALE_EXACT, NULL, NULL, NULL);
    struct swscale_planes in = swscale_planes_of(from), out = swscale_planes_of(to);
    return *context && sws_scale(*context, (const uint8_t *const *)in.data, in.strides, 0,
                                 (int)old.height, out.data, out.strides) >= 0;
}
#endif

metric_status metric_scaler_run(const char *name, const metric_picture *from,
                                const metric_picture *to, void **workspace, metric_error *error)
{
    const size_t index = find_scaler(name);
#if HAVE_LIBAV
    if (index >= LIBYUV_SCALERS)
        return scale_with_swscale(index - LIBYUV_SCALERS, from, to, (struct SwsContext **)workspace)
                   ? METRIC_OK
                   : FAIL(error, METRIC_ERR_INPUT, "libswscale cannot scale between these sizes");
#else
    (void)workspace;
    if (index >= LIBYUV_SCALERS)
        return FAIL(error, METRIC_ERR_INPUT,
                    "these sizes are too far apart for %s in a build without libswscale; choose "
                    "another scaler, such as --scaler libyuv-box",
                    name);
#endif
    scale_with_libyuv((enum FilterMode)index, from, to);
    return METRIC_OK;
}

void metric_scaler_free_workspace(void *workspace)
{
#if HAVE_LIBAV
    sws_freeContext(workspace);
#endif
    (void)workspace;
}
