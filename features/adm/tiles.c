// Runs one tile of one level, row by row, with any instruction set. Index 0 of a row is the
// position to the left of the tile.
#include "adm/adm.h"

struct local {
    alignas(64) adm_row reference[ADM_TILE_HEIGHT + 2][ADM_BANDS + 1]; // kept for all encodes
    adm_row encode[ADM_BANDS + 1];
    union adm_input inputs[4];            // a ring
    struct adm_terms terms[3][ADM_PARTS]; // a ring
};

const size_t metric_adm_local_size = sizeof(struct local);

// Each pair is a start and an end.
struct tile {
    const struct adm_level *level;
    const struct metric_job *job;
    struct local *local;
    int left, right, top, bottom;
    int first_row, end_row; // with the neighbours
    int window_left, window_right, window_top, window_bottom;
};

static int tiles_across(const struct adm_level *level)
{
    return divide_up(level->args.region.width, ADM_TILE_WIDTH);
}

uint32_t metric_adm_tile_count(const struct adm_level *level)
{
    return (uint32_t)(tiles_across(level) * divide_up(level->args.region.height, ADM_TILE_HEIGHT));
}

// The wavelet's border rule: it repeats the last sample, but not the first.
static int border(int i, int size)
{
    i = abs(i);
    return MAX(MIN(i, 2 * size - 1 - i), 0);
}

static void load_values(int32_t *to, const int32_t *row, int width, int left, int count)
{
    const int first = MAX(-left, 0), end = MIN(width - left, count);
    memcpy(to + first, row + left + first, (size_t)(end - first) * sizeof *to);
    for (int i = 0; i < first; i++)
        to[i] = row[border(left + i, width)];
    for (int i = end; i < count; i++)
        to[i] = row[border(left + i, width)];
}

static int row_length(const struct tile *tile)
{
    return tile->right - tile->left + 2;
}

// Rows must come in order, since each shares two input rows with the one before.
static void transform_row(const struct tile *tile, int side, int y, adm_row bands[ADM_BANDS + 1])
{
    const struct adm_level *level = tile->level;
    const adm_args *args = &level->args;
    const int left = 2 * tile->left - 3, count = 2 * row_length(tile) + 2;
    const union adm_input *rows[4];
    for (int k = 0; k < 4; k++) {
        union adm_input *input = &tile->local->inputs[(2 * y + k) % 4];
        const void *source = plane_row(&tile->job->planes[ADM_REFERENCE + side],
                                       border(2 * y - 1 + k, args->input_height));
        rows[k] = input;
        if (k < 2 && y > tile->first_row)
            continue;
        if (level->index)
            load_values(input->values, source, args->input_width, left, count);
        else
            load_row(input->samples, source, args->depth > 8, args->input_width, left, count,
                     border);
    }
    level->dsp->transform(level, rows, row_length(tile), bands);
    if (level->index + 1 < ADM_LEVELS && y >= tile->top && y < tile->bottom) {
        int32_t *next = plane_row(&tile->job->planes[ADM_NEXT_REFERENCE + side], y);
        memcpy(next + tile->left, &bands[ADM_BANDS][1],
               (size_t)(tile->right - tile->left) * sizeof *next);
    }
}

static bool is_summed(const struct tile *tile, int y)
{
    return y >= tile->window_top && y < tile->window_bottom &&
           tile->window_left < tile->window_right;
}

static void add_row_sum(const struct tile *tile, int run, int y, uint64_t sum)
{
    const adm_area *window = &tile->level->args.window;
    metric_sum_add(tile->job, (uint32_t)(run * window->height + y - window->top), sum);
}

static void measure_reference(const struct tile *tile)
{
    const struct adm_level *level = tile->level;
    const int first = tile->window_left - tile->left + 1,
              count = tile->window_right - tile->window_left;
    for (int y = tile->first_row; y < tile->end_row; y++) {
        adm_row *bands = tile->local->reference[y - tile->first_row];
        transform_row(tile, METRIC_REFERENCE, y, bands);
        for (int band = 0; band < ADM_BANDS && is_summed(tile, y); band++)
            add_row_sum(tile, ADM_PRISTINE_SUMS + band, y,
                        level->dsp->sum_pristine(level, &bands[band][first], count));
    }
}

