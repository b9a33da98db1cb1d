// A user's list of shots. What is accepted must rise, and keep to the limit.
#include "fuzz.h"
#include "result/shot_list.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cuts cuts = {0};
    metric_error error = {""};
    if (metric_shot_list_parse((const char *)data, size, &cuts, &error) == METRIC_OK) {
        REQUIRE(cuts.count && cuts.count <= SHOT_LIST_MAX_SHOTS);
        for (uint32_t c = 1; c < cuts.count; c++)
            REQUIRE(cuts.frames[c] > cuts.frames[c - 1]);
    } else {
        REQUIRE(error.message[0]);
    }
    free(cuts.frames);
    return 0;
}
