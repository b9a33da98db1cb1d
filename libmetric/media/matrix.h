// Converts YUV from one matrix to another, in integers, so that every processor gives the same.
#ifndef METRIC_MEDIA_MATRIX_H
#define METRIC_MEDIA_MATRIX_H

#include "media/pictures.h"

#include <metric/colour.h>

// H.273 has two codes for BT.601's matrix.
static inline uint32_t plain_matrix(uint32_t matrix)
{
    return matrix == METRIC_MATRIX_BT470BG ? METRIC_MATRIX_SMPTE170M : matrix;
}

// H.273 has four codes for BT.709's curve. Encoders give RGB's sRGB samples any of them.
static inline uint32_t plain_transfer(uint32_t transfer, bool beside_rgb)
{
    const bool is_709 =
        transfer == METRIC_TRANSFER_SMPTE170M || transfer == METRIC_TRANSFER_BT2020_10 ||
        transfer == METRIC_TRANSFER_BT2020_12 || (transfer == METRIC_TRANSFER_SRGB && beside_rgb);
    return is_709 ? METRIC_TRANSFER_BT709 : transfer;
}

// The two chroma samples around a luma sample, on one axis.
struct chroma_neighbours {
    uint32_t own, other;
    uint32_t quarters; // The weight of the other one.
};

// `centred` tells whether chroma lies between two luma samples, not on the first.
static inline struct chroma_neighbours chroma_neighbours_of(uint32_t at, uint32_t count,
                                                            bool halved, bool centred)
{
    if (!halved)
        return (struct chroma_neighbours){at, at, 0};
    const uint32_t own = at / 2;
    if (at % 2)
        return (struct chroma_neighbours){own, MIN(own + 1, count - 1), centred ? 1 : 2};
    return (struct chroma_neighbours){own, own ? own - 1 : 0, centred ? 1 : 0};
}

// The shares of red and blue in luma.
struct luma_weights {
    double red, blue;
};

// Gives zeros for a matrix that is not convertible.
struct luma_weights metric_matrix_weights(uint32_t matrix);
// Whether the metric_matrix is a plain weighting of red, green and blue. Only those are converted.
bool metric_matrix_is_convertible(uint32_t matrix);

// Replaces *picture, which needs all its planes and has the tags in `colour`. The new picture has
// the same format, and the target's planes. The caller releases *picture even on a failure.
metric_status metric_matrix_convert(const struct metric_colour *colour, uint32_t new_matrix,
                                    const struct target *target, metric_picture **picture,
                                    metric_error *error);

#endif
