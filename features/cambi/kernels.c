// CAMBI on the CPU. The loops over rows are plain enough for the compiler to put on vectors.
#include "cambi/cambi.h"

#include <stdalign.h>

// Rows of a kernel's own memory. Each has a margin on both sides.
static uint16_t *local_row(const struct metric_job *job, int width, int index)
{
    return (uint16_t *)job->local + (size_t)index * (size_t)(width + CAMBI_ROW_MARGIN) +
           CAMBI_ROW_MARGIN / 2;
}

// ---- Preparation ----

// Rings of two rows, a ring of a mask's height, and single rows.
enum {
    LEVEL_ROWS = 0,
    SMOOTH_ROWS = 2,
    FLAT_ROWS = 4,
    MASK_ROWS = 2 * CAMBI_MASK_RADIUS + 1
};
enum {
    COLUMN_COUNTS = FLAT_ROWS + MASK_ROWS,
    KEY_ROW
};

// Row y at the working size and 10 bits, with its last sample repeated.
static void load_levels(const cambi_prepare_args *args, const struct metric_job *job, int y,
                        uint16_t *restrict out)
{
    const uint32_t *positions = job->planes[CAMBI_TABLE].data;
    const void *row =
        plane_row(&job->planes[CAMBI_IN], (int)positions[args->width + MIN(y, args->height - 1)]);
    const size_t width = (size_t)args->width;
    const int depth = args->depth;
    if (args->width == args->picture_width)
        load_row(out, row, depth > 8, args->width, 0, args->width, mirror);
    for (size_t x = 0; args->width != args->picture_width && x < width; x++)
        out[x] = (uint16_t)row_sample(row, (int)positions[x], depth > 8);
    const uint16_t peak = (uint16_t)((1 << depth) - 1),
                   factor = (uint16_t)(1 << MAX(10 - depth, 0));
    for (size_t x = 0; depth <= 10 && x < width; x++)
        out[x] = (uint16_t)(MIN(out[x], peak) * factor);
    for (size_t x = 0; depth > 10 && x < width; x++)
        out[x] = (uint16_t)((MIN(out[x], peak) >> (depth - 11)) + 1) >> 1;
    out[width] = out[width - 1];
}

// Row y without its dither, with its last sample repeated. Rows must come in order.
static void load_smooth(const cambi_prepare_args *args, const struct metric_job *job, int y,
                        bool first, uint16_t *restrict out)
{
    if (!args->dithered) {
        load_levels(args, job, y, out);
        return;
    }
    uint16_t *here = local_row(job, args->width, LEVEL_ROWS + y % 2),
             *below = local_row(job, args->width, LEVEL_ROWS + (y + 1) % 2);
    if (first)
        load_levels(args, job, y, here);
    load_levels(args, job, y + 1, below);
    for (size_t x = 0; x < (size_t)args->width; x++)
        out[x] = (uint16_t)(here[x] + here[x + 1] + below[x] + below[x + 1]) >> 2;
    out[args->width] = out[args->width - 1];
}

static void keep_columns(uint16_t *restrict out, const uint16_t *restrict in, size_t count,
                         bool halving)
{
    if (!halving)
        memcpy(out, in, count * sizeof *out);
    for (size_t x = 0; halving && x < count; x++)
        out[x] = in[2 * x];
}

// Adds the mask's bit to a row that already holds its levels.
static void mark_texture(const cambi_prepare_args *args, const struct metric_job *job,
                         uint16_t *restrict keys)
{
    const uint16_t *restrict counts =
        local_row(job, args->width, COLUMN_COUNTS) - CAMBI_MASK_RADIUS;
    uint16_t *restrict marks = local_row(job, args->width, KEY_ROW);
    const int16_t threshold = (int16_t)args->threshold;
    for (size_t x = 0; x < (size_t)args->width; x++) {
        int16_t count = 0;
        for (size_t k = 0; k < MASK_ROWS; k++)
            count = (int16_t)(count + counts[x + k]);
        marks[x] = count > threshold ? 0 : CAMBI_TEXTURED;
    }
    for (size_t x = 0; !args->halving && x < (size_t)args->width; x++)
        keys[x] |= marks[x];
    for (size_t x = 0; args->halving && x < (size_t)(args->width + 1) / 2; x++)
        keys[x] |= marks[2 * x];
}

