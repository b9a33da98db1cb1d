// One scale of VIF, and the planes of the next. C twin: metric_vif_run() with metric_vif_dsp_c.
//
// A workgroup walks down a strip, ROWS rows at a time. Each invocation filters one column out of
// registers into shared memory; after a barrier each filters a run of one row. That is done for the
// reference, whose means and variances stay in registers, and then for each encode of the group.
// A shape's THREADS is a power of two up to VIF_SEGMENTS. Its ROWS is 2 or 4, and divides TILE_X.
// Two rows repeat more arithmetic, but need fewer registers. A shape's last number is ROWS, or 0 for
// GPUs with very few: that takes two rows, and keeps no column from one step to the next.
//
// Range: the metrics page gives the bounds. A workgroup's totals fit 32 bits, since their terms are
// below 2^16, and each copy takes fewer than 2^16 of them.
#version 450
#include "common/ladder.glsl"
#include "metric/reduce.glsl"
#include "vif/gain.glsl"

//! shape 256 240 92 4
//! shape 256 240 72 2
//! shape 128 120 36 4
//! shape 128 120 12 4
//! shape 128 120 12 2
//! shape 128 112 36 0
//! shape 32 16 32 2 software
//! constant INPUT 0 1 2 3 4
//! constant VARIANTS 1 2
//! constant FRACTIONAL 0 1
//! constant MAP 0 1
//! constant LADDER 0 1
layout(constant_id = METRIC_ID_SHAPE_EXTRA) const int EXTRA = 2;
const bool FEW_REGISTERS = EXTRA == 0;
const int ROWS = FEW_REGISTERS ? 2 : EXTRA;
// This is the scale, plus 1 if its samples have 16 bits. Only scale 0 can have 8.
layout(constant_id = METRIC_ID_PASS + 0) const int INPUT = 0;
layout(constant_id = METRIC_ID_PASS + 1) const int VARIANTS = 1;
layout(constant_id = METRIC_ID_PASS + 2) const int FRACTIONAL = 0;
layout(constant_id = METRIC_ID_PASS + 3) const int MAP = 0;
// This is 1 if there are several encodes.
layout(constant_id = METRIC_ID_PASS + 4) const int LADDER = 0;
METRIC_ARGUMENTS(vif_args)

const int WIDE = INPUT > 0 ? 1 : 0, SCALE = INPUT - WIDE;
const int NEXT = SCALE + 1 < VIF_SCALES ? SCALE + 1 : SCALE;
const int RADIUS = VIF_RADIUS(SCALE), SPAN = ROWS + 2 * RADIUS, RUN = ROWS;
#include "vif/filter.glsl"

// Registers have no room to keep the columns of several encodes, nor two long ones of 16-bit samples.
// The encode's column is then loaded anew for each step.
const bool RELOADS = LADDER != 0 || INPUT == 1 || FEW_REGISTERS;
// A strip is narrower than the tile if the shape leaves too few lanes for this scale's margins.
const int STRIP = TILE_X < THREADS - 2 * RADIUS ? TILE_X : THREADS - 2 * RADIUS;
// With this padding the lanes of the second stage hit different banks.
const int PITCH = THREADS + 32 / ROWS;

// HALVES has the next scale's rows, packed as upper | lower << 16. Lanes beyond the strip read past
// the end of their row, so it must come last.
const int MEANS = 0, SQUARES = ROWS * PITCH, PRODUCTS = 2 * ROWS * PITCH, HALVES = 3 * ROWS * PITCH;
shared uint filtered[HALVES + THREADS];
shared uint log_lines[VIF_SEGMENTS];

// An encode has a total for each sum, and one for the flat variance's bits above the 16th. Each total
// has several copies, so that fewer lanes wait for each other.
const int FLAT_HIGH = VIF_NUMERATOR + VARIANTS, TOTALS = FLAT_HIGH + 1, COPIES = 4;
const int TOTAL_WORDS = (LADDER != 0 ? LADDER_MAX_GROUP : 1) * TOTALS * COPIES;
shared uint totals[TOTAL_WORDS];

