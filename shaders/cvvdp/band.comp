// The visible differences in one band. C twin: measure_band(), which shares the formulas.
//
// Each invocation owns a quad of 2x2 pixels, so THREADS is a quarter of the square tile. It also
// works out some quads of the border that the blur reads. Only the contrast that both pictures
// share goes through shared memory, where it is blurred downwards in place.
//
// Range: a pixel's energy is summed as an integer below 2^38.
#version 450
#include "metric/reduce.glsl"
#include "cvvdp/level.glsl"

//! shape 256 32 32 0
//! shape 64 16 16 0 software
//! constant DRAWS 0 1
layout(constant_id = METRIC_ID_PASS) const int DRAWS = 0;
METRIC_ARGUMENTS(cvvdp_level_args)

const int SIDE = TILE_X + 2 * CVVDP_BLUR;
const int OWN_QUADS = TILE_X / 2, ALL_QUADS = SIDE / 2; // These count along a side.
const int BORDER_QUADS = ALL_QUADS * ALL_QUADS - THREADS;
const int RUN = 8; // One invocation blurs this many rows of a column.

shared vec4 mutual[SIDE * SIDE];

// Returns the place, in quads, of the index-th quad of the border: first those above and below the
// tile, then those beside it.
ivec2 border_quad(int index)
{
    const int depth = CVVDP_BLUR / 2, beside = index - 2 * depth * ALL_QUADS;
    int row = index / ALL_QUADS, column = max(beside, 0) % (2 * depth);
    if (beside < 0)
        return ivec2(index % ALL_QUADS, row < depth ? row : row + OWN_QUADS);
    return ivec2(column < depth ? column : column + OWN_QUADS, depth + beside / (2 * depth));
}

// The coarser level at the quad's four pixels, row by row.
void expand_quad(plane coarse, ivec2 at, out vec4 expanded[4])
{
    ivec2 last = ivec2(args.width, args.height) - 1 >> 1;
    ivec3 xs = clamp(at.x + ivec3(-1, 0, 1), 0, last.x), ys = clamp(at.y + ivec3(-1, 0, 1), 0, last.y);
    vec4 even[3], odd[3];
    [[unroll]] for (int i = 0; i < SPECIALISED(3); i++) {
        vec4 own = load_channels(coarse, xs[i], ys.y), below = load_channels(coarse, xs[i], ys.z);
        even[i] = expand_even(load_channels(coarse, xs[i], ys.x), own, below);
        odd[i] = expand_odd(own, below);
    }
    expanded = vec4[](expand_even(even[0], even[1], even[2]), expand_odd(even[1], even[2]),
                      expand_even(odd[0], odd[1], odd[2]), expand_odd(odd[1], odd[2]));
}

// Stores a quad's mutual contrasts, and gives its differences. Nothing reads those of a quad
// outside the picture.
void compare_quad(ivec2 origin, ivec2 quad, inout vec4 differences[4])
{
    ivec2 corner = origin + 2 * quad, size = ivec2(args.width, args.height);
    if (any(greaterThanEqual(uvec2(corner), uvec2(size))))
        return;
    vec4 ours[4], theirs[4];
    expand_quad(metric_bound(CVVDP_COARSE), corner >> 1, ours);
    expand_quad(metric_bound(CVVDP_COARSE + 1), corner >> 1, theirs);
    [[unroll]] for (int i = 0; i < SPECIALISED(4); i++) {
        ivec2 offset = ivec2(i & 1, i >> 1), at = min(corner + offset, size - 1);
        float background = max(ours[i].x, CVVDP_DARKEST);
        vec4 sensitivity = sensitivities_at(metric_bound(CVVDP_SENSITIVITY), background);
        precise vec4 reference =
            contrasts_of(load_channels(metric_bound(CVVDP_FINE), at.x, at.y) - ours[i],
                         reciprocal_of(background)) * sensitivity;
        precise vec4 encode =
            contrasts_of(load_channels(metric_bound(CVVDP_FINE + 1), at.x, at.y) - theirs[i],
                         reciprocal_of(max(theirs[i].x, CVVDP_DARKEST))) * sensitivity;
        precise vec4 difference = abs(encode - reference);
        differences[i] = difference;
        mutual[(2 * quad.y + offset.y) * SIDE + 2 * quad.x + offset.x] =
            min(abs(reference), abs(encode));
    }
}

// The place in the tile of a row or column, which is mirrored into the picture.
int mirrored_place(int place, int origin, int size)
{
    return clamp(metric_mirror(origin + place, size) - origin, 0, SIDE - 1);
}

