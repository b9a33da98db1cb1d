// Computes the scores of SSIM and MS-SSIM from their sums.
#include "ssim/ssim.h"

#include <math.h>

bool metric_ssim_reports(const void *state, const double *options, uint32_t output)
{
    (void)state;
    return output == 0 || options[SSIM_OPTION_LCS];
}

float metric_ssim_mean(const struct ssim_comparison *step, const struct metric_window *window,
                       int term)
{
    const ssim_plane *plane = &step->args.source;
    const double positions = (double)(plane->width - SSIM_MARGIN) * (plane->height - SSIM_MARGIN);
    const int64_t loss = (int64_t)window->encode[0][step->first_sum + term];
    return (float)(1 - (double)loss / (SSIM_ONE * positions));
}

double metric_ssim_express(double score, const double *options, const struct metric_format *format)
{
    if (!options[SSIM_OPTION_DB])
        return score;
    const double peak = (1 << format->depth) - 1;
    const double least_error = 0.5 / ((double)format->width * format->height);
    const double ceiling =
        options[SSIM_OPTION_CLIP_DB] ? ceil(10 * log10(peak * peak / least_error)) : INFINITY;
    // Subtracting from 0 keeps a score of 0 from becoming -0 dB.
    return score < 1 ? fmin(0 - 10 * log10(1 - score), ceiling) : ceiling;
}
