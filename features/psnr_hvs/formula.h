// One block of PSNR-HVS, for plain C, SIMD and GLSL alike; see common/lanes.h. A block is 64
// values, row by row. The order of the float32 operations is part of the score.
//
// Range: samples have 12 bits, so coefficients stay below 2^16 and products below 2^31.
#ifndef PSNR_HVS_FORMULA_H
#define PSNR_HVS_FORMULA_H

// Loops over `i`, written out: when spirv-opt unrolls a loop, the copies cease to be `precise`.
// clang-format off
#define FOR_1(first, body) { const int i = first; body }
#define FOR_2(first, body) FOR_1(first, body) FOR_1((first) + 1, body)
#define FOR_4(first, body) FOR_2(first, body) FOR_2((first) + 2, body)
#define FOR_8(first, body) FOR_4(first, body) FOR_4((first) + 4, body)
#define FOR_16(first, body) FOR_8(first, body) FOR_8((first) + 8, body)
#define FOR_64(body) FOR_16(0, body) FOR_16(16, body) FOR_16(32, body) FOR_16(48, body)
// clang-format on

#ifdef VULKAN
#define IN_PLACE inout
#else
#define IN_PLACE
#endif

// Rounds towards zero.
FORMULA vint halve(vint value)
{
    return (value - (value >> 31)) >> 1;
}

FORMULA vint scale(vint value, int numerator, int shift)
{
    return (value * numerator + (1 << (shift - 1))) >> shift;
}

// The 8-point integer DCT of a row or column, in lifting steps. The steps are those of Xiph.Org's
// od_bin_fdct8, as equal scores require; see resource/NOTICES.md.
FORMULA void transform(IN_PLACE vint block[64], int first, int stride)
{
    vint r0 = block[first], r1 = block[first + stride], r2 = block[first + 2 * stride];
    vint r3 = block[first + 3 * stride], r4 = block[first + 4 * stride];
    vint r5 = block[first + 5 * stride], r6 = block[first + 6 * stride];
    vint r7 = r0 - block[first + 7 * stride];
    r0 -= halve(r7);
    r1 += r6;
    r6 -= halve(r1);
    r5 = r2 - r5;
    r2 -= halve(r5);
    r3 += r4;
    r4 = halve(r3) - r4;
    // The even frequencies
    r0 += halve(r3);
    r3 = r0 - r3;
    r2 = halve(r1) - r2;
    r1 = r2 - r1;
    r0 -= scale(r1, 13573, 15);
    r1 += scale(r0, 11585, 14);
    r0 -= scale(r1, 13573, 15);
    r3 -= scale(r2, 21895, 15);
    r2 += scale(r3, 15137, 14);
    r3 -= scale(r2, 21895, 15);
    // The odd frequencies
    r5 += scale(r6, 19195, 15);
    r6 += scale(r5, 11585, 14);
    r5 -= scale(r6, 7489, 13);
    r4 = halve(r6) - r4;
    r6 -= r4;
    r5 = halve(r7) - r5;
    r7 -= r5;
    r4 += scale(r7, 3227, 15);
    r7 -= scale(r4, 6393, 15);
    r4 += scale(r7, 3227, 15);
    r6 += scale(r5, 2485, 13);
    r5 -= scale(r6, 18205, 15);
    r6 += scale(r5, 2485, 13);
    block[first] = r0;
    block[first + stride] = r7;
    block[first + 2 * stride] = r2;
    block[first + 3 * stride] = r5;
    block[first + 4 * stride] = r1;
    block[first + 5 * stride] = r6;
    block[first + 6 * stride] = r3;
    block[first + 7 * stride] = r4;
}

// Top left, bottom left, top right, bottom right.
#define QUARTER(index) (((index) >> 5) + ((index) >> 1 & 2))

// The variances of the block's quarters, as a share of its own.
FORMULA vfloat local_share(IN_PLACE vint block[64])
{
    vint totals[4] = {block[0], block[32], block[4], block[36]};
    FOR_64({
        if ((i & 27) != 0) // The quarters' corners are in already.
            totals[QUARTER(i)] += block[i];
    })
    vfloat mean = to_vfloat(totals[0] + totals[1] + totals[2] + totals[3]) * 0.015625F;
    vfloat spread = splat(0.0F);
    vfloat spreads[4] = {spread, spread, spread, spread};
    FOR_64({
        vfloat far = to_vfloat(block[i]) - mean;
        vfloat near = to_vfloat(block[i]) - to_vfloat(totals[QUARTER(i)]) * 0.0625F;
        spread += far * far;
        spreads[QUARTER(i)] += near * near;
    })
    // The factors 16/15 and 64/63 make the variances unbiased.
    vfloat quarters = 1.0666667F * spreads[0] + 1.0666667F * spreads[1] + 1.0666667F * spreads[2] +
                      1.0666667F * spreads[3];
    // A block that is not flat has a spread of 63/64 or more; one that is has flat quarters.
    vfloat all = larger(1.0158731F * spread, splat(0.5F));
    return quotient(quarters, all);
}

// Replaces the samples by their coefficients, and returns local_share() of the samples.
FORMULA vfloat transform_block(IN_PLACE vint block[64])
{
    vfloat share = local_share(block);
    FOR_8(0, transform(block, i, 8);)
    FOR_8(0, transform(block, 8 * i, 1);)
    return share;
}

FORMULA vfloat add_energy(vfloat energy, vint coefficient, float masking)
{
    return energy + to_vfloat(coefficient) * to_vfloat(coefficient) * masking;
}

// How strongly a block masks errors. The energy is that of all its coefficients but the first.
FORMULA vfloat strength_of(vfloat energy, vfloat share)
{
    vfloat masked = energy * share;
    return square_root(masked) * 0.03125F;
}

// Replaces the samples by their coefficients, and returns their strength.
FORMULA vfloat analyse(IN_PLACE vint block[64], const float masking[64])
{
    vfloat share = transform_block(block);
    vfloat energy = splat(0.0F);
    FOR_64({
        if (i != 0)
            energy = add_energy(energy, block[i], masking[i]);
    })
    return strength_of(energy, share);
}

// The weighted square of what shows of a coefficient's error. Nothing masks the first coefficient.
FORMULA vfloat visible_term(vint error, vfloat strength, float masking, float sensitivity)
{
    vfloat excess = to_vfloat(error) - quotient(strength, splat(masking));
    vfloat weighted = larger(excess, splat(0.0F)) * sensitivity;
    return weighted * weighted;
}

#endif
