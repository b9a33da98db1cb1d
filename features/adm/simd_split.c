// Splits the encode's bands into what is kept and what is extra, and weighs both, on vectors.
#include "adm/simd.h"

// The tangents of the angles whose squared sines are ADM_SINE_BELOW and ADM_SINE_ABOVE.
#define TANGENT_BELOW 0.0174412F
#define TANGENT_ABOVE 0.0174685F

// A screen in floats settles all but the angles very close to one degree. `cross` and `dot` are the
// products of the two pictures' vectors (H, V) at the positions from x on.
SPECIALISED vec screen_angles(vec_float cross, vec_float dot, adm_row reference[], adm_row encode[],
                              int x)
{
    const vec_float size = (vec_float)((vec)cross & INT32_MAX);
    vec aligned = size <= dot * TANGENT_BELOW;
    uint32_t unsure = vec_lanes((size <= dot * TANGENT_ABOVE) & ~aligned);
    for (; __builtin_expect(unsure, 0); unsure &= unsure - 1) {
        const int i = __builtin_ctz(unsure);
        if (metric_adm_aligned(reference[0][x + i], reference[1][x + i], encode[0][x + i],
                               encode[1][x + i]))
            aligned |= vec_index() == i;
    }
    return aligned;
}

// ---- Any values, in lanes of 32 bits ----

SPECIALISED vec find_aligned(adm_row reference[], adm_row encode[], int x)
{
    const vec_float x_h = vec_to_float(vec_load(&reference[0][x]));
    const vec_float x_v = vec_to_float(vec_load(&reference[1][x]));
    const vec_float y_h = vec_to_float(vec_load(&encode[0][x]));
    const vec_float y_v = vec_to_float(vec_load(&encode[1][x]));
    return screen_angles(floats_fuse(x_h, y_v, -(x_v * y_h)), floats_fuse(x_h, y_h, x_v * y_v),
                         reference, encode, x);
}

