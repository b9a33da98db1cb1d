// Adapts both pictures' cones to their surroundings, and writes the planes that the low band is
// split from. C twin: adapt(), which shares the formula.
#version 450
#include "butteraugli/planes.glsl"
#include "cones/layout.h"

//! shape 128 32 32 0
//! shape 256 32 32 0
//! shape 128 32 16 0
//! shape 256 32 16 0 software

const int RADIUS = BUTTERAUGLI_RADIUS(BUTTERAUGLI_ADAPT);
const int COLUMNS = TILE_X + 2 * RADIUS, AREA = COLUMNS * (TILE_Y + 2 * RADIUS);
shared float cones[CONE_COUNT * AREA];
float across[2 * RADIUS + 1], down[RUN + 2 * RADIUS], adapted[CONE_COUNT * RUN], blue[RUN];

// Mirrors with the edge repeated. Far outside, it gives some index that is safe to load.
ivec2 reflect_place(ivec2 at, ivec2 size)
{
    at = max(at, -1 - at);
    return max(min(at, 2 * size - 1 - at), 0);
}

void load_tile(plane from)
{
    [[unroll]] for (int first = 0; first < AREA; first += THREADS) {
        int i = min(first + int(gl_LocalInvocationIndex), AREA - 1);
        ivec2 at = reflect_place(tile_corner() - RADIUS + ivec2(i % COLUMNS, i / COLUMNS),
                                 ivec2(args.width, args.height));
        vec3 loaded = vec3(load_float(from, at.x, at.y), load_float(from, at.x, args.height + at.y),
                           load_float(from, at.x, 2 * args.height + at.y));
        if (first + int(gl_LocalInvocationIndex) < AREA) {
            cones[i] = loaded.x;
            cones[AREA + i] = loaded.y;
            cones[2 * AREA + i] = loaded.z;
        }
    }
}

void adapt_run(int cone)
{
    int first = cone * AREA + run_start().y * COLUMNS + run_start().x;
    [[unroll]] for (int r = 0; r < RUN + 2 * RADIUS; r++) {
        [[unroll]] for (int i = 0; i <= 2 * RADIUS; i++)
            across[i] = cones[first + r * COLUMNS + i];
        WEIGH(sum, across, RADIUS, RADIUS);
        down[r] = sum;
    }
    [[unroll]] for (int r = 0; r < RUN; r++) {
        WEIGH(sum, down, r + RADIUS, RADIUS);
        adapted[cone * RUN + r] = adapt_cone(cones[first + (r + RADIUS) * COLUMNS + RADIUS], sum,
                                             BUTTERAUGLI_BIAS(cone));
    }
}

void main()
{
    ivec2 at = tile_corner() + run_start();
    plane to = metric_bound(BUTTERAUGLI_TO);
    [[dont_unroll]] for (int side = 0; side < 2; side++) {
        load_tile(metric_bound(BUTTERAUGLI_REFERENCE + side));
        barrier();
        [[unroll]] for (int cone = 0; cone < SPECIALISED(CONE_COUNT); cone++)
            adapt_run(cone);
        barrier();
        [[unroll]] for (int r = 0; r < RUN; r++) {
            if (!is_stored(at.x, at.y + r))
                continue;
            precise float x = adapted[r] - adapted[RUN + r], y = adapted[r] + adapted[RUN + r];
            store_sample(to, side * ENCODE_X + REFERENCE_X, at.x, at.y + r, x, 0.0);
            store_sample(to, side * ENCODE_X + REFERENCE_Y, at.x, at.y + r, y, 0.0);
            if (side == 0) {
                blue[r] = adapted[2 * RUN + r];
            } else {
                precise float difference = blue[r] - adapted[2 * RUN + r];
                store_sample(to, BLUE_DIFFERENCE, at.x, at.y + r, difference, 0.0);
            }
        }
    }
}
