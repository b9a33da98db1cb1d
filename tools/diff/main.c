// metric-diff: shows whether a Vulkan device gives the CPU's bits, or whether two reports agree.
#include "diff/compare.h"
#include "report/output.h"

#include <stdlib.h>
#include <string.h>

enum {
    EQUAL,
    DIFFERENT,
    TROUBLE
};
enum {
    MAX_RUNS = 100,
    MAX_PLACES = 17
};

static const char introduction[] =
    "usage: metric-diff REFERENCE ENCODE... [FLAG]...\n"
    "       metric-diff [--reports] REPORT REPORT [--places N]\n"
    "       metric-diff --self-test [FLAG]...\n\n"
    "Scores the inputs on the CPU and on a Vulkan device, and compares every sum and score.\n"
    "With no model or feature named, it runs all features, the plugins' too, and all their maps.\n"
    "Exits with 0 for equal, 1 for different, 2 for trouble.\n";

struct command {
    struct settings settings;
    struct words positional;
    struct comparison comparison;
    const char *json, *junit;
    uint32_t places;
    bool reports, self_test, quiet;
};

static bool parse_api(void *target, const char *name, const char *text, metric_error *error)
{
    uint32_t index;
    if (!parse_choice(name, text, (const char *const[]){"1.3", "1.4", NULL}, &index, error))
        return false;
    *(uint32_t *)target = 3 + index;
    return true;
}

static bool parse(struct command *command, int argc, char **argv, metric_error *error)
{
    struct comparison *comparison = &command->comparison;
    const struct flag own[] = {
        {"places", 0, FLAG_NUMBER, &command->places, "N",
         "require N decimals of the scores, not every bit", NULL},
        {"runs", 0, FLAG_NUMBER, &comparison->runs, "N", "runs on each device; default: 5", NULL},
        {"api", 0, FLAG_CALL, &comparison->vulkan_minor, "VERSION",
         "Vulkan 1.3 or 1.4; default: 1.3", parse_api},
        {"all-devices", 0, FLAG_SWITCH, &comparison->all_devices, NULL,
         "every usable Vulkan device; also --device all", NULL},
        {"all-features", 0, FLAG_SWITCH, &comparison->all_features, NULL,
         "every feature and map, beside those that are named", NULL},
        {"map-name", 0, FLAG_LIST, &comparison->maps, "NAME",
         "a quality map to compare; repeatable", NULL},
        {"map-block", 0, FLAG_NUMBER, &comparison->map_block, "N", "8, 16, 32 or 64; default: 16",
         NULL},
        {"reports", 0, FLAG_SWITCH, &command->reports, NULL,
         "compare two saved reports, whatever their names", NULL},
        {"self-test", 0, FLAG_SWITCH, &command->self_test, NULL,
         "test every feature on built-in pictures, and print a table row", NULL},
        {"json", 0, FLAG_TEXT, &command->json, "FILE",
         "write the result as JSON; - is standard output", NULL},
        {"junit", 0, FLAG_TEXT, &command->junit, "FILE", "write the result as JUnit XML", NULL},
        {"quiet", 'q', FLAG_SWITCH, &command->quiet, NULL, "no table", NULL},
        {0},
    };
    struct settings *settings = &command->settings;
    if (!settings_parse(settings, &(struct usage){introduction, own, NULL}, argc, argv,
                        &command->positional, error))
        return false;
    comparison->places = (int)command->places;
    comparison->all_devices |= settings->device && !strcmp(settings->device, "all");
    if (settings->backend == METRIC_BACKEND_CPU || settings->gpu_mask)
        return FAIL(error, "without a Vulkan device the CPU would be compared with itself");
    if (!comparison->runs || comparison->runs > MAX_RUNS || comparison->places < EXACT ||
        comparison->places > MAX_PLACES)
        return FAIL(error, "--runs must be from 1 to %d, and --places at most %d", MAX_RUNS,
                    MAX_PLACES);
    return true;
}

static bool is_named_like_report(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".json") || !strcasecmp(dot, ".xml") ||
                   !strcasecmp(dot, ".csv") || !strcasecmp(dot, ".sub"));
}

// VMAF-NEG is there for the shaders' second variant.
static bool add_usual_models(struct settings *settings, metric_error *error)
{
    return !metric_model_builtin(0) ||
           (settings_add_default_model(settings, error) &&
            settings_add_model(settings, "version=vmaf_v0.6.1neg:name=vmaf_neg", error));
}

static bool compare(struct command *command, struct verdicts *verdicts, metric_error *error)
{
    struct settings *settings = &command->settings;
    const struct words *files = &command->positional;
    if ((command->json && !output_check(command->json, settings, files, error)) ||
        (command->junit && !output_check(command->junit, settings, files, error)))
        return false;
    if (command->reports || (files->count && is_named_like_report(files->items[0]))) {
        if (files->count != 2)
            return FAIL(error, "name exactly two reports");
        return compare_reports(files->items[0], files->items[1], command->comparison.places,
                               verdicts, error);
    }
    const bool named = settings->model_count || settings->features.count;
    command->comparison.all_features |= !named;
    return settings_finish(settings, files, error) &&
           (named ? settings_add_default_model(settings, error)
                  : add_usual_models(settings, error)) &&
           settings_load_models(settings, error) &&
           compare_backends(settings, &command->comparison, verdicts, error);
}

static bool deliver(const struct command *command, const struct verdicts *verdicts,
                    metric_error *error)
{
    const bool stdout_taken = (command->json && output_is_stdout(command->json)) ||
                              (command->junit && output_is_stdout(command->junit));
    return (!command->json || output_write(command->json, write_verdicts_json, verdicts, error)) &&
           (!command->junit ||
            output_write(command->junit, write_verdicts_junit, verdicts, error)) &&
           (command->quiet || stdout_taken ||
            output_write("-", write_verdicts_text, verdicts, error));
}

static bool execute(struct command *command, bool *passed, metric_error *error)
{
    if (command->self_test && (command->positional.count || command->json || command->junit))
        return FAIL(error, "--self-test takes no files, and only prints");
    if (command->self_test)
        return settings_load_plugins(&command->settings, error) &&
               run_self_test(&command->settings, &command->comparison, passed, error);
    struct verdicts verdicts = {0};
    const bool done = compare(command, &verdicts, error) && deliver(command, &verdicts, error);
    *passed = verdicts_pass(&verdicts);
    verdicts_free(&verdicts);
    return done;
}

int main(int argc, char **argv)
{
    static struct command command = {.comparison.runs = 5, .places = (uint32_t)EXACT};
    messages_init("metric-diff: ", "metric-diff: warning: ", TROUBLE);
    bool passed = true;
    metric_error error = {""};
    const bool done =
        parse(&command, argc, argv, &error) &&
        (settings_answered(&command.settings) || execute(&command, &passed, &error)) &&
        flush_stdout(&error);
    if (!done)
        print_error(&error);
    const int code = !done ? TROUBLE : passed ? EQUAL : DIFFERENT;
    settings_free(&command.settings);
    free(command.positional.items);
    free(command.comparison.maps.items);
    return code;
}
