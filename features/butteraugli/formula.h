// Butteraugli's arithmetic, for plain C, SIMD and GLSL alike; see common/lanes.h.
//
// It only adds, subtracts and multiplies in float32, so every device gets the same bits. The order
// of the operations and the last digit of each constant are part of the score.
#ifndef BUTTERAUGLI_FORMULA_H
#define BUTTERAUGLI_FORMULA_H

#include "common/roots.h"

FORMULA vfloat inverse(vfloat x)
{
    vfloat w = from_bits(0x7ef311c7U - bits_of(x));
    w = w + w * (1.0F - x * w);
    w = w + w * (1.0F - x * w);
    return w + w * (1.0F - x * w);
}

FORMULA vfloat root_or_zero(vfloat x)
{
    return choose(x < 8.6736174e-19F, splat(0.0F), x * inverse_square_root(x)); // 2^-60
}

FORMULA vfloat squared(vfloat x)
{
    return x * x;
}

// A cone's gain is (19.245 ln(mean + 9.971) - 23.160) / mean, for the mean of its surroundings.
// Like the reference program, this takes the logarithm to base 2 as e + p / q.
FORMULA vfloat adapt_cone(vfloat cone, vfloat surroundings, float bias)
{
    vfloat mean = larger(surroundings, splat(bias));
    vfloat shifted = mean + 9.9710635769299145F;
    vfloat e = from_bits(((bits_of(shifted) - 0x3f2aaaabU) >> 23) + 0x4b000000U) - 8388608.0F;
    vfloat x = from_bits(((bits_of(shifted) - 0x3f2aaaabU) & 0x7fffffU) + 0x3f2aaaabU) - 1.0F;
    vfloat p = (0.74245876F * x + 1.4287161F) * x - 1.8503833e-6F;
    vfloat q = (0.17409343F * x + 1.0096718F) * x + 0.99032813F;
    vfloat gain = (13.339626F * p + (13.339626F * e - 23.16046239805755F) * q) * inverse(q * mean);
    return larger(cone * gain, splat(bias));
}

// ---- The weighted sum of a pixel's errors ----

// These are the three smallest values of the mask around a pixel, in rising order.
#ifndef VULKAN
typedef struct minima minima;
typedef struct digits digits;
#endif
struct minima {
    vfloat first, second, third;
};

// Twice the pixel's own value stands in for the neighbours, which limits their effect.
FORMULA minima minima_start(vfloat own)
{
    vfloat doubled = own + own;
    minima start = {own, doubled, doubled};
    return start;
}

FORMULA minima minima_add(minima before, vfloat value)
{
    vfloat rest = larger(before.first, value);
    minima after = {smaller(before.first, value), smaller(before.second, rest),
                    smaller(before.third, larger(before.second, rest))};
    return after;
}

// `error` is the sum of the point errors and the line filters' results.
FORMULA vfloat masked_distance(minima mask, vfloat error, vfloat mask_error, vfloat low_error)
{
    vfloat m = 0.45F * mask.first + 0.3F * mask.second + 0.25F * mask.third;
    vfloat factor = 1.0F + 2.5485944793F * inverse(0.451936922203F * m + 0.829591754942F);
    vfloat low_factor = 1.0F + 0.505054525019F * inverse(3.87449418804F * m + 0.20025578522F);
    return 0.07092224F *
           root_or_zero(squared(factor) * (error + mask_error) + squared(low_factor) * low_error);
}

FORMULA vfloat add_half_size(vfloat full_size, vfloat half_size)
{
    return 0.85F * full_size + 0.5F * half_size;
}

// ---- The norms ----

// A number below 1 as two digits in base 2^30.
struct digits {
    vint high, low;
};

FORMULA digits digits_of(vfloat value)
{
    vfloat high = 1073741824.0F * value;
    vfloat low = 1073741824.0F * (high - to_vfloat(to_truncated_vint(high)));
    digits both = {to_truncated_vint(high), to_truncated_vint(low)};
    return both;
}

FORMULA vfloat scaled_cube(vfloat value, vfloat scale)
{
    return squared(value * scale) * (value * scale);
}

// The floor of 2^-63 is far below the last digit. It avoids denormals, which are slow on a CPU.
FORMULA vfloat next_power(vfloat power)
{
    return squared(larger(power, splat(1.0842022e-19F)));
}

// Multiplying by the float with these bits brings every distance below 1.
#define BUTTERAUGLI_SCALE_BITS(maximum_bits) ((253U - ((maximum_bits) >> 23)) << 23)

#endif
