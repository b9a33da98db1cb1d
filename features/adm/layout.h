#ifndef ADM_LAYOUT_H
#define ADM_LAYOUT_H

#include "map/layout.h"

#define ADM_LEVELS 4
// The shader's INPUT has this value for level 0 with 16-bit samples.
#define ADM_WIDE_PICTURES ADM_LEVELS
// The wavelet is Daubechies' of four taps, in units of 2^-15.
#define ADM_LOW 15826, 27411, 7345, -4240
#define ADM_HIGH -4240, -7345, 27411, -15826

// The squared cosine of one degree as a float, in units of 2^-24.
#define ADM_COSINE_SQUARED 16772106
// A squared sine outside these bounds decides the alignment, whatever floats lose in finding it.
#define ADM_SINE_BELOW (5102.0F / 16777216.0F)
#define ADM_SINE_ABOVE (5118.0F / 16777216.0F)

// Below this size, a coefficient of level 0 is split without a division.
#define ADM_SMALL 16384

// A masker counts 1/30 for its neighbours and 1/15 for itself: as fractions of 2^17 at level 0,
// and of 2^32 above.
#define ADM_NEIGHBOUR_16 4369
#define ADM_NEIGHBOUR_32 143165577U
#define ADM_CENTRE_32 286331153U

// The bands are 0, 1 and 2 for H, V and D: the horizontal, vertical and diagonal details. Band A,
// the approximation, is the next level's input.
#define ADM_ACROSS_SHIFT(level) (16 - ((level)&1))
#define ADM_THRESHOLD_SHIFT(level, band) ((level) > 0 ? 0 : (band) == 2 ? 12 : 10)
#define ADM_SQUARE_SHIFT(level, band) ((level) == 0 && (band) < 2 ? 29 : 30)
#define ADM_PRISTINE_SQUARE_SHIFT(level) ((level) == 2 ? 30 : 31)

// Bindings
#define ADM_REFERENCE 0
#define ADM_ENCODE 1
#define ADM_NEXT_REFERENCE 2
#define ADM_NEXT_ENCODE 3
#define ADM_SIZES 4
// In a ladder, one pass leaves the reference's bands of level 0 here for the encodes' passes,
// transposed. A position has two words: H | V << 16, and D.
#define ADM_DETAILS 5

// For the map, each position leaves a word for each band, in the row 3y + band: what is kept after
// masking, below the reference's own size. Both are weighted, and lose their last bits to fit 16.
#define ADM_SIZE_SHIFT(level, band) ((level) == 0 && (band) == 2 ? 17 : 15)
// A block's mean cube gains this many bits before its root is taken.
#define ADM_CUBE_BITS 15

// A level's sums are runs with one unrounded total for each row of the window. There are three
// runs, one for each band, of the reference's own; then three for each part. Part 2v is what
// variant v keeps, and part 2v + 1 is the extra.
#define ADM_PRISTINE_SUMS 0
#define ADM_MASKED_SUMS(part) (3 + 3 * (part))

METRIC_STRUCT(adm_area)
{
    int32_t left, top, width, height;
};

METRIC_STRUCT(adm_variant)
{
    uint64_t gain_bits;     // These are the bits of a double.
    uint32_t gain, largest; // For a whole gain, their product just fits 32 bits.
    uint32_t weights[2];    // The first is for H and V, and the second for D.
};

METRIC_STRUCT(adm_args)
{
    adm_variant variants[METRIC_MAX_VARIANTS];
    adm_area window; // This area is summed.
    adm_area region; // This covers the window, its neighbours, and what the next level reads.
    int32_t input_width, input_height, width, height;
    int32_t depth;
    int32_t pristine_shift;
    int32_t cube_shifts[2]; // The first is for H and V, and the second for D.
};

#endif