// Taking the columns' means from the squares and products, and adding these, leaves them below 2^31.
const uint SQUARE_BIAS = (1u << 30) + (1u << 20), PRODUCT_BIAS = (1u << 31) - (1u << 20);

const int REFERENCE = 0, ENCODE = 1;
// Each side has this lane's column, the rows that it needs next, and the means of the column and the run.
uint columns[2][SPAN], ahead[2][ROWS], column_means[2][ROWS], means[2][RUN];
int reference_variances[RUN], encode_variances[RUN], covariances[RUN];

uint flat_count = 0u, denominator = 0u, numerators[METRIC_MAX_VARIANTS] = {0u, 0u};
uint64_t flat_variance = 0ul;
uint64_t run_terms; // This is the address of the run's terms for the map.

uint depth()
{
    return WIDE == 0 ? 8u : SCALE > 0 ? 16u : args.depth;
}

// Converts a sample to the form in which a column holds it: 8-bit samples are floats.
uint hold(uint value)
{
    return WIDE != 0 ? value : floatBitsToUint(float(value));
}

void load_column(int side, plane picture, int x, int top)
{
    if (top >= RADIUS && top + ROWS + RADIUS <= args.height) {
        [[unroll]] for (int i = 0; i < SPAN; i++)
            columns[side][i] = hold(metric_sample(picture, x, top + i - RADIUS, WIDE != 0));
    } else {
        [[unroll]] for (int i = 0; i < SPAN; i++)
            columns[side][i] = hold(metric_sample(picture, x, metric_mirror(top + i - RADIUS, args.height), WIDE != 0));
    }
}

void load_ahead(int side, plane picture, int x, int top)
{
    [[unroll]] for (int r = 0; r < ROWS; r++) {
        int y = top + RADIUS + r;
        ahead[side][r] = metric_sample(picture, x, max(min(y, 2 * args.height - 2 - y), 0), WIDE != 0);
    }
}

// Prepares a column for slide().
void start_column(int side, plane picture, int x, int top)
{
    load_column(side, picture, x, top - ROWS);
    load_ahead(side, picture, x, top);
}

// Moves a column down to `top`. The next rows arrive while these are being worked on.
void slide(int side, plane picture, int x, int top)
{
    [[unroll]] for (int i = 0; i < 2 * RADIUS; i++)
        columns[side][i] = columns[side][i + ROWS];
    [[unroll]] for (int r = 0; r < ROWS; r++)
        columns[side][2 * RADIUS + r] = hold(ahead[side][r]);
    load_ahead(side, picture, x, top + ROWS);
}

uint mean_down(int scale, int row)
{
    if (WIDE == 0)
        return convolve_floats(scale, row + RADIUS, 128.0) >> 8;
    return convolve(scale, row + RADIUS, 0, 1u << depth() >> 1) >> depth();
}

void multiply(int first, int second)
{
    [[unroll]] for (int i = 0; i < SPAN; i++) {
        uint x = columns[first][i], y = columns[second][i];
        line[i] = WIDE != 0 ? x * y : multiply_floats(x, y);
    }
}

uint product_down(int row, uint bias)
{
    if (WIDE == 0)
        return convolve_float_products(row + RADIUS, bias);
    return convolve_long(row + RADIUS, 2u * depth() - 16u) + bias;
}

void filter_down(int side, int lane)
{
    [[unroll]] for (int i = 0; i < SPAN; i++)
        line[i] = columns[side][i];
    [[unroll]] for (int r = 0; r < ROWS; r++) {
        column_means[side][r] = mean_down(SCALE, r);
        filtered[MEANS + r * PITCH + lane] = column_means[side][r];
    }
    if (NEXT > SCALE)
        filtered[HALVES + lane] = mean_down(NEXT, 0) + (ROWS > 2 ? mean_down(NEXT, ROWS - 2) << 16 : 0u);
    multiply(side, side);
    [[unroll]] for (int r = 0; r < ROWS; r++)
        filtered[SQUARES + r * PITCH + lane] = product_down(r, SQUARE_BIAS) - (column_means[side][r] << 16);
}

