// The scaler's two stages in plain C, which define its samples.
#include "convert/rows.h"

static void horizontal(int32_t *to, const uint16_t *from, const struct filter *filter,
                       const convert_depths *depths)
{
    for (int x = 0; x < filter->row_length; x++) {
        const uint16_t *samples = from + filter_row(filter, FILTER_STARTS)[x];
        int32_t sum = 0;
        for (int k = 0; k < filter->taps; k++)
            sum += filter_coefficient(filter, x, k) * samples[k];
        to[x] = convert_horizontal_result(sum, *depths);
    }
}

static void vertical(uint16_t *to, const int32_t *const *rows, const int32_t *coefficients,
                     int taps, int count, const convert_depths *depths)
{
    for (int x = 0; x < count; x++) {
        int32_t sum = 0; // At 16 bits it can wrap, as libswscale's does.
        for (int k = 0; k < taps; k++)
            sum += coefficients[k] * rows[k][x];
        const int32_t level = convert_vertical_result(sum, *depths);
        to[x] = (uint16_t)MIN(MAX(level, 0), depths->peak);
    }
}

const struct convert_dsp metric_convert_dsp_c = {load, horizontal, vertical, store};
