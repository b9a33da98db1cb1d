// The arithmetic of one position, for plain C, SIMD and GLSL alike; see common/lanes.h. The order
// of the float32 operations is part of the score. The constants are those of Netflix's libvmaf.
#ifndef FLOAT_FORMULA_H
#define FLOAT_FORMULA_H

#define FLOAT_VIF_EPSILON 1e-10F

// The wavelet's low-pass filter is L0, L1, L2, L3, and its high-pass filter L3, -L2, L1, -L0.
#define FLOAT_L0 0.482962913144690F
#define FLOAT_L1 0.836516303737469F
#define FLOAT_L2 0.224143868041857F
#define FLOAT_L3 (-0.129409522550921F)

// libvmaf's polynomial, which is close to log2 but defines the scores. `z` is 1 or more.
FORMULA vfloat logarithm(vfloat z)
{
    // The exponent's bits become the last bits of a float, whose value is then 2^23 + 127 too high.
    vfloat exponent = from_bits((bits_of(z) >> 23) | 0x4b000000U) - 8388735.0F;
    vfloat u = from_bits((bits_of(z) & 0x7fffffU) | 0x3f800000U) - 1.0F;
    vfloat r = -0.012671635276421F * u;
    r = (r + 0.064841182402670F) * u;
    r = (r - 0.157048836463065F) * u;
    r = (r + 0.257167726303123F) * u;
    r = (r - 0.353800560300520F) * u;
    r = (r + 0.480131410397451F) * u;
    r = (r - 0.721314327952201F) * u;
    r = (r + 1.442694803896991F) * u;
    return exponent + r;
}

FORMULA vfloat covariance_of(vfloat mean_product, vfloat first_mean, vfloat second_mean)
{
    return mean_product - first_mean * second_mean;
}

FORMULA vfloat variance_of(vfloat mean_square, vfloat mean)
{
    return larger(covariance_of(mean_square, mean, mean), splat(0.0F));
}

// `a` is the reference's variance.
FORMULA vfloat vif_denominator(vfloat a, float noise)
{
    return choose(a < noise, splat(1.0F), logarithm(1.0F + quotient(a, splat(noise))));
}

// `b` is the encode's variance, and `c` the covariance.
FORMULA vfloat vif_numerator(vfloat a, vfloat b, vfloat c, float limit, float noise, float slope)
{
    vfloat zero = splat(0.0F), gain = quotient(c, a + FLOAT_VIF_EPSILON);
    vfloat residual = larger(b - gain * c, splat(FLOAT_VIF_EPSILON));
    vfloat limited = smaller(larger(gain, zero), splat(limit));
    vfloat information = logarithm(1.0F + quotient(limited * limited * a, residual + noise));
    return choose(a < noise, 1.0F - b * slope, choose(b < FLOAT_VIF_EPSILON, zero, information));
}

// The wavelet's borders repeat the last sample, but not the first. Far outside, this gives some
// index that is safe to read.
METRIC_FUNCTION int wavelet_border(int i, int size)
{
    return i < 0 ? (-i < size ? -i : 0) : i < size ? i : i < 2 * size ? 2 * size - 1 - i : 0;
}

FORMULA vfloat low_pass(vfloat a, vfloat b, vfloat c, vfloat d)
{
    return FLOAT_L0 * a + FLOAT_L1 * b + FLOAT_L2 * c + FLOAT_L3 * d;
}

FORMULA vfloat high_pass(vfloat a, vfloat b, vfloat c, vfloat d)
{
    return FLOAT_L3 * a - FLOAT_L2 * b + FLOAT_L1 * c - FLOAT_L0 * d;
}

// Drops what is below 2^-30, so that it cannot matter whether a device flushes denormals.
FORMULA vfloat wavelet_coefficient(vfloat value)
{
    return choose(absolute(value) < 9.3132257e-10F, splat(0.0F), value);
}

// Returns the limit where the reference's (x) and the encode's (y) details are aligned to within a
// degree, and 1 elsewhere.
FORMULA vfloat adm_gain(vfloat x_h, vfloat x_v, vfloat y_h, vfloat y_v, float limit)
{
    vfloat dot = x_h * y_h + x_v * y_v, none = splat(1.0F);
    // The factor is the squared cosine of one degree.
    vfloat least =
        ((16772106.0F / 16777216.0F) * (x_h * x_h + x_v * x_v)) * (y_h * y_h + y_v * y_v);
    return choose(dot < 0.0F, none, choose(dot * dot < least, none, splat(limit)));
}

// The part of the encode's detail that the reference accounts for is a median with 0.
FORMULA vfloat adm_kept(vfloat x, vfloat y, vfloat gain)
{
    vfloat gained = x * gain;
    return larger(smaller(gained, y), smaller(larger(gained, y), splat(0.0F)));
}

FORMULA vfloat sum_of_three(vfloat a, vfloat b, vfloat c)
{
    return a + b + c;
}

// Takes the maskers' sums over three rows, in three columns, and the masker at the centre.
FORMULA vfloat adm_threshold_of(vfloat left, vfloat middle, vfloat right, vfloat centre,
                                float masking)
{
    return (left + middle + right + centre) * masking;
}

// Gives 0 below 2^-40, for negative values too, so that no cube is denormal.
FORMULA vfloat positive_cube(vfloat value)
{
    vfloat kept = choose(value < 9.094947e-13F, splat(0.0F), value);
    return kept * kept * kept;
}

#endif
