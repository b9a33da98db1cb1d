// From the five moments of one position to its losses, for plain C, SIMD and GLSL alike; see
// common/lanes.h. The order of the float32 operations is part of the score.
#ifndef SSIM_FORMULA_H
#define SSIM_FORMULA_H

#ifndef VULKAN
typedef struct losses losses;
#endif

// Holds one window's losses, in the order of the sums that they are added to.
struct losses {
    vint of[SSIM_SUMS];
};

// What the float product of a and b rounds away.
FORMULA vfloat product_error(vfloat a, vfloat b)
{
    vfloat a_high = from_bits(bits_of(a) & ~0xfffU), a_low = a - a_high;
    vfloat b_high = from_bits(bits_of(b) & ~0xfffU), b_low = b - b_high;
    return (((a_high * b_high - a * b) + a_high * b_low) + a_low * b_high) + a_low * b_low;
}

FORMULA vint quantise(vfloat value)
{
    vfloat units = larger(smaller(value, splat(SSIM_MAX_LOSS)), splat(-SSIM_MAX_LOSS)) * SSIM_UNIT;
    return to_nearest_vint(units);
}

// Without the luminance, its loss and the product's are 0.
FORMULA losses find_losses(const vfloat moments[SSIM_MOMENTS], bool with_luminance)
{
    vfloat x = moments[SSIM_X], y = moments[SSIM_Y], xy = x * y, zero = splat(0.0F);
    vfloat x_variance = larger(moments[SSIM_XX] - x * x, zero);
    vfloat y_variance = larger(moments[SSIM_YY] - y * y, zero);
    vfloat radicand = x_variance * y_variance, difference = moments[SSIM_XY] - xy;
    vfloat deviation = choose(radicand < SSIM_TINY, zero, square_root(radicand));
    vfloat covariance = choose(radicand < SSIM_TINY, larger(difference, zero), difference);
    vfloat spread = (x_variance + y_variance) + SSIM_K2;
    vfloat spread_gap = (spread - 2.0F * deviation) - SSIM_K2;
    vfloat shared_part = covariance + SSIM_K3, both_parts = deviation + SSIM_K3;
    vfloat contrast_loss = quotient(spread_gap, spread);
    vfloat structure = quotient(shared_part, both_parts);

    // Taking the structure from 1 as a float would round it where it is below a half.
    vint none = to_nearest_vint(zero);
    losses found = {{none, none, quantise(contrast_loss), SSIM_ONE - quantise(structure)}};
    if (!with_luminance)
        return found;
    vfloat energy = (x * x + y * y) + SSIM_K1, agreement = 2.0F * xy + SSIM_K1;
    vfloat energy_gap = ((energy - 2.0F * xy) - SSIM_K1) - 2.0F * product_error(x, y);
    vfloat luminance_loss = quotient(energy_gap, energy);
    // 1 - lcs = (1 - s) + (1 - lc) s
    vfloat rest = ((luminance_loss + contrast_loss) - luminance_loss * contrast_loss) * structure;
    found.of[SSIM_PRODUCT] = found.of[SSIM_STRUCTURE] + quantise(rest);
    found.of[SSIM_LUMINANCE] = quantise(luminance_loss);
    // A small term is more accurate than its distance from 1.
    if (in_any_lane(luminance_loss > 0.5F))
        found.of[SSIM_LUMINANCE] =
            choose_vint(luminance_loss > 0.5F, SSIM_ONE - quantise(quotient(agreement, energy)),
                        found.of[SSIM_LUMINANCE]);
    return found;
}

#endif
