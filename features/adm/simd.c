// ADM on vectors. Level 0 fits 16 and 32 bits; the levels above need 64-bit products.
#include "common/simd.h"
#include "adm/adm.h"

static const int32_t taps[2][4] = {{ADM_LOW}, {ADM_HIGH}};
enum {
    LOW,
    HIGH
};

// For H, V, D and A: the filter down the columns, then the one along the rows.
static const int band_filters[ADM_BANDS + 1][2] = {
    {HIGH, LOW}, {LOW, HIGH}, {HIGH, HIGH}, {LOW, LOW}};

SPECIALISED vec filter_words(int filter, vec first_pairs, vec second_pairs, int bits)
{
    return (words_dot_pairs(first_pairs, words_pair(taps[filter][0], taps[filter][1])) +
            words_dot_pairs(second_pairs, words_pair(taps[filter][2], taps[filter][3])) +
            (1 << (bits - 1))) >>
           bits;
}

static void transform_samples(int depth, const union adm_input *const rows[4], int count,
                              adm_row bands[ADM_BANDS + 1])
{
    alignas(64) int16_t down[2][2 * ADM_PITCH];
    const vec middle = words_pair(1 << (depth - 1), 1 << (depth - 1));
    for (int x = 0; x < 2 * count + 2; x += 2 * LANES) {
        vec z[4];
        for (int k = 0; k < 4; k++)
            z[k] = words_subtract(vec_load(&rows[k]->samples[x]), middle);
        for (int f = 0; f < 2; f++) {
            const vec low =
                filter_words(f, words_zip_low(z[0], z[1]), words_zip_low(z[2], z[3]), depth);
            const vec high =
                filter_words(f, words_zip_high(z[0], z[1]), words_zip_high(z[2], z[3]), depth);
            vec_store(&down[f][x], words_pack_signed(low, high));
        }
    }
    for (size_t x = 0; x < (size_t)count; x += LANES) {
        for (int band = 0; band <= ADM_BANDS; band++) {
            const int16_t *from = &down[band_filters[band][0]][2 * x];
            vec_store(&bands[band][x],
                      filter_words(band_filters[band][1], vec_load(from), vec_load(from + 2), 16));
        }
    }
}

// Half a vector of outputs, in the even lanes.
SPECIALISED vec filter_values_across(int filter, const int32_t *from, int bits)
{
    vec_long sum = (vec_long){0} + (1 << (bits - 1));
    for (int k = 0; k < 4; k++)
        sum += long_multiply(vec_load(from + k), vec_all(taps[filter][k]));
    return (vec)((vec_ulong)sum >> bits);
}

static void transform_values(int level, const union adm_input *const rows[4], int count,
                             adm_row bands[ADM_BANDS + 1])
{
    alignas(64) int32_t down[2][2 * ADM_PITCH];
    for (int x = 0; x < 2 * count + 2; x += LANES) {
        vec_wide sums[2] = {0};
        for (int k = 0; k < 4; k++) {
            const vec z = vec_load(&rows[k]->values[x]);
            for (int f = 0; f < 2; f++)
                sums[f] = wide_add(sums[f], wide_multiply(z, vec_all(taps[f][k])));
        }
        for (int f = 0; f < 2; f++)
            vec_store(&down[f][x], wide_round(sums[f], level == 1 ? 0 : 16));
    }
    for (size_t x = 0; x < (size_t)count; x += LANES) {
#pragma GCC unroll 4
        for (int band = 0; band <= ADM_BANDS; band++) {
            const int32_t *from = &down[band_filters[band][0]][2 * x];
            const int filter = band_filters[band][1], bits = ADM_ACROSS_SHIFT(level);
            vec_store(&bands[band][x], vec_evens(filter_values_across(filter, from, bits),
                                                 filter_values_across(filter, from + LANES, bits)));
        }
    }
}

static void transform(const struct adm_level *level, const union adm_input *const rows[4],
                      int count, adm_row bands[ADM_BANDS + 1])
{
    if (level->index)
        transform_values(level->index, rows, count, bands);
    else
        transform_samples(level->args.depth, rows, count, bands);
}

// Adds the lanes of each product after rounding away `bits` bits.
SPECIALISED vec_long add_rounded(vec_wide products, int bits)
{
    const int64_t half = 1 << bits >> 1;
    return ((products.even + half) >> bits) + ((products.odd + half) >> bits);
}