static void split_row(const struct tile *tile, int y)
{
    const struct adm_level *level = tile->level;
    struct adm_terms *parts = tile->local->terms[y % 3];
    const int length = row_length(tile);
    level->dsp->split(level, tile->local->reference[y - tile->first_row], tile->local->encode,
                      length, parts);
    for (int p = 0; p < 2 * level->variant_count; p++) {
        if (tile->left == 0)
            parts[p].around[0] = parts[p].around[2];
        if (tile->right == level->args.width)
            parts[p].around[length - 1] = parts[p].around[length - 2];
    }
}

static void find_neighbours(const struct tile *tile, int y, int part,
                            const struct adm_terms *rows[3])
{
    for (int k = 0; k < 3; k++)
        rows[k] = &tile->local->terms[border(y - 1 + k, tile->level->args.height) % 3][part];
}

static void map_row(const struct tile *tile, int y)
{
    const struct adm_terms *rows[3];
    uint32_t *out[ADM_BANDS];
    find_neighbours(tile, y, 0, rows);
    for (int band = 0; band < ADM_BANDS; band++)
        out[band] =
            (uint32_t *)plane_row(&tile->job->planes[ADM_SIZES], ADM_BANDS * y + band) + tile->left;
    metric_adm_store_sizes(tile->level, rows, tile->local->reference[y - tile->first_row],
                           tile->right - tile->left, out);
}

static void sum_row(const struct tile *tile, int y)
{
    const struct adm_level *level = tile->level;
    if (level->sizes && y >= tile->top)
        map_row(tile, y);
    for (int p = 0; p < 2 * level->variant_count && is_summed(tile, y); p++) {
        const struct adm_terms *rows[3];
        find_neighbours(tile, y, p, rows);
        uint64_t sums[ADM_BANDS];
        level->dsp->sum_masked(level, rows, tile->window_left - tile->left + 1,
                               tile->window_right - tile->window_left, sums);
        for (int band = 0; band < ADM_BANDS; band++)
            add_row_sum(tile, ADM_MASKED_SUMS(p) + band, y, sums[band]);
    }
}

static void measure_encode(const struct tile *tile)
{
    for (int y = tile->first_row; y < tile->end_row; y++) {
        transform_row(tile, METRIC_ENCODE, y, tile->local->encode);
        if (tile->level->sizes || is_summed(tile, y - 1) || is_summed(tile, y) ||
            is_summed(tile, y + 1))
            split_row(tile, y);
        sum_row(tile, y - 1);
    }
    if (tile->bottom == tile->level->args.height)
        sum_row(tile, tile->bottom - 1);
}

void metric_adm_run(const void *args, const struct metric_job *job)
{
    const struct adm_level *level = args;
    const adm_area *region = &level->args.region, *window = &level->args.window;
    const int across = tiles_across(level), column = (int)job->item % across;
    struct tile tile = {
        .level = level,
        .job = job,
        .local = job->local,
        .left = region->left + region->width * column / across,
        .right = region->left + region->width * (column + 1) / across,
        .top = region->top + (int)job->item / across * ADM_TILE_HEIGHT,
    };
    tile.bottom = MIN(tile.top + ADM_TILE_HEIGHT, region->top + region->height);
    tile.first_row = MAX(tile.top - 1, region->top);
    tile.end_row = MIN(tile.bottom + 1, region->top + region->height);
    tile.window_left = MAX(tile.left, window->left);
    tile.window_right = MIN(tile.right, window->left + window->width);
    tile.window_top = MAX(tile.top, window->top);
    tile.window_bottom = MIN(tile.bottom, window->top + window->height);
    if (job->encode == 0)
        measure_reference(&tile);
    measure_encode(&tile);
}
