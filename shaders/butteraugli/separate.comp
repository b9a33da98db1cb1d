// Blurs a stage's planes, and splits a band off them or spreads the mask. C twin: advance(), which
// shares the formulas.
//
// One plane at a time is blurred across into shared memory, four samples for each invocation, and
// then down into registers.
#version 450
#include "butteraugli/planes.glsl"

//! shape 256 32 64 0
//! shape 256 32 32 0
//! shape 128 32 32 0
//! shape 256 16 32 0 software
//! constant STAGE 0 1 2 3
layout(constant_id = METRIC_ID_PASS) const int STAGE = 0;

const int RADIUS = BUTTERAUGLI_RADIUS(STAGE), INPUTS = BUTTERAUGLI_INPUTS(STAGE);
const int MARGIN = (RADIUS + 3) / 4 * 4, ROWS = TILE_Y + 2 * RADIUS, QUADS = TILE_X / 4;
shared float rows[ROWS * TILE_X];
float across[4 + 2 * MARGIN], down[RUN + 2 * RADIUS], blurred[INPUTS * RUN], samples[INPUTS * RUN];
float weights[BUTTERAUGLI_WEIGHT_COUNT], point_errors[RUN];
plane from, to, terms;

// ---- What the shared formulas need ----

struct pixel {
    int x, y, place; // `place` counts the rows of the run.
};

void put(pixel at, int target, float value)
{
    store_sample(target >= PLANE_LINES ? terms : to, target % PLANE_SET, at.x, at.y, value,
                 target == PLANE_MASK ? BUTTERAUGLI_NO_MASK : 0.0);
}

// The point error is the only plane that a stage reads without blurring it.
#define get(at, target) point_errors[at.place]
#define sample_of(at, index) samples[(index) * RUN + at.place]
#define blurred_of(at, index) blurred[(index) * RUN + at.place]
#define weight_of(at, index) weights[index]

#include "butteraugli/bands.h"

// ---- The blur ----

void blur_across(int index, vec4 factors)
{
    int lane = int(gl_LocalInvocationIndex), column = 4 * (lane % QUADS);
    ivec2 corner = tile_corner();
    [[dont_unroll]] for (int row = lane / QUADS; row < ROWS; row += THREADS / QUADS) {
        [[unroll]] for (int i = 0; i < 4 + 2 * MARGIN; i += 4) {
            vec4 loaded = load_four_samples(from, index, corner.x + column - MARGIN + i,
                                            corner.y - RADIUS + row, 0.0);
            [[unroll]] for (int j = 0; j < 4; j++)
                across[i + j] = loaded[j];
        }
        [[unroll]] for (int i = 0; i < SPECIALISED(4); i++) {
            WEIGH(sum, across, MARGIN + i, RADIUS);
            sum *= factors[i];
            rows[row * TILE_X + column + i] = sum;
        }
    }
}

// The earlier planes' results move down, so that every index is constant and stays in a register.
void blur_down()
{
    int first = run_start().y * TILE_X + run_start().x;
    [[unroll]] for (int i = 0; i < (INPUTS - 1) * RUN; i++)
        blurred[i] = blurred[i + RUN];
    [[unroll]] for (int r = 0; r < RUN + 2 * RADIUS; r++)
        down[r] = rows[first + r * TILE_X];
    [[unroll]] for (int r = 0; r < RUN; r++) {
        WEIGH(sum, down, r + RADIUS, RADIUS);
        blurred[(INPUTS - 1) * RUN + r] = sum;
    }
}

// All loads come before the first store, so that they can wait for memory together.
void load_run(ivec2 at, plane factors)
{
    [[unroll]] for (int r = 0; r < RUN; r++) {
        int y = min(at.y + r, args.height - 1);
        float factor = load_float(factors, (2 * STAGE + 1) * args.span + y, 0);
        [[unroll]] for (int index = 0; index < INPUTS; index++) {
            precise float scaled = blurred[index * RUN + r] * factor;
            blurred[index * RUN + r] = scaled;
            samples[index * RUN + r] = load_sample(from, index, at.x, y);
        }
        if (STAGE == BUTTERAUGLI_HIGH)
            point_errors[r] = load_sample(terms, PLANE_POINT_ERROR, at.x, y);
    }
    [[unroll]] for (int i = 0; i < BUTTERAUGLI_WEIGHT_COUNT; i++)
        weights[i] = load_float(metric_bound(BUTTERAUGLI_WEIGHTS), i, 0);
}

void main()
{
    from = metric_bound(BUTTERAUGLI_FROM);
    plane factors = metric_bound(BUTTERAUGLI_FACTORS);
    int column = min(tile_corner().x + 4 * (int(gl_LocalInvocationIndex) % QUADS), args.span - 4);
    vec4 column_factors = load_four_floats(factors, 2 * STAGE * args.span + column, 0);
    [[unroll]] for (int i = 0; i < INPUTS * RUN; i++)
        blurred[i] = 0.0;
    [[dont_unroll]] for (int index = 0; index < INPUTS; index++) {
        barrier();
        blur_across(index, column_factors);
        barrier();
        blur_down();
    }
    ivec2 at = tile_corner() + run_start();
    if (!is_stored(at.x, at.y))
        return;
    to = metric_bound(BUTTERAUGLI_TO);
    terms = metric_bound(BUTTERAUGLI_TERMS);
    load_run(at, factors);
    [[unroll]] for (int r = 0; r < RUN; r++) {
        if (at.y + r < args.height)
            finish_stage(pixel(at.x, at.y + r, r), STAGE);
    }
}
