// From the five moments of one position to its losses. C twin: find_losses() in plain.c.
#ifndef SSIM_LOSSES_GLSL
#define SSIM_LOSSES_GLSL

#include "metric/rounded.glsl"
#include "ssim/layout.h"

// What the float product of a and b rounds away.
float product_error(float a, float b)
{
    float a_high = intBitsToFloat(floatBitsToInt(a) & ~0xfff);
    float b_high = intBitsToFloat(floatBitsToInt(b) & ~0xfff);
    precise float a_low = a - a_high, b_low = b - b_high;
    precise float error = (((a_high * b_high - a * b) + a_high * b_low) + a_low * b_high) + a_low * b_low;
    return error;
}

// The loss of the product of two terms.
float combine(float a, float b)
{
    precise float loss = (a + b) - a * b;
    return loss;
}

int quantise(float loss)
{
    precise float scaled = clamp(loss, -SSIM_MAX_LOSS, SSIM_MAX_LOSS) * float(SSIM_ONE);
    return int(roundEven(scaled));
}

// In the order of the sums.
ivec4 find_losses(float moments[SSIM_MOMENTS], bool with_luminance)
{
    float x = moments[SSIM_X], y = moments[SSIM_Y];
    precise float xx = x * x, yy = y * y, xy = x * y;
    precise float x_excess = moments[SSIM_XX] - xx, y_excess = moments[SSIM_YY] - yy;
    float x_variance = max(x_excess, 0.0), y_variance = max(y_excess, 0.0);
    precise float radicand = x_variance * y_variance, difference = moments[SSIM_XY] - xy;
    float deviation = metric_sqrt(radicand);
    float covariance = radicand < SSIM_TINY ? max(difference, 0.0) : difference;
    precise float spread = (x_variance + y_variance) + SSIM_K2;
    precise float spread_gap = (spread - 2.0 * deviation) - SSIM_K2;
    precise float shared_part = covariance + SSIM_K3, whole = deviation + SSIM_K3;
    float contrast = metric_divide(spread_gap, spread);
    precise float structure = 1.0 - metric_divide(shared_part, whole);
    ivec4 losses = ivec4(0);
    losses[SSIM_CONTRAST] = quantise(contrast);
    losses[SSIM_STRUCTURE] = quantise(structure);
    if (with_luminance) {
        precise float energy = (xx + yy) + SSIM_K1;
        precise float energy_gap = ((energy - 2.0 * xy) - SSIM_K1) - 2.0 * product_error(x, y);
        float luminance = metric_divide(energy_gap, energy);
        losses[SSIM_PRODUCT] = quantise(combine(combine(luminance, contrast), structure));
        losses[SSIM_LUMINANCE] = quantise(luminance);
        // A small term is more accurate than its distance from 1.
        [[dont_flatten]] if (luminance > 0.5) {
            precise float agreement = 2.0 * xy + SSIM_K1;
            losses[SSIM_LUMINANCE] = SSIM_ONE - quantise(metric_divide(agreement, energy));
        }
    }
    return losses;
}

#endif
