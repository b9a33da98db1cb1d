// Flips the last bit of one sum or one score of frame 1, in the second scorer that runs on Vulkan.
// PLANT is "sum" or "score".
#include <metric/metric.h>

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
metric_status __real_metric_scorer_receive(metric_scorer *scorer, bool wait,
                                           const struct metric_frame **frame, metric_error *error);
metric_status __wrap_metric_scorer_receive(metric_scorer *scorer, bool wait,
                                           const struct metric_frame **frame, metric_error *error);

metric_status __wrap_metric_scorer_receive(metric_scorer *scorer, bool wait,
                                           const struct metric_frame **frame, metric_error *error)
{
    static int seen;
    const metric_status status = __real_metric_scorer_receive(scorer, wait, frame, error);
    const char *plant = getenv("PLANT");
    if (status == METRIC_OK && plant && (*frame)->index == 1 &&
        metric_scorer_output(scorer, 0)->backend == METRIC_BACKEND_VULKAN && ++seen == 2)
        *(strcmp(plant, "sum") == 0 ? (uint8_t *)&(*frame)->sums[1]
                                    : (uint8_t *)(*frame)->scores) ^= 1;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)
