// Compares one channel in one tile, for every instruction set. Rows are blurred across as they
// arrive, and kept until each group of rows has been blurred down.
#include "common/lanes.h"
#include "ssimulacra2/ssimulacra2.h"

#include "ssimulacra2/formula.h"

enum {
    GROUP = SSIMULACRA2_GROUP,
    WINDOW = GROUP + 2 * SSIMULACRA2_RADIUS, // A group's blurs read this many rows.
    MARGIN = 16,                             // This covers the radius in whole vectors.
    ROW = SSIMULACRA2_TILE_WIDTH + 3 * MARGIN
};

// The planes that are blurred.
enum {
    ORIGINAL,
    DISTORTED,
    ENERGY,
    DIFFERENCE,
    PLANES
};

// Each row starts MARGIN samples left of the tile.
struct row {
    float samples[PLANES][ROW], blurred[PLANES][ROW];
};

struct tile {
    ssimulacra2_args args;
    const struct metric_job *job;
    int left, right;
    struct lane_sum sums[SSIMULACRA2_ERRORS][SSIMULACRA2_ERROR_SUMS];
};

SPECIALISED vfloat load_channel(const struct metric_plane *cones, int height, int channel, int x,
                                int y)
{
    return channel_of(channel, load_floats((const float *)plane_row(cones, y) + x),
                      load_floats((const float *)plane_row(cones, height + y) + x),
                      load_floats((const float *)plane_row(cones, 2 * height + y) + x));
}

// Samples outside the picture are zero.
static void load_samples(const struct tile *tile, struct row *row, int y)
{
    const ssimulacra2_args args = tile->args;
    const struct metric_plane reference = tile->job->planes[SSIMULACRA2_REFERENCE];
    const struct metric_plane encode = tile->job->planes[SSIMULACRA2_ENCODE];
    const int left = tile->left, reach = MAX(LANES, SSIMULACRA2_RADIUS), end = tile->right + reach;
    for (int x = left - reach; x < end; x += LANES) {
        vfloat ours = splat(0.0F), theirs = ours;
        if (x >= 0 && x < args.width && y >= 0 && y < args.height) {
            const vmask inside = lane_positions(x) < args.width;
            ours = choose(inside, load_channel(&reference, args.height, args.channel, x, y), ours);
            theirs = choose(inside, load_channel(&encode, args.height, args.channel, x, y), theirs);
        }
        const int i = MARGIN + x - left;
        store_floats(&row->samples[ORIGINAL][i], ours);
        store_floats(&row->samples[DISTORTED][i], theirs);
        store_floats(&row->samples[ENERGY][i], energy_of(ours, theirs));
        store_floats(&row->samples[DIFFERENCE][i], squared_difference(ours, theirs));
    }
}

static void blur_across(struct row *row, int count)
{
    for (int p = 0; p < PLANES; p++) {
#define AT(offset) load_floats(&row->samples[p][i + (offset)])
        for (int i = MARGIN; i < MARGIN + count; i += LANES)
            store_floats(&row->blurred[p][i], SSIMULACRA2_BLUR(AT));
#undef AT
    }
}

// Finds the errors in the group of rows in the middle of the window.
SPECIALISED void find_errors(const struct row *const window[WINDOW], int i, errors found[GROUP])
{
    vfloat means[PLANES][GROUP];
    for (int p = 0; p < PLANES; p++) {
        vfloat column[WINDOW];
        for (int r = 0; r < WINDOW; r++)
            column[r] = load_floats(&window[r]->blurred[p][i]);
#define AT(offset) column[SSIMULACRA2_RADIUS + r + (offset)]
        for (int r = 0; r < GROUP; r++)
            means[p][r] = SSIMULACRA2_BLUR(AT);
#undef AT
    }
    for (int r = 0; r < GROUP; r++) {
        const struct row *row = window[SSIMULACRA2_RADIUS + r];
        found[r] = errors_of(load_floats(&row->samples[ORIGINAL][i]),
                             load_floats(&row->samples[DISTORTED][i]), means[ORIGINAL][r],
                             means[DISTORTED][r], means[ENERGY][r], means[DIFFERENCE][r]);
    }
}

