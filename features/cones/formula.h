// The arithmetic of the cones, for plain C, SIMD and GLSL alike; see common/lanes.h.
#ifndef CONES_FORMULA_H
#define CONES_FORMULA_H

#define CONE_RESPONSE(args, cone, red, green, blue)                                                \
    ((((args).mix[3 * (cone)] * (red) + (args).mix[3 * (cone) + 1] * (green)) +                    \
      (args).mix[3 * (cone) + 2] * (blue)) +                                                       \
     (args).bias[cone])

FORMULA vfloat mean_of_four(vfloat top_left, vfloat top_right, vfloat bottom_left,
                            vfloat bottom_right)
{
    return ((top_left + top_right) + (bottom_left + bottom_right)) * 0.25F;
}

#endif
