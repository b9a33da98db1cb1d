// SSIMULACRA 2's arithmetic, for plain C, SIMD and GLSL alike; see common/lanes.h.
//
// It only adds, subtracts and multiplies in float32, so every device gets the same bits. The order
// of the operations and the last digit of each constant are part of the score.
#ifndef SSIMULACRA2_FORMULA_H
#define SSIMULACRA2_FORMULA_H

#ifndef VULKAN
typedef struct errors errors;
typedef struct digits digits;
#endif

struct errors {
    vfloat structure, added_edges, lost_edges;
};

// A number in base 2^30, with 60 bits below its first digit.
struct digits {
    vint high, middle, low;
};

// Refines a guess at the inverse root, made from the bits, to a relative error of 1.3e-7. A cone
// below zero counts as zero.
FORMULA vfloat cube_root(vfloat value)
{
    vfloat t = larger(value, splat(8.0779357e-28F)); // 2^-90
    vfloat w = from_bits(0x548c2b4bU - bits_of(t) / 3U);
    vfloat c = (t * w) * (w * w);
    w = w * (1.7523197F - c * (1.2509524F - 0.50938183F * c));
    vfloat z = t * (w * w);
    return z + (z * 0.6666667F) * (1.0F - z * w);
}

// Two of Newton's steps refine a guess, made from the bits, to a relative error of 6.7e-6.
FORMULA vfloat reciprocal(vfloat t)
{
    vfloat w = from_bits(0x7ef311c7U - bits_of(t));
    w = w * (2.0F - t * w);
    return w * (2.0F - t * w);
}

// Only the blue-yellow channel reads the short cone.
FORMULA vfloat channel_of(int channel, vfloat long_cone, vfloat medium_cone, vfloat short_cone)
{
    vfloat l = cube_root(long_cone), m = cube_root(medium_cone);
    vfloat mean = 0.5F * (l + m);
    if (channel == SSIMULACRA2_B)
        return (cube_root(short_cone) - mean) + 0.55F;
    // Brightness adds 0.01 less the cube root of the cones' bias.
    return channel == SSIMULACRA2_X ? 7.0F * (l - m) + 0.42F : mean - 0.1459542F;
}

// The reference program's recursive Gaussian equals this filter of nine taps. `at` is a macro that
// gives the sample at an offset.
#define SSIMULACRA2_BLUR(at)                                                                       \
    ((((0.009414367810F * (at(-4) + at(4)) + 0.036011114658F * (at(-3) + at(3))) +                 \
       0.109335372777F * (at(-2) + at(2))) +                                                       \
      0.212928592010F * (at(-1) + at(1))) +                                                        \
     0.264621105488F * at(0))

FORMULA vfloat energy_of(vfloat x, vfloat y)
{
    return x * x + y * y;
}

FORMULA vfloat squared_difference(vfloat x, vfloat y)
{
    return (x - y) * (x - y);
}

FORMULA vfloat clamp_error(vfloat error)
{
    return smaller(larger(error, splat(0.0F)), splat(16.0F));
}

// The last four arguments are blurred. Structure is worked out from the pictures' difference, so it
// is exactly 0 where they are equal.
FORMULA errors errors_of(vfloat x, vfloat y, vfloat mean_x, vfloat mean_y, vfloat energy,
                         vfloat difference)
{
    vfloat shift = squared_difference(mean_x, mean_y);
    vfloat variance = (energy - energy_of(mean_x, mean_y)) + 0.0009F;
    vfloat structure = shift + (1.0F - shift) * ((difference - shift) * reciprocal(variance));
    vfloat edge = absolute(x - mean_x);
    vfloat gain = (absolute(y - mean_y) - edge) * reciprocal(1.0F + edge);
    errors found = {clamp_error(structure), clamp_error(gain), clamp_error(-gain)};
    return found;
}

FORMULA vfloat add_to_map(vfloat before, errors found, ssimulacra2_args comparison)
{
    return ((before + comparison.map_weights[0] * found.structure) +
            comparison.map_weights[1] * found.added_edges) +
           comparison.map_weights[2] * found.lost_edges;
}

// Returns the sum of a group's errors, in parts of 2^-24. It is at most 2^30.
FORMULA vint first_norm_term(vfloat a, vfloat b, vfloat c, vfloat d)
{
    vfloat scaled = 16777216.0F * ((a + b) + (c + d));
    return to_truncated_vint(scaled);
}

// The floor of 2^-63 is far below the last digit. It avoids denormals, which are slow on a CPU.
FORMULA vfloat fourth_power(vfloat error)
{
    vfloat square = larger(error * error, splat(1.0842022e-19F));
    return square * square;
}

// Returns the sum of a group's fourth powers, in parts of 2^-72. Each digit is at most 2^30.
FORMULA digits fourth_norm_term(vfloat a, vfloat b, vfloat c, vfloat d)
{
    vfloat high =
        4096.0F * ((fourth_power(a) + fourth_power(b)) + (fourth_power(c) + fourth_power(d)));
    vfloat middle = 1073741824.0F * (high - to_vfloat(to_truncated_vint(high)));
    vfloat low = 1073741824.0F * (middle - to_vfloat(to_truncated_vint(middle)));
    digits term = {to_truncated_vint(high), to_truncated_vint(middle), to_truncated_vint(low)};
    return term;
}

#endif
