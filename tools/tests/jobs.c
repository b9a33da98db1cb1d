// Runs the metric commands in its arguments, each ended by ";". One process does them all, because
// loading libav costs more than scoring a small shard.
#include "metric/command.h"

#include <string.h>

static metric_status run(struct command *command, char **arguments, int count,
                         struct metric_result **result, metric_error *error)
{
    const struct log no_log = {0};
    TRY(command_init(command, NULL, error));
    TRY(command_parse(command, (const char *const *)arguments, (uint32_t)count, &no_log, error));
    TRY(command_finish(command, &no_log, error));
    return command->merge ? metric_files_merge(&command->settings.params, result, error)
                          : metric_files_score(&command->settings.params, result, error);
}

int main(int argc, char **argv)
{
    metric_files_silence_libav();
    for (int first = 1, end = 1; end < argc; end++) {
        if (strcmp(argv[end], ";") != 0)
            continue;
        struct command command;
        struct metric_result *result = NULL;
        metric_error error = {""};
        const metric_status status = run(&command, argv + first, end - first, &result, &error);
        const bool passed = status == METRIC_OK && !result->gate_missed;
        metric_result_destroy(&result);
        command_free(&command);
        if (!passed) {
            fprintf(stderr, "%s\n", status == METRIC_OK ? "the gate is missed" : error.message);
            return 1;
        }
        first = end + 1;
    }
    return 0;
}
