// A plugin with only a map and no shader: the first sample of each block of an 8-bit encode.
#include <metric/plugin.h>
#include <string.h>

struct grid {
    uint32_t columns, rows, block;
};

static void store(const struct metric_job *job, uint32_t index, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    metric_sum_add(job, index, bits);
}

static void run(const void *state, const struct metric_job *job)
{
    const struct grid *grid = state;
    if (!grid->block)
        return;
    const uint8_t *samples = job->planes[0].data;
    uint8_t least = UINT8_MAX, most = 0;
    for (uint32_t i = 0; i < grid->columns * grid->rows; i++) {
        const ptrdiff_t column = i % grid->columns, row = i / grid->columns;
        const uint8_t value = samples[(row * job->planes[0].stride + column) * grid->block];
        least = value < least ? value : least;
        most = value > most ? value : most;
        store(job, METRIC_MAP_BLOCKS + i, value);
    }
    store(job, METRIC_MAP_MIN, least);
    store(job, METRIC_MAP_MAX, most);
}

static metric_status declare(metric_plan *plan, void *state)
{
    const uint32_t block = plan->map_block;
    if (plan->maps) {
        *(struct grid *)state = (struct grid){(plan->format.width + block - 1) / block,
                                              (plan->format.height + block - 1) / block, block};
        plan->map(plan, 0);
    }
    const struct metric_binding encode = {plan->input(plan, METRIC_ENCODE, 0, 0), false};
    plan->kernel(plan, &(struct metric_kernel){"corners", run, state, 1, .bindings = {encode}});
    return METRIC_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): the contract's signature
static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)state, (void)request, (void)window, (void)scores;
    return 0;
}
// NOLINTEND(readability-non-const-parameter)

static const struct metric_feature corners = {
    .size = sizeof corners,
    .name = "corners",
    .maps = (const struct metric_feature_map[]){{.name = "corner", .meaning = "the first sample"}},
    .map_count = 1,
    .state_size = sizeof(struct grid),
    .declare = declare,
    .finish = finish,
};
static const struct metric_feature *const features[] = {&corners, NULL};
METRIC_PLUGIN(features, NULL)
