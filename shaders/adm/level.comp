// One level of ADM, from the wavelet to the row sums. C twin: metric_adm_run() with metric_adm_dsp_c.
//
// Each invocation walks along one row of the bands, so the wavelet repeats no work and a row's
// sums need no reduction; only the maskers' neighbours cross between lanes. The first and the last
// lane serve as neighbours alone, so TILE_Y is THREADS - 2; TILE_X is even. To make loads coalesce,
// level 0 stages the pictures in shared memory, and band A is stored transposed.
//
// Range: the metrics page gives the bounds; sums wrap modulo 2^64 by definition.
#version 450
#include "metric/reduce.glsl"
#include "adm/split.glsl"

//! shape 64 28 62 0
//! shape 64 12 62 0
//! shape 64 4 62 0
//! shape 128 28 126 0
//! shape 32 12 30 0 software
//! constant INPUT 0 1 2 3 4
//! constant VARIANTS 1 2
//! constant FRACTIONAL 0 1
//! constant MAP 0 1
// The level, or ADM_WIDE_PICTURES for level 0 with 16-bit samples.
layout(constant_id = METRIC_ID_PASS + 0) const int INPUT = 0;
layout(constant_id = METRIC_ID_PASS + 1) const int VARIANTS = 1;
layout(constant_id = METRIC_ID_PASS + 2) const int FRACTIONAL = 0;
layout(constant_id = METRIC_ID_PASS + 3) const int MAP = 0;
METRIC_ARGUMENTS(adm_args)

const int WIDE = INPUT == ADM_WIDE_PICTURES ? 1 : 0, LEVEL = WIDE != 0 ? 0 : INPUT;
// Each variant has two masked sums for each band: the kept part's, then the extra part's.
const int PARTS = 2 * VARIANTS;
const int PER_WORD = WIDE != 0 ? 2 : 4, STAGED_WORDS = 8, STAGED_PAIRS = STAGED_WORDS * PER_WORD / 2;
const int STAGED_ROWS = 2 * THREADS + 2;
// Even and odd rows lie apart, with an odd pitch, so that the lanes hit different banks.
const int STAGED_PITCH = STAGED_WORDS + 1, STAGED_HALF = (THREADS + 1) * STAGED_PITCH;
shared uint staged[LEVEL == 0 ? 4 * STAGED_HALF : 1];
shared int neighbours[2 * PARTS * THREADS];

const ivec4 LOW = ivec4(ADM_LOW), HIGH = ivec4(ADM_HIGH);

// By picture: the vertical filters' results for the three newest columns.
ivec3 lows[2], highs[2];
// By part: the newest position's terms, and the sums of three rows' neighbour terms.
uvec3 signals[PARTS];
int centres[PARTS], last_column[PARTS], column_before[PARTS];
u64vec3 pristine = u64vec3(0ul), masked[PARTS];
// For the map: the reference's newest coefficients, and the row to store, or -1.
ivec3 last_ours;
int map_row;

// The wavelet's border rule. Far outside, it gives some index that is safe to load.
int border(int i, int size)
{
    i = abs(i);
    return max(min(i, 2 * size - 1 - i), 0);
}

int staged_at(int picture, int row, int word)
{
    return (2 * picture + (row & 1)) * STAGED_HALF + (row >> 1) * STAGED_PITCH + word;
}

uint assemble_word(plane picture, int x, int y)
{
    uint word = 0u;
    [[unroll]] for (int i = 0; i < PER_WORD; i++)
        word |= metric_sample(picture, border(x + i, args.input_width), y, WIDE != 0)
                << (32 / PER_WORD * i);
    return word;
}

