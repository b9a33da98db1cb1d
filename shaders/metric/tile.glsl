// Tiles of a picture in shared memory, with its borders extended.
//
//     METRIC_TILE(tile, TILE_X + 2, TILE_Y + 2)     at file scope
//
// declares tile_load(), which all invocations call and which ends with a barrier, and tile_at(x, y),
// which counts from the tile's corner. Put a barrier() before loading the same tile again.
#ifndef METRIC_TILE_GLSL
#define METRIC_TILE_GLSL

#include "metric/pass.glsl"

// What lies left of the samples a b c.
const int METRIC_BORDER_MIRROR = 0;    // c b | a b c
const int METRIC_BORDER_SYMMETRIC = 1; // b a | a b c
const int METRIC_BORDER_CLAMP = 2;     // a a | a b c
const int METRIC_BORDER_ZERO = 3;      // 0 0 | a b c

// Reflects once. Further outside than that, it gives index 0.
int metric_border_index(int i, int size, int border)
{
    if (border == METRIC_BORDER_MIRROR)
        return metric_mirror(i, size);
    if (border != METRIC_BORDER_SYMMETRIC)
        return clamp(i, 0, size - 1);
    i = max(i, ~i);
    return max(min(i, 2 * size - 1 - i), 0);
}

// The sample at any position, of a plane with `size` samples.
uint metric_border_sample(plane p, ivec2 at, ivec2 size, bool wide, int border)
{
    ivec2 inside = ivec2(metric_border_index(at.x, size.x, border),
                         metric_border_index(at.y, size.y, border));
    return border == METRIC_BORDER_ZERO && inside != at ? 0u
                                                        : metric_sample(p, inside.x, inside.y, wide);
}

#define METRIC_TILE(name, columns, rows)                                                           \
    shared uint name[(columns) * (rows)];                                                          \
    void name##_load(plane p, ivec2 corner, ivec2 size, bool wide, int border)                     \
    {                                                                                              \
        for (int i = int(gl_LocalInvocationIndex); i < (columns) * (rows); i += THREADS)           \
            name[i] = metric_border_sample(p, corner + ivec2(i % (columns), i / (columns)), size,  \
                                           wide, border);                                          \
        barrier();                                                                                 \
    }                                                                                              \
    uint name##_at(int x, int y) { return name[y * (columns) + x]; }

#endif
