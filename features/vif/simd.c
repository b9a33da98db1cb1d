// VIF on vectors.
//
// Every filter is a dot product of pairs of signed words, so planes are stored with their top bit
// flipped, and 32-bit values as a high and a low plane. One pair of samples serves two outputs:
// two rows when filtering down, and an even and an odd column when filtering across.
#include "common/simd.h"
#include "vif/vif.h"

enum {
    WORDS = 2 * LANES,
    EVEN = 0,
    ODD = 1
};
#define FLIP ((int32_t)0x80008000)

// Planes of `filtered`.
enum {
    MEAN,
    SQUARE,
    SQUARE_LOW,
    PRODUCT,
    PRODUCT_LOW
};

// The coarsest filter's centre does not fit a signed word, but all its taps are even.
SPECIALISED int32_t tap(int filter, int position)
{
    const int distance = abs(position - VIF_RADIUS(filter));
    if (distance > VIF_RADIUS(filter))
        return 0;
    return (int32_t)vif_taps[filter][distance] >> (filter == VIF_SCALES - 1);
}

// Filters the pairs that lie `step` bytes apart, undoes the flip, and adds `offset`.
SPECIALISED void convolve(int filter, const void *pairs, size_t step, int32_t offset, vec out[2])
{
    vec even = {0}, odd = {0};
#pragma GCC unroll 9
    for (int k = 0; k <= VIF_RADIUS(filter); k++) {
        vec pair = vec_load((const uint8_t *)pairs + (size_t)k * step);
        // Left alone, the compiler loads each pair twice, and keeps all products until the end.
        __asm__("" : "+v"(pair), "+v"(even), "+v"(odd));
        even += words_dot_pairs(pair, words_pair(tap(filter, 2 * k), tap(filter, 2 * k + 1)));
        odd += words_dot_pairs(pair, words_pair(tap(filter, 2 * k - 1), tap(filter, 2 * k)));
    }
    const int scale = filter == VIF_SCALES - 1 ? 2 : 1;
    out[EVEN] = even * scale + (INT32_MIN + offset);
    out[ODD] = odd * scale + (INT32_MIN + offset);
}

// Pairs of rows, each as the two halves that zipping gives.
typedef vec zipped[VIF_PADDED_HEIGHT / 2][2];

SPECIALISED void zip_rows(vec pair[2], vec first, vec second)
{
    pair[0] = words_zip_low(first ^ FLIP, second ^ FLIP);
    pair[1] = words_zip_high(first ^ FLIP, second ^ FLIP);
}

// With `halving`, only the even rows, which go to successive rows of `out`.
SPECIALISED void filter_means_down(int filter, bool halving, int depth, const struct vif_tile *tile,
                                   vif_row *rows, vif_row *out)
{
    const int radius = VIF_RADIUS(filter), margin = halving ? radius : 0;
    const int pair_count = (tile->height + 1) / 2;
    for (int x = 0; x < tile->width + 2 * radius + margin; x += WORDS) {
        zipped pairs;
        for (int j = 0; j < pair_count + radius; j++)
            zip_rows(pairs[j], vec_load(&rows[margin + 2 * j][x]),
                     vec_load(&rows[margin + 2 * j + 1][x]));
        for (int j = 0; j < pair_count; j++) {
            vec low[2], high[2];
            convolve(filter, &pairs[j][0], sizeof pairs[0], 1 << (depth - 1), low);
            convolve(filter, &pairs[j][1], sizeof pairs[0], 1 << (depth - 1), high);
            for (int r = 0; r < (halving ? 1 : 2); r++) {
                const vec means =
                    words_pack_unsigned(vec_shift(low[r], depth), vec_shift(high[r], depth));
                vec_store(&out[halving ? j : 2 * j + r][x], means ^ FLIP);
            }
        }
    }
}

