// One scale of VIF, and the planes of the next. C twin: metric_vif_run() with metric_vif_dsp_c.
//
// A workgroup walks down its tile, ROWS rows at a time. Each invocation filters one column out of
// registers into shared memory; after a barrier each filters a run of one row and adds its terms.
// A shape needs ROWS and TILE_X even, TILE_X <= THREADS - 16, and a whole number of runs in TILE_X.
// More ROWS repeat less arithmetic, but few are faster on NVIDIA: they need half the registers.
//
// Range: 48-bit convolutions are two 32-bit ones. A logarithm's term is below 2^15.
#version 450
#include "metric/reduce.glsl"
#include "vif/gain.glsl"

//! shape 256 240 72 2
//! shape 256 240 24 2
//! shape 256 240 12 2
//! shape 128 112 72 4
//! shape 128 112 24 8
//! shape 32 16 32 2 software
//! constant INPUT 0 1 2 3 4
//! constant VARIANTS 1 2
//! constant FRACTIONAL 0 1
//! constant MAP 0 1
layout(constant_id = METRIC_ID_SHAPE_EXTRA) const int ROWS = 1;
// The scale, plus 1 if its samples have 16 bits. Only scale 0 can have 8.
layout(constant_id = METRIC_ID_PASS + 0) const int INPUT = 0;
layout(constant_id = METRIC_ID_PASS + 1) const int VARIANTS = 1;
layout(constant_id = METRIC_ID_PASS + 2) const int FRACTIONAL = 0;
layout(constant_id = METRIC_ID_PASS + 3) const int MAP = 0;
METRIC_ARGUMENTS(vif_args)

const int WIDE = INPUT > 0 ? 1 : 0, SCALE = INPUT - WIDE;
const int RADIUS = VIF_RADIUS(SCALE), NEXT_RADIUS = VIF_RADIUS(SCALE + 1);
const int RUN = (TILE_X * ROWS + THREADS - 1) / THREADS;
// With this padding the lanes of the second stage hit different banks.
const int PITCH = THREADS + ((RUN & 1) == 0 ? 1 : 32 / ROWS);

// Both pictures' means, and the next scale's columns, are packed as x | y << 16.
const int MEANS = 0, XX = 1, YY = 2, XY = 3;
shared uint filtered[4 * ROWS * PITCH];
shared uint halved[ROWS / 2 * PITCH];
shared uint log_steps[VIF_STEP_WORDS];

uint taps[VIF_SCALES][VIF_MAX_RADIUS + 1] = VIF_TAPS;
uint column[ROWS + 2 * RADIUS], means[ROWS], halves[ROWS / 2]; // packed too
uint line[(ROWS > RUN ? ROWS : RUN) + 2 * RADIUS];
int a[RUN], b[RUN], c[RUN];

uint flat_count = 0u, denominator = 0u, numerators[METRIC_MAX_VARIANTS] = {0u, 0u};
uint64_t flat_variance = 0ul;
uint64_t run_terms; // the address of the run's terms for the map

// Convolves line >> shift, modulo 2^32, with the filter of a scale.
uint convolve(int scale, int centre, int shift)
{
    uint sum = taps[scale][0] * (line[centre] >> shift);
    [[unroll]] for (int k = 1; k <= VIF_MAX_RADIUS; k++) {
        if (k <= VIF_RADIUS(scale))
            sum += taps[scale][k] * ((line[centre - k] >> shift) + (line[centre + k] >> shift));
    }
    return sum;
}

// Convolves 32-bit values, and rounds away `bits` bits, at most 16.
uint convolve_long(int centre, uint bits)
{
    uint high = convolve(SCALE, centre, 16), low = convolve(SCALE, centre, 0) - (high << 16);
    return (high << (16u - bits)) + ((low + (1u << bits >> 1)) >> bits);
}

void filter_means_down(int picture)
{
    uint depth = WIDE == 0 ? 8u : SCALE > 0 ? 16u : args.depth, half_step = 1u << depth >> 1;
    [[unroll]] for (int i = 0; i < ROWS + 2 * RADIUS; i++)
        line[i] = metric_unpack(column[i], picture, true);
    [[unroll]] for (int r = 0; r < ROWS; r++) {
        uint mean = (convolve(SCALE, r + RADIUS, 0) + half_step) >> depth;
        means[r] = picture == 0 ? mean : means[r] + (mean << 16);
        if (SCALE + 1 < VIF_SCALES && (r & 1) == 0) {
            mean = (convolve(min(SCALE + 1, VIF_SCALES - 1), r + RADIUS, 0) + half_step) >> depth;
            halves[r / 2] = picture == 0 ? mean : halves[r / 2] + (mean << 16);
        }
    }
}