// Puts the flat samples of a row, or none, in the place of the row that leaves the mask.
static void slide_mask(const uint16_t *restrict here, const uint16_t *restrict below, bool inside,
                       size_t width, uint16_t *restrict flat, uint16_t *restrict counts)
{
    const uint16_t one = inside;
    for (size_t x = 0; x < width; x++) {
        const uint16_t is_flat = (uint16_t)((here[x] == here[x + 1]) & (here[x] == below[x]) & one);
        counts[x] = (uint16_t)(counts[x] + is_flat - flat[x]);
        flat[x] = is_flat;
    }
}

// The strip's share of the whole picture, since resampling may skip a bad sample.
static uint64_t count_oversized(const cambi_prepare_args *args, const struct metric_job *job)
{
    const int strip = (int)job->item, strips = MAX(divide_up(args->height, CAMBI_STRIP_ROWS), 1);
    const uint16_t peak = (uint16_t)((1 << args->depth) - 1);
    uint64_t total = 0;
    for (int y = args->picture_height * strip / strips;
         y < args->picture_height * (strip + 1) / strips; y++) {
        const uint16_t *row = plane_row(&job->planes[CAMBI_IN], y);
        uint16_t count = 0;
        for (size_t x = 0; x < (size_t)args->picture_width; x++)
            count = (uint16_t)(count + (row[x] > peak));
        total += count;
    }
    return total;
}

static void prepare(const void *context, const struct metric_job *job)
{
    const cambi_prepare_args *args = context;
    const int width = args->width, top = (int)job->item * CAMBI_STRIP_ROWS,
              first = MAX(top - CAMBI_MASK_RADIUS, 0);
    const int bottom = MIN(top + CAMBI_STRIP_ROWS, args->height), halving = args->halving;
    memset(local_row(job, width, FLAT_ROWS) - CAMBI_ROW_MARGIN / 2, 0,
           (MASK_ROWS + 1) * (size_t)(width + CAMBI_ROW_MARGIN) * sizeof(uint16_t));
    load_smooth(args, job, first, true, local_row(job, width, SMOOTH_ROWS + first % 2));
    for (int y = first; y < bottom + CAMBI_MASK_RADIUS; y++) {
        uint16_t *here = local_row(job, width, SMOOTH_ROWS + y % 2),
                 *below = local_row(job, width, SMOOTH_ROWS + (y + 1) % 2);
        load_smooth(args, job, y + 1, false, below);
        if (y >= top && y < bottom && !(y & halving))
            keep_columns(plane_row(&job->planes[CAMBI_OUT], y >> halving), here,
                         (size_t)(width + halving) >> halving, halving);
        slide_mask(here, below, y < args->height, (size_t)width,
                   local_row(job, width, FLAT_ROWS + y % MASK_ROWS),
                   local_row(job, width, COLUMN_COUNTS));
        const int centre = y - CAMBI_MASK_RADIUS;
        if (centre >= top && !(centre & halving))
            mark_texture(args, job, plane_row(&job->planes[CAMBI_OUT], centre >> halving));
    }
    if (args->depth % 8)
        metric_sum_add(job, 0, count_oversized(args, job));
}

// ---- The mode filter ----

// The level that occurs twice, or else the least.
static inline int16_t mode(int16_t a, int16_t b, int16_t c)
{
    const int16_t least = (int16_t)MIN(b, c);
    return (int16_t)(((a == b) | (a == c)) ? a : b == c ? b : MIN(a, least));
}

static void filter_across(const cambi_scale_args *args, const struct metric_job *job, int y,
                          uint16_t *restrict keys, int16_t *restrict out)
{
    const size_t width = (size_t)args->width;
    keep_columns(
        keys, plane_row(&job->planes[CAMBI_IN], MIN(MAX(y, 0), args->height - 1) << args->halving),
        width, args->halving);
    // A repeated edge sample is its own mode, which leaves the first and last column as they are.
    keys[-1] = keys[0];
    keys[width] = keys[width - 1];
    const uint16_t *restrict left = keys - 1;
    for (size_t x = 0; x < width; x++)
        out[x] =
            mode((int16_t)(left[x] & ~CAMBI_TEXTURED), (int16_t)(left[x + 1] & ~CAMBI_TEXTURED),
                 (int16_t)(left[x + 2] & ~CAMBI_TEXTURED));
}

static void filter_down(const int16_t *restrict above, const int16_t *restrict here,
                        const int16_t *restrict below, const uint16_t *restrict keys, size_t width,
                        uint16_t *restrict out)
{
    for (size_t x = 0; x < width; x++)
        out[x] = (uint16_t)((keys[x] & CAMBI_TEXTURED) | mode(above[x], here[x], below[x]));
}