SPECIALISED void filter_products_down(int filter, int depth, const struct vif_tile *tile,
                                      vif_row *p, vif_row *q, vif_row *out_high, vif_row *out_low)
{
    const int radius = VIF_RADIUS(filter), pair_count = (tile->height + 1) / 2;
    const int bits = filter ? 16 : 2 * (depth - 8);
    const bool wide = depth != 8;
    for (int x = 0; x < tile->width + 2 * radius; x += WORDS) {
        zipped lows, highs;
        for (int j = 0; j < pair_count + radius; j++) {
            const vec p0 = vec_load(&p[2 * j][x]), p1 = vec_load(&p[2 * j + 1][x]);
            const vec q0 = vec_load(&q[2 * j][x]), q1 = vec_load(&q[2 * j + 1][x]);
            zip_rows(lows[j], words_multiply_low(p0, q0), words_multiply_low(p1, q1));
            if (wide)
                zip_rows(highs[j], words_multiply_high(p0, q0), words_multiply_high(p1, q1));
        }
        for (int j = 0; j < pair_count; j++) {
            vec sums[2][2], high[2];
#pragma GCC unroll 2
            for (int half = 0; half < 2; half++) {
                convolve(filter, &lows[j][half], sizeof lows[0], 1 << bits >> 1, sums[half]);
                if (!wide)
                    continue;
                convolve(filter, &highs[j][half], sizeof highs[0], 0, high);
                for (int r = 0; r < 2; r++)
                    sums[half][r] = (high[r] << (16 - bits)) + vec_shift(sums[half][r], bits);
            }
            for (int r = 0; r < 2; r++) {
                const vec first = sums[0][r], second = sums[1][r];
                vec_store(&out_high[2 * j + r][x],
                          words_pack_unsigned(vec_shift(first, 16), vec_shift(second, 16)) ^ FLIP);
                vec_store(&out_low[2 * j + r][x],
                          words_pack_unsigned(first & 0xffff, second & 0xffff) ^ FLIP);
            }
        }
    }
}

SPECIALISED void filter_products_across(int filter, const struct vif_tile *tile, int plane, int x,
                                        int y, vec out[2])
{
    vec low[2];
    convolve(filter, &tile->filtered[plane][y][x], 4, 0, out);
    convolve(filter, &tile->filtered[plane + 1][y][x], 4, 32768, low);
    out[EVEN] += vec_shift(low[EVEN], 16);
    out[ODD] += vec_shift(low[ODD], 16);
}

SPECIALISED vec covariance(vec product, vec first_mean, vec second_mean)
{
    return product - wide_round(wide_multiply_unsigned(first_mean, second_mean), 32);
}

SPECIALISED vec logarithm(const uint16_t *logs, vec value)
{
    const vec top = vec_top_bit(vec_shift(value, 8)) + 8,
              mantissa = vec_shift_each(value, top - 15);
    const vec entry = vec_gather_words(logs, mantissa >> 3 & (VIF_LOG_ENTRIES - 1));
    return ((entry + (mantissa & 7)) >> 3) + (top << 11);
}

SPECIALISED vec lanes_inside(const struct vif_tile *tile, int x, int parity)
{
    return vec_index() * 2 < tile->width - x - parity;
}

// A lane's sums stay below 2^32 for a whole tile, except that of the variances, which is split.
SPECIALISED void measure_reference_at(int filter, int depth, const struct vif_scale *scale,
                                      struct vif_tile *tile)
{
    filter_means_down(filter, false, depth, tile, tile->reference, tile->filtered[MEAN]);
    filter_products_down(filter, depth, tile, tile->reference, tile->reference,
                         tile->filtered[SQUARE], tile->filtered[SQUARE_LOW]);
    vec flat_count = {0}, denominator = {0};
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x += WORDS) {
            vec means[2], squares[2];
            convolve(filter, &tile->filtered[MEAN][y][x], 4, 0, means);
            filter_products_across(filter, tile, SQUARE, x, y, squares);
            for (int parity = 0; parity < 2; parity++) {
                vec_store(&tile->means[y][x + parity * LANES], means[parity]);
                vec_store(&tile->variances[y][x + parity * LANES],
                          covariance(squares[parity], means[parity], means[parity]));
            }
        }
        // A loop of its own is short enough for the processor to overlap its look-ups.
        for (int x = 0; x < tile->width; x += WORDS) {
            for (int parity = 0; parity < 2; parity++) {
                const vec a = vec_load(&tile->variances[y][x + parity * LANES]);
                const vec inside = lanes_inside(tile, x, parity), flat = a < VIF_NOISE;
                flat_count -= inside & flat;
                denominator +=
                    inside & ~flat & (logarithm(scale->logs, a + VIF_NOISE) - VIF_LOG_NOISE);
            }
        }
    }
    tile->sums[VIF_FLAT_COUNT] = vec_total(flat_count);
    tile->sums[VIF_DENOMINATOR] = vec_total(denominator);
}

// The vectors of one row that have lanes with a gain.
struct gains {
    vec a[VIF_TILE_WIDTH / LANES], b[VIF_TILE_WIDTH / LANES], c[VIF_TILE_WIDTH / LANES];
    int count;
};

