// Computes SpEED's scores from its reduced planes.
#include "speed/speed.h"

#include <math.h>

// log2(2 pi e)
#define GAUSSIAN_ENTROPY 0x1.06073a671183dp+2

// What one plane's model says of each of its blocks.
struct model {
    float eigenvalues[SPEED_ORDER];
    float *variances;
};

static size_t plane_floats(const speed_args *args)
{
    return (size_t)args->width * (size_t)args->height + SPEED_SPARE;
}

// The reduced plane, its detail, a row, and the variances of both sides.
size_t metric_speed_finish_memory(const speed_args *args)
{
    return 5 * plane_floats(args) * sizeof(float);
}

// False if the plane is singular.
static bool fit_model(const struct speed *speed, const uint64_t *sums, float *memory,
                      struct model *model)
{
    const size_t size = plane_floats(&speed->args);
    float *reduced = memory, *detail = memory + size, *row = memory + 2 * size;
    speed_matrix covariance;
    memcpy(reduced, sums, (size - SPEED_SPARE) * sizeof *reduced);
    speed->algebra->remove_mean(speed, reduced, row, detail);
    speed->algebra->covariance(&speed->args, detail, covariance);
    metric_speed_eigenvalues(covariance, model->eigenvalues);
    for (int k = 0; k < SPEED_ORDER; k++) {
        if (model->eigenvalues[k] < SPEED_EPSILON)
            return false;
    }
    return speed->algebra->block_variances(&speed->args, detail, covariance, model->variances);
}

static float entropy(const struct model *model, int block, float noise)
{
    float sum = 0;
    for (int k = 0; k < SPEED_ORDER; k++)
        sum =
            (float)(sum + (log2((double)(model->eigenvalues[k] * model->variances[block] + noise)) +
                           GAUSSIAN_ENTROPY));
    return sum;
}

// Sets the reference's weight, then the encode's.
static void find_weights(int mode, float ours, float theirs, double weights[2])
{
    const double own = 1 + ours, other = 1 + theirs, average = 1 + (double)(ours + theirs) / 2;
    const double encodes[] = {other,
                              own,
                              other,
                              average,
                              average,
                              1 + (0.75 * ours + 0.25 * theirs),
                              1 + (0.25 * ours + 0.75 * theirs)};
    weights[0] = mode == 2 ? other : mode == 3 ? average : own;
    weights[1] = encodes[mode];
}

// Returns the notices. A singular pair scores 0.
static uint32_t score_pair(const struct speed *speed, const double *options, int mode,
                           const struct metric_window *window, int plane, float *score)
{
    const size_t size = plane_floats(&speed->args);
    float *memory = window->memory;
    struct model ours = {.variances = memory + 3 * size}, theirs = {.variances = memory + 4 * size};
    *score = 0;
    if (!fit_model(speed, window->reference[0] + speed->first_sums[plane][METRIC_REFERENCE], memory,
                   &ours) ||
        !fit_model(speed, window->encode[0] + speed->first_sums[plane][METRIC_ENCODE], memory,
                   &theirs))
        return 1 << SPEED_NOTICE_SINGULAR;

    const float noise = (float)options[SPEED_OPTION_NOISE],
                raised = (1 + (float)options[SPEED_OPTION_FLOOR]) * noise;
    const float least = (float)(SPEED_ORDER * (log2((double)raised) + GAUSSIAN_ENTROPY));
    const int blocks = speed_block_count(&speed->args);
    float sum = 0;
    for (int block = 0; block < blocks; block++) {
        const float first = entropy(&ours, block, noise), second = entropy(&theirs, block, noise);
        if (first < least && second < least)
            continue;
        double weights[2];
        find_weights(mode, ours.variances[block], theirs.variances[block], weights);
        sum += fabsf((float)(first * log2(weights[0])) - (float)(second * log2(weights[1])));
    }
    *score = sum / (float)blocks;
    return isnan(*score) ? 1 << SPEED_NOTICE_NOT_A_NUMBER : 0;
}

uint32_t metric_speed_finish_chroma(const void *state, const struct metric_request *request,
                                    const struct metric_window *window, double *scores)
{
    const double *options = request->options, cap = options[SPEED_OPTION_MAX];
    float values[3];
    uint32_t notices[2];
    for (int plane = 0; plane < 2; plane++)
        notices[plane] = score_pair(state, options, (int)options[SPEED_OPTION_LAST], window, plane,
                                    &values[plane]);
    // A singular plane's 0 does not halve the other's score.
    const bool one_singular = (notices[0] ^ notices[1]) & 1 << SPEED_NOTICE_SINGULAR;
    values[2] = (values[0] + values[1]) / (one_singular ? 1.0F : 2.0F);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        scores[i] = values[i] < cap ? values[i] : cap;
    return notices[0] | notices[1];
}

uint32_t metric_speed_finish_temporal(const void *state, const struct metric_request *request,
                                      const struct metric_window *window, double *scores)
{
    float score = 0;
    const uint32_t notices =
        window->index ? score_pair(state, request->options, 0, window, 0, &score) : 0;
    scores[0] = score;
    return notices;
}
