// Scores encodes of any size against their reference, and prints the mean VMAF of each.
// Build it with: cc ladder.c $(pkg-config --cflags --libs metric-files)
#include <metric/files.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: ladder version=vmaf_v0.6.1 REFERENCE ENCODE...\n");
        return 2;
    }
    const char *const *words = (const char *const *)argv;
    struct metric_result *result;
    metric_error error;
    metric_status status = metric_files_score(
        METRIC_FILES_PARAMS(.models = &words[1], .model_count = 1, .reference = words[2],
                            .encodes = &words[3], .encode_count = (uint32_t)argc - 3),
        &result, &error);
    for (uint32_t w = 0; status == METRIC_OK && w < result->warning_count; w++)
        fprintf(stderr, "warning: %s\n", result->warnings[w]);
    for (uint32_t p = 0; status == METRIC_OK && p < result->pair_count; p++) {
        const struct metric_pair *pair = result->pairs[p];
        const struct metric_input *encode = pair->encode->input;
        double mean;
        status =
            metric_pair_statistic(pair, pair->main_output, METRIC_STATISTIC_MEAN, 0, &mean, &error);
        if (status == METRIC_OK)
            printf("%ux%u %.17g %s\n", encode->format.width, encode->format.height, mean,
                   encode->name);
    }
    if (status != METRIC_OK)
        fprintf(stderr, "ladder: %s\n", error.message);
    metric_result_destroy(&result);
    return status != METRIC_OK;
}