static void filter_mode(const void *context, const struct metric_job *job)
{
    const cambi_scale_args *args = context;
    const int top = (int)job->item * CAMBI_STRIP_ROWS,
              bottom = MIN(top + CAMBI_STRIP_ROWS, args->height);
    uint16_t *keys[3];
    int16_t *across[3];
    for (int i = 0; i < 3; i++) {
        keys[i] = local_row(job, args->width, i);
        across[i] = (int16_t *)local_row(job, args->width, 3 + i);
    }
    for (int y = top - 2; y < bottom; y++) {
        const int above = (y + 2) % 3, here = (y + 3) % 3, below = (y + 4) % 3;
        filter_across(args, job, y + 1, keys[below], across[below]);
        if (y < top)
            continue;
        uint16_t *out = plane_row(&job->planes[CAMBI_OUT], y);
        if (y == 0 || y == args->height - 1)
            memcpy(out, keys[here], (size_t)args->width * sizeof *out);
        else
            filter_down(across[above], across[here], across[below], keys[here], (size_t)args->width,
                        out);
    }
}

// ---- Window counts ----

// For each level that occurs, a tile keeps the count of every column's window. A sample that
// enters adds 1 to a stretch of its level's counts, in whole blocks.
enum {
    BLOCK = 16,
    RADIUS_ROOM = CAMBI_MAX_WINDOW - 1,
    COUNT_PITCH = CAMBI_TILE_WIDTH + 2 * RADIUS_ROOM + 2 * BLOCK
};
enum {
    SPAN = RADIUS_ROOM + 2 * BLOCK,
    LIST_SPARE = 8,
    REACH = CAMBI_TILE_WIDTH + 2 * RADIUS_ROOM // the most columns that a tile's windows cover
};
typedef int16_t block __attribute__((vector_size(BLOCK * sizeof(int16_t))));

struct counts {
    alignas(64) int16_t rows[1 + CAMBI_LEVELS][COUNT_PITCH]; // row 0 stays zero, for absent levels
    int16_t stretches[BLOCK][SPAN];                          // ones, from each offset in a block
    uint16_t row_of[CAMBI_LEVELS + 2 * CAMBI_MAX_STEP];      // by level + CAMBI_MAX_STEP
    uint16_t outside[REACH];                                 // stands for a row outside the plane
    uint16_t used;
    int left, right, radius;
    int lowest, highest; // of the levels that any value depends on
};
_Static_assert(sizeof(struct counts) <= CAMBI_COUNT_LOCAL_SIZE, "the counts must fit");

static inline void visit(struct counts *counts, uint16_t key, int x, bool enters)
{
    if (key < counts->lowest || key > counts->highest)
        return;
    uint16_t *row = &counts->row_of[key + CAMBI_MAX_STEP];
    if (!*row) {
        *row = ++counts->used;
        memset(counts->rows[*row], 0, sizeof counts->rows[0]);
    }
    const size_t start = (size_t)(x - counts->radius - counts->left) + RADIUS_ROOM,
                 offset = start % BLOCK;
    int16_t *to = &counts->rows[*row][start - offset];
    for (size_t i = 0; i <= offset + 2 * (size_t)counts->radius; i += BLOCK) {
        block sum, ones;
        memcpy(&sum, to + i, sizeof sum);
        memcpy(&ones, &counts->stretches[offset][i], sizeof ones);
        sum = enters ? sum + ones : sum - ones;
        memcpy(to + i, &sum, sizeof sum);
    }
}

// Most of a row needs no work. So a loop on vectors marks the columns that do, with bytes of 0 or
// 1, and this lists them, skipping eight at a time. Both arrays need room for LIST_SPARE more.
static inline size_t list_marked(uint8_t *marks, size_t count, uint16_t *columns)
{
    size_t length = 0;
    memset(marks + count, 0, LIST_SPARE);
    for (size_t x = 0; x < count; x += 8) {
        uint64_t eight;
        memcpy(&eight, marks + x, sizeof eight);
        if (!eight)
            continue;
        for (size_t i = x; i < x + 8; i++) {
            columns[length] = (uint16_t)i;
            length += marks[i];
        }
    }
    return length;
}

// The levels from `first` on; none if `count` is 0.
struct levels {
    uint16_t first, count;
};

static inline struct levels levels_between(int first, int last)
{
    first = MAX(first, 0);
    return (struct levels){(uint16_t)first, (uint16_t)MAX(last + 1 - first, 0)};
}

