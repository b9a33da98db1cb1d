// A baseline, which is read and then compared with a small result.
#include "report/baseline.h"

#include "fuzz.h"

#include <math.h>

static const struct metric_input input = {.name = "a.mp4"};
static const struct metric_preparation preparation = {.format = {96, 64, 8, METRIC_LAYOUT_420}};
static const struct metric_pair_side side = {.input = &input, .preparation = &preparation};
static const struct metric_pair pair = {.reference = &side, .encode = &side, .step = 1};
static const struct metric_figures figures = {.key = "psnr_y"};
static const struct metric_figures *const all_figures[] = {&figures};
static const struct metric_encode encode = {
    .name = "new/a.mp4", .group = "g", .pair_count = 1, .figures = all_figures, .figure_count = 1};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct metric_result result = {.pairs = (const struct metric_pair *[]){&pair},
                                         .encodes = (const struct metric_encode *[]){&encode},
                                         .pair_count = 1,
                                         .encode_count = 1};
    const struct gate gate = {
        .conditions = METRIC_CONDITION(.key = "psnr_y", .text = "", .bound = METRIC_BOUND_MAX_DROP),
        .count = 1};
    struct baseline baseline = {0};
    struct baseline_values found;
    metric_error error = {""};
    if (metric_baseline_parse(&baseline, (const char *)data, size, &error) == METRIC_OK &&
        metric_baseline_look_up(&baseline, &gate, &result, &found, &error) == METRIC_OK)
        REQUIRE(isfinite(found.values[0]) && found.precision <= 17);
    else
        REQUIRE(error.message[0]);
    metric_baseline_free(&baseline);
    return 0;
}