void stage(plane reference, plane encode, int left, int top)
{
    int lane = int(gl_LocalInvocationIndex), word = lane % STAGED_WORDS, x = left + word * PER_WORD;
    const int STEP = THREADS / STAGED_WORDS;
    if (left >= 0 && left + STAGED_WORDS * PER_WORD <= args.input_width) {
        [[unroll]] for (int first = 0; first < STAGED_ROWS; first += STEP) {
            int row = min(first + lane / STAGED_WORDS, STAGED_ROWS - 1);
            int y = border(top + row, args.input_height);
            uint ours = metric_word(reference, x * 4 / PER_WORD, y);
            uint theirs = metric_word(encode, x * 4 / PER_WORD, y);
            if (first + STEP <= STAGED_ROWS || first + lane / STAGED_WORDS < STAGED_ROWS) {
                staged[staged_at(0, row, word)] = ours;
                staged[staged_at(1, row, word)] = theirs;
            }
        }
    } else {
        [[dont_unroll]] for (int row = lane / STAGED_WORDS; row < STAGED_ROWS; row += STEP) {
            int y = border(top + row, args.input_height);
            staged[staged_at(0, row, word)] = assemble_word(reference, x, y);
            staged[staged_at(1, row, word)] = assemble_word(encode, x, y);
        }
    }
}

int dot32(ivec4 taps, ivec4 z)
{
    return taps.x * z.x + taps.y * z.y + taps.z * z.z + taps.w * z.w;
}

int dot64(ivec4 taps, ivec4 z, int bits)
{
    return int((adm_product(taps.x, z.x) + adm_product(taps.y, z.y) + adm_product(taps.z, z.z) +
                adm_product(taps.w, z.w) + (1l << (bits - 1))) >> bits);
}

int filter_down(ivec4 taps, ivec4 z)
{
    if (LEVEL > 0)
        return LEVEL == 1 ? dot32(taps, z) : dot64(taps, z, 16);
    int depth = WIDE != 0 ? args.depth : 8, middle = 1 << (depth - 1);
    return (dot32(taps, z) + middle * (1 - dot32(taps, ivec4(1)))) >> depth;
}

int filter_across(ivec4 taps, ivec4 z)
{
    return LEVEL == 0 ? (dot32(taps, z) + 32768) >> 16 : dot64(taps, z, ADM_ACROSS_SHIFT(LEVEL));
}

// Takes in two more columns of four rows, and returns H, V, D and A of the position before them.
ivec4 transform(int picture, ivec4 even, ivec4 odd)
{
    ivec4 low = ivec4(lows[picture], filter_down(LOW, even));
    ivec4 high = ivec4(highs[picture], filter_down(HIGH, even));
    lows[picture] = ivec3(low.zw, filter_down(LOW, odd));
    highs[picture] = ivec3(high.zw, filter_down(HIGH, odd));
    return ivec4(filter_across(LOW, high), filter_across(HIGH, low), filter_across(HIGH, high),
                 filter_across(LOW, low));
}

ivec4 transform_staged(int picture, int first_row, int pair)
{
    ivec4 even, odd;
    [[unroll]] for (int r = 0; r < 4; r++) {
        uint word = staged[staged_at(picture, r, pair * 2 / PER_WORD) + first_row / 2 * STAGED_PITCH];
        word >>= WIDE != 0 ? 0 : (pair & 1) * 16;
        even[r] = int(metric_unpack(word, 0, WIDE != 0));
        odd[r] = int(metric_unpack(word, 1, WIDE != 0));
    }
    return transform(picture, even, odd);
}

ivec4 load_band_column(plane band, ivec4 rows, int x)
{
    x = border(x, args.input_width);
    return ivec4(metric_word(band, 4 * rows.x, x), metric_word(band, 4 * rows.y, x),
                 metric_word(band, 4 * rows.z, x), metric_word(band, 4 * rows.w, x));
}

uint64_t pristine_cube(int coefficient)
{
    uint size = uint(abs(coefficient));
    if (LEVEL == 0)
        return uint64_t(size * size) * uint64_t(size);
    uint square = uint(uint64_t(size) * uint64_t(size) >> ADM_PRISTINE_SQUARE_SHIFT(LEVEL)) + 1u;
    return (uint64_t(square) * uint64_t(size) + uint64_t(1u << args.pristine_shift >> 1)) >>
           args.pristine_shift;
}

int wrap16(int value)
{
    return value << 16 >> 16;
}

