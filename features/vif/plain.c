// VIF in plain C: the definition that every other form must equal.
#include "vif/vif.h"

// The filter of scale `filter` down the tile's row y, on p or on the product of p and q.
static void filter_down(const struct vif_scale *scale, const struct vif_tile *tile, int filter,
                        vif_row *p, vif_row *q, int y, uint32_t *out)
{
    const int radius = VIF_RADIUS(scale->index), count = tile->width + 2 * radius;
    const int bits = !q ? scale->depth : scale->index ? 16 : 2 * (scale->depth - 8);
    uint64_t sums[VIF_PITCH] = {0};
    for (int k = -VIF_RADIUS(filter); k <= VIF_RADIUS(filter); k++) {
        const uint64_t tap = vif_taps[filter][abs(k)];
        const uint16_t *first = p[y + radius + k], *second = q ? q[y + radius + k] : NULL;
        for (int x = 0; x < count; x++)
            sums[x] += tap * (second ? (uint32_t)first[x] * second[x] : first[x]);
    }
    for (int x = 0; x < count; x++)
        out[x] = (uint32_t)round_shift((int64_t)sums[x], bits) & (q ? UINT32_MAX : UINT16_MAX);
}

// Both passes, for the tile's row y. A mean keeps all its bits; a product is rounded.
static void filter_row(const struct vif_scale *scale, const struct vif_tile *tile, int filter,
                       vif_row *p, vif_row *q, int y, uint32_t *out)
{
    uint32_t down[VIF_PITCH] = {0};
    uint64_t sums[VIF_TILE_WIDTH] = {0};
    filter_down(scale, tile, filter, p, q, y, down);
    for (int k = -VIF_RADIUS(filter); k <= VIF_RADIUS(filter); k++) {
        const uint64_t tap = vif_taps[filter][abs(k)];
        const uint32_t *from = down + VIF_RADIUS(scale->index) + k;
        for (int x = 0; x < tile->width; x++)
            sums[x] += tap * from[x];
    }
    for (int x = 0; x < tile->width; x++)
        out[x] = (uint32_t)round_shift((int64_t)sums[x], q ? 16 : 0);
}

static int32_t covariance(uint32_t product, uint32_t first_mean, uint32_t second_mean)
{
    return (int32_t)(product - (((uint64_t)first_mean * second_mean + (1U << 31)) >> 32));
}

static void measure_reference(const struct vif_scale *scale, struct vif_tile *tile)
{
    for (int y = 0; y < tile->height; y++) {
        uint32_t squares[VIF_TILE_WIDTH];
        filter_row(scale, tile, scale->index, tile->reference, NULL, y, tile->means[y]);
        filter_row(scale, tile, scale->index, tile->reference, tile->reference, y, squares);
        for (int x = 0; x < tile->width; x++) {
            const int32_t a = covariance(squares[x], tile->means[y][x], tile->means[y][x]);
            tile->variances[y][x] = a;
            if (a < VIF_NOISE)
                tile->sums[VIF_FLAT_COUNT]++;
            else
                tile->sums[VIF_DENOMINATOR] +=
                    vif_log(scale->logs, (uint32_t)a + VIF_NOISE) - VIF_LOG_NOISE;
        }
    }
}

static void add_sample(const struct vif_scale *scale, int32_t a, int32_t b, int32_t c,
                       uint64_t *sums)
{
    if (a < VIF_NOISE) {
        sums[VIF_FLAT_VARIANCE] += (uint32_t)b;
        return;
    }
    for (int v = 0; b > 0 && c > 0 && v < scale->variant_count; v++) {
        uint32_t noise, signal;
        vif_gain(a, b, c, scale->limits[v], &noise, &signal);
        sums[VIF_NUMERATOR + v] += vif_log(scale->logs, noise + VIF_NOISE + signal) -
                                   vif_log(scale->logs, noise + VIF_NOISE);
    }
}

static void measure_encode(const struct vif_scale *scale, struct vif_tile *tile)
{
    for (int y = 0; y < tile->height; y++) {
        uint32_t means[VIF_TILE_WIDTH], squares[VIF_TILE_WIDTH], products[VIF_TILE_WIDTH];
        filter_row(scale, tile, scale->index, tile->encode, NULL, y, means);
        filter_row(scale, tile, scale->index, tile->encode, tile->encode, y, squares);
        filter_row(scale, tile, scale->index, tile->reference, tile->encode, y, products);
        for (int x = 0; x < tile->width; x++) {
            const int32_t b = covariance(squares[x], means[x], means[x]);
            const int32_t c = covariance(products[x], tile->means[y][x], means[x]);
            add_sample(scale, tile->variances[y][x], MAX(b, 0), c, tile->sums);
        }
    }
}

static void halve(const struct vif_scale *scale, struct vif_tile *tile, vif_row *picture,
                  const struct metric_plane *next)
{
    for (int y = 0; y < tile->height / 2; y++) {
        uint32_t means[VIF_TILE_WIDTH] = {0};
        uint16_t *out = plane_row(next, y);
        filter_row(scale, tile, scale->index + 1, picture, NULL, 2 * y, means);
        for (int x = 0; x + 1 < tile->width; x += 2)
            out[x / 2] = (uint16_t)round_shift(means[x], 16);
    }
}

const struct vif_dsp vif_dsp_c = {measure_reference, measure_encode, halve};