static inline bool is_among(uint16_t key, struct levels levels)
{
    return (uint16_t)(key - levels.first) < levels.count;
}

// Whether the keys differ and either is among the levels. It has no branch, so loops use vectors.
static inline bool is_change_among(uint16_t from, uint16_t to, struct levels levels)
{
    const bool leaves = is_among(from, levels), enters = is_among(to, levels);
    return (from != to) & (leaves | enters);
}

// Either row is NULL outside the plane. Most samples are textured, or equal the one that leaves.
static void slide(struct counts *counts, const uint16_t *entering, const uint16_t *leaving,
                  int width)
{
    const int first = MAX(counts->left - counts->radius, 0);
    const size_t count = (size_t)(MIN(counts->right + counts->radius, width) - first);
    const uint16_t *in = entering ? entering + first : counts->outside;
    const uint16_t *out = leaving ? leaving + first : counts->outside;
    const struct levels counted = levels_between(counts->lowest, counts->highest);
    uint8_t marks[REACH + LIST_SPARE];
    uint16_t columns[REACH + LIST_SPARE];
    for (size_t i = 0; i < count; i++)
        marks[i] = is_change_among(in[i], out[i], counted);
    const size_t length = list_marked(marks, count, columns);
    for (size_t i = 0; i < length; i++) {
        visit(counts, in[columns[i]], first + columns[i], true);
        visit(counts, out[columns[i]], first + columns[i], false);
    }
}

// A run of one level, from column x on. The compiler puts the loops over the run on vectors.
static void find_values(const cambi_scale_args *args, const struct counts *counts,
                        const uint32_t *table, int level, int x, size_t length,
                        float *restrict values)
{
    const uint16_t *row_of = &counts->row_of[level + CAMBI_MAX_STEP];
    const size_t at = (size_t)(x - counts->left) + RADIUS_ROOM;
    const int16_t *own = &counts->rows[row_of[0]][at];
    const float *restrict reciprocals = (const float *)&table[CAMBI_RECIPROCALS];
    for (int step = 1; step <= args->steps; step++) {
        if (!(row_of[-step] | row_of[step]) || level + step + args->steps <= args->dark ||
            level > (int)table[CAMBI_BRIGHTEST + step])
            continue;
        const int16_t *darker = &counts->rows[row_of[-step]][at],
                      *brighter = &counts->rows[row_of[step]][at];
        const float weight = (float)table[CAMBI_WEIGHTS + step];
        for (size_t i = 0; i < length; i++) {
            const int other = MAX(darker[i], brighter[i]);
            const float value = (float)(own[i] * other) * weight * reciprocals[own[i] + other];
            values[i] = MAX(values[i], value);
        }
    }
}

// Appends the row's values that are not 0 to the list. Returns whether any sample could have a
// value; only then are `values` set.
static bool find_row_values(const cambi_scale_args *args, const struct counts *counts,
                            const uint32_t *table, const uint16_t *row, float *values,
                            uint32_t *list)
{
    const struct levels valued =
        levels_between(args->dark - 2 * args->steps + 1, (int)table[CAMBI_BRIGHTEST + args->steps]);
    const uint16_t *keys = row + counts->left;
    const size_t width = (size_t)(counts->right - counts->left);
    // The starts and the ends of the runs that can have values.
    uint8_t marks[CAMBI_TILE_WIDTH + LIST_SPARE];
    uint16_t edges[CAMBI_TILE_WIDTH + LIST_SPARE];
    marks[0] = is_among(keys[0], valued);
    for (size_t x = 1; x < width; x++)
        marks[x] = is_change_among(keys[x - 1], keys[x], valued);
    const size_t edge_count = list_marked(marks, width, edges);
    if (!edge_count)
        return false;
    edges[edge_count] = (uint16_t)width;
    memset(values, 0, CAMBI_TILE_WIDTH * sizeof *values);
    uint32_t length = list[0];
    for (size_t i = 0; i < edge_count; i++) {
        const size_t start = edges[i], end = edges[i + 1];
        if (!is_among(keys[start], valued))
            continue;
        find_values(args, counts, table, keys[start], counts->left + (int)start, end - start,
                    &values[start]);
        for (size_t x = start; x < end; x++) {
            list[1 + length] = float_bits(values[x]);
            length += float_bits(values[x]) != 0;
        }
    }
    list[0] = length;
    return true;
}