static uint64_t sum_pristine(const struct adm_level *level, const int32_t *band, int count)
{
    vec_long sum = {0};
    for (int x = 0; x < count; x += LANES) {
        const vec size = vec_abs(vec_load(&band[x])) & (vec_index() < count - x);
        if (level->index == 0) {
            sum += add_rounded(wide_multiply_unsigned(size * size, size), 0);
            continue;
        }
        const vec square = wide_shift(wide_multiply_unsigned(size, size),
                                      ADM_PRISTINE_SQUARE_SHIFT(level->index)) +
                           1;
        sum += add_rounded(wide_multiply_unsigned(square, size), level->args.pristine_shift);
    }
    return long_total(sum);
}

// A screen in floats settles all but the angles very close to one degree.
SPECIALISED vec find_aligned(const vec x[2], const vec y[2])
{
    const vec_float x_h = vec_to_float(x[0]), x_v = vec_to_float(x[1]);
    const vec_float y_h = vec_to_float(y[0]), y_v = vec_to_float(y[1]);
    const vec_float cross = x_h * y_v - x_v * y_h, sine = cross * cross;
    const vec_float lengths = (x_h * x_h + x_v * x_v) * (y_h * y_h + y_v * y_v);
    const vec forward = x_h * y_h + x_v * y_v > 0;
    vec aligned = (lengths == 0) | (forward & (sine < lengths * ADM_SINE_BELOW));
    const vec unsure = forward & (sine <= lengths * ADM_SINE_ABOVE) & ~aligned;
    for (uint32_t lanes = vec_lanes(unsure); __builtin_expect(lanes, 0); lanes &= lanes - 1) {
        const int i = __builtin_ctz(lanes);
        if (metric_adm_aligned(x[0][i], x[1][i], y[0][i], y[1][i]))
            aligned |= vec_index() == i;
    }
    return aligned;
}

// floor(2^30 / divisor): a double's quotient is never rounded up to a whole number.
SPECIALISED vec invert(vec divisor)
{
    divisor = vec_max(divisor, vec_all(1));
    return vec_truncate(
        (vec_double[]){0x1p30 / vec_doubles(divisor, 0), 0x1p30 / vec_doubles(divisor, 1)});
}

SPECIALISED vec find_ratio(bool first_level, vec x, vec y)
{
    const vec size = vec_abs(x), other = vec_min_unsigned(vec_abs(y) & ((x ^ y) >= 0), size + size);
    if (first_level) {
        const vec ratio = vec_min(vec_shift(invert(size) * other + 16384, 15), vec_all(32768));
        return (ratio * x + 16384) >> 15;
    }
    const vec excess = vec_max(vec_top_bit(vec_shift(size, 15)) + 1, vec_all(0));
    const vec rounded = vec_shift(vec_shift_each(size + size, excess) + 1, 1);
    // The product is below 2^48, so dropping 14 bits at once could lose its top.
    const vec_wide scaled = wide_multiply_unsigned(invert(rounded), other);
    const vec_ulong even_bits = (vec_ulong)(excess + 14) & UINT32_MAX,
                    odd_bits = (vec_ulong)(excess + 14) >> 32;
    const vec twice = vec_weave((vec)((vec_ulong)scaled.even >> even_bits),
                                (vec)((vec_ulong)scaled.odd >> odd_bits << 32));
    return wide_round(wide_multiply(vec_min((twice + 1) >> 1, vec_all(32768)), x), 15);
}

SPECIALISED vec limit_gain(const struct adm_level *level, int variant, vec kept, vec y)
{
    vec size;
    if (level->fractional) {
        vec_double halves[2];
        for (int half = 0; half < 2; half++)
            halves[half] = doubles_min(vec_doubles(vec_abs(kept), half) * level->gains[variant],
                                       vec_doubles(vec_abs(y), half));
        size = vec_truncate(halves);
    } else {
        const adm_variant *whole = &level->args.variants[variant];
        size = vec_min_unsigned(vec_abs(kept), vec_all((int32_t)whole->largest)) *
               (int32_t)whole->gain;
        size = vec_min_unsigned(size, vec_abs(y));
    }
    return (size ^ kept >> 31) - (kept >> 31);
}

// Returns a part's signal, and adds what it gives as a masker.
SPECIALISED vec weigh(bool first_level, uint32_t weight, vec part, int band, vec *around,
                      vec *centre)
{
    if (first_level) {
        // Each result is built in the high word, where overflow is the wrap that it needs.
        const vec weighted = part * (int32_t)weight;
        const vec size =
            vec_abs((band == 2 ? (weighted + 65535) >> 1 : (weighted + 16384) << 1) >> 16);
        const vec share = size * (ADM_NEIGHBOUR_16 << 4);
        *around += (share + 32768) >> 16;
        *centre += (share + share + 32768) >> 16;
        return vec_abs(weighted);
    }
    // A weight of 2^31 or more is read as 2^32 less, which takes 16 parts from the result.
    const vec lost = weight >> 31 ? part << 4 : vec_all(0);
    const vec size = vec_abs(wide_round(wide_multiply(part, vec_all((int32_t)weight)), 28) + lost);
    *around += wide_round(wide_multiply_unsigned(size, vec_all(ADM_NEIGHBOUR_32)), 32) - 1;
    *centre += wide_round(wide_multiply_unsigned(size, vec_all(ADM_CENTRE_32)), 32) - 1;
    return size;
}

