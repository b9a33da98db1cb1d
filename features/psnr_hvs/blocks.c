// PSNR-HVS along a row of blocks, for every instruction set. Each lane has a block.
#include "common/lanes.h"
#include "psnr_hvs/psnr_hvs.h"

#include "psnr_hvs/formula.h"

// The four bytes from `at` on, and those of the following blocks. Lanes from `count` on repeat the
// last block.
SPECIALISED vint load_words(const uint8_t *at, int count, bool wide)
{
    union lanes packed;
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&packed.words[lane], at + (MIN(lane, count - 1) * PSNR_HVS_PITCH << wide), 4);
    return packed.as_vint;
}

SPECIALISED void load_blocks(vint block[64], const struct metric_plane *plane, int left, int top,
                             int count, bool wide)
{
    const int sample_bits = wide ? 16 : 8, per_word = 32 / sample_bits;
    for (int y = 0; y < 8; y++) {
        const uint8_t *row = plane_row(plane, top + y);
        for (int x = 0; x < 8; x += per_word) {
            const vint words = load_words(row + ((left + x) << wide), count, wide);
            for (int i = 0; i < per_word; i++) {
                const vint sample = words >> (i * sample_bits) & ((1 << sample_bits) - 1);
                block[8 * y + x + i] = wide ? at_most(sample, PSNR_HVS_MAX_SAMPLE) : sample;
            }
        }
    }
}

static vfloat load_and_analyse(vint block[64], const struct metric_plane *plane, int left, int top,
                               int count, bool wide, const float *masking)
{
    if (count < LANES)
        load_blocks(block, plane, left, top, count, wide);
    else if (wide)
        load_blocks(block, plane, left, top, LANES, true);
    else
        load_blocks(block, plane, left, top, LANES, false);
    return analyse(block, masking);
}

// Most errors are masked, and leaving their zeros out shortens the sum, which cannot be split.
static float *append_terms(float *to, const vint ours[64], const vint theirs[64], vfloat strength,
                           const float *weights, int count)
{
    union lanes terms[64], visible[2] = {0};
    for (int i = 0; i < 64; i++) {
        terms[i].as_vfloat =
            visible_term(magnitude(ours[i] - theirs[i]), i ? strength : splat(0.0F),
                         weights[PSNR_HVS_MASKING + i], weights[PSNR_HVS_SENSITIVITY + i]);
        visible[i / 32].as_bits |= -terms[i].as_bits >> 31 << i % 32;
    }
    for (int lane = 0; lane < count; lane++) {
        uint64_t left = (uint64_t)visible[1].words[lane] << 32 | visible[0].words[lane];
        for (; left; left &= left - 1)
            *to++ = terms[__builtin_ctzll(left)].floats[lane];
    }
    return to;
}

static uint32_t list_terms(const struct metric_plane *planes, int top, int across, bool wide,
                           float *terms)
{
    const float *weights = planes[PSNR_HVS_WEIGHTS].data, *masking = weights + PSNR_HVS_MASKING;
    float *end = terms;
    for (int first = 0; first < across; first += LANES) {
        const int count = MIN(LANES, across - first), left = first * PSNR_HVS_PITCH;
        vint ours[64], theirs[64];
        const vfloat one =
            load_and_analyse(ours, &planes[PSNR_HVS_REFERENCE], left, top, count, wide, masking);
        const vfloat other =
            load_and_analyse(theirs, &planes[PSNR_HVS_ENCODE], left, top, count, wide, masking);
        end = append_terms(end, ours, theirs, larger(one, other), weights, count);
    }
    return (uint32_t)(end - terms);
}

const struct psnr_hvs_dsp DSP_NAME(metric_psnr_hvs_dsp) = {list_terms};
