// VIF's gain terms, equal to the binary64 definition in vif_gain(). The proof of the fast zones is
// on the metrics page. As there, a is the reference's variance, b the encode's, and c their
// covariance. They must have a >= VIF_NOISE, b > 0 and c > 0.
#include "metric/soft.glsl"
#include "vif/layout.h"

// Without a limit, sets the signal t; the noise is then max(b - t - 1, 0). Returns false if the rounding
// of binary64 could decide.
bool vif_gain_fast(uint a, uint c, out uint signal)
{
    // The factor outweighs all the errors that Vulkan permits, so both estimates are too low.
    float inverse = 1.0 / float(a) * (1.0 - exp2(-19.0));
    float estimate = float(c) * float(c) * inverse;
    const float too_large = 2147483648.0 * (1.0 - exp2(-10.0));
    uint q = uint(min(estimate, too_large));
    // Dividing c * c - 1 gives one less exactly where the quotient is whole.
    uint64_t rest = uint64_t(int64_t(int(c)) * int(c) - 1l + int64_t(int(q)) * -int(a));
    uint more = uint(float(uint(rest >> 14)) * 16384.0 * inverse);
    uint r = uint(rest) - more * a;
    signal = q + more + 1u + uint(int(r - a) >> 31);
    return estimate < too_large && min(r, r - a) > (signal + (a >> 7) >> 16);
}

// Applies a limit that is not a whole number. Returns false if the gain is too close to it to tell.
bool vif_limit_fractional(uint a, uint c, float limit, uint64_t square_bits, inout uint signal)
{
    float edge = limit * float(a);
    if (float(c) < edge * (1.0 - exp2(-18.0)))
        return true;
    signal = uint(soft_truncate(soft_multiply(soft_from_bits(square_bits), soft_from_uint(a))));
    return float(c) > edge * (1.0 + exp2(-18.0));
}

soft vif_gain_slow(uint a, uint c)
{
    // Adding epsilon is exact but for one rounding, which never ties. 450359 is epsilon in units of
    // 2^-36, the last place of an a from 2^16 to 2^17.
    soft divisor = soft_from_uint(a);
    int shift = findMSB(a) - 16;
    divisor.significand += uint64_t((450359u + (1u << shift >> 1)) >> shift);
    return soft_divide(soft_from_uint(c), divisor);
}

uint vif_noise_slow(uint b, uint c, soft gain)
{
    soft product = soft_multiply(gain, soft_from_uint(c));
    uint64_t whole = soft_truncate(product);
    if (whole >= uint64_t(b))
        return 0u;
    uint noise = b - uint(whole);
    uint64_t fraction = product.significand - (whole << min(-product.exponent, 63));
    // A fraction of at most half a unit in the difference's last place is rounded away.
    int half_unit = findMSB(noise - 1u) + 1 - 54 - product.exponent;
    return fraction > (half_unit < 0 ? 0ul : 1ul << half_unit) ? noise - 1u : noise;
}

uint vif_signal_slow(uint a, soft gain, uint64_t limit_bits)
{
    soft limit = soft_from_bits(limit_bits);
    if (soft_less(limit, gain))
        gain = limit;
    return uint(soft_truncate(soft_multiply(soft_multiply(gain, gain), soft_from_uint(a))));
}