void filter_down(int lane)
{
    filter_means_down(0);
    filter_means_down(1);
    [[unroll]] for (int r = 0; r < ROWS; r++) {
        filtered[(MEANS * ROWS + r) * PITCH + lane] = means[r];
        if (SCALE + 1 < VIF_SCALES && (r & 1) == 0)
            halved[r / 2 * PITCH + lane] = halves[r / 2];
    }
    [[unroll]] for (int product = XX; product <= XY; product++) {
        [[unroll]] for (int i = 0; i < ROWS + 2 * RADIUS; i++) {
            uint x = column[i] & 0xffffu, y = column[i] >> 16;
            line[i] = (product == YY ? y : x) * (product == XX ? x : y);
        }
        [[unroll]] for (int r = 0; r < ROWS; r++) {
            filtered[(product * ROWS + r) * PITCH + lane] =
                WIDE == 0 ? convolve(SCALE, r + RADIUS, 0)
                          : convolve_long(r + RADIUS, SCALE > 0 ? 16u : 2u * args.depth - 16u);
        }
    }
}

void load_run(int quantity, int start)
{
    [[unroll]] for (int i = 0; i < RUN + 2 * RADIUS; i++)
        line[i] = filtered[quantity * ROWS * PITCH + start + i];
}

// Sets the variances a and b, and the covariance c.
void filter_across(int start)
{
    load_run(MEANS, start);
    [[unroll]] for (int i = 0; i < RUN; i++) {
        uint y = convolve(SCALE, i + RADIUS, 16), x = convolve(SCALE, i + RADIUS, 0) - (y << 16);
        a[i] = -int(metric_high_rounded(x, x));
        b[i] = -int(metric_high_rounded(y, y));
        c[i] = -int(metric_high_rounded(x, y));
    }
    load_run(XX, start);
    [[unroll]] for (int i = 0; i < RUN; i++)
        a[i] += int(convolve_long(i + RADIUS, 16u));
    load_run(YY, start);
    [[unroll]] for (int i = 0; i < RUN; i++)
        b[i] = max(b[i] + int(convolve_long(i + RADIUS, 16u)), 0);
    load_run(XY, start);
    [[unroll]] for (int i = 0; i < RUN; i++)
        c[i] += int(convolve_long(i + RADIUS, 16u));
}

uint logarithm(uint value)
{
    int top = findMSB(value);
    uint bits = value << (31 - top);
    uint word = log_steps[bits >> 20 & (VIF_STEP_WORDS - 1)];
    return (word >> 16) + uint(bitCount(word << (~(bits >> 16) & 15u | 16u))) + (uint(top) << 11);
}

void store_terms(int i, uint numerator, uint denominator)
{
    metric_u32_out(run_terms + uint64_t(4 * i)).value = numerator | denominator << 16;
}

// Adds one sample's terms, but for its numerators if that needs the slow path: then it is false.
bool add_sample(int i, bool inside)
{
    bool textured = inside && a[i] >= VIF_NOISE, level = inside && a[i] < VIF_NOISE;
    flat_count += level ? 1u : 0u;
    flat_variance += uint64_t(level ? uint(b[i]) : 0u);
    uint variance = uint(max(a[i], VIF_NOISE)), covariance = uint(max(c[i], 1));
    denominator += textured ? logarithm(variance + VIF_NOISE) - VIF_LOG_NOISE : 0u;
    if (MAP != 0 && level)
        store_terms(i, uint(max(VIF_FLAT_TERM - b[i] / VIF_FLAT_STEP, 0)), VIF_FLAT_TERM);

    uint signal, signals[METRIC_MAX_VARIANTS];
    bool exact = vif_gain_fast(variance, covariance, signal);
    uint noise = uint(max(b[i] - int(signal) - 1, 0)) + VIF_NOISE, floor_log = logarithm(noise);
    [[unroll]] for (int v = 0; v < VARIANTS; v++) {
        signals[v] = signal;
        if (FRACTIONAL == 0)
            signals[v] = min(signal, args.limits[v].square * min(variance, args.limits[v].largest));
        else if (!vif_limit_fractional(variance, covariance, args.limits[v].rough,
                                       args.limits[v].square_bits, signals[v]))
            exact = false;
    }
    bool counts = textured && b[i] > 0 && c[i] > 0;
    [[unroll]] for (int v = 0; v < VARIANTS; v++) {
        uint term = logarithm(noise + signals[v]) - floor_log;
        numerators[v] += counts && exact ? term : 0u;
        if (MAP != 0 && v == 0 && textured && (exact || !counts))
            store_terms(i, counts ? term : 0u, logarithm(variance + VIF_NOISE) - VIF_LOG_NOISE);
    }
    return exact || !counts;
}

