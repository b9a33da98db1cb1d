// metric: scores encodes against their source. Under the name vmaf it keeps libvmaf's manners.
#include "report/output.h"
#include "score/destinations.h"
#include "score/gate.h"
#include "score/listings.h"
#include "score/run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum outcome {
    SUCCESS,
    BAD_USAGE,
    CANNOT_START,
    CANNOT_SCORE,
    GATE_MISSED
};

static const int exit_codes[2][5] = {{0, 2, 1, 1, 3}, {0, 1, 255, 234, 3}};

static const char introduction[] =
    "usage: metric REFERENCE ENCODE... [FLAG]...\n"
    "       metric -r REFERENCE -d ENCODE [FLAG]...\n\n"
    "Scores encodes against their source, with VMAF unless told otherwise.\n"
    "Exits with 0 for success, 1 for a failure, 2 for wrong usage and 3 for a missed gate.\n";

struct command {
    struct settings settings;
    struct words positional;
    struct destinations destinations;
    struct gate gate;
    struct run run;
    uint32_t precision;
    bool quiet, list_devices, list_features;
};

static bool parse(struct command *command, int argc, char **argv, metric_error *error)
{
    struct destinations *to = &command->destinations;
    const char *swallowed;
    const struct flag own[] = {
        {"output", 'o', FLAG_TEXT, &to->pattern, "FILE",
         "the report; {name} stands for each encode's name", NULL},
        {"xml", 0, FLAG_WORD, &to->format, NULL,
         "the report's format; default: by its extension, or XML", NULL},
        {"json", 0, FLAG_WORD, &to->format, NULL, "likewise", NULL},
        {"csv", 0, FLAG_WORD, &to->format, NULL, "likewise", NULL},
        {"sub", 0, FLAG_WORD, &to->format, NULL, "likewise", NULL},
        {"precision", 0, FLAG_NUMBER, &command->precision, "N",
         "significant digits; 17 round-trips", NULL},
        {"html", 0, FLAG_TEXT, &to->html, "FILE", "a page with charts and the worst moments", NULL},
        {"fail-below", 0, FLAG_CALL, &command->gate, "STAT=X",
         "exit 3 unless mean, harmonic_mean, min or pN is X or more", gate_add},
        {"align", 0, FLAG_SWITCH, &command->run.align, NULL, "find a constant offset and apply it",
         NULL},
        {"quiet", 'q', FLAG_SWITCH, &command->quiet, NULL,
         "no summary and no progress; warnings stay", NULL},
        {"list-devices", 0, FLAG_SWITCH, &command->list_devices, NULL, "show what can score", NULL},
        {"list-features", 0, FLAG_SWITCH, &command->list_features, NULL,
         "show features, options and built-in models", NULL},
        {"ignored", 'c', FLAG_TEXT, &swallowed, "X", NULL, NULL},
        {0},
    };
    struct flag shared[SETTINGS_FLAG_CAPACITY];
    settings_list_flags(&command->settings, shared);
    const struct flag *const tables[] = {own, shared, NULL};
    if (!flags_parse(tables, argc, argv, command->settings.as_libvmaf, &command->positional, error))
        return false;
    if (command->settings.help)
        flags_print_help(stdout, introduction, tables);
    else if (command->settings.version)
        fprintf(stderr, "%s\n", command->settings.as_libvmaf ? LIBVMAF_VERSION : metric_version());
    return command->precision <= 17 || FAIL(error, "--precision must be from 1 to 17");
}

// What libvmaf's command prints for someone at a terminal.
static void print_means(const struct report *report)
{
    for (uint32_t o = 0; o < report->table->outputs; o++) {
        const int32_t model = metric_scorer_output(report->scorer, o)->model;
        if (model >= 0)
            fprintf(stderr, "%s: %f\n", model_string_label(&report->settings->models[model]),
                    series_pool(table_series(report->table, 0, o)).mean);
    }
}

static enum outcome deliver(const struct command *command, metric_error *error)
{
    const struct destinations *destinations = &command->destinations;
    struct report report = run_report(&command->run);
    report.precision = command->precision;
    if (!destinations_write(destinations, report, error))
        return CANNOT_SCORE;
    if (command->settings.as_libvmaf) {
        if (isatty(STDERR_FILENO) && !(command->quiet && destinations->pattern))
            print_means(&report);
    } else if (!command->quiet && !destinations_use_stdout(destinations) &&
               !output_write("-", write_summary, &report, error)) {
        return CANNOT_SCORE;
    }
    return gate_passes(&command->gate, &report) ? SUCCESS : GATE_MISSED;
}

static enum outcome execute(struct command *command, int argc, char **argv, metric_error *error)
{
    struct settings *settings = &command->settings;
    struct run *run = &command->run;
    if (!parse(command, argc, argv, error))
        return BAD_USAGE;
    if (command->list_features && !list_features(settings, error))
        return CANNOT_START;
    if (command->list_devices && !list_devices(settings, error))
        return CANNOT_START;
    if (settings->help || settings->version || command->list_features || command->list_devices)
        return SUCCESS;
    if (!settings_finish(settings, &command->positional, error) ||
        !settings_add_default_model(settings, error) ||
        !destinations_expand(&command->destinations, settings, error))
        return BAD_USAGE;

    run->settings = settings;
    run->keep_stills = command->destinations.html;
    run->show_progress = !command->quiet && isatty(STDERR_FILENO);
    if (!destinations_check(&command->destinations, settings, error) || !run_open(run, error))
        return CANNOT_START;
    if (!gate_bind(&command->gate, run->scorer, error))
        return BAD_USAGE;
    return run_score(run, error) ? deliver(command, error) : CANNOT_SCORE;
}

int main(int argc, char **argv)
{
    static struct command command;
    const char *slash = strrchr(argv[0], '/');
    const bool as_libvmaf = command.settings.as_libvmaf =
        !strcmp(slash ? slash + 1 : argv[0], "vmaf");
    messages_init(as_libvmaf ? "libvmaf ERROR " : "metric: ",
                  as_libvmaf ? "libvmaf WARNING " : "metric: warning: ",
                  exit_codes[as_libvmaf][CANNOT_SCORE]);
    metric_error error = {""};
    const enum outcome outcome = execute(&command, argc, argv, &error);
    if (outcome != SUCCESS && outcome != GATE_MISSED)
        print_error(&error);
    run_close(&command.run);
    destinations_free(&command.destinations);
    settings_free(&command.settings);
    free(command.gate.conditions);
    free(command.positional.items);
    return exit_codes[as_libvmaf][outcome];
}