// Weighs one part. As a masker it adds to `around` for its neighbours and to `centre` for itself.
uint weigh(int part, uint weight, int band, inout int around, inout int centre)
{
    if (LEVEL == 0) {
        int weighted = int(weight) * part;
        int size = abs(wrap16(band == 2 ? (weighted + 65535) >> 17 : (weighted + 16384) >> 15));
        around += (ADM_NEIGHBOUR_16 * size + 2048) << 4 >> 16;
        centre += (2 * ADM_NEIGHBOUR_16 * size + 2048) << 4 >> 16;
        return uint(abs(weighted));
    }
    uint size = uint(abs(int((int64_t(weight) * int64_t(part) + (1l << 27)) >> 28)));
    around += int(metric_high_rounded(ADM_NEIGHBOUR_32, size)) - 1;
    centre += int(metric_high_rounded(ADM_CENTRE_32, size)) - 1;
    return size;
}

int unmasked(uint signal, int threshold, int band)
{
    return max(int(signal) - (threshold << ADM_THRESHOLD_SHIFT(LEVEL, band)), 0);
}

uint64_t masked_cube(uint signal, int threshold, int band)
{
    int excess = unmasked(signal, threshold, band);
    int square_shift = ADM_SQUARE_SHIFT(LEVEL, band), shift = args.cube_shifts[band / 2];
    int square = int((adm_product(excess, excess) + (1l << (square_shift - 1))) >> square_shift);
    return uint64_t((adm_product(square, excess) + int64_t(1 << shift >> 1)) >> (shift & 31));
}

// C twin: metric_adm_store_sizes().
void store_sizes(int x, int threshold)
{
    [[unroll]] for (int band = 0; band < 3; band++) {
        int around = 0, centre = 0;
        uvec2 sizes = uvec2(unmasked(signals[0][band], threshold, band),
                            weigh(last_ours[band], args.variants[0].weights[band / 2], band, around, centre));
        sizes = min(sizes >> ADM_SIZE_SHIFT(LEVEL, band), 0xffffu);
        metric_u32_out(metric_at(metric_bound(ADM_SIZES), 4 * x, 3 * map_row + band)).value =
            sizes.x | sizes.y << 16;
    }
}

// Takes in position x of this lane's row, which completes the thresholds of the one before it.
void mask(int x, ivec3 ours, ivec3 theirs, bool add_previous, bool map_previous)
{
    int lane = int(gl_LocalInvocationIndex), exchange = (x & 1) * PARTS * THREADS;
    uvec3 new_signals[PARTS];
    int new_centres[PARTS], around[PARTS];
    [[unroll]] for (int p = 0; p < PARTS; p++)
        new_centres[p] = around[p] = 0;
    bool aligned = adm_aligned(ours.xy, theirs.xy);
    [[unroll]] for (int band = 0; band < 3; band++) {
        int unlimited = adm_ratio(ours[band], theirs[band], LEVEL == 0);
        [[unroll]] for (int v = 0; v < VARIANTS; v++) {
            int limited = FRACTIONAL != 0
                              ? adm_limit_fractional(unlimited, theirs[band], args.variants[v].gain_bits)
                              : adm_limit(unlimited, theirs[band], args.variants[v].gain,
                                          args.variants[v].largest);
            int kept = aligned ? limited : unlimited, own = 2 * v, other = own + 1;
            uint weight = args.variants[v].weights[band / 2];
            // Each part masks the other.
            new_signals[own][band] = weigh(kept, weight, band, around[other], new_centres[other]);
            new_signals[other][band] =
                weigh(theirs[band] - kept, weight, band, around[own], new_centres[own]);
        }
    }
    [[unroll]] for (int p = 0; p < PARTS; p++)
        neighbours[exchange + p * THREADS + lane] = around[p];
    barrier();

    int above = exchange + max(lane - 1, 0), below = exchange + min(lane + 1, THREADS - 1);
    [[unroll]] for (int p = 0; p < PARTS; p++) {
        int column = neighbours[above + p * THREADS] + around[p] + neighbours[below + p * THREADS];
        int threshold = (x == 1 ? column : column_before[p]) + last_column[p] +
                        (x == args.width ? last_column[p] : column) + centres[p];
        if (add_previous) {
            [[unroll]] for (int band = 0; band < 3; band++)
                masked[p][band] += masked_cube(signals[p][band], threshold, band);
        }
        if (MAP != 0 && p == 0) {
            if (map_previous && map_row >= 0)
                store_sizes(x - 1, threshold);
            last_ours = ours;
        }
        column_before[p] = last_column[p];
        last_column[p] = column;
        centres[p] = new_centres[p] - around[p];
        signals[p] = new_signals[p];
    }
}

