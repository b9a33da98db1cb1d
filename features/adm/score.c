// From ADM's row sums to its scores. Which steps are float and which double is part of the result.
#include "adm/adm.h"

#include <math.h>

// This is not cbrtf, because libvmaf's numbers come from powf with this exponent.
static float root(float value)
{
    return powf(value, 0x1.555556p-2F);
}

// Each whole row is rounded before the rows are added.
static int64_t masked_total(const struct adm_level *level, const uint64_t *sums, int run)
{
    const int rows = level->args.window.height, bits = adm_log2_up(level->args.height);
    int64_t total = 0;
    for (int row = 0; row < rows; row++)
        total += round_shift((int64_t)sums[level->first_sum + run * rows + row], bits);
    return total;
}

static float masked_energy(const struct adm_level *level, const uint64_t *sums, int part, int band)
{
    // These are the fraction bits of a cube before any shift. Band D has 5 more at level 0.
    static const int fraction_bits[ADM_LEVELS] = {52, 45, 39, 36};
    const int64_t total = masked_total(level, sums, ADM_MASKED_SUMS(part) + band);
    const int exponent = fraction_bits[level->index] + (!level->index && band == 2 ? 5 : 0) -
                         level->args.cube_shifts[band / 2] - adm_log2_up(level->args.height);
    return level->index ? ldexpf((float)total, -exponent) : (float)ldexp((double)total, -exponent);
}

static float pristine_energy(const struct adm_level *level, const uint64_t *sums, uint32_t variant,
                             int band)
{
    static const int fraction_bits[ADM_LEVELS] = {18, 32, 27, 23};
    const adm_area *window = &level->args.window;
    // libvmaf rounds these bits off each row, so that the total fits 64 bits.
    const int bits = level->index ? adm_log2_up(window->height)
                                  : MAX(adm_log2_up(window->width * window->height) - 20, 0);
    const uint64_t *rows =
        sums + level->first_sum + (size_t)(ADM_PRISTINE_SUMS + band) * window->height;
    uint64_t total = 0;
    for (int row = 0; row < window->height; row++)
        total += (rows[row] + (1U << bits >> 1)) >> bits;
    const int exponent = fraction_bits[level->index] - bits - level->args.pristine_shift;
    return (float)(ldexp((double)total, -exponent) *
                   pow(level->weights[variant].factors[band / 2], 3));
}

static struct adm_level_scores score_level(const struct adm_level *level,
                                           const struct metric_request *request,
                                           const struct metric_window *window)
{
    struct adm_level_scores scores = {0};
    if (level->index == 0 && request->options[ADM_OPTION_SKIP_SCALE0])
        return ADM_SKIPPED_LEVEL;
    const int area = level->args.window.width * level->args.window.height;
    const float noise = root((float)(area * request->options[ADM_OPTION_NOISE_WEIGHT]));
    const int kept = 2 * (int)request->variant;
    for (int band = 0; band < ADM_BANDS; band++) {
        scores.kept += root(masked_energy(level, window->encode[0], kept, band)) + noise;
        scores.pristine +=
            root(pristine_energy(level, window->reference[0], request->variant, band)) + noise;
        if (!request->options[ADM_OPTION_SKIP_AIM])
            scores.extra += root(masked_energy(level, window->encode[0], kept + 1, band));
    }
    return scores;
}

uint32_t metric_adm_finish(const void *state, const struct metric_request *request,
                           const struct metric_window *window, double *scores)
{
    const struct adm_level *levels = ((const struct adm *)state)->levels;
    struct adm_level_scores scored[ADM_LEVELS];
    double extra = 0;
    for (int s = 0; s < ADM_LEVELS; s++) {
        scored[s] = score_level(&levels[s], request, window);
        extra += scored[s].extra;
    }
    metric_adm_score_detail(scored, levels[0].args.input_width * levels[0].args.input_height,
                            scores);
    const double aim = scores[ADM_OUT_DEN] == 0 ? 0 : extra / scores[ADM_OUT_DEN];
    const double weight = request->options[ADM_OPTION_DETAIL_WEIGHT];
    const double adm3 = scores[ADM_OUT_ADM2] * weight + (1 - aim) * (1 - weight);
    scores[ADM_OUT_AIM] = aim;
    scores[ADM_OUT_ADM3] = MAX(adm3, request->options[ADM_OPTION_MIN]);
    return 0;
}