// Returns the noise with VIF_NOISE added. Lanes without a gain have c = 0, so their signal is 0 and
// their logarithms cancel.
SPECIALISED vec split_gain(int variants, const struct vif_scale *scale, const struct gains *gains,
                           int i, vec signals[][VIF_TILE_WIDTH / LANES])
{
    vec_double rests[2], energies[METRIC_MAX_VARIANTS][2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        const vec_double a = vec_doubles(gains->a[i], half), c = vec_doubles(gains->c[i], half);
        const vec_double gain = c / (a + VIF_EPSILON);
        rests[half] = vec_doubles(gains->b[i], half) - gain * c;
        for (int v = 0; v < variants; v++) {
            const vec_double limited = doubles_min(gain, doubles_all(scale->limits[v]));
            energies[v][half] = limited * limited * a;
        }
    }
    for (int v = 0; v < variants; v++)
        signals[v][i] = vec_truncate(energies[v]);
    return vec_max(vec_truncate(rests), vec_all(0)) + VIF_NOISE;
}

SPECIALISED void add_gains(int variants, const struct vif_scale *scale, struct gains *gains,
                           vec numerators[])
{
    vec noises[VIF_TILE_WIDTH / LANES], signals[METRIC_MAX_VARIANTS][VIF_TILE_WIDTH / LANES];
    for (int i = 0; i < gains->count; i++)
        noises[i] = split_gain(variants, scale, gains, i, signals);
    for (int i = 0; i < gains->count; i++) {
        const vec floor = logarithm(scale->logs, noises[i]);
        for (int v = 0; v < variants; v++)
            numerators[v] += logarithm(scale->logs, noises[i] + signals[v][i]) - floor;
    }
}

static void add_row_gains(const struct vif_scale *scale, struct gains *gains, vec numerators[])
{
    if (scale->variant_count == 1)
        add_gains(1, scale, gains, numerators);
    else
        add_gains(METRIC_MAX_VARIANTS, scale, gains, numerators);
}

SPECIALISED void measure_encode_at(int filter, int depth, const struct vif_scale *scale,
                                   struct vif_tile *tile)
{
    filter_means_down(filter, false, depth, tile, tile->encode, tile->filtered[MEAN]);
    filter_products_down(filter, depth, tile, tile->encode, tile->encode, tile->filtered[SQUARE],
                         tile->filtered[SQUARE_LOW]);
    filter_products_down(filter, depth, tile, tile->reference, tile->encode,
                         tile->filtered[PRODUCT], tile->filtered[PRODUCT_LOW]);
    vec flat_low = {0}, flat_high = {0}, numerators[METRIC_MAX_VARIANTS] = {{0}};
    for (int y = 0; y < tile->height; y++) {
        struct gains gains;
        int count = 0;
        for (int x = 0; x < tile->width; x += WORDS) {
            vec means[2], squares[2], products[2];
            convolve(filter, &tile->filtered[MEAN][y][x], 4, 0, means);
            filter_products_across(filter, tile, SQUARE, x, y, squares);
            filter_products_across(filter, tile, PRODUCT, x, y, products);
#pragma GCC unroll 2
            for (int parity = 0; parity < 2; parity++) {
                const vec their_mean = vec_load(&tile->means[y][x + parity * LANES]);
                const vec a = vec_load(&tile->variances[y][x + parity * LANES]);
                const vec b =
                    vec_max(covariance(squares[parity], means[parity], means[parity]), vec_all(0));
                const vec c = covariance(products[parity], their_mean, means[parity]);
                const vec inside = lanes_inside(tile, x, parity), flat = a < VIF_NOISE;
                flat_low += inside & flat & b & 0xffff;
                flat_high += (inside & flat & b) >> 16;
                const vec has_gain = inside & ~flat & (vec_min(b, c) > 0);
                gains.a[count] = vec_max(a, vec_all(VIF_NOISE));
                gains.b[count] = b;
                gains.c[count] = c & has_gain;
                count += vec_lanes(has_gain) != 0;
            }
        }
        gains.count = count;
        add_row_gains(scale, &gains, numerators);
    }
    tile->sums[VIF_FLAT_VARIANCE] = (vec_total(flat_high) << 16) + vec_total(flat_low);
    for (int v = 0; v < METRIC_MAX_VARIANTS; v++)
        tile->sums[VIF_NUMERATOR + v] = vec_total(numerators[v]);
}

// The variances a and b and the covariance c, for the even and the odd columns from x on.
// measure_encode_at() keeps its own form, which interleaves the next steps and is faster there.
SPECIALISED void compare_across(int filter, const struct vif_tile *tile, int x, int y, vec a[2],
                                vec b[2], vec c[2])
{
    vec means[2], squares[2], products[2];
    convolve(filter, &tile->filtered[MEAN][y][x], 4, 0, means);
    filter_products_across(filter, tile, SQUARE, x, y, squares);
    filter_products_across(filter, tile, PRODUCT, x, y, products);
#pragma GCC unroll 2
    for (int parity = 0; parity < 2; parity++) {
        const vec their_mean = vec_load(&tile->means[y][x + parity * LANES]);
        a[parity] = vec_load(&tile->variances[y][x + parity * LANES]);
        b[parity] = vec_max(covariance(squares[parity], means[parity], means[parity]), vec_all(0));
        c[parity] = covariance(products[parity], their_mean, means[parity]);
    }
}

