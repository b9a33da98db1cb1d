#include "scorer/self_test.h"

#include "os/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SCORED_FRAMES = 2,
    MAX_FRAMES = METRIC_MAX_REACH + SCORED_FRAMES
};

metric_status metric_compare_sums(const struct plan *plan, const uint64_t *gpu, const uint64_t *cpu,
                                  metric_error *error)
{
    for (uint32_t e = 0; e < plan->encodes; e++, gpu += plan->sum_count, cpu += plan->sum_count) {
        for (const struct plan_group *g = plan->groups; g < plan->groups + plan->group_count; g++) {
            for (uint32_t i = g->first_sum; g->on_gpu && i < g->first_sum + g->sum_count; i++) {
                if (gpu[i] == cpu[i])
                    continue;
                char name[SUM_NAME_CAPACITY];
                metric_plan_name_sum(plan, i, name, sizeof name);
                return FAIL(error, METRIC_ERR_MISMATCH,
                            "\"%s\" is %" PRIu64 " on the GPU, but %" PRIu64 " on the CPU", name,
                            gpu[i], cpu[i]);
            }
        }
    }
    return METRIC_OK;
}

static uint32_t scramble(uint32_t x, uint32_t y, uint32_t seed)
{
    uint32_t bits = x * 0x9e3779b1U ^ y * 0x85ebca77U ^ seed * 0xc2b2ae3dU;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return bits ^ bits >> 16;
}

// A patchwork of what sends features down different branches, with 16 bits. The patches are small
// for small pictures, and large enough for CAMBI's window in others.
static int32_t test_sample(uint32_t x, uint32_t y, uint32_t patch, uint32_t seed, bool is_encode)
{
    const int32_t noise = (int32_t)(scramble(x, y, seed) & 0xffff);
    const int32_t damage = is_encode ? (int32_t)(scramble(y, x, seed) & 0xfff) - 0x800 : 0;
    const int32_t ramp = (int32_t)(0x1400 + (x % patch * 3 + y % patch + seed) * 6 % 0x2000);
    switch ((x / patch + 2 * (y / patch)) % 6) {
    case 0: // a texture, with noise added
        return ramp + noise / 4 + damage;
    case 1: // a dark gradient, which becomes banded
        return is_encode ? ramp & ~0xff : ramp;
    case 2: // a texture that gains contrast
        return 0x8000 + (noise - 0x8000) / (is_encode ? 3 : 4);
    case 3: // the extremes
        return (noise ^ damage) & 0x100 ? 0xffff : 0;
    case 4: // a texture that is lost
        return is_encode ? 0x7000 : noise;
    default: // flat
        return 0xc000 + damage / 8;
    }
}

// CAMBI's pooling has work for all its passes only if most of the picture is banded.
static int32_t banded_sample(uint32_t x, uint32_t y, bool is_encode)
{
    return (int32_t)(0x1400 + (x * 34 + y * 5) % 0x4000) & (is_encode ? ~0xff : ~0);
}

static void paint(const metric_picture *picture, uint32_t seed, bool is_banded, bool is_encode)
{
    const struct metric_format *format = &picture->format;
    for (uint32_t p = 0; p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        const uint32_t patch = MAX(MAX(width, height) / 8, 2);
        for (uint32_t y = 0; picture->planes[p].data && y < height; y++) {
            uint8_t *row = (uint8_t *)picture->planes[p].data + y * picture->planes[p].stride;
            for (uint32_t x = 0; x < width; x++) {
                const int32_t sample =
                    (is_banded ? banded_sample(x, y, is_encode)
                               : test_sample(x, y, patch, 3 * seed + p, is_encode)) >>
                    (16 - format->depth);
                if (format->depth > 8)
                    ((uint16_t *)row)[x] = (uint16_t)sample;
                else
                    row[x] = (uint8_t)sample;
            }
        }
    }
}

