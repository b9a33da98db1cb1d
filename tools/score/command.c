#include "score/command.h"

#include "score/manners.h"

#include <stdlib.h>

static const char introduction[] =
    "usage: metric REFERENCE ENCODE... [FLAG]...\n"
    "       metric -r REFERENCE -d ENCODE [FLAG]...\n"
    "       metric REFERENCE ENCODE... --shard I/N -o PART [FLAG]...\n"
    "       metric --merge PART... [FLAG]...\n\n"
    "Scores encodes against their source, with VMAF unless told otherwise.\n"
    "Exits with 0 for success, 1 for a failure, 2 for wrong usage and 3 for a missed gate.\n";

static bool parse_arguments(struct command *command, const struct usage *usage,
                            const struct job_params *params, metric_error *error)
{
    // The parser skips a name, and reorders the rest.
    char **words = allocate(params->argument_count + 2, sizeof *words);
    words[0] = "metric";
    for (uint32_t i = 0; i < params->argument_count; i++)
        words[1 + i] = (char *)params->arguments[i];
    const bool parsed = settings_parse(&command->settings, usage, (int)params->argument_count + 1,
                                       words, &command->positional, error);
    free(words);
    return parsed;
}

bool command_parse(struct command *command, const struct job_params *params, metric_error *error)
{
    struct settings *settings = &command->settings;
    struct destinations *to = &command->destinations;
    struct shard *shard = &command->shard;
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
        {"align", 0, FLAG_SWITCH, &command->align, NULL, "find a constant offset and apply it",
         NULL},
        {"shard", 0, FLAG_CALL, shard, "I/N",
         "score range I of N, from 0, into the part that -o names", shard_parse},
        {"resume", 0, FLAG_SWITCH, &shard->resume, NULL, "keep that part if it is already finished",
         NULL},
        {"no-seek", 0, FLAG_SWITCH, &shard->no_seek, NULL,
         "reach the range by reading from the start", NULL},
        {"merge", 0, FLAG_SWITCH, &command->merge, NULL,
         "make the whole run's reports from its parts", NULL},
        {"quiet", 'q', FLAG_SWITCH, &command->quiet, NULL,
         "no summary and no progress; warnings stay", NULL},
        {"list-devices", 0, FLAG_SWITCH, &command->list_devices, NULL, "show what can score", NULL},
        {"list-features", 0, FLAG_SWITCH, &command->list_features, NULL,
         "show features, options and built-in models", NULL},
        {"ignored", 'c', FLAG_TEXT, &swallowed, "X", NULL, NULL},
        {0},
    };
    settings->as_libvmaf = params->as_libvmaf;
    settings->spreads = true;
    struct flag maps[MAPS_FLAG_CAPACITY];
    maps_list_flags(&command->maps, maps);
    const struct usage usage = {params->prints ? introduction : NULL, own, maps};
    if (!parse_arguments(command, &usage, params, error))
        return false;
    if (params->prints && settings->as_libvmaf && settings->version)
        fputs(LIBVMAF_VERSION "\n", stderr);
    return command->precision <= 17 || FAIL(error, "--precision must be from 1 to 17");
}

bool command_only_informs(const struct command *command)
{
    return settings_answered(&command->settings) || command->list_features || command->list_devices;
}

static bool finish_merge(const struct command *command, metric_error *error)
{
    const struct settings *settings = &command->settings;
    const struct input_settings *input = &settings->input;
    if (command->shard.count)
        return FAIL(error, "--shard makes a part and --merge joins parts; choose one");
    if (command->maps.folder)
        return FAIL(error, "parts hold no pictures, so --merge cannot draw maps");
    if (!command->positional.count)
        return FAIL(error, "name the parts to merge; see --help");
    if (input->reference || settings->encodes.count || settings->model_count ||
        settings->features.count || settings->subsample || settings->no_prediction ||
        input->frame_limit || input->skip_reference || input->skip_encodes || input->scaler ||
        command->align)
        warning("the parts say what was scored and how, so --merge ignores the flags for that");
    return true;
}

static bool finish_shard(const struct command *command, metric_error *error)
{
    if (!command->destinations.pattern)
        return FAIL(error, "--shard needs -o for its part");
    if (command->gate.count || command->destinations.html)
        return FAIL(error, "%s is about the whole run, so give it to --merge and not to a shard",
                    command->gate.count ? "--fail-below" : "--html");
    if (maps_want_worst(&command->maps))
        return FAIL(error, "a shard cannot tell the worst frames; list some with --map-frames");
    if (command->maps.folder && command->shard.resume)
        return FAIL(error, "--resume could pass over frames whose maps are wanted; leave it out");
    return true;
}

bool command_finish(struct command *command, metric_error *error)
{
    struct settings *settings = &command->settings;
    if (!command->shard.count && command->shard.resume)
        return FAIL(error, "--resume needs --shard");
    if (!maps_check(&command->maps, error))
        return false;
    if (command->merge)
        return finish_merge(command, error);
    return (!settings->as_libvmaf || manners_apply(settings, error)) &&
           settings_finish(settings, &command->positional, error) &&
           settings_add_default_model(settings, error) &&
           (command->shard.count ? finish_shard(command, error)
                                 : destinations_expand(&command->destinations, settings, error));
}

void command_free(struct command *command)
{
    maps_close(&command->maps);
    destinations_free(&command->destinations);
    settings_free(&command->settings);
    free(command->gate.conditions);
    free(command->positional.items);
}