// measure_encode_at() has left the planes filtered down, so this repeats only the rest.
SPECIALISED void store_terms_at(int filter, const struct vif_scale *scale,
                                const struct vif_tile *tile, const struct metric_plane *terms)
{
    const int count = 2 * divide_up(tile->width, WORDS);
    for (int y = 0; y < tile->height; y++) {
        struct gains gains;
        vec variances[VIF_TILE_WIDTH / LANES], noises[VIF_TILE_WIDTH / LANES];
        vec signals[1][VIF_TILE_WIDTH / LANES];
        for (int i = 0; i < count; i += 2)
            compare_across(filter, tile, i * LANES, y, &variances[i], &gains.b[i], &gains.c[i]);
        for (int i = 0; i < count; i++) {
            gains.a[i] = vec_max(variances[i], vec_all(VIF_NOISE));
            gains.c[i] &= vec_min(gains.b[i], gains.c[i]) > 0;
            noises[i] = split_gain(1, scale, &gains, i, signals);
        }
        vec words[VIF_TILE_WIDTH / LANES];
        for (int i = 0; i < count; i++) {
            const vec kept = logarithm(scale->logs, noises[i] + signals[0][i]) -
                             logarithm(scale->logs, noises[i]);
            const vec whole = logarithm(scale->logs, gains.a[i] + VIF_NOISE) - VIF_LOG_NOISE;
            const vec flat = vec_max(VIF_FLAT_TERM - gains.b[i] / VIF_FLAT_STEP, vec_all(0));
            words[i] = vec_select(variances[i] < VIF_NOISE, flat | VIF_FLAT_TERM << 16,
                                  kept | whole << 16);
        }
        int32_t row[VIF_TILE_WIDTH];
        for (int i = 0; i < count; i += 2) {
            for (int lane = 0; lane < LANES; lane++) {
                row[i * LANES + 2 * lane] = words[i + EVEN][lane];
                row[i * LANES + 2 * lane + 1] = words[i + ODD][lane];
            }
        }
        memcpy(plane_row(terms, y), row, (size_t)tile->width * sizeof row[0]);
    }
}

SPECIALISED void halve_at(int filter, int depth, struct vif_tile *tile, vif_row *picture,
                          const struct metric_plane *next)
{
    filter_means_down(filter, true, depth, tile, picture, tile->filtered[MEAN]);
    for (int y = 0; y < tile->height / 2; y++) {
        uint16_t *out = plane_row(next, y);
        for (int x = 0; x + 1 < tile->width; x += WORDS) {
            vec means[2];
            convolve(filter, &tile->filtered[MEAN][y][x + VIF_RADIUS(filter)], 4, 32768, means);
            vec_store_words(&out[x / 2], vec_shift(means[EVEN], 16));
        }
    }
}

#define FOR_THIS_SCALE(function)                                                                   \
    if (scale->depth == 8)                                                                         \
        function(0, 8, scale, tile);                                                               \
    else if (scale->index == 0)                                                                    \
        function(0, scale->depth, scale, tile);                                                    \
    else if (scale->index == 1)                                                                    \
        function(1, 16, scale, tile);                                                              \
    else if (scale->index == 2)                                                                    \
        function(2, 16, scale, tile);                                                              \
    else                                                                                           \
        function(3, 16, scale, tile)

static void measure_reference(const struct vif_scale *scale, struct vif_tile *tile)
{
    FOR_THIS_SCALE(measure_reference_at);
}

static void measure_encode(const struct vif_scale *scale, struct vif_tile *tile)
{
    FOR_THIS_SCALE(measure_encode_at);
}

static void halve(const struct vif_scale *scale, struct vif_tile *tile, vif_row *picture,
                  const struct metric_plane *next)
{
    if (scale->index == 0)
        halve_at(1, scale->depth, tile, picture, next);
    else if (scale->index == 1)
        halve_at(2, 16, tile, picture, next);
    else
        halve_at(3, 16, tile, picture, next);
}

static void store_terms(const struct vif_scale *scale, struct vif_tile *tile,
                        const struct metric_plane *terms)
{
    if (scale->index == 0)
        store_terms_at(0, scale, tile, terms);
    else if (scale->index == 1)
        store_terms_at(1, scale, tile, terms);
    else if (scale->index == 2)
        store_terms_at(2, scale, tile, terms);
    else
        store_terms_at(3, scale, tile, terms);
}

const struct vif_dsp DSP_NAME(metric_vif_dsp) = {measure_reference, measure_encode, halve,
                                                 store_terms};