SPECIALISED void split_at(bool first_level, const struct adm_level *level, adm_row reference[],
                          adm_row encode[], int count, struct adm_terms parts[ADM_PARTS])
{
    // The divisions get a loop of their own, in which they overlap.
    alignas(64) adm_row unlimited[ADM_BANDS], aligned;
    for (int x = 0; x < count; x += LANES) {
        vec ours[ADM_BANDS], theirs[ADM_BANDS];
#pragma GCC unroll 3
        for (int band = 0; band < ADM_BANDS; band++) {
            ours[band] = vec_load(&reference[band][x]);
            theirs[band] = vec_load(&encode[band][x]);
            vec_store(&unlimited[band][x], find_ratio(first_level, ours[band], theirs[band]));
        }
        vec_store(&aligned[x], find_aligned(ours, theirs));
    }
    for (int v = 0; v < level->variant_count; v++, parts += 2) {
        const struct adm_weights weights = level->weights[v];
        for (int x = 0; x < count; x += LANES) {
            vec around[2] = {{0}}, centre[2] = {{0}};
#pragma GCC unroll 3
            for (int band = 0; band < ADM_BANDS; band++) {
                const vec y = vec_load(&encode[band][x]), ratio = vec_load(&unlimited[band][x]);
                const vec kept =
                    vec_select(vec_load(&aligned[x]), limit_gain(level, v, ratio, y), ratio);
                const uint32_t weight = weights.fixed[band / 2];
                vec_store(&parts[0].signals[band][x],
                          weigh(first_level, weight, kept, band, &around[1], &centre[1]));
                vec_store(&parts[1].signals[band][x],
                          weigh(first_level, weight, y - kept, band, &around[0], &centre[0]));
            }
            for (int p = 0; p < 2; p++) {
                vec_store(&parts[p].around[x], around[p]);
                vec_store(&parts[p].centre[x], centre[p] - around[p]);
            }
        }
    }
}

static void split(const struct adm_level *level, adm_row reference[], adm_row encode[], int count,
                  struct adm_terms parts[ADM_PARTS])
{
    if (level->index)
        split_at(false, level, reference, encode, count, parts);
    else
        split_at(true, level, reference, encode, count, parts);
}

SPECIALISED void sum_masked_at(int level, const int32_t cube_shifts[2],
                               const struct adm_terms *const rows[3], int first, int count,
                               uint64_t sums[ADM_BANDS])
{
    vec_long totals[ADM_BANDS] = {{0}};
    for (int x = first; x < first + count; x += LANES) {
        const vec inside = vec_index() < first + count - x;
        vec threshold = vec_load(&rows[1]->centre[x]), excess[ADM_BANDS];
        for (int k = 0; k < 3; k++) {
            const int32_t *around = &rows[k]->around[x];
            threshold += vec_load(around - 1) + vec_load(around) + vec_load(around + 1);
        }
        for (int band = 0; band < ADM_BANDS; band++) {
            const vec above = vec_load(&rows[1]->signals[band][x]) -
                              (threshold << ADM_THRESHOLD_SHIFT(level, band));
            excess[band] = vec_max(above, vec_all(0)) & inside;
        }
        // Most impairments are masked entirely.
        if (!vec_lanes((excess[0] | excess[1] | excess[2]) > 0))
            continue;
#pragma GCC unroll 3
        for (int band = 0; band < ADM_BANDS; band++) {
            const vec square = wide_round(wide_multiply(excess[band], excess[band]),
                                          ADM_SQUARE_SHIFT(level, band));
            totals[band] += add_rounded(wide_multiply(square, excess[band]), cube_shifts[band / 2]);
        }
    }
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = long_total(totals[band]);
}

static void sum_masked(const struct adm_level *level, const struct adm_terms *const rows[3],
                       int first, int count, uint64_t sums[ADM_BANDS])
{
    if (level->index)
        sum_masked_at(1, level->args.cube_shifts, rows, first, count, sums);
    else
        sum_masked_at(0, level->args.cube_shifts, rows, first, count, sums);
}

const struct adm_dsp DSP_NAME(metric_adm_dsp) = {transform, sum_pristine, split, sum_masked};
