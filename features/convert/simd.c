// The scaler's two stages on vectors.
#include "common/simd.h"
#include "convert/rows.h"

SPECIALISED void filter_row_of(int32_t *to, const uint16_t *from, const struct filter *given,
                               convert_depths depths, int pairs, bool is_local)
{
    const struct filter filter = *given;
    const int32_t *starts = filter_row(&filter, FILTER_STARTS);
    // The multiplication is signed, so samples are lowered by 2^15. The coefficients add up to
    // 2^14.
    const vec lowering = words_pair(0x8000, 0x8000), correction = vec_all(1 << 29);
    for (int x = 0; x < filter.row_length; x += LANES) {
        const vec shuffle = vec_load(filter_row(&filter, FILTER_SHUFFLES) + x);
        vec sum = correction;
        for (ptrdiff_t p = 0; p < pairs; p++) {
            const vec samples =
                is_local ? bytes_shuffle(words_load_groups(from + 2 * p, starts + x), shuffle)
                         : words_gather_pairs(from + 2 * p, vec_load(starts + x));
            sum += words_dot_pairs(samples ^ lowering,
                                   vec_load(filter_row(&filter, FILTER_PAIRS + (int)p) + x));
        }
        vec_store(to + x,
                  vec_min(sum >> depths.horizontal_shift, vec_all(depths.horizontal_limit)));
    }
}

static void horizontal(int32_t *to, const uint16_t *from, const struct filter *filter,
                       const convert_depths *depths)
{
    if (filter->is_local && filter->pairs == 2)
        filter_row_of(to, from, filter, *depths, 2, true);
    else if (filter->is_local)
        filter_row_of(to, from, filter, *depths, filter->pairs, true);
    else
        filter_row_of(to, from, filter, *depths, filter->pairs, false);
}

// `is_short` says that the rows' values fit 16 bits, for which multiplication is faster.
SPECIALISED void combine_rows(uint16_t *restrict to, const int32_t *const *restrict rows,
                              const int32_t *restrict coefficients, int taps, int count,
                              convert_depths depths, bool is_short)
{
    for (int x = 0; x < count; x += LANES) {
        vec sum = vec_all(depths.vertical_bias);
        for (int k = 0; k < taps; k++)
            sum += is_short ? words_dot_pairs(vec_load(rows[k] + x), words_pair(coefficients[k], 0))
                            : vec_load(rows[k] + x) * coefficients[k];
        const vec level = (sum >> depths.vertical_shift) + depths.middle;
        vec_store_words(to + x, vec_min(vec_max(level, vec_all(0)), vec_all(depths.peak)));
    }
}

static void vertical(uint16_t *to, const int32_t *const *rows, const int32_t *coefficients,
                     int taps, int count, const convert_depths *depths)
{
    if (depths->horizontal_limit > INT16_MAX)
        combine_rows(to, rows, coefficients, taps, count, *depths, false);
    else if (taps == 4)
        combine_rows(to, rows, coefficients, 4, count, *depths, true);
    else
        combine_rows(to, rows, coefficients, taps, count, *depths, true);
}

const struct convert_dsp DSP_NAME(metric_convert_dsp) = {load, horizontal, vertical, store};