void add_slow_samples(uint pending)
{
    [[dont_unroll]] for (; pending != 0u; pending &= pending - 1u) {
        // Selecting, instead of indexing, keeps the arrays in registers.
        uvec3 abc = uvec3(a[0], b[0], c[0]);
        [[unroll]] for (int i = 1; i < RUN; i++)
            abc = i == findLSB(pending) ? uvec3(a[i], b[i], c[i]) : abc;
        soft gain = vif_gain_slow(abc.x, abc.z);
        uint noise = vif_noise_slow(abc.y, abc.z, gain) + VIF_NOISE;
        [[unroll]] for (int v = 0; v < VARIANTS; v++) {
            uint signal = vif_signal_slow(abc.x, gain, args.limits[v].bits);
            uint term = logarithm(noise + signal) - logarithm(noise);
            numerators[v] += term;
            if (MAP != 0 && v == 0)
                store_terms(findLSB(pending), term, logarithm(abc.x + VIF_NOISE) - VIF_LOG_NOISE);
        }
    }
}

void write_next_scale(int lane, int left, int top)
{
    const int COLUMNS = TILE_X / 2;
    [[unroll]] for (int first = 0; first < COLUMNS * ROWS / 2; first += THREADS) {
        int row = (first + lane) / COLUMNS, at = first + lane - row * COLUMNS;
        int x = left / 2 + at, y = top / 2 + row;
        if (row >= ROWS / 2 || x >= args.width / 2 || y >= args.height / 2)
            continue;
        [[unroll]] for (int k = -NEXT_RADIUS; k <= NEXT_RADIUS; k++)
            line[RADIUS + k] = halved[row * PITCH + 2 * at + RADIUS + k];
        const int NEXT = min(SCALE + 1, VIF_SCALES - 1);
        uint encode = convolve(NEXT, RADIUS, 16);
        uint reference = convolve(NEXT, RADIUS, 0) - (encode << 16);
        metric_u16_out(metric_at(metric_bound(VIF_NEXT_ENCODE), 2 * x, y)).value =
            uint16_t((encode + 32768u) >> 16);
        if (metric_is_first_encode())
            metric_u16_out(metric_at(metric_bound(VIF_NEXT_REFERENCE), 2 * x, y)).value =
                uint16_t((reference + 32768u) >> 16);
    }
}

uint load_pair(plane reference, plane encode, int x, int y)
{
    y = metric_mirror(y, args.height);
    return metric_sample(reference, x, y, WIDE != 0) + (metric_sample(encode, x, y, WIDE != 0) << 16);
}

void main()
{
    int lane = int(gl_LocalInvocationIndex), row = lane % ROWS, run_start = lane / ROWS * RUN;
    int left = int(gl_WorkGroupID.x) * TILE_X, first_row = int(gl_WorkGroupID.y) * TILE_Y;
    int x = metric_mirror(left + lane - RADIUS, args.width);
    plane reference = metric_bound(VIF_REFERENCE), encode = metric_bound(VIF_ENCODE);

    [[unroll]] for (int i = 0; i < ROWS + 2 * RADIUS; i++)
        column[i] = load_pair(reference, encode, x, first_row + i - RADIUS);
    plane table = metric_bound(VIF_LOG_TABLE);
    for (int i = 4 * lane; i < VIF_STEP_WORDS; i += 4 * THREADS) {
        uvec4 words = metric_u32x4(metric_at(table, 4 * i, 0)).value;
        [[unroll]] for (int k = 0; k < 4; k++)
            log_steps[i + k] = words[k];
    }
    metric_sums_begin();

    [[dont_unroll]] for (int top = first_row; top < min(first_row + TILE_Y, args.height); top += ROWS) {
        filter_down(lane);
        barrier();
        // The next rows arrive while these are being worked on.
        [[unroll]] for (int i = 0; i < ROWS + 2 * RADIUS; i++)
            column[i] = i < 2 * RADIUS ? column[min(i + ROWS, ROWS + 2 * RADIUS - 1)]
                                       : load_pair(reference, encode, x, top + ROWS + i - RADIUS);
        if (SCALE + 1 < VIF_SCALES)
            write_next_scale(lane, left, top);
        filter_across(row * PITCH + min(run_start, TILE_X - RUN));
        barrier();

        int inside = top + row < args.height ? min(args.width - left, TILE_X) - run_start : 0;
        if (MAP != 0)
            run_terms = metric_at(metric_bound(VIF_TERMS), 4 * (left + run_start), top + row);
        uint pending = 0u;
        [[unroll]] for (int i = 0; i < RUN; i++)
            pending |= add_sample(i, i < inside) ? 0u : 1u << i;
        add_slow_samples(pending);
    }

    bool first = metric_is_first_encode();
    metric_sums_add(VIF_FLAT_COUNT, uint64_t(first ? flat_count : 0u));
    metric_sums_add(VIF_DENOMINATOR, uint64_t(first ? denominator : 0u));
    metric_sums_add(VIF_FLAT_VARIANCE, flat_variance);
    [[unroll]] for (int v = 0; v < VARIANTS; v++)
        metric_sums_add(VIF_NUMERATOR + v, uint64_t(numerators[v]));
    metric_sums_end(0, VIF_NUMERATOR + VARIANTS);
}
