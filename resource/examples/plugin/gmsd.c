// Gradient magnitude similarity deviation (Xue, Zhang, Mou and Bovik, 2014) of luma; 0 is perfect.
#include "layout.h"

#include <math.h>
#include <metric/plugin.h>

METRIC_EMBED_GLSL(shader, "gmsd.comp");
METRIC_EMBED_INCLUDE(layout, "layout.h");

static uint64_t magnitude(const gmsd_args *args, struct metric_plane plane, int left, int top)
{
    int64_t across = 0, down = 0;
    for (int y = top ? top - 2 : 0; y < top + 4 && y < args->height; y++) {
        const void *row = (const char *)plane.data + y * plane.stride;
        for (int x = left ? left - 2 : 0; x < left + 4 && x < args->width; x++) {
            const int sample = args->depth > 8 ? ((uint16_t *)row)[x] : ((uint8_t *)row)[x];
            across += (x / 2 - left / 2) * sample;
            down += (y / 2 - top / 2) * sample;
        }
    }
    return gmsd_magnitude(across, down, args->depth);
}

// An item is one row of blocks.
static void run(const void *state, const struct metric_job *job)
{
    uint64_t sum = 0, squares = 0;
    for (int x = 0, y = 2 * (int)job->item; x < ((const gmsd_args *)state)->width; x += 2) {
        const uint64_t loss = gmsd_loss(magnitude(state, job->planes[0], x, y),
                                        magnitude(state, job->planes[1], x, y));
        sum += loss;
        squares += loss * loss;
    }
    metric_sum_add(job, 0, sum);
    metric_sum_add(job, 1, squares);
}

static metric_status declare(metric_plan *plan, void *state)
{
    const struct metric_format format = plan->format;
    *(gmsd_args *)state = (gmsd_args){(int)format.width, (int)format.height, (int)format.depth};
    const struct metric_binding reference = {plan->input(plan, METRIC_REFERENCE, 0, 0), false};
    const struct metric_binding encode = {plan->input(plan, METRIC_ENCODE, 0, 0), false};
    plan->sums(plan, 2, "gmsd loss and its square");
    plan->kernel(plan, &(struct metric_kernel){"gmsd", run, state, (format.height + 1) / 2,
                                               .bindings = {reference, encode}});
    plan->pass(plan, &(struct metric_pass){.name = "gmsd",
                                           .shader = plan->shader(plan, &shader),
                                           .constants = {format.depth > 8},
                                           .width = format.width,
                                           .height = format.height,
                                           .args = state,
                                           .args_size = sizeof(gmsd_args),
                                           .bindings = {reference, encode}});
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)request;
    const gmsd_args *args = state;
    const uint64_t *sums = window->encode[0];
    const uint64_t n = (uint64_t)((args->width + 1) / 2) * ((args->height + 1) / 2);
    const double spread = (double)((__uint128_t)n * sums[1] - (__uint128_t)sums[0] * sums[0]);
    scores[0] = n > 1 ? sqrt(spread / (double)(n * (n - 1))) / GMSD_ONE : 0;
    return 0;
}

static const struct metric_feature gmsd = {
    .size = sizeof gmsd,
    .name = "gmsd",
    .outputs = (const struct metric_feature_output[]){{.name = "gmsd", .lower_is_better = true}},
    .output_count = 1,
    .state_size = sizeof(gmsd_args),
    .declare = declare,
    .finish = finish,
};
static const struct metric_feature *const features[] = {&gmsd, NULL};
static const struct metric_plugin_file *const files[] = {&shader, &layout, NULL};
METRIC_PLUGIN(features, files)
