// Runs the jobs in its arguments, each ended by ";". Loading libav costs more than a small shard.
#include "score/job.h"

#include <string.h>

int main(int argc, char **argv)
{
    for (int first = 1, end = 1; end < argc; end++) {
        if (strcmp(argv[end], ";") != 0)
            continue;
        const struct job_params params = {.arguments = (const char *const *)argv + first,
                                          .argument_count = (uint32_t)(end - first)};
        struct job_result *result;
        metric_error error = {""};
        const enum job_outcome outcome = job_run(&params, &result, &error);
        job_result_free(&result);
        if (outcome != JOB_DONE) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        first = end + 1;
    }
    return 0;
}