SPECIALISED void add_terms(struct tile *tile, int error, const vfloat group[GROUP])
{
    struct lane_sum *sums = tile->sums[error];
    if (tile->args.norms >> error & 1)
        lane_sum_add(&sums[0], first_norm_term(group[0], group[1], group[2], group[3]));
    if (tile->args.norms >> (SSIMULACRA2_ERRORS + error) & 1) {
        const digits term = fourth_norm_term(group[0], group[1], group[2], group[3]);
        lane_sum_add(&sums[1], term.high);
        lane_sum_add(&sums[2], term.middle);
        lane_sum_add(&sums[3], term.low);
    }
}

static void compare_group(struct tile *tile, const struct row *const window[WINDOW], int top)
{
    const ssimulacra2_args args = tile->args;
    const vfloat zero = splat(0.0F);
    for (int x = tile->left; x < tile->right; x += LANES) {
        errors found[GROUP];
        find_errors(window, MARGIN + x - tile->left, found);
        vfloat groups[SSIMULACRA2_ERRORS][GROUP];
        for (int r = 0; r < GROUP; r++) {
            const vmask inside = lane_positions(x) < (top + r < args.height ? args.width : 0);
            groups[0][r] = choose(inside, found[r].structure, zero);
            groups[1][r] = choose(inside, found[r].added_edges, zero);
            groups[2][r] = choose(inside, found[r].lost_edges, zero);
        }
        for (int error = 0; error < SSIMULACRA2_ERRORS; error++)
            add_terms(tile, error, groups[error]);
        for (int r = 0; args.map_use && r < MIN(GROUP, args.height - top); r++) {
            float *to = (float *)plane_row(&tile->job->planes[SSIMULACRA2_MAP], top + r) + x;
            const vfloat before = args.map_use == SSIMULACRA2_ADDS_TO_MAP ? load_floats(to) : zero;
            store_floats(to, add_to_map(before, found[r], args));
        }
    }
}

static void compare_tile(const void *context, const struct metric_job *job)
{
    const ssimulacra2_args *args = context;
    const int columns = divide_up(args->width, SSIMULACRA2_TILE_WIDTH);
    const int left = (int)job->item % columns * SSIMULACRA2_TILE_WIDTH;
    const int top = (int)job->item / columns * SSIMULACRA2_TILE_HEIGHT;
    struct tile tile = {.args = *args,
                        .job = job,
                        .left = left,
                        .right = MIN(left + SSIMULACRA2_TILE_WIDTH, args->width)};
    struct row *ring = job->local;
    int loaded = 0; // This counts rows from SSIMULACRA2_RADIUS above the tile.
    for (int y = 0; y < MIN(SSIMULACRA2_TILE_HEIGHT, args->height - top); y += GROUP) {
        for (; loaded < y + WINDOW; loaded++) {
            load_samples(&tile, &ring[loaded % WINDOW], top - SSIMULACRA2_RADIUS + loaded);
            blur_across(&ring[loaded % WINDOW], tile.right - left);
        }
        const struct row *window[WINDOW];
        for (int r = 0; r < WINDOW; r++)
            window[r] = &ring[(y + r) % WINDOW];
        compare_group(&tile, window, top + y);
    }
    for (uint32_t error = 0; error < SSIMULACRA2_ERRORS; error++) {
        for (uint32_t s = 0; s < SSIMULACRA2_ERROR_SUMS; s++)
            metric_sum_add(job, error * SSIMULACRA2_ERROR_SUMS + s,
                           lane_sum_total(&tile.sums[error][s]));
    }
}

const struct ssimulacra2_dsp DSP_NAME(metric_ssimulacra2_dsp) = {compare_tile,
                                                                 WINDOW * sizeof(struct row)};
