// Pools the bands' energies into scores in JOD, where 10 is no visible difference.
#include "cvvdp/cvvdp.h"

#include <math.h>

// The reference program adds this before each power and subtracts its power after. It matters: its
// fourth root is 0.056.
static const double epsilon = 1e-5;

static const double band_parts = 0x1p20, total_parts = 0x1p32, most_energy = 0x1p31;

static double square(double x)
{
    return x * x;
}

static double square_root(double x)
{
    return sqrt(x + epsilon) - sqrt(epsilon);
}

static double fourth_power(double x)
{
    return square(square(x + epsilon)) - square(square(epsilon));
}

static double fourth_root(double x)
{
    return sqrt(sqrt(x + epsilon)) - sqrt(sqrt(epsilon));
}

double metric_cvvdp_channel_weight(const struct cvvdp *cvvdp, int band, int channel)
{
    static const double weights[] = {1, 1, 1, 0.80811346};
    static const double base_weights[] = {0.0036334486, 1.6627724, 4.1187453, 25.259699};
    return weights[channel] * (band == cvvdp->bands ? base_weights[channel] : 1);
}

double metric_cvvdp_image_weight(const struct cvvdp *cvvdp)
{
    return cvvdp->still ? 0.57791829 : 1;
}

// The base band's sums hold the bits of its means.
static double mean_energy(const struct cvvdp *cvvdp, int band, uint64_t sum)
{
    const cvvdp_level_args *level = &cvvdp->levels[band].args;
    if (band < cvvdp->bands)
        return (double)sum / (band_parts * level->width * level->height);
    float mean;
    memcpy(&mean, &(uint32_t){(uint32_t)sum}, sizeof mean);
    return mean;
}

static double frame_energy(const struct cvvdp *cvvdp, const uint64_t *sums)
{
    double channels = 0;
    for (int c = 0; c < CVVDP_CHANNELS - cvvdp->still; c++) {
        double bands = 0;
        for (int b = 0; b <= cvvdp->bands; b++)
            bands += fourth_power(square_root(mean_energy(cvvdp, b, sums[b * CVVDP_CHANNELS + c])) *
                                  metric_cvvdp_channel_weight(cvvdp, b, c));
        channels += fourth_power(fourth_root(bands));
    }
    const double quality = metric_cvvdp_image_weight(cvvdp) * fourth_root(channels);
    return cvvdp->still ? square(quality) : square(quality + epsilon) - square(epsilon);
}

// Below 0.1 the curve is a straight line, as its slope at 0 would be infinite.
static double to_jod(const struct cvvdp *cvvdp, double energy)
{
    const double x = cvvdp->still ? sqrt(energy) : square_root(energy);
    return 10 - 0.04395693913 * pow(fmax(x, 0.1), 0.93020427227) * fmin(x / 0.1, 1);
}

uint32_t metric_cvvdp_finish(const void *state, const struct metric_request *request,
                             const struct metric_window *window, double *scores)
{
    (void)request;
    const double energy = frame_energy(state, window->encode[0]);
    scores[0] = to_jod(state, energy);
    window->totals[CVVDP_TOTAL_ENERGY] = (uint64_t)rint(total_parts * fmin(energy, most_energy));
    window->totals[CVVDP_TOTAL_FRAMES] = 1;
    return 0;
}

void metric_cvvdp_summarize(const void *state, const struct metric_request *request,
                            const struct metric_total *totals, uint64_t frames, double *scores)
{
    (void)request;
    (void)frames;
    const double scored = total_to_double(totals[CVVDP_TOTAL_FRAMES]);
    scores[1] = to_jod(state, total_to_double(totals[CVVDP_TOTAL_ENERGY]) / (total_parts * scored));
}
