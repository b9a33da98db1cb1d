// Correctly rounded float32 quotients and roots, which Vulkan does not promise. The device's
// estimate of the significand may be 16 ulp off. Its residual is exact in wrapping integers, and
// brings it to the answer or to 1 below; a second residual decides. Ties cannot occur.
#ifndef METRIC_ROUNDED_GLSL
#define METRIC_ROUNDED_GLSL

// 2^-100. A smaller numerator or radicand gives 0, whether or not the device flushes denormals.
const float METRIC_TINY = 7.888609e-31;
const int METRIC_FRACTION_BITS = 0x7fffff;

int metric_significand(int bits)
{
    return bits & METRIC_FRACTION_BITS | 1 << 23;
}

// `b` must be positive, and the quotient must neither overflow nor be denormal.
float metric_divide(float a, float b)
{
    int a_bits = floatBitsToInt(abs(a)), b_bits = floatBitsToInt(b);
    int dividend = metric_significand(a_bits), divisor = metric_significand(b_bits);
    dividend = dividend < divisor ? 2 * dividend : dividend;
    float inverse = 1.0 / float(divisor);
    precise float estimate = float(dividend) * 8388608.0 * inverse;
    int quotient = int(estimate);
    precise float shortfall = float((dividend << 23) - quotient * divisor) * inverse;
    quotient += int(floor(shortfall));
    quotient += 2 * ((dividend << 23) - quotient * divisor) > divisor ? 1 : 0;
    int bits = ((a_bits - b_bits) & ~METRIC_FRACTION_BITS) + (126 << 23) + quotient;
    return abs(a) < METRIC_TINY ? 0.0 : intBitsToFloat(bits | floatBitsToInt(a) & 1 << 31);
}

float metric_sqrt(float a)
{
    int bits = floatBitsToInt(a), exponent = bits >> 23, shift = 24 - (exponent & 1);
    int radicand = metric_significand(bits) << shift;
    float whole = intBitsToFloat(bits & METRIC_FRACTION_BITS | (150 + shift) << 23);
    float inverse = inversesqrt(whole);
    precise float estimate = whole * inverse;
    int root = int(estimate);
    precise float shortfall = float(radicand - root * root) * 0.5 * inverse;
    root += int(floor(shortfall));
    root += radicand - root * root > root ? 1 : 0;
    return a < METRIC_TINY ? 0.0 : intBitsToFloat(((exponent + 125) >> 1 << 23) + root);
}

#endif