// floor(2^30 / divisor), from a quotient that is rounded down. For a divisor d below 64 it may be
// up to 128 / d less, which changes no ratio: 2^15 n / d is at least 1 / 2d away from any tie.
SPECIALISED vec invert(vec divisor)
{
    const vec_float exact = vec_to_float(vec_max(divisor, vec_all(1))), quotient = 0x1p30F / exact;
    const vec too_large = (vec)floats_fuse(-quotient, exact, floats_all(0x1p30F)) >> 31;
    return floats_truncate((vec_float)((vec)quotient + too_large));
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

// What one part adds to the thresholds of the other.
struct masker {
    vec around, centre;
    vec_wide wide_around, wide_centre; // Above level 0, the sums are these lanes' high halves.
};

SPECIALISED void add_share(vec_wide *sum, vec size, uint32_t share)
{
    const vec_wide product = wide_multiply_unsigned(size, vec_all((int32_t)share));
    sum->even = (vec_long)((vec)sum->even + (vec)(product.even + (1U << 31)));
    sum->odd = (vec_long)((vec)sum->odd + (vec)(product.odd + (1U << 31)));
}

// Returns a part's signal, and adds what it gives as a masker.
SPECIALISED vec weigh(bool first_level, uint32_t weight, vec part, int band, struct masker *masker)
{
    if (first_level) {
        // Each result is built in the high word, where overflow is the wrap that it needs.
        const vec weighted = part * (int32_t)weight;
        const vec size =
            vec_abs((band == 2 ? (weighted + 65535) >> 1 : (weighted + 16384) << 1) >> 16);
        const vec share = size * (ADM_NEIGHBOUR_16 << 4);
        masker->around += (share + 32768) >> 16;
        masker->centre += (share + share + 32768) >> 16;
        return vec_abs(weighted);
    }
    vec size = wide_round(wide_multiply(part, vec_all((int32_t)weight)), 28);
    // A weight of 2^31 or more is read as 2^32 less, which takes 16 parts from the result.
    if (__builtin_expect(weight >> 31, 0))
        size += part << 4;
    size = vec_abs(size);
    add_share(&masker->wide_around, size, ADM_NEIGHBOUR_32);
    add_share(&masker->wide_centre, size, ADM_CENTRE_32);
    return size;
}

SPECIALISED void store_masker(bool first_level, const struct masker *masker, int x,
                              struct adm_terms *terms)
{
    const vec around = first_level ? masker->around : wide_high(masker->wide_around);
    const vec centre = first_level ? masker->centre : wide_high(masker->wide_centre);
    vec_store(&terms->around[x], around - (first_level ? 0 : ADM_BANDS));
    vec_store(&terms->centre[x], centre - around);
}

SPECIALISED void split_at(bool first_level, const struct adm_level *level, adm_row reference[],
                          adm_row encode[], int first, int end, struct adm_terms parts[ADM_PARTS])
{
    // The divisions get a loop of their own, in which they overlap.
    alignas(64) adm_row unlimited[ADM_BANDS], aligned;
    for (int x = first; x < end; x += LANES) {
#pragma GCC unroll 3
        for (int band = 0; band < ADM_BANDS; band++)
            vec_store(&unlimited[band][x], find_ratio(first_level, vec_load(&reference[band][x]),
                                                      vec_load(&encode[band][x])));
    }
    for (int x = first; x < end; x += LANES)
        vec_store(&aligned[x], find_aligned(reference, encode, x));
    for (int v = 0; v < level->variant_count; v++, parts += 2) {
        const struct adm_weights weights = level->weights[v];
        for (int x = first; x < end; x += LANES) {
            struct masker maskers[2] = {0};
#pragma GCC unroll 3
            for (int band = 0; band < ADM_BANDS; band++) {
                const vec y = vec_load(&encode[band][x]), ratio = vec_load(&unlimited[band][x]);
                const vec kept =
                    vec_select(vec_load(&aligned[x]), limit_gain(level, v, ratio, y), ratio);
                const uint32_t weight = weights.fixed[band / 2];
                vec_store(&parts[0].signals[band][x],
                          weigh(first_level, weight, kept, band, &maskers[1]));
                vec_store(&parts[1].signals[band][x],
                          weigh(first_level, weight, y - kept, band, &maskers[0]));
            }
            for (int p = 0; p < 2; p++)
                store_masker(first_level, &maskers[p], x, &parts[p]);
        }
    }
}

static NOT_INLINED void split_first_level(const struct adm_level *level, adm_row reference[],
                                          adm_row encode[], int first, int end,
                                          struct adm_terms parts[ADM_PARTS])
{
    split_at(true, level, reference, encode, first, end, parts);
}

// ---- Level 0 with moderate values, in words ----
//
// Below 2^14, the ratio's error moves x times y / x by less than a half. So the kept part is just y
// held between 0 and x, and needs no division. Only the harshest patterns have larger values.

// A variant's constants, in every word.
struct word_variant {
    vec weights[2], gain, largest;
    vec bound;   // Up to this size, the encode's values give maskers whose sums fit a word.
    bool raises; // The gain limit is above 1.
};

SPECIALISED vec words_all(uint32_t value)
{
    return words_pair((int32_t)value, (int32_t)value);
}

enum {
    // A masker's centre term is 32/15 of its weighted size, so up to this size it does not wrap.
    MAX_WEIGHTED_SIZE = 15000,
    // From this weight up, the bound that follows from that size is also below ADM_SMALL.
    LEAST_WEIGHT = MAX_WEIGHTED_SIZE * 32768 / ADM_SMALL + 1
};

SPECIALISED struct word_variant describe_variant(const adm_variant *variant)
{
    const uint32_t gain = variant->gain, weight = MAX(variant->weights[0], LEAST_WEIGHT);
    return (struct word_variant){{words_all(variant->weights[0]), words_all(variant->weights[1])},
                                 words_all(gain),
                                 words_all(ADM_SMALL / gain + 1),
                                 words_all(MAX_WEIGHTED_SIZE * 32768U / weight),
                                 gain > 1};
}

// These two undo each other's order of the words.
SPECIALISED vec load_words(const int32_t *from)
{
    return words_pack_signed(vec_load(from), vec_load(from + LANES));
}

SPECIALISED void store_words(int32_t *to, vec low, vec high)
{
    vec_store(to, words_zip_low(low, high));
    vec_store(to + LANES, words_zip_high(low, high));
}

SPECIALISED vec find_aligned_words(const vec ours[2], const vec theirs[2], adm_row reference[],
                                   adm_row encode[], int x)
{
    const vec negated = words_subtract(vec_all(0), theirs[0]);
    vec aligned[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
#define ZIP(a, b) (half ? words_zip_high(a, b) : words_zip_low(a, b))
        const vec pairs = ZIP(ours[0], ours[1]);
        aligned[half] =
            screen_angles(vec_to_float(words_dot_pairs(pairs, ZIP(theirs[1], negated))),
                          vec_to_float(words_dot_pairs(pairs, ZIP(theirs[0], theirs[1]))),
                          reference, encode, x + half * LANES);
#undef ZIP
    }
    return words_pack_signed(aligned[0], aligned[1]);
}

// The sums of a part's weighted sizes, and of what their shares are beyond one and two sizes.
struct word_masker {
    vec sizes, around, centre;
};

// Does what weigh() does, for a part of this size. `negative` is -1 where its sign is minus.
SPECIALISED void weigh_words(vec weight, vec part, vec negative, int band, int32_t *signals,
                             struct word_masker *masker)
{
    const vec low = words_multiply_low(part, weight), high = words_multiply_high(part, weight);
    store_words(signals, low, high);
    // An average keeps the carry of the rounding, which goes by the sign.
    vec size;
    if (band == 2) {
        const vec carry = words_average(low, words_subtract(words_all(65534), negative));
        size = words_shift(words_add(high, words_shift(carry, 15)), 1);
    } else {
        const vec carry = words_average(low, words_add(words_all(16383), negative));
        size = words_add(words_add(high, high), words_shift(carry, 14));
    }
    const uint32_t rest = (ADM_NEIGHBOUR_16 - 4096) * 8;
    masker->sizes = words_add(masker->sizes, size);
    masker->around = words_add(masker->around, words_multiply_round(size, words_all(rest)));
    masker->centre = words_add(masker->centre, words_multiply_round(size, words_all(2 * rest)));
}

// Does the WORDS positions from x on, or returns false if a value is too large.
SPECIALISED bool split_words(const struct word_variant *variant, adm_row reference[],
                             adm_row encode[], int x, struct adm_terms parts[2])
{
    vec ours[ADM_BANDS], theirs[ADM_BANDS], beyond = {0};
#pragma GCC unroll 3
    for (int band = 0; band < ADM_BANDS; band++) {
        ours[band] = load_words(&reference[band][x]);
        theirs[band] = load_words(&encode[band][x]);
        beyond |= words_abs(ours[band]) | words_subtract(variant->bound, words_abs(theirs[band]));
    }
    if (vec_lanes((beyond & words_all(0x10000 - ADM_SMALL)) != 0))
        return false;
    vec gain = words_all(1), largest = words_all(INT16_MAX);
    if (variant->raises) {
        const vec aligned = find_aligned_words(ours, theirs, reference, encode, x);
        gain = vec_select(aligned, variant->gain, gain);
        largest = vec_select(aligned, variant->largest, largest);
    }
    struct word_masker maskers[2] = {0};
#pragma GCC unroll 3
    for (int band = 0; band < ADM_BANDS; band++) {
        const vec size = words_abs(theirs[band]), negative = words_signs(theirs[band]);
        const vec along = words_max(words_subtract(ours[band] ^ negative, negative), vec_all(0));
        const vec kept = words_min(words_multiply_low(words_min(along, largest), gain), size);
        const vec weight = variant->weights[band / 2];
        weigh_words(weight, kept, negative, band, &parts[0].signals[band][x], &maskers[1]);
        weigh_words(weight, words_subtract(size, kept), negative, band, &parts[1].signals[band][x],
                    &maskers[0]);
    }
    for (int p = 0; p < 2; p++) {
        const struct word_masker *masker = &maskers[p];
        const vec beyond_around = words_subtract(masker->centre, masker->around);
        store_words(&parts[p].around[x], words_add(masker->sizes, masker->around), vec_all(0));
        store_words(&parts[p].centre[x], words_add(masker->sizes, beyond_around), vec_all(0));
    }
    return true;
}

void DSP_NAME(metric_adm_split)(const struct adm_level *level, adm_row reference[],
                                adm_row encode[], int count, struct adm_terms parts[ADM_PARTS])
{
    if (level->index) {
        split_at(false, level, reference, encode, 0, count, parts);
        return;
    }
    if (level->fractional) {
        split_first_level(level, reference, encode, 0, count, parts);
        return;
    }
    _Static_assert(ADM_PITCH / WORDS <= 64, "each vector of a row needs a bit");
    uint64_t left_out = 0;
    for (size_t v = 0; v < (size_t)level->variant_count; v++) {
        const struct word_variant variant = describe_variant(&level->args.variants[v]);
        for (int x = 0; x < count; x += WORDS) {
            if (!split_words(&variant, reference, encode, x, &parts[2 * v]))
                left_out |= (uint64_t)1 << x / WORDS;
        }
    }
    for (; left_out; left_out &= left_out - 1) {
        const int x = __builtin_ctzll(left_out) * WORDS;
        split_first_level(level, reference, encode, x, MIN(x + WORDS, count), parts);
    }
}
