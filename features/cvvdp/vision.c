// The model of vision: the filters in time and space, and the sensitivity to contrast.
#include "cvvdp/cvvdp.h"

#include <math.h>

static double temporal_response(int channel, double hertz)
{
    static const double exponents[] = {1.3314, 1.1196, 0.947901};
    static const double widths[] = {5.79336, 14.1255, 6.63661};
    if (channel < 3)
        return exp(-pow(hertz, exponents[channel]) / widths[channel]);
    const double offset = pow(hertz, 0.1898) - pow(5, 0.1898);
    return exp(-offset * offset / 0.12314);
}

// With `half` 0, for still images, the sustained channels pass and the transient one is zero.
void metric_cvvdp_fill_taps(double fps, int half, float (*taps)[CVVDP_CHANNELS])
{
    const int length = 2 * half + 1;
    for (int c = 0; c < CVVDP_CHANNELS - !half; c++) {
        for (int m = 0; m <= half; m++) {
            double sum = 0;
            for (int j = 1; j <= half; j++)
                sum += temporal_response(c, j * fps / (2 * half)) * cos(2 * M_PI * j * m / length);
            taps[m][c] = (float)((temporal_response(c, 0) + 2 * sum) / length);
        }
    }
}

void metric_cvvdp_fill_blur(float taps[CVVDP_BLUR + 1])
{
    double sum = 0;
    for (int m = -CVVDP_BLUR; m <= CVVDP_BLUR; m++)
        sum += exp(-m * m / 18.0);
    for (int m = 0; m <= CVVDP_BLUR; m++)
        taps[m] = (float)(exp(-m * m / 18.0) / sum);
}

// Frequencies are in cycles per degree.
double metric_cvvdp_band_frequency(double ppd, int band)
{
    return band ? ldexp(0.3228 * ppd, -band) : ppd / 2;
}

static double adaptation(double luminance, double knee, double exponent)
{
    return pow(1 + knee / luminance, -exponent);
}

static double log_parabola(double frequency, double peak, double width)
{
    const double decades = log10(frequency / peak);
    return pow(10, -decades * decades / width);
}

static double area_gain(double frequency, double critical)
{
    return frequency / sqrt(1 + (frequency / critical) * (frequency / critical));
}

static double achromatic_sensitivity(double luminance, double frequency)
{
    const double peak = 1.62144 * adaptation(luminance, 36.6561, 0.255823);
    const double shape =
        fmax(log_parabola(frequency, peak, 1.00015), frequency < peak ? 0.896316 : 0);
    return 180.968 * adaptation(luminance, 59.5037, 0.164274) * (1 - exp(-5867.41 / luminance)) *
           shape * area_gain(frequency, 4.06947);
}

// These have the form of castleCSF, with figures that are fitted to the reference program's table.
double metric_cvvdp_sensitivity(int channel, double luminance, double frequency)
{
    switch (channel) {
    case 0:
        return achromatic_sensitivity(luminance, frequency);
    case 1: {
        const double value = 10215.6 * adaptation(luminance, 36.787, 0.486759) *
                             log_parabola(frequency, 0.000367109, 8.91763) *
                             area_gain(frequency, 1.57634);
        return value < 1 ? 0.2 : value;
    }
    case 2:
        return 1163.05 * adaptation(luminance, 70.9537, 0.38997) *
               log_parabola(frequency, 0.00194905, 7.5818) * area_gain(frequency, 1.25842);
    default:
        return 0.229645 * achromatic_sensitivity(luminance, frequency) +
               150.514 * pow(luminance, 0.500846) * log_parabola(frequency, 0.0267489, 3.36701) *
                   area_gain(frequency, 4.0695);
    }
}

// The reference program interpolates between 32 frequencies from 0.1 to 64, and that is part of the
// metric.
static double log_sensitivity(int channel, int step, double frequency)
{
    const double luminance = 0.005 * pow(2e6, step / 31.0);
    const double position = 31 * log(frequency / 0.1) / log(640);
    const double below = fmin(floor(position), 30);
    const double low =
        log2(metric_cvvdp_sensitivity(channel, luminance, 0.1 * pow(640, below / 31)));
    const double high =
        log2(metric_cvvdp_sensitivity(channel, luminance, 0.1 * pow(640, (below + 1) / 31)));
    return low + (position - below) * (high - low);
}

void metric_cvvdp_fill_sensitivities(const struct cvvdp *cvvdp, int band,
                                     float (*table)[CVVDP_CHANNELS][2])
{
    const bool base = band == cvvdp->bands;
    const double frequency = base ? 0.1 : metric_cvvdp_band_frequency(cvvdp->ppd, band);
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const double gain = base ? 1 : (c == 1 ? 1.45 : 1) * (band ? 2 : 1);
        double previous = 0;
        for (int i = 0; i < CVVDP_LUMINANCES; i++) {
            const double value = log_sensitivity(c, i, frequency) + log2(0.96830658 * gain);
            table[i][c][0] = (float)value;
            if (i)
                table[i - 1][c][1] = (float)(value - previous);
            previous = value;
        }
    }
}