// The products of 16-bit samples span too much for a bias to bring them below 2^31.
void filter_products_down(int lane)
{
    multiply(REFERENCE, ENCODE);
    [[unroll]] for (int r = 0; r < ROWS; r++) {
        uint both = column_means[REFERENCE][r] + column_means[ENCODE][r];
        filtered[PRODUCTS + r * PITCH + lane] =
            WIDE != 0 ? product_down(r, 0u) : product_down(r, PRODUCT_BIAS) - (both << 15);
    }
}

void load_run(int start)
{
    [[unroll]] for (int i = 0; i < SPAN; i++)
        line[i] = filtered[start + i];
}

void filter_across(int side, int start, out int variances[RUN])
{
    load_run(MEANS + start);
    [[unroll]] for (int i = 0; i < RUN; i++)
        means[side][i] = convolve(SCALE, i + RADIUS, 0, 0u);
    load_run(SQUARES + start);
    [[unroll]] for (int i = 0; i < RUN; i++) {
        uint mean = means[side][i], square = uint(convolve_folded(i + RADIUS) >> 16) + mean - SQUARE_BIAS;
        variances[i] = int(square - metric_high_rounded(mean, mean));
    }
}

void filter_products_across(int start)
{
    load_run(PRODUCTS + start);
    [[unroll]] for (int i = 0; i < RUN; i++) {
        uint x = means[REFERENCE][i], y = means[ENCODE][i], product = metric_high_rounded(x, y);
        if (WIDE != 0)
            covariances[i] = int(convolve_long(i + RADIUS, 16u) - product);
        else
            covariances[i] = int(uint(convolve_folded(i + RADIUS) >> 15) + x + y - 2u * (PRODUCT_BIAS + product)) >> 1;
    }
}

// Returns 2048 log2 of a value of 2^15 or more.
uint logarithm(uint value)
{
    uint top = uint(findMSB(value)), mantissa = value >> (top - 15u);
    uint word = log_lines[mantissa / VIF_SEGMENT_LENGTH % VIF_SEGMENTS];
    return VIF_LOG_FRACTION(word, mantissa) + (top << 11);
}

// This is 0 for a variance of 0.
uint denominator_term(int variance)
{
    return logarithm(uint(variance) + VIF_NOISE) - VIF_LOG_NOISE;
}

void store_terms(int i, uint numerator, uint denominator)
{
    metric_u32_out(run_terms + uint64_t(4 * i)).value = numerator | denominator << 16;
}

// Sets a sample's numerators, and returns false if they need the slow path. A covariance of 256 or
// less leaves no signal, so a sample that does not count is given that.
bool find_terms(int reference_variance, int encode_variance, int any_covariance, out uint terms[METRIC_MAX_VARIANTS])
{
    uint variance = uint(max(reference_variance, VIF_NOISE));
    uint covariance = reference_variance >= VIF_NOISE && encode_variance > 0 ? uint(max(any_covariance, 256)) : 256u;
    uint signal;
    bool exact = vif_gain_fast(variance, covariance, signal);
    uint noise = uint(max(encode_variance + (VIF_NOISE - 1) - int(signal), VIF_NOISE)), floor_log = logarithm(noise);
    [[unroll]] for (int v = 0; v < VARIANTS; v++) {
        uint limited = signal;
        if (FRACTIONAL == 0)
            limited = min(signal, args.limits[v].square * min(variance, args.limits[v].largest));
        else if (!vif_limit_fractional(variance, covariance, args.limits[v].rough,
                                       args.limits[v].square_bits, limited))
            exact = false;
        terms[v] = logarithm(noise + limited) - floor_log;
    }
    return exact;
}