void add_row_sums(int row)
{
    [[unroll]] for (int band = 0; band < 3; band++) {
        if (metric_is_first_encode())
            metric_sum_add_own((ADM_PRISTINE_SUMS + band) * args.window.height + row, pristine[band]);
        [[unroll]] for (int p = 0; p < PARTS; p++)
            metric_sum_add_own((ADM_MASKED_SUMS(p) + band) * args.window.height + row, masked[p][band]);
    }
}

void main()
{
    int lane = int(gl_LocalInvocationIndex), top = args.region.top + int(gl_WorkGroupID.y) * TILE_Y - 1;
    int left = args.region.left + int(gl_WorkGroupID.x) * TILE_X;
    int right = min(left + TILE_X, args.region.left + args.region.width);
    int y = top + lane, band_y = y < 0 ? 1 : min(y, args.height - 1);
    bool owns_row = lane > 0 && lane < THREADS - 1 && y < args.region.top + args.region.height;
    int window_left = max(left, args.window.left);
    int window_right = min(right, args.window.left + args.window.width);

    plane reference = metric_bound(ADM_REFERENCE), encode = metric_bound(ADM_ENCODE);
    ivec4 rows;
    [[unroll]] for (int r = 0; r < 4; r++)
        rows[r] = border(2 * band_y - 1 + r, args.input_height);
    lows[0] = lows[1] = highs[0] = highs[1] = ivec3(0);
    [[unroll]] for (int p = 0; p < PARTS; p++) {
        signals[p] = uvec3(0u);
        centres[p] = last_column[p] = column_before[p] = 0;
        masked[p] = u64vec3(0ul);
    }
    plane next_reference = metric_bound(ADM_NEXT_REFERENCE), next_encode = metric_bound(ADM_NEXT_ENCODE);
    bool first_encode = metric_is_first_encode();
    last_ours = ivec3(0);
    map_row = owns_row ? y : -1;

    // Position x needs the input columns 2x - 1 to 2x + 2, and the positions on both sides of it.
    [[dont_unroll]] for (int x = left - 3; x <= right; x++) {
        ivec4 ours, theirs;
        if (LEVEL == 0) {
            int pair = (x - left + 3) & (STAGED_PAIRS - 1);
            if (pair == 0) {
                barrier();
                stage(reference, encode, 2 * x + 2, 2 * top - 1);
                barrier();
            }
            ours = transform_staged(0, 2 * (band_y - top), pair);
            theirs = transform_staged(1, 2 * (band_y - top), pair);
        } else {
            ours = transform(0, load_band_column(reference, rows, 2 * x + 2),
                             load_band_column(reference, rows, 2 * x + 3));
            theirs = transform(1, load_band_column(encode, rows, 2 * x + 2),
                               load_band_column(encode, rows, 2 * x + 3));
        }
        if (LEVEL + 1 < ADM_LEVELS && owns_row && x >= left && x < right) {
            metric_u32_out(metric_at(next_encode, 4 * y, x)).value = uint(theirs.w);
            if (first_encode)
                metric_u32_out(metric_at(next_reference, 4 * y, x)).value = uint(ours.w);
        }
        if (x >= window_left && x < window_right)
            pristine += u64vec3(pristine_cube(ours.x), pristine_cube(ours.y), pristine_cube(ours.z));
        if (MAP != 0 ? x >= left - 1 : x >= window_left - 1 && x <= window_right)
            mask(x, ours.xyz, theirs.xyz, x > window_left && (MAP == 0 || x <= window_right), x > left);
    }
    if (owns_row && y >= args.window.top && y < args.window.top + args.window.height)
        add_row_sums(y - args.window.top);
}
