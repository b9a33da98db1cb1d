// Flips the last bit of one value of frame 1, in the second scorer on Vulkan that has such values.
// PLANT is "sum", "score" or "map".
#include <metric/metric.h>

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
metric_status __real_metric_scorer_receive(metric_scorer *scorer, bool wait,
                                           const struct metric_frame **frame, metric_error *error);
metric_status __wrap_metric_scorer_receive(metric_scorer *scorer, bool wait,
                                           const struct metric_frame **frame, metric_error *error);

static const void *find_target(metric_scorer *scorer, const struct metric_frame *frame,
                               const char *plant)
{
    const struct metric_map *map = metric_scorer_map(scorer, 0, 0);
    if (!strcmp(plant, "map"))
        return map ? &map->values[map->columns + 2] : NULL;
    return !strcmp(plant, "sum") ? (const void *)&frame->sums[1] : frame->scores;
}

metric_status __wrap_metric_scorer_receive(metric_scorer *scorer, bool wait,
                                           const struct metric_frame **frame, metric_error *error)
{
    static int seen;
    const metric_status status = __real_metric_scorer_receive(scorer, wait, frame, error);
    const char *plant = getenv("PLANT");
    if (status != METRIC_OK || !plant || (*frame)->index != 1 || !metric_scorer_pass(scorer, 0))
        return status;
    uint8_t *target = (uint8_t *)find_target(scorer, *frame, plant);
    if (target && ++seen == 2)
        *target ^= 1;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)