// Replaces the terms of the run's `pending` samples with the slow path's.
void correct_terms(uint pending)
{
    [[dont_unroll]] for (; pending != 0u; pending &= pending - 1u) {
        // Selecting, instead of indexing, keeps the arrays in registers.
        ivec3 moments = ivec3(reference_variances[0], encode_variances[0], covariances[0]);
        [[unroll]] for (int i = 1; i < RUN; i++)
            moments = i == findLSB(pending) ? ivec3(reference_variances[i], encode_variances[i], covariances[i])
                                            : moments;
        uint added[METRIC_MAX_VARIANTS];
        find_terms(moments.x, moments.y, moments.z, added);
        soft gain = vif_gain_slow(moments.x, moments.z);
        uint noise = vif_noise_slow(moments.y, moments.z, gain) + VIF_NOISE;
        [[unroll]] for (int v = 0; v < VARIANTS; v++) {
            uint signal = vif_signal_slow(moments.x, gain, args.limits[v].bits);
            uint term = logarithm(noise + signal) - logarithm(noise);
            numerators[v] += term - added[v];
            if (MAP != 0 && v == 0)
                store_terms(findLSB(pending), term, denominator_term(moments.x));
        }
    }
}

void write_next_scale(plane next, int lane, int left, int top)
{
    const int REACH = VIF_RADIUS(NEXT);
    int x = (left >> 1) + lane, y = top >> 1;
    if (NEXT == SCALE || lane >= STRIP / 2 || x >= args.width >> 1)
        return;
    [[unroll]] for (int i = 0; i <= 2 * REACH; i++)
        line[i] = filtered[HALVES + 2 * lane + RADIUS - REACH + i];
    uint lower = convolve(NEXT, REACH, 16, 32768u);
    uint upper = convolve(NEXT, REACH, 0, 0x80008000u) - (lower << 16);
    if (y < args.height >> 1)
        metric_u16_out(metric_at(next, 2 * x, y)).value = uint16_t(upper >> 16);
    if (ROWS > 2 && y + 1 < args.height >> 1)
        metric_u16_out(metric_at(next, 2 * x, y + 1)).value = uint16_t(lower >> 16);
}

// Only the run's first `inside` samples count. The others get a variance of 0.
void measure_reference(int start, int inside)
{
    filter_across(REFERENCE, start, reference_variances);
    flat_count += uint(inside);
    [[unroll]] for (int i = 0; i < RUN; i++) {
        reference_variances[i] = i < inside ? reference_variances[i] : 0;
        denominator += denominator_term(reference_variances[i] >= VIF_NOISE ? reference_variances[i] : 0);
        flat_count -= reference_variances[i] >= VIF_NOISE ? 1u : 0u;
    }
}

void measure_encode(int start, int inside)
{
    filter_across(ENCODE, start, encode_variances);
    filter_products_across(start);
    uint pending = 0u;
    [[unroll]] for (int i = 0; i < RUN; i++) {
        bool is_flat = i < inside && reference_variances[i] < VIF_NOISE;
        flat_variance += uint64_t(is_flat ? uint(max(encode_variances[i], 0)) : 0u);
        uint terms[METRIC_MAX_VARIANTS];
        pending |= find_terms(reference_variances[i], encode_variances[i], covariances[i], terms) ? 0u : 1u << i;
        [[unroll]] for (int v = 0; v < VARIANTS; v++)
            numerators[v] += terms[v];
        if (MAP != 0 && is_flat)
            store_terms(i, uint(max(VIF_FLAT_TERM - max(encode_variances[i], 0) / VIF_FLAT_STEP, 0)), VIF_FLAT_TERM);
        if (MAP != 0 && reference_variances[i] >= VIF_NOISE)
            store_terms(i, terms[0], denominator_term(reference_variances[i]));
    }
    correct_terms(pending);
}

void add_total(int encode, int total, uint value)
{
    atomicAdd(totals[(encode * TOTALS + total) * COPIES + gl_LocalInvocationIndex % COPIES], value);
}

// Empties this lane's sums into an encode's totals.
void add_totals(int encode)
{
    add_total(encode, VIF_FLAT_VARIANCE, uint(flat_variance) & 0xffffu);
    add_total(encode, FLAT_HIGH, uint(flat_variance >> 16));
    flat_variance = 0ul;
    [[unroll]] for (int v = 0; v < VARIANTS; v++) {
        add_total(encode, VIF_NUMERATOR + v, numerators[v]);
        numerators[v] = 0u;
    }
}

