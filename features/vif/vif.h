#ifndef FEATURES_VIF_H
#define FEATURES_VIF_H

#include "common/kernel.h"
#include "map/map.h"
#include "vif/layout.h"

#include <stdalign.h>

// A tile's working set stays in a core's L2 cache. The pitch has room for the borders, and for
// the surplus of a whole number of vectors.
enum {
    VIF_TILE_WIDTH = 320,
    VIF_TILE_HEIGHT = 32,
    VIF_PITCH = VIF_TILE_WIDTH + 32,
    VIF_PADDED_HEIGHT = VIF_TILE_HEIGHT + 2 * VIF_MAX_RADIUS,
    VIF_FILTERED_WORDS = VIF_TILE_HEIGHT / 2 * VIF_PITCH,
    VIF_SUM_COUNT = VIF_NUMERATOR + METRIC_MAX_VARIANTS,
    // The CPU's logarithm rises at most once in 8 mantissas, so an entry serves 8.
    VIF_LOG_ENTRIES = 4096,
};

// This keeps the gain's divisor above 0. It is 1e-10, in the variances' units of 2^-16.
#define VIF_EPSILON 0x1.b7cdfd9d7bdbbp-18

static const uint32_t vif_taps[VIF_SCALES][VIF_MAX_RADIUS + 1] = VIF_TAPS;

typedef uint16_t vif_row[VIF_PITCH];

struct vif_scale {
    int index, width, height, depth;
    int variant_count;
    double limits[METRIC_MAX_VARIANTS];
    const uint16_t *logs;
    const struct vif_dsp *dsp;
};

struct vif_tile {
    // Row and column 0 lie one radius outside the tile.
    alignas(64) vif_row reference[VIF_PADDED_HEIGHT];
    vif_row encode[VIF_PADDED_HEIGHT];
    // These are the reference's, kept for all encodes, in whatever order the kernels like.
    uint32_t means[VIF_TILE_HEIGHT][VIF_TILE_WIDTH];
    int32_t variances[VIF_TILE_HEIGHT][VIF_TILE_WIDTH];
    uint16_t filtered[5 * VIF_FILTERED_WORDS]; // The kernels use this as they like.
    int left, top, width, height;
    uint64_t sums[VIF_SUM_COUNT];
};

struct vif_dsp {
    // Copies the tile's samples and their border.
    void (*load)(const struct vif_scale *scale, const struct vif_tile *tile,
                 const struct metric_plane *picture, vif_row *rows);
    // Sets the means, the variances and the reference's sums.
    void (*measure_reference)(const struct vif_scale *scale, struct vif_tile *tile);
    // Sets the other sums, and writes the tile's terms for the map unless `terms` is NULL.
    void (*measure_encode)(const struct vif_scale *scale, struct vif_tile *tile,
                           const struct metric_plane *terms);
    // Writes the tile's part of the next scale. It may fill rows up to a multiple of 32 bytes.
    void (*halve)(const struct vif_scale *scale, struct vif_tile *tile, vif_row *picture,
                  const struct metric_plane *next);
    // For tests: the kernels' own form of vif_log(). NULL in plain C. `count` is a multiple of 16.
    void (*take_logarithms)(const uint32_t *values, size_t count, uint32_t *logs);
};

DECLARE_DSP(vif_dsp, metric_vif_dsp);

uint32_t metric_vif_tile_count(const struct vif_scale *scale);
void metric_vif_run(const void *args, const struct metric_job *job);

void metric_vif_declare_map(metric_plan *plan, struct map *map, const char *name,
                            const metric_buffer terms[VIF_SCALES]);

// Returns 2048 log2 of a mantissa from 2^15 to 2^16 - 1, as libvmaf rounds it.
uint32_t metric_vif_mantissa_log(uint32_t mantissa);
// `logs` needs a spare entry at its end.
void metric_vif_fill_log_tables(uint16_t *logs, uint32_t *lines);
vif_limit metric_vif_describe_limit(double limit);

// Returns 2048 log2 of a value of 2^15 or more.
static inline uint32_t vif_log(const uint16_t *logs, uint32_t value)
{
    const uint32_t top = 31 - (uint32_t)__builtin_clz(value), mantissa = value >> (top - 15);
    return ((logs[mantissa >> 3 & (VIF_LOG_ENTRIES - 1)] + (mantissa & 7)) >> 3) + 2048 * top;
}

// Defines the gain terms. Throughout VIF, a is the reference's variance, b the encode's, and c
// their covariance. Here they must have a >= VIF_NOISE, b > 0 and c > 0.
static inline void vif_gain(int32_t a, int32_t b, int32_t c, double limit, uint32_t *noise,
                            uint32_t *signal)
{
    const double gain = c / (a + VIF_EPSILON), rest = b - gain * c, limited = MIN(gain, limit);
    const double energy = limited * limited * a;
    *noise = rest > 0 ? (uint32_t)rest : 0;
    // Only samples beyond the bit depth reach the cap, which keeps the logarithm's argument valid.
    *signal = (uint32_t)MIN(energy, (double)(INT32_MAX - VIF_NOISE));
}

#endif
