// Computes CAMBI's scores from its histograms.
#include "cambi/cambi.h"

int metric_cambi_narrow(const uint64_t *sums, int rounds, uint64_t *wanted)
{
    int prefix = 0;
    for (int round = 0; round < rounds; round++, sums += CAMBI_BINS) {
        int digit = CAMBI_BINS - 1;
        for (; digit >= 0 && sums[digit] <= *wanted; digit--)
            *wanted -= sums[digit];
        if (digit < 0)
            return -1;
        prefix = prefix << CAMBI_DIGIT_BITS | digit;
    }
    return prefix;
}

// The exact sum of the largest values. Each bin of the last histogram holds a single value.
static uint64_t pooled_total(const uint64_t *sums, uint64_t wanted)
{
    const int prefix = metric_cambi_narrow(sums, CAMBI_DIGITS - 1, &wanted);
    const uint64_t *bins = &sums[CAMBI_TOTAL - CAMBI_BINS];
    uint64_t total = sums[CAMBI_TOTAL];
    for (int digit = CAMBI_BINS - 1; prefix >= 0 && digit >= 0; digit--) {
        const uint64_t taken = MIN(bins[digit], wanted);
        total += taken * cambi_fixed_value((uint32_t)(prefix << CAMBI_DIGIT_BITS | digit));
        wanted -= taken;
    }
    return total;
}

static double score_side(const struct cambi_side *side, const uint64_t *sums)
{
    double weighted = 0;
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const struct cambi_scale *scale = &side->scales[s];
        const double total =
            (double)pooled_total(sums + scale->first_sum, (uint64_t)scale->args.pooled) * 0x1p-24;
        weighted += CAMBI_SCALE_WEIGHT(s) * (total / scale->args.pooled);
    }
    const int window = 2 * side->scales[0].args.radius + 1;
    return weighted / (window * window);
}

uint32_t metric_cambi_finish(const void *state, const struct metric_request *request,
                             const struct metric_window *window, double *scores)
{
    const struct cambi *cambi = state;
    const struct cambi_side *reference = &cambi->sides[METRIC_REFERENCE],
                            *encode = &cambi->sides[METRIC_ENCODE];
    const double cap = request->options[CAMBI_OPTION_MAX],
                 own = score_side(encode, window->encode[0]);
    const double source = cambi->full_reference ? score_side(reference, window->reference[0]) : 0;
    scores[CAMBI_OUT_ENCODE] = MIN(own, cap);
    scores[CAMBI_OUT_SOURCE] = MIN(source, cap);
    scores[CAMBI_OUT_DIFFERENCE] = MIN(MAX(own - source, 0), cap);
    if (window->encode[0][encode->oversized_sum] ||
        (cambi->full_reference && window->reference[0][reference->oversized_sum]))
        return 1 << CAMBI_NOTICE_OVERSIZED;
    return cambi->map_folder && !metric_cambi_write_maps(cambi, window)
               ? 1 << CAMBI_NOTICE_UNWRITTEN
               : 0;
}
