// The first and the last step of a row. The compiler vectorises them for each instruction set.
#ifndef FEATURES_CONVERT_ROWS_H
#define FEATURES_CONVERT_ROWS_H

#include "common/kernel.h"
#include "convert/convert.h"

SPECIALISED void load_spaced(uint16_t *restrict to, const uint8_t *restrict from, ptrdiff_t step,
                             int count, bool wide, int shift)
{
    for (ptrdiff_t x = 0; x < count; x++)
        to[x] = wide ? *(const uint16_t *)(from + x * step) >> (shift & 15) : from[x * step];
}

static void load(uint16_t *to, const uint8_t *from, ptrdiff_t step, int count, bool wide, int shift)
{
    if (!wide && step == 1)
        load_spaced(to, from, 1, count, false, 0);
    else if (wide && step == 2)
        load_spaced(to, from, 2, count, true, shift);
    else
        load_spaced(to, from, step, count, wide, shift);
}

SPECIALISED void store_as(void *restrict to, const uint16_t *restrict from, int count,
                          const uint16_t *restrict levels, convert_depths depths, bool new_wide)
{
    const uint16_t peak = (uint16_t)depths.peak, gain = (uint16_t)(1 << depths.added_bits);
    for (ptrdiff_t x = 0; x < count; x++) {
        const uint16_t old = MIN(from[x], peak);
        const uint16_t level = levels ? levels[old] : (uint16_t)(old * gain);
        if (new_wide)
            ((uint16_t *)to)[x] = level;
        else
            ((uint8_t *)to)[x] = (uint8_t)level;
    }
}

static void store(void *to, const uint16_t *from, int count, const uint16_t *levels,
                  const convert_depths *depths)
{
    if (levels)
        store_as(to, from, count, levels, *depths, depths->new_wide);
    else if (depths->new_wide)
        store_as(to, from, count, NULL, *depths, true);
    else
        store_as(to, from, count, NULL, *depths, false);
}

#endif
