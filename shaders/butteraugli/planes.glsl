// What Butteraugli's passes share: their arguments, their planes, and the weighted sum of a blur.
#ifndef BUTTERAUGLI_PLANES_GLSL
#define BUTTERAUGLI_PLANES_GLSL

#include "cones/planes.glsl"
#include "common/lanes.glsl"
#include "butteraugli/layout.h"
#include "butteraugli/formula.h"

METRIC_ARGUMENTS(butteraugli_args)

// Each invocation writes this many rows of one column.
const int RUN = TILE_X * TILE_Y / THREADS;

// Planes are loaded four samples at a time, so their rows are filled up to a multiple of four.
bool is_stored(int x, int y)
{
    return x < (args.width + 3 & ~3) && y < args.height;
}

// `outside` is the plane's value beyond the picture.
void store_sample(plane to, int index, int x, int y, float value, float outside)
{
    store_float(to, x, index * args.height + y, x < args.width ? value : outside);
}

// `target` is a plane of the set that the buffer holds.
float load_sample(plane from, int target, int x, int y)
{
    return load_float(from, x, target % PLANE_SET * args.height + y);
}

vec4 load_four_samples(plane from, int index, int x, int y, float outside)
{
    if (uint(x) >= uint(args.width) || uint(y) >= uint(args.height))
        return vec4(outside);
    return load_four_floats(from, x, index * args.height + y);
}

// Declares `sum`, and weighs the samples of `window` around `centre` into it.
#define WEIGH(sum, window, centre, radius)                                                         \
    precise float sum =                                                                            \
        args.taps[radius] * (window[(centre) - radius] + window[(centre) + radius]);               \
    [[unroll]] for (int tap = SPECIALISED(radius) - 1; tap > 0; tap--)                             \
        sum += args.taps[tap] * (window[(centre) - tap] + window[(centre) + tap]);                 \
    sum += args.taps[0] * window[centre]

#endif
