// Roots that have the same bits in plain C, SIMD and GLSL; see common/lanes.h.
#ifndef FEATURES_COMMON_ROOTS_H
#define FEATURES_COMMON_ROOTS_H

// It makes a guess from the bit pattern, and takes three of Newton's steps.
FORMULA vfloat inverse_square_root(vfloat value)
{
    vfloat x = larger(value, splat(8.6736174e-19F)); // 2^-60
    vfloat w = from_bits(0x5f375a86U - (bits_of(x) >> 1));
    w = w + (w * 0.5F) * (1.0F - x * (w * w));
    w = w + (w * 0.5F) * (1.0F - x * (w * w));
    return w + (w * 0.5F) * (1.0F - x * (w * w));
}

#endif
