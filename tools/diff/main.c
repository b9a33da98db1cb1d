// metric-diff: shows whether a Vulkan device gives the CPU's bits, or whether two reports agree.
#include "common/interrupts.h"
#include "diff/compare.h"
#include "report/output.h"

#include <stdlib.h>
#include <string.h>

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
    struct diff_options options;
    const char *json, *junit;
    uint32_t places;
    bool reports, self_test, quiet;
};

static metric_status parse_api(void *target, const char *name, const char *text,
                               metric_error *error)
{
    uint32_t index;
    TRY(flags_parse_choice(name, text, (const char *const[]){"1.3", "1.4", NULL}, &index, error));
    *(uint32_t *)target = 3 + index;
    return METRIC_OK;
}

#define AT(member) .offset = offsetof(struct command, member)

static const struct flag own_flags[] = {
    {"places", 0, FLAG_NUMBER, AT(places), "N", "require N decimals of the scores, not every bit"},
    {"runs", 0, FLAG_NUMBER, AT(options.runs), "N", "runs on each device; default: 5"},
    {"api", 0, FLAG_CALL, AT(options.vulkan_minor), "VERSION", "Vulkan 1.3 or 1.4; default: 1.3",
     .parse = parse_api},
    {"all-devices", 0, FLAG_SWITCH, AT(options.all_devices), NULL,
     "every usable Vulkan device; also --device all"},
    {"all-features", 0, FLAG_SWITCH, AT(options.all_features), NULL,
     "every feature and map, beside those that are named"},
    {"map-name", 0, FLAG_LIST, AT(options.maps), "NAME", "a quality map to compare; repeatable"},
    {"map-block", 0, FLAG_NUMBER, AT(options.map_block), "N", "8, 16, 32 or 64; default: 16"},
    {"reports", 0, FLAG_SWITCH, AT(reports), NULL,
     "compare two saved reports, whatever their names"},
    {"self-test", 0, FLAG_SWITCH, AT(self_test), NULL,
     "test every feature on built-in pictures, and print a table row"},
    {"json", 0, FLAG_TEXT, AT(json), "FILE", "write the result as JSON; - is standard output"},
    {"junit", 0, FLAG_TEXT, AT(junit), "FILE", "write the result as JUnit XML"},
    {"quiet", 'q', FLAG_SWITCH, AT(quiet), NULL, "no table"},
    {0},
};

static bool parse(struct command *command, int argc, char **argv, metric_error *error)
{
    struct diff_options *options = &command->options;
    struct settings *settings = &command->settings;
    if (!diagnostic_start(settings, introduction, (struct flag_table){own_flags, command}, argc,
                          argv, error))
        return false;
    options->places = (int)command->places;
    const char *device = settings_device_name(settings);
    options->all_devices |= device && !strcmp(device, "all");
    if (settings->device.backend == METRIC_BACKEND_CPU || settings->gpu_mask)
        return TROUBLE(error, "without a Vulkan device the CPU would be compared with itself");
    if (!options->runs || options->runs > MAX_RUNS || options->places < EXACT ||
        options->places > MAX_PLACES)
        return TROUBLE(error, "--runs must be from 1 to %d, and --places at most %d", MAX_RUNS,
                       MAX_PLACES);
    return true;
}

static bool is_named_like_report(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".json") || !strcasecmp(dot, ".xml") ||
                   !strcasecmp(dot, ".csv") || !strcasecmp(dot, ".sub"));
}

static void add_usual_models(struct settings *settings)
{
    if (!metric_model_builtin(0)) {
        // This keeps the library from adding a default model that the build lacks.
        settings->params.scorer_flags |= METRIC_SCORER_NO_PREDICTION;
        return;
    }
    if (!(settings->params.scorer_flags & METRIC_SCORER_NO_PREDICTION))
        append_string(&settings->models, "version=vmaf_v0.6.1");
    // VMAF-NEG runs a second variant of the shaders.
    append_string(&settings->models, "version=vmaf_v0.6.1neg:name=vmaf_neg");
}

// Checks that `path`, unless it is NULL, can be written and would replace no file that is read.
static bool check_output(const char *path, const struct settings *settings, metric_error *error)
{
    const char *reference = settings->params.reference;
    const struct string_list *lists[] = {&(struct string_list){&reference, !!reference},
                                         &settings->encodes, &settings->plugins,
                                         &settings->positional};
    metric_status status = METRIC_OK;
    for (uint32_t m = 0; path && status == METRIC_OK && m < settings->models.count; m++) {
        struct metric_model_params *model;
        status = metric_model_string_parse(settings->models.items[m], NULL, NULL, &model, error);
        if (status == METRIC_OK)
            status = metric_output_check(path, &model->path, !!model->path, error);
        metric_model_string_free(&model);
    }
    for (size_t i = 0;
         path && status == METRIC_OK && i < sizeof lists / sizeof(struct string_list *); i++)
        status = metric_output_check(path, lists[i]->items, lists[i]->count, error);
    return status == METRIC_OK;
}

static bool compare(struct command *command, struct diff_results *results, metric_error *error)
{
    struct settings *settings = &command->settings;
    const struct string_list *files = &settings->positional;
    if (!check_output(command->json, settings, error) ||
        !check_output(command->junit, settings, error))
        return false;
    if (command->reports || (files->count && is_named_like_report(files->items[0]))) {
        if (files->count != 2)
            return TROUBLE(error, "name exactly two reports");
        return compare_reports(files->items[0], files->items[1], command->options.places, results,
                               error);
    }
    if (!settings->models.count && !settings->features.count) {
        command->options.all_features = true;
        add_usual_models(settings);
    }
    return settings_finish(settings, &terminal_log, error) == METRIC_OK &&
           compare_backends(settings, &command->options, results, error);
}

static bool write_outputs(const struct command *command, const struct diff_results *results,
                          metric_error *error)
{
    const bool stdout_taken = (command->json && metric_output_is_stdout(command->json)) ||
                              (command->junit && metric_output_is_stdout(command->junit));
    struct output_set outputs = {.note_temporary = interrupts_note_temporary};
    metric_status status = METRIC_OK;
    if (command->json)
        status = metric_output_write(&outputs, command->json, write_results_json, results, error);
    if (status == METRIC_OK && command->junit)
        status = metric_output_write(&outputs, command->junit, write_results_junit, results, error);
    status = metric_output_finish(&outputs, status, error);
    if (status == METRIC_OK && !command->quiet && !stdout_taken)
        status = metric_output_write(&outputs, "-", write_results_text, results, error);
    return status == METRIC_OK;
}

static bool execute(struct command *command, bool *passed, metric_error *error)
{
    if (command->self_test &&
        (command->settings.positional.count || command->json || command->junit))
        return TROUBLE(error, "--self-test takes no files, and only prints");
    if (command->self_test) {
        settings_link(&command->settings);
        return run_self_test(&command->settings, &command->options, passed, error);
    }
    struct diff_results results = {0};
    const bool done = compare(command, &results, error) && write_outputs(command, &results, error);
    *passed = diff_results_pass(&results);
    diff_results_free(&results);
    return done;
}

int main(int argc, char **argv)
{
    static struct command command = {.options.runs = 5, .places = (uint32_t)EXACT};
    terminal_init("metric-diff: ", "metric-diff: warning: ");
    bool passed = true;
    metric_error error = {""};
    const bool done =
        parse(&command, argc, argv, &error) &&
        (settings_want_help_or_version(&command.settings) || execute(&command, &passed, &error));
    const int code = diagnostic_end(done, passed, &error);
    settings_free(&command.settings);
    free(command.options.maps.items);
    return code;
}
