// Correctly rounded float32 division and square root, of positive normal numbers or of 0. The
// device's estimate is a few units off at most, and its exact residual says which way to move it.
#ifndef PSNR_HVS_EXACT_GLSL
#define PSNR_HVS_EXACT_GLSL

uint significand_of(float value)
{
    return floatBitsToUint(value) & 0x7fffffu | 0x800000u;
}

precise float metric_divide(float numerator, float denominator)
{
    uint a = significand_of(numerator), b = significand_of(denominator), below = a < b ? 1u : 0u;
    uint q = uint(float(a << below) / float(b) * 8388608.0);
    int twice_rest = 2 * int((a << (23u + below)) - q * b);
    for (; abs(twice_rest) > int(b); twice_rest -= sign(twice_rest) * 2 * int(b))
        q += sign(twice_rest);
    uint exponent = (floatBitsToUint(numerator) >> 23) - (floatBitsToUint(denominator) >> 23);
    return numerator == 0.0 ? 0.0 : uintBitsToFloat((exponent + 126u - below << 23) + q);
}

precise float metric_sqrt(float value)
{
    uint exponent = floatBitsToUint(value) >> 23, a = significand_of(value) << (~exponent & 1u);
    int q = int(sqrt(float(a) * 8388608.0));
    for (int rest = int(a << 23) - q * q; rest > q || rest <= -q; rest = int(a << 23) - q * q)
        q += sign(rest);
    return value == 0.0 ? 0.0 : uintBitsToFloat(((exponent + 125u) / 2u << 23) + q);
}

#endif
