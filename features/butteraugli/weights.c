// Butteraugli's blurs and weights. Each is worked out in float64 and rounded once.
#include "butteraugli/butteraugli.h"

#include <math.h>

static void find_taps(double taps[BUTTERAUGLI_MAX_TAPS], int stage)
{
    static const double sigmas[BUTTERAUGLI_BLURS] = {[BUTTERAUGLI_LOW] = 7.15593339443,
                                                     [BUTTERAUGLI_MIDDLE] = 3.22489901262,
                                                     [BUTTERAUGLI_HIGH] = 1.56416327805,
                                                     [BUTTERAUGLI_MASK] = 2.7,
                                                     [BUTTERAUGLI_ADAPT] = 1.2};
    double total = 0;
    for (int i = 0; i < BUTTERAUGLI_MAX_TAPS; i++) {
        const double sigma = sigmas[stage];
        taps[i] = i <= BUTTERAUGLI_RADIUS(stage) ? exp(-i * i / (2 * sigma * sigma)) : 0;
        total += i ? 2 * taps[i] : taps[i];
    }
    for (int i = 0; i < BUTTERAUGLI_MAX_TAPS; i++)
        taps[i] /= total;
}

void metric_butteraugli_fill_taps(float taps[BUTTERAUGLI_MAX_TAPS], int stage)
{
    double exact[BUTTERAUGLI_MAX_TAPS];
    find_taps(exact, stage);
    for (int i = 0; i < BUTTERAUGLI_MAX_TAPS; i++)
        taps[i] = (float)exact[i];
}

void metric_butteraugli_fill_factors(float *factors, int count, int stage)
{
    const int radius = BUTTERAUGLI_RADIUS(stage);
    double taps[BUTTERAUGLI_MAX_TAPS];
    find_taps(taps, stage);
    for (int at = 0; at < count; at++) {
        double inside = 0;
        for (int i = MAX(-radius, -at); i <= MIN(radius, count - 1 - at); i++)
            inside += taps[abs(i)];
        factors[at] = (float)(1 / inside);
    }
}

void metric_butteraugli_fill_weights(float weights[BUTTERAUGLI_WEIGHT_COUNT], double asymmetry)
{
    // Samples much larger than `norm` hide their own errors.
    static const struct {
        double weight, norm;
    } bands[BAND_COUNT] = {{8246.75321353, 1009002.70582},
                           {37.0819870399, 130262059.556},
                           {6923.99476109, 8051.15833247},
                           {18.7237414387, 4498534.45232},
                           {173.5, 5},
                           {1.10039032555, 71.7800275169}};
    for (int band = 0; band < BAND_COUNT; band++) {
        const bool dense = band >= BAND_ULTRA_HIGH;
        const double skew = dense ? asymmetry : band >= BAND_HIGH ? sqrt(asymmetry) : 1;
        const double gain = dense ? 0.39905817637 : 0.611612573796;
        float *to = &weights[band * BUTTERAUGLI_BAND_WEIGHTS];
        to[0] = (float)(gain * sqrt(0.5 * bands[band].weight * skew) / 8.5);
        to[1] = (float)(gain * sqrt(0.33 * bands[band].weight / skew) / 8.5);
        to[2] = (float)(1 / (2 * bands[band].norm));
    }
    static const double high_weights[2] = {400, 1.50815703118};
    for (int channel = 0; channel < 2; channel++) {
        float *to = &weights[BUTTERAUGLI_POINT_WEIGHTS + 2 * channel];
        to[0] = (float)(0.8 * high_weights[channel] * asymmetry);
        to[1] = (float)(0.8 * high_weights[channel] / asymmetry);
    }
}
