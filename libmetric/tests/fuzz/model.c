// A model's text; then all that is read from a model which has loaded.
#include "model/model.h"
#include "fuzz.h"

#include <stdlib.h>

static void use(const metric_model *model)
{
    const uint32_t members = model->member_count, count = members > 1 ? members + STAT_COUNT : 1;
    double *inputs = calloc((size_t)members * MAX_INPUTS, sizeof *inputs), *input = inputs;
    double *scores = calloc(count, sizeof *scores);
    REQUIRE(inputs && scores);
    for (uint32_t m = 0; m < members; m++) {
        for (uint32_t i = 0; i < metric_model_input_count(model, m); i++) {
            char name[128];
            metric_model_name_input(model, m, i, name, sizeof name, NULL);
            *input++ = i / 4.0;
        }
    }
    REQUIRE(!metric_model_predict(model, inputs, scores, count, NULL));
    free(scores);
    free(inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    metric_model *model = calloc(1, sizeof *model);
    REQUIRE(model);
    atomic_init(&model->references, 1);
    metric_error error = {""};
    // The length's low bits stand in for the flags.
    const metric_status status =
        metric_model_parse(model, (const char *)data, size, size % 4, &error);
    if (status == METRIC_OK)
        use(model);
    else
        REQUIRE(status == METRIC_ERR_MODEL && error.message[0]);
    metric_model_destroy(&model);
    return 0;
}
