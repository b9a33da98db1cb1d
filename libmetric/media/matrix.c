// Grey is the same under every matrix, so the new chroma depends on the old chroma alone, and the
// new luma is the old luma plus a share of the chroma.
#include "media/matrix.h"

#include <math.h>
#include <stdlib.h>

enum {
    FACTOR_BITS = 18,
    QUARTER_BITS = 2 // Chroma is interpolated at quarters of a sample, on each axis.
};

struct conversion {
    int64_t factors[3][2]; // What Cb and Cr add to each new plane.
    int64_t middle, peak;
    const struct metric_format *format;
    const struct metric_plane *from;
    uint32_t chroma_width, chroma_height;
    bool centred_x, centred_y; // Whether chroma lies between two luma samples, not on the first.
};

struct luma_weights metric_matrix_weights(uint32_t matrix)
{
    // The indices are the code points of H.273.
    static const struct luma_weights all[] = {
        [1] = {0.2126, 0.0722}, [4] = {0.30, 0.11},   [5] = {0.299, 0.114},
        [6] = {0.299, 0.114},   [7] = {0.212, 0.087}, [9] = {0.2627, 0.0593}};
    return matrix < COUNT_OF(all) ? all[matrix] : (struct luma_weights){0};
}

bool metric_matrix_is_convertible(uint32_t matrix)
{
    return metric_matrix_weights(matrix).red > 0;
}

static void find_factors(struct luma_weights old, struct luma_weights new, bool full,
                         int64_t factors[3][2])
{
    for (int c = 0; c < 2; c++) {
        // These are the colours of a unit of Cb or Cr without luma.
        const double red = c ? 2 * (1 - old.red) : 0, blue = c ? 0 : 2 * (1 - old.blue);
        const double green = -(old.red * red + old.blue * blue) / (1 - old.red - old.blue);
        const double luma = new.red *red + (1 - new.red - new.blue) * green + new.blue *blue;
        factors[0][c] = llround(ldexp(full ? luma : luma * 219 / 224, FACTOR_BITS));
        factors[1][c] = llround(ldexp((blue - luma) / (2 * (1 - new.blue)), FACTOR_BITS));
        factors[2][c] = llround(ldexp((red - luma) / (2 * (1 - new.red)), FACTOR_BITS));
    }
}

static inline int64_t load(const void *row, uint32_t x, bool wide)
{
    return wide ? ((const uint16_t *)row)[x] : ((const uint8_t *)row)[x];
}

// Rounds away the value's lowest `bits`, and clips it.
static inline void store(void *row, uint32_t x, int64_t value, int bits, int64_t peak)
{
    value = MIN(MAX(value + ((int64_t)1 << (bits - 1)), 0) >> bits, peak);
    if (peak > UINT8_MAX)
        ((uint16_t *)row)[x] = (uint16_t)value;
    else
        ((uint8_t *)row)[x] = (uint8_t)value;
}

static inline int64_t mix(const struct conversion *conversion, int plane, uint32_t x, uint32_t y)
{
    const bool wide = conversion->peak > UINT8_MAX;
    const int64_t cb = load(row_of(&conversion->from[1], y), x, wide) - conversion->middle,
                  cr = load(row_of(&conversion->from[2], y), x, wide) - conversion->middle;
    return conversion->factors[plane][0] * cb + conversion->factors[plane][1] * cr;
}

// `shares` has room for a row of chroma.
static void convert_luma(const struct conversion *conversion, int64_t *shares,
                         const struct metric_plane *to)
{
    const struct metric_format *format = conversion->format;
    const int bits = FACTOR_BITS + 2 * QUARTER_BITS;
    const uint32_t width = format->width, chroma_width = conversion->chroma_width;
    const int64_t peak = conversion->peak;
    const bool centred = conversion->centred_x;
    for (uint32_t y = 0; y < format->height; y++) {
        const struct chroma_neighbours rows =
            chroma_neighbours_of(y, conversion->chroma_height, format->layout == METRIC_LAYOUT_420,
                                 conversion->centred_y);
        for (uint32_t x = 0; x < chroma_width; x++)
            shares[x] = (4 - rows.quarters) * mix(conversion, 0, x, rows.own) +
                        rows.quarters * mix(conversion, 0, x, rows.other);
        const void *in = row_of(&conversion->from[0], y);
        void *out = row_of(to, y);
        for (uint32_t x = 0; x < width; x++) {
            const struct chroma_neighbours columns =
                chroma_neighbours_of(x, chroma_width, chroma_width < width, centred);
            const int64_t share = (4 - columns.quarters) * shares[columns.own] +
                                  columns.quarters * shares[columns.other];
            store(out, x, (load(in, x, peak > UINT8_MAX) << bits) + share, bits, peak);
        }
    }
}

static void convert_chroma(const struct conversion *conversion, int plane,
                           const struct metric_plane *to)
{
    for (uint32_t y = 0; y < conversion->chroma_height; y++) {
        for (uint32_t x = 0; x < conversion->chroma_width; x++)
            store(row_of(to, y), x,
                  (conversion->middle << FACTOR_BITS) + mix(conversion, plane, x, y), FACTOR_BITS,
                  conversion->peak);
    }
}

metric_status metric_matrix_convert(const struct metric_colour *colour, uint32_t new_matrix,
                                    const struct target *target, metric_picture **picture,
                                    metric_error *error)
{
    const struct metric_format *format = metric_picture_format(*picture);
    if (format->layout == METRIC_LAYOUT_400)
        return METRIC_OK;
    if (!metric_matrix_is_convertible(colour->matrix) || !metric_matrix_is_convertible(new_matrix))
        return FAIL(error, METRIC_ERR_INPUT, "its matrix %u cannot be converted to matrix %u",
                    colour->matrix, new_matrix);
    const uint32_t location = colour->chroma_location;
    struct conversion conversion = {
        .middle = 1 << (format->depth - 1),
        .peak = (1 << format->depth) - 1,
        .format = format,
        .from = metric_picture_planes(*picture),
        .centred_x = location == METRIC_CHROMA_CENTER || location == METRIC_CHROMA_TOP,
        .centred_y = location != METRIC_CHROMA_TOP_LEFT && location != METRIC_CHROMA_TOP};
    metric_plane_size(format, 1, &conversion.chroma_width, &conversion.chroma_height);
    find_factors(metric_matrix_weights(colour->matrix), metric_matrix_weights(new_matrix),
                 colour->range == METRIC_RANGE_FULL, conversion.factors);
    int64_t *shares;
    TRY(ALLOCATE(shares, conversion.chroma_width, error));
    metric_picture *converted;
    const metric_status status = metric_target_get(target, *format, &converted, error);
    if (status == METRIC_OK) {
        const struct metric_plane *to = metric_picture_planes(converted);
        convert_luma(&conversion, shares, &to[0]);
        for (int p = 1; p < 3 && to[p].data; p++)
            convert_chroma(&conversion, p, &to[p]);
        metric_picture_unref(picture);
        *picture = converted;
    }
    free(shares);
    return status;
}