void add_sums(ladder_group group, int lane)
{
    if (LADDER == 0)
        add_totals(0);
    if (group.is_first) {
        add_total(0, VIF_FLAT_COUNT, flat_count);
        add_total(0, VIF_DENOMINATOR, denominator);
    }
    barrier();
    [[dont_unroll]] for (uint at = lane; at < group.count * TOTALS; at += THREADS) {
        uint64_t sum = 0ul;
        [[unroll]] for (int i = 0; i < COPIES; i++)
            sum += uint64_t(totals[at * COPIES + i]);
        bool is_high = at % TOTALS == FLAT_HIGH;
        metric_sum_add_at(LADDER_SLOT(group, at / TOTALS).sums, is_high ? VIF_FLAT_VARIANCE : at % TOTALS,
                          is_high ? sum << 16 : sum);
    }
}

void walk_strip(ladder_group group, int lane, int left)
{
    // NVIDIA's compiler loads a run as vectors only if it sees that its start is a multiple of RUN.
    int row = lane & ROWS - 1, run_start = lane / ROWS * RUN, start = row * PITCH + run_start;
    int x = metric_mirror(left + lane - RADIUS, args.width);
    int run_length = clamp(min(args.width - left, STRIP) - run_start, 0, RUN);
    ivec2 rows = ROWS * ladder_share(group, (args.height + ROWS - 1) / ROWS);
    plane reference = metric_bound(VIF_REFERENCE), next_reference = metric_bound(VIF_NEXT_REFERENCE);
    plane encode = metric_bound(VIF_ENCODE), next_encode = metric_bound(VIF_NEXT_ENCODE);
    if (!FEW_REGISTERS)
        start_column(REFERENCE, reference, x, rows.x);
    if (!RELOADS)
        start_column(ENCODE, encode, x, rows.x);

    [[dont_unroll]] for (int top = rows.x; top < rows.y; top += ROWS) {
        int inside = top + row < args.height ? run_length : 0;
        // Either way gives the same sums. Each case has the one for which NVIDIA needs fewer registers.
        bool measures = !RELOADS || inside > 0;
        if (FEW_REGISTERS)
            load_column(REFERENCE, reference, x, top);
        else
            slide(REFERENCE, reference, x, top);
        barrier();
        filter_down(REFERENCE, lane);
        barrier();
        if (group.is_first)
            write_next_scale(next_reference, lane, left, top);
        if (measures)
            measure_reference(start, inside);

        [[dont_unroll]] for (int e = 0; e < group.count; e++) {
            if (RELOADS)
                load_column(ENCODE, LADDER != 0 ? ladder_bound(group, e, VIF_ENCODE) : encode, x, top);
            else
                slide(ENCODE, encode, x, top);
            barrier();
            filter_down(ENCODE, lane);
            if (FEW_REGISTERS)
                load_column(REFERENCE, reference, x, top);
            filter_products_down(lane);
            barrier();
            write_next_scale(LADDER != 0 ? ladder_bound(group, e, VIF_NEXT_ENCODE) : next_encode, lane, left, top);
            if (MAP != 0)
                run_terms = metric_at(ladder_bound(group, e, VIF_TERMS), 4 * (left + run_start), top + row);
            if (measures)
                measure_encode(start, inside);
            if (LADDER != 0)
                add_totals(e);
        }
    }
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    ladder_group group = LADDER != 0 ? ladder_find_group(args.encodes) : ladder_single_pair();
    plane table = metric_bound(VIF_LOG_TABLE);
    [[unroll]] for (int i = 0; i < VIF_SEGMENTS; i += THREADS)
        log_lines[i + lane] = metric_word(table, 4 * (i + lane), 0);
    for (int i = lane; i < TOTAL_WORDS; i += THREADS)
        totals[i] = 0u;
    barrier();

    int left = int(gl_WorkGroupID.x) * STRIP;
    do {
        walk_strip(group, lane, left);
        left += int(gl_NumWorkGroups.x) * STRIP;
    } while (STRIP < TILE_X && left < args.width);
    add_sums(group, lane);
}
