// Reads each line as a feature's request or, after "-m ", as a model string. Then it creates a
// scorer for them all.
#include "base/memory.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    MAX_LINES = 4,
    SIDE = 216,        // Every feature takes pictures of this size.
    SCORED_ONE_IN = 64 // Scoring is slow, so most inputs stop before it.
};

struct requests {
    const char *features[MAX_LINES];
    metric_model *models[MAX_LINES];
    uint32_t feature_count, model_count;
};

static bool read_line(struct requests *requests, const char *line, metric_error *error)
{
    if (strncmp(line, "-m ", 3) != 0) {
        requests->features[requests->feature_count++] = line;
        return metric_feature_check(line, error) == METRIC_OK;
    }
    struct metric_model_params *params;
    if (metric_model_string_parse(line + 3, NULL, NULL, &params, error) != METRIC_OK)
        return false;
    // The toy model replaces the one that the string names, so that no other file is read.
    params->path = TOY_MODEL;
    params->version = NULL;
    const metric_status status =
        metric_model_load(params, &requests->models[requests->model_count++], error);
    metric_model_string_free(&params);
    return status == METRIC_OK;
}

static void score(metric_scorer *scorer, const struct metric_format *format)
{
    static uint8_t samples[SIDE + 1][SIDE];
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i / SIDE][i % SIDE] = (uint8_t)(i % SIDE < SIDE / 2 ? i / 4096 + 16 : i * i >> 5);
    metric_picture *pictures[2];
    for (size_t p = 0; p < COUNT_OF(pictures); p++) {
        const struct metric_plane plane = {samples[p], SIDE}, planes[] = {plane, plane, plane};
        REQUIRE(!metric_picture_wrap(format, planes, NULL, NULL, &pictures[p], NULL));
    }
    if (metric_scorer_send(scorer, pictures[0], &pictures[1], NULL) == METRIC_OK)
        metric_scorer_flush(scorer, NULL);
    metric_picture_unref(&pictures[0]);
    metric_picture_unref(&pictures[1]);
}

static bool use(const struct requests *requests, bool scores, metric_error *error)
{
    const struct metric_scorer_params *params =
        METRIC_SCORER_PARAMS(.format = {SIDE, SIDE, 8, METRIC_LAYOUT_444},
                             .features = requests->features,
                             .feature_count = requests->feature_count, .models = requests->models,
                             .model_count = requests->model_count);
    metric_scorer *scorer = NULL;
    if (metric_scorer_create(fuzz_device(), params, &scorer, error) != METRIC_OK)
        return false;
    if (scores)
        score(scorer, &params->format);
    metric_scorer_destroy(&scorer);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text;
    REQUIRE(text);
    const bool writes_files = strstr(text, "_path=");
    struct requests requests = {0};
    metric_error error = {""};
    bool taken = true;
    for (int line = 0; taken && line < MAX_LINES && rest && *rest; line++)
        taken = read_line(&requests, strsep(&rest, "\n"), &error);
    if (taken && !writes_files)
        taken = use(&requests, crc32_z(0, data, size) % SCORED_ONE_IN == 0, &error);
    REQUIRE(taken || error.message[0]);
    for (uint32_t m = 0; m < requests.model_count; m++)
        metric_model_destroy(&requests.models[m]);
    free(text);
    return 0;
}