// One self-test's pictures, and the frames and sums of both executors.
struct trial {
    const struct plan *plan;
    uint32_t count;
    metric_picture_pool *pool;
    metric_picture *pictures[MAX_FRAMES][1 + METRIC_MAX_ENCODES]; // each frame owns its first two
    struct frame frames[2][MAX_FRAMES];                           // the GPU's, and the CPU's
    uint64_t *sums;
};

static metric_status prepare(struct trial *trial, metric_device *device, metric_error *error)
{
    const struct plan *plan = trial->plan;
    const size_t sum_count = (size_t)plan->encodes * plan->sum_count;
    trial->sums = calloc(2 * sum_count * trial->count + 1, sizeof *trial->sums);
    if (!trial->sums)
        return FAIL_MEMORY(error);
    TRY(metric_picture_pool_create(device, &plan->format, metric_plan_all_planes(plan),
                                   &trial->pool, error));
    for (uint32_t f = 0; f < trial->count; f++) {
        metric_picture **pictures = trial->pictures[f];
        for (int side = 0; side < 2; side++) {
            TRY(metric_picture_pool_get(trial->pool, &pictures[side], error));
            paint(pictures[side], f, f + 1 == trial->count, side);
            struct frame *frame = &trial->frames[side][f];
            *frame = (struct frame){.index = f,
                                    .use = f + SCORED_FRAMES < trial->count ? FRAME_CONTEXT
                                                                            : FRAME_SCORED,
                                    .pictures = pictures,
                                    .sums = trial->sums + (2 * f + side) * sum_count};
            for (uint32_t age = 0; age <= f; age++)
                frame->aged[age] = frame - age;
        }
    }
    // Further encodes borrow other frames' pictures, so that a mix-up of the encodes shows.
    for (uint32_t f = 0; f < trial->count; f++) {
        for (uint32_t e = 1; e < plan->encodes; e++) {
            // Once each frame has lent its encode, the references take a turn.
            const bool takes_encode = e / trial->count % 2 == 0;
            trial->pictures[f][1 + e] = trial->pictures[(f + e) % trial->count][takes_encode];
        }
    }
    return METRIC_OK;
}

static metric_status measure(struct executor **executor, struct frame *frames, uint32_t count,
                             metric_error *error)
{
    struct executor *self = *executor;
    const uint64_t end = self->measured + count;
    metric_status status = METRIC_OK;
    for (uint32_t f = 0; status == METRIC_OK && f < count; f++)
        status = self->submit(self, &frames[f], error);
    if (status == METRIC_OK)
        status = self->collect(self, end, error);
    // The executor must not outlive the frames that it holds.
    if (status != METRIC_OK)
        executor_destroy(executor);
    return status;
}

metric_status metric_self_test(const struct executor_params *params, struct executor **gpu,
                               struct executor **cpu, double *cpu_frame_seconds,
                               metric_error *error)
{
    // A longer history repeats its first picture, as it does at the start of a clip.
    const uint32_t context = MIN(params->plan->max_age, METRIC_MAX_REACH);
    struct trial trial = {.plan = params->plan, .count = context + SCORED_FRAMES};
    metric_status status = prepare(&trial, params->device, error);
    if (status == METRIC_OK)
        status = measure(gpu, trial.frames[0], trial.count, error);
    const double start = metric_clock_seconds();
    if (status == METRIC_OK)
        status = measure(cpu, trial.frames[1], trial.count, error);
    *cpu_frame_seconds = (metric_clock_seconds() - start) / SCORED_FRAMES;
    for (uint32_t f = 0; status == METRIC_OK && f < trial.count; f++)
        status = metric_compare_sums(trial.plan, trial.frames[0][f].sums, trial.frames[1][f].sums,
                                     error);
    for (uint32_t f = 0; f < trial.count; f++) {
        metric_picture_unref(&trial.pictures[f][0]);
        metric_picture_unref(&trial.pictures[f][1]);
    }
    metric_picture_pool_destroy(&trial.pool);
    free(trial.sums);
    return status;
}