// Leaves the tile's own rows at the top of `mutual`.
void blur_down(ivec2 origin, int lane)
{
    int column = lane % SIDE, top = lane / SIDE * RUN;
    precise vec4 sums[RUN];
    if (top < TILE_Y) {
        int from = mirrored_place(column, origin.x, args.width);
        vec4 rows[RUN + 2 * CVVDP_BLUR];
        [[unroll]] for (int i = 0; i < RUN + 2 * CVVDP_BLUR; i++)
            rows[i] = mutual[mirrored_place(top + i, origin.y, args.height) * SIDE + from];
        [[unroll]] for (int i = 0; i < SPECIALISED(RUN); i++) {
            sums[i] = args.blur[0] * rows[i + CVVDP_BLUR];
            [[unroll]] for (int m = 1; m <= SPECIALISED(CVVDP_BLUR); m++)
                sums[i] += args.blur[m] * (rows[i + CVVDP_BLUR - m] + rows[i + CVVDP_BLUR + m]);
        }
    }
    barrier();
    if (top < TILE_Y) {
        [[unroll]] for (int i = 0; i < SPECIALISED(RUN); i++)
            mutual[(top + i) * SIDE + column] = sums[i];
    }
    barrier();
}

vec4 visible_differences(vec4 blurred, vec4 difference)
{
    precise vec4 maskers, visible;
    [[unroll]] for (int c = 0; c < SPECIALISED(CVVDP_CHANNELS); c++)
        maskers[c] = masker_of(blurred[c], c);
    maskers.w *= args.transient;
    [[unroll]] for (int c = 0; c < SPECIALISED(CVVDP_CHANNELS); c++)
        visible[c] = visible_difference(difference[c],
                                        masking_of(maskers.x, maskers.y, maskers.z, maskers.w, c));
    return visible;
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * TILE_X, origin = corner - CVVDP_BLUR;
    ivec2 own = ivec2(lane % OWN_QUADS, lane / OWN_QUADS);
    vec4 differences[4] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    // The invocation's own quad comes last, so its differences are the ones that remain.
    [[dont_unroll]] for (int turn = (BORDER_QUADS + THREADS - 1) / THREADS; turn >= 0; turn--) {
        int index = lane + (turn - 1) * THREADS;
        if (index < BORDER_QUADS)
            compare_quad(origin, turn == 0 ? own + CVVDP_BLUR / 2 : border_quad(index), differences);
    }
    metric_sums_begin();
    blur_down(origin, lane);

    uvec4 high = uvec4(0u), low = uvec4(0u);
    [[dont_unroll]] for (int row = 0; row < 2; row++) {
        vec4 columns[2 + 2 * CVVDP_BLUR];
        [[unroll]] for (int i = 0; i < 2 + 2 * CVVDP_BLUR; i++)
            columns[i] = mutual[(2 * own.y + row) * SIDE + 2 * own.x + i];
        [[unroll]] for (int i = 0; i < SPECIALISED(2); i++) {
            ivec2 at = corner + 2 * own + ivec2(i, row);
            if (at.x >= args.width || at.y >= args.height)
                continue;
            precise vec4 sum = args.blur[0] * columns[i + CVVDP_BLUR];
            [[unroll]] for (int m = 1; m <= SPECIALISED(CVVDP_BLUR); m++)
                sum += args.blur[m] * (columns[i + CVVDP_BLUR - m] + columns[i + CVVDP_BLUR + m]);
            vec4 visible = visible_differences(sum, row == 0 ? differences[i] : differences[2 + i]);
            [[unroll]] for (int c = 0; c < SPECIALISED(CVVDP_CHANNELS); c++) {
                high[c] += floatBitsToUint(high_part(energy_of(visible[c]))) - CVVDP_ROUNDER_BITS;
                low[c] += floatBitsToUint(low_part(energy_of(visible[c]))) - CVVDP_ROUNDER_BITS;
            }
            if (DRAWS != 0)
                store_damage(metric_bound(CVVDP_DAMAGE), at.x, at.y, pixel_damage(visible, args));
        }
    }
    [[unroll]] for (int c = 0; c < SPECIALISED(CVVDP_CHANNELS); c++)
        metric_sums_add(c, (uint64_t(high[c]) << 16) + uint64_t(int64_t(int(low[c]))));
    metric_sums_end(0, CVVDP_CHANNELS);
}
