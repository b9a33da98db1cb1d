// ADM splits the encode's wavelet bands into two parts: what is kept of the reference's detail, and
// the extra. Each part masks the other. The reference's own detail is called pristine.
#ifndef FEATURES_ADM_H
#define FEATURES_ADM_H

#include "adm/layout.h"
#include "common/adm_model.h"
#include "common/kernel.h"
#include "map/map.h"

#include <stdalign.h>

_Static_assert(ADM_LEVELS == ADM_MODEL_LEVELS, "The shaders and the scores have the same levels.");

enum {
    ADM_BANDS = 3, // H, V and D; where a row has a fourth, it is A
    ADM_PARTS = 2 * METRIC_MAX_VARIANTS,
    // A tile's rows hold its positions, a neighbour on each side, and a vector to spare.
    ADM_TILE_WIDTH = 254,
    ADM_TILE_HEIGHT = 46,
    ADM_PITCH = ADM_TILE_WIDTH + 2 + 16,
};

enum {
    ADM_OPTION_DIAGONAL_SCALE,
    ADM_OPTION_CSF_MODE,
    ADM_OPTION_SCALE,
    ADM_OPTION_DETAIL_WEIGHT,
    ADM_OPTION_GAIN_LIMIT,
    ADM_OPTION_MIN,
    ADM_OPTION_NOISE_WEIGHT,
    ADM_OPTION_VIEW_DISTANCE,
    ADM_OPTION_DISPLAY_HEIGHT,
    ADM_OPTION_SKIP_AIM,
    ADM_OPTION_SKIP_SCALE0,
    ADM_OPTION_DEBUG,
};

// The eye's sensitivity at one level: for H and V, and for D.
struct adm_weights {
    float factors[2];
    uint32_t fixed[2];
};

struct adm_level {
    adm_args args;
    int index, variant_count;
    bool fractional; // whether some gain limit is not a whole number
    double gains[METRIC_MAX_VARIANTS];
    struct adm_weights weights[METRIC_MAX_VARIANTS];
    uint32_t first_sum;
    metric_buffer sizes; // 0 without a map
    const struct adm_dsp *dsp;
};

struct adm {
    struct adm_level levels[ADM_LEVELS];
    struct map map;
};

typedef int32_t adm_row[ADM_PITCH];

// The four rows of the level's input that give one row of positions.
struct adm_source {
    const void *rows[4]; // samples at level 0, and 32-bit values above
    int left;            // the column before the first position's pair; it may be outside
    ptrdiff_t ahead;     // the bytes from the last two rows to the two that come next
};

// One part's terms along a row.
struct adm_terms {
    adm_row signals[ADM_BANDS];
    adm_row around; // what its masker adds to the neighbours' thresholds
    adm_row centre; // what it adds to its own, beyond that
};

// Functions may compute and store up to two vectors more than `count` positions.
struct adm_dsp {
    void (*transform)(const struct adm_level *level, const struct adm_source *source, int count,
                      adm_row bands[ADM_BANDS + 1]);
    void (*sum_pristine)(const struct adm_level *level, adm_row bands[], int first, int count,
                         uint64_t sums[ADM_BANDS]);
    void (*split)(const struct adm_level *level, adm_row reference[], adm_row encode[], int count,
                  struct adm_terms parts[ADM_PARTS]);
    // `rows` are one part's terms above, on and below the row; `first` is at least 1.
    void (*sum_masked)(const struct adm_level *level, const struct adm_terms *const rows[3],
                       int first, int count, uint64_t sums[ADM_BANDS]);
};

DECLARE_DSP(adm_dsp, metric_adm_dsp);

// tiles.c
extern const size_t metric_adm_local_size;
uint32_t metric_adm_tile_count(const struct adm_level *level);
void metric_adm_run(const void *args, const struct metric_job *job);

// weights.c: refuses options whose weights do not exist or do not fit.
metric_status metric_adm_find_weights(metric_plan *plan, const double *options, int level,
                                      struct adm_weights *weights);

// map.c. `rows` are the kept part's, as for sum_masked. Position 1 goes to the start of `out`.
void metric_adm_store_sizes(const struct adm_level *level, const struct adm_terms *const rows[3],
                            adm_row reference[], int count, uint32_t *const out[ADM_BANDS]);
void metric_adm_declare_map(metric_plan *plan, struct adm *adm, const char *name);

// score.c
uint32_t metric_adm_finish(const void *state, const struct metric_request *request,
                           const struct metric_window *window, double *scores);

// plain.c: the definitions of the steps that depend on floating-point rounding.
bool metric_adm_aligned(int32_t x_h, int32_t x_v, int32_t y_h, int32_t y_v);
int32_t metric_adm_limit(int32_t kept, int32_t y, double gain);

// Returns the part of a band that is summed.
static inline adm_area adm_window(int width, int height)
{
    const int left = adm_margin(width), top = adm_margin(height);
    return (adm_area){left, top, width - 2 * left, height - 2 * top};
}

// The wavelet's border rule: it repeats the last sample, but not the first.
static inline int adm_border(int i, int size)
{
    i = abs(i);
    return MAX(MIN(i, 2 * size - 1 - i), 0);
}

// A part's size, weighted for the eye's sensitivity.
static inline int32_t adm_signal(int level, int64_t weight, int32_t part)
{
    return (int32_t)llabs(level ? (int32_t)round_shift(weight * part, 28) : weight * part);
}

static inline int32_t adm_threshold(const struct adm_terms *const rows[3], int x)
{
    int32_t threshold = rows[1]->centre[x];
    for (int k = 0; k < 3; k++)
        threshold += rows[k]->around[x - 1] + rows[k]->around[x] + rows[k]->around[x + 1];
    return threshold;
}

// What the masking leaves of a signal.
static inline int32_t adm_excess(int level, int band, int32_t signal, int32_t threshold)
{
    const int32_t above = signal - threshold * (1 << ADM_THRESHOLD_SHIFT(level, band));
    return MAX(above, 0);
}

// The smallest k with 2^k >= n.
static inline int adm_log2_up(int n)
{
    return n > 1 ? 32 - __builtin_clz((unsigned)n - 1) : 0;
}

#endif
