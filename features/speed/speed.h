// SpEED's result moves by whole VMAF points if its float arithmetic is done in any other order or
// precision. Vectors may span independent sums, but never the terms of one. An estimate may replace
// a sum of doubles only where a bound on its error shows that it rounds to the same float.
#ifndef FEATURES_SPEED_H
#define FEATURES_SPEED_H

#include "common/kernel.h"
#include "common/prefilter.h"
#include "speed/layout.h"

enum {
    SPEED_PATCH = 5,
    SPEED_ORDER = SPEED_PATCH * SPEED_PATCH,
    SPEED_PITCH = 32, // of a matrix's rows, whose ends are zero
    SPEED_MAX_TAPS = GAUSSIAN_MAX_TAPS,
    SPEED_MAX_PLANES = 4, // One frame's score needs this many.
    SPEED_STRIP_ROWS = 17,
    SPEED_SPARE = 16, // floats after an array, for whole vectors
};

// Below it, an eigenvalue or a pivot makes a plane singular.
#define SPEED_EPSILON 1e-6
// This is log2(2 pi e).
#define SPEED_GAUSSIAN_ENTROPY 0x1.06073a671183dp+2

// The last option is the mode for chroma, and the choice of subtrahend for temporal.
enum {
    SPEED_OPTION_KERNEL_SCALE,
    SPEED_OPTION_MAX,
    SPEED_OPTION_FLOOR,
    SPEED_OPTION_PRESCALE,
    SPEED_OPTION_METHOD,
    SPEED_OPTION_NOISE,
    SPEED_OPTION_LAST,
};

enum {
    SPEED_NOTICE_SINGULAR,
    SPEED_NOTICE_NOT_A_NUMBER
};

typedef float speed_matrix[SPEED_ORDER][SPEED_PITCH];

struct speed {
    speed_args args;
    int picture_width;
    bool wide, difference;
    bool normalises; // divides by the sum of the prescaler's weights
    bool estimates;  // Plain C makes no estimates, so that it remains the definition.
    struct gaussian local_mean;
    uint32_t first_sums[2][2]; // by plane and side
    const struct speed_reducer *reducer;
    const struct speed_algebra *algebra;
};

// Both are written once, and compiled for every instruction set.
struct speed_reducer {
    void (*reduce)(const void *args, const struct metric_job *job); // takes the struct speed
};

// covariance.c and entropy.c. `memory` has speed_covariance_bytes().
typedef void speed_covariance(const struct speed *speed, const float *detail, double *memory,
                              speed_matrix covariance);
typedef void speed_entropies(const struct speed *speed, const float *eigenvalues,
                             const float *variances, float noise, float *entropies);
speed_covariance DSP_NAME(metric_speed_covariance);
speed_entropies DSP_NAME(metric_speed_entropies);

// `detail` is the reduced plane less its local mean.
struct speed_algebra {
    void (*remove_mean)(const struct speed *speed, const float *reduced, float *row, float *detail);
    speed_covariance *covariance;
    // False if a pivot is too small.
    bool (*block_variances)(const speed_args *args, const float *detail, speed_matrix covariance,
                            float *variances);
    speed_entropies *entropies;
};

DECLARE_DSP(speed_reducer, metric_speed_reducer);
DECLARE_DSP(speed_algebra, metric_speed_algebra);

// geometry.c
void metric_speed_fill_axis(const struct prescale_axis *axis, int taps, uint32_t *table);

// eigenvalues.c: for up to SPEED_MAX_PLANES matrices, in the order in which the iteration leaves
// them.
void metric_speed_eigenvalues(speed_matrix covariances[], int count, float values[][SPEED_ORDER]);

// score.c
size_t metric_speed_finish_memory(const speed_args *args);
uint32_t metric_speed_finish_chroma(const void *state, const struct metric_request *request,
                                    const struct metric_window *window, double *scores);
uint32_t metric_speed_finish_temporal(const void *state, const struct metric_request *request,
                                      const struct metric_window *window, double *scores);

static inline int speed_block_count(const speed_args *args)
{
    return (args->width / SPEED_PATCH) * (args->height / SPEED_PATCH);
}

// Patches start wherever they fit within the whole blocks.
static inline int speed_positions(int size)
{
    return size / SPEED_PATCH * SPEED_PATCH - (SPEED_PATCH - 1);
}

// A row of doubles takes whole vectors.
static inline size_t speed_double_pitch(const speed_args *args)
{
    return (size_t)divide_up(args->width, 8) * 8;
}

// There is a row for each of ten sums, and the plane has a spare row before and after it.
static inline size_t speed_covariance_bytes(const speed_args *args)
{
    return (12 + (size_t)args->height) * speed_double_pitch(args) * sizeof(double);
}

#endif
