// Our pictures as libswscale sees them.
#ifndef METRIC_MEDIA_SWSCALE_H
#define METRIC_MEDIA_SWSCALE_H

#include "media/pictures.h"

#include <libswscale/swscale.h>
#include <metric/colour.h>

// These flags make libswscale give the same samples on every processor.
#define SWSCALE_EXACT (SWS_ACCURATE_RND | SWS_BITEXACT)

struct swscale_planes {
    uint8_t *data[4];
    int strides[4];
};

static inline struct swscale_planes swscale_planes_of(const metric_picture *picture)
{
    struct swscale_planes planes = {0};
    for (int p = 0; p < 3; p++) {
        planes.data[p] = metric_picture_planes(picture)[p].data;
        planes.strides[p] = (int)metric_picture_planes(picture)[p].stride;
    }
    return planes;
}

// Gives libswscale's name for a metric_matrix. Any matrix but these is taken for BT.601.
static inline int swscale_matrix(uint32_t matrix)
{
    if (matrix == METRIC_MATRIX_BT2020_NCL || matrix == METRIC_MATRIX_BT2020_CL)
        return SWS_CS_BT2020;
    if (matrix == AVCOL_SPC_FCC)
        return SWS_CS_FCC;
    if (matrix == AVCOL_SPC_SMPTE240M)
        return SWS_CS_SMPTE240M;
    return matrix == METRIC_MATRIX_BT709 ? SWS_CS_ITU709 : SWS_CS_ITU601;
}

// There are no formats of 11, 13 or 15 bits; the next deeper one serves.
static inline enum AVPixelFormat swscale_pixel_format(const struct metric_format *format)
{
#define DEPTHS(first, stem)                                                                        \
    {                                                                                              \
        first, stem##9, stem##10, stem##12, stem##14, stem##16                                     \
    }
    static const enum AVPixelFormat formats[4][6] = {DEPTHS(AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P),
                                                     DEPTHS(AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P),
                                                     DEPTHS(AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P),
                                                     DEPTHS(AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY)};
#undef DEPTHS
    return formats[format->layout]
                  [format->depth < 10 ? format->depth - 8 : (format->depth - 5) / 2];
}

#endif
