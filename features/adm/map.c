// ADM's map: ADM2's formula on each block. At each level and band it takes the cube root of the sum
// of cubes, of what is kept and of the reference, and adds the noise to both.
#include "adm/adm.h"

#include <math.h>

extern const struct metric_shader metric_adm_map_shader;

// In units of 2^-10: a level has a quarter of the positions of the one before, which the cube root
// makes 4^(-1/3).
static const int level_weights[ADM_LEVELS] = {1024, 645, 406, 256};
// The fraction bits of a level's stored sizes.
static const int size_bits[ADM_LEVELS] = {12, 10, 8, 7};

enum {
    // The cube root of the default noise weight, 1/32, with the fraction bits of level 0's roots.
    NOISE = 41285
};

SPECIALISED void store_sizes(int level, const uint32_t weights[2],
                             const struct adm_terms *const rows[3], adm_row reference[], int count,
                             uint32_t *const out[ADM_BANDS])
{
    adm_row thresholds;
    for (int x = 1; x <= count; x++)
        thresholds[x] = adm_threshold(rows, x);
    for (int band = 0; band < ADM_BANDS; band++) {
        const int32_t *signals = rows[1]->signals[band], *own = reference[band];
        const uint32_t weight = weights[band / 2], shift = ADM_SIZE_SHIFT(level, band);
        uint32_t *restrict words = out[band];
        for (int x = 1; x <= count; x++) {
            const uint32_t kept =
                (uint32_t)adm_excess(level, band, signals[x], thresholds[x]) >> shift;
            const uint32_t whole = (uint32_t)adm_signal(level, weight, own[x]) >> shift;
            words[x - 1] = kept | MIN(whole, UINT16_MAX) << 16;
        }
    }
}

void metric_adm_store_sizes(const struct adm_level *level, const struct adm_terms *const rows[3],
                            adm_row reference[], int count, uint32_t *const out[ADM_BANDS])
{
    if (level->index)
        store_sizes(1, level->weights[0].fixed, rows, reference, count, out);
    else
        store_sizes(0, level->weights[0].fixed, rows, reference, count, out);
}

// Rounded down, for values below 2^63. The C library's last digit does not matter.
static int64_t cube_root(uint64_t value)
{
    const uint64_t root = (uint64_t)(cbrt((double)value) + 0.5);
    return (int64_t)(root - (root * root * root > value));
}

static map_cell block_roots(const struct map_step *step, const struct metric_plane samples[2],
                            map_span across, map_span down)
{
    const uint64_t area = (uint64_t)map_area(across, down);
    map_cell roots = {0};
    for (int band = 0; band < ADM_BANDS; band++) {
        uint64_t kept = 0, whole = 0;
        for (int y = down.first; y < down.end; y++) {
            const uint32_t *row = plane_row(samples, ADM_BANDS * y + band);
            for (int x = across.first; x < across.end; x++) {
                const uint64_t low = row[x] & UINT16_MAX, high = row[x] >> 16;
                kept += low * low * low;
                whole += high * high * high;
            }
        }
        roots.numerator += cube_root(kept / area << ADM_CUBE_BITS) * step->args.weight;
        roots.denominator += cube_root(whole / area << ADM_CUBE_BITS) * step->args.weight;
    }
    return roots;
}

static void gather_roots(const void *step, const struct metric_job *job)
{
    map_gather(step, job, block_roots);
}

void metric_adm_declare_map(metric_plan *plan, struct adm *adm, const char *name)
{
    int64_t noise = 0;
    for (int s = 0; s < ADM_LEVELS; s++)
        noise += (int64_t)ADM_BANDS * NOISE * level_weights[s];
    metric_map_begin(plan, &adm->map, 0, name, (map_cell){noise, noise});
    for (int s = 0; s < ADM_LEVELS; s++) {
        const struct adm_level *level = &adm->levels[s];
        struct map_layer layer =
            map_layer_of(level->sizes, level->args.width, level->args.height, 2 << s);
        layer.weight = level_weights[s] << (size_bits[0] - size_bits[s]);
        layer.shader = &metric_adm_map_shader;
        layer.run = gather_roots;
        metric_map_add_layer(plan, &adm->map, &layer);
    }
    metric_map_end(plan, &adm->map);
}