static void start_counts(struct counts *counts, const cambi_scale_args *args, const uint32_t *table,
                         int left)
{
    counts->left = left;
    counts->right = MIN(left + CAMBI_TILE_WIDTH, args->width);
    counts->radius = args->radius;
    counts->lowest = args->dark - 3 * args->steps + 1;
    counts->highest =
        MIN((int)table[CAMBI_BRIGHTEST + args->steps] + args->steps, CAMBI_LEVELS - 1);
    counts->used = 0;
    memset(counts->rows[0], 0, sizeof counts->rows[0]);
    memset(counts->row_of, 0, sizeof counts->row_of);
    for (int i = 0; i < REACH; i++)
        counts->outside[i] = CAMBI_TEXTURED;
    for (int offset = 0; offset < BLOCK; offset++) {
        for (int i = 0; i < SPAN; i++)
            counts->stretches[offset][i] = i >= offset && i <= offset + 2 * args->radius;
    }
}

// NULL stands for zeros.
static void keep_values(float *out, const float *values, size_t count)
{
    if (values)
        memcpy(out, values, count * sizeof *out);
    else
        memset(out, 0, count * sizeof *out);
}

static void count(const void *context, const struct metric_job *job)
{
    const cambi_scale_args *args = context;
    const struct metric_plane *keys = &job->planes[CAMBI_IN];
    const uint32_t *table = job->planes[CAMBI_TABLE].data;
    const int across = divide_up(args->width, CAMBI_TILE_WIDTH), radius = args->radius;
    const int top = (int)job->item / across * CAMBI_TILE_HEIGHT,
              bottom = MIN(top + CAMBI_TILE_HEIGHT, args->height);
    struct counts *counts = job->local;
    start_counts(counts, args, table, (int)job->item % across * CAMBI_TILE_WIDTH);
    const size_t width = (size_t)(counts->right - counts->left);
    uint32_t *list = plane_row(&job->planes[CAMBI_OUT], (int)job->item);
    list[0] = 0;
    for (int y = top - 2 * radius; y < bottom; y++) {
        const int entering = y + radius, leaving = y - radius - 1;
        slide(counts, entering >= 0 && entering < args->height ? plane_row(keys, entering) : NULL,
              y > top && leaving >= 0 ? plane_row(keys, leaving) : NULL, args->width);
        float values[CAMBI_TILE_WIDTH];
        if (y < top)
            continue;
        const bool any = find_row_values(args, counts, table, plane_row(keys, y), values, list);
        if (job->planes[CAMBI_VALUES].data)
            keep_values((float *)plane_row(&job->planes[CAMBI_VALUES], y) + counts->left,
                        any ? values : NULL, width);
        if (any && args->has_map)
            memcpy(&job->sums[CAMBI_MAP + (size_t)y * (size_t)((args->width + 1) / 2) +
                              (size_t)counts->left / 2],
                   values, width * sizeof values[0]);
    }
}

// ---- Selection ----

static void select_digit(const void *context, const struct metric_job *job)
{
    const struct cambi_round *round = context;
    const uint32_t *list = plane_row(&job->planes[CAMBI_IN], (int)job->item);
    const int shift = (CAMBI_DIGITS - 1 - round->digit) * CAMBI_DIGIT_BITS;
    uint64_t wanted = (uint64_t)round->scale->args.pooled, total = 0;
    const int prefix = list[0] ? metric_cambi_narrow(job->sums, round->digit, &wanted) : -1;
    // Equal values come in runs, so alternate ones go to different counters.
    uint32_t bins[2][CAMBI_BINS] = {{0}};
    for (uint32_t i = 1; prefix >= 0 && i <= list[0]; i++) {
        const int digits = (int)(list[i] - CAMBI_RANK_BIAS) >> shift;
        bins[i % 2][digits % CAMBI_BINS] += digits >> CAMBI_DIGIT_BITS == prefix;
    }
    for (size_t i = 1; shift == 0 && i <= list[0]; i++) {
        const uint32_t rank = list[i] - CAMBI_RANK_BIAS;
        total += (int)(rank >> CAMBI_DIGIT_BITS) > prefix ? cambi_fixed_value(rank) : 0;
    }
    for (uint32_t bin = 0; prefix >= 0 && bin < CAMBI_BINS; bin++) {
        if (bins[0][bin] + bins[1][bin])
            metric_sum_add(job, (uint32_t)round->digit * CAMBI_BINS + bin,
                           bins[0][bin] + bins[1][bin]);
    }
    metric_sum_add(job, CAMBI_TOTAL, total);
}

const struct cambi_dsp DSP_NAME(metric_cambi_dsp) = {prepare, filter_mode, count, select_digit};
