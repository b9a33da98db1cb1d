#include "common/settings.h"

#include "common/presets.h"
#include "input/scaler.h"

#include <stdlib.h>
#include <string.h>

enum {
    FLAG_CAPACITY = 40
};

bool settings_add_model(struct settings *settings, const char *text, metric_error *error)
{
    settings->models =
        reallocate(settings->models, settings->model_count + 1, sizeof *settings->models);
    struct model_string *added = &settings->models[settings->model_count++];
    if (!model_string_parse(added, text, error))
        return false;
    for (const struct model_string *other = settings->models; other < added; other++) {
        if (!strcmp(other->params.name, added->params.name))
            return FAIL(error, "two models are called \"%s\"; add :name=... to one",
                        added->params.name);
    }
    return true;
}

static bool parse_model(void *target, const char *name, const char *text, metric_error *error)
{
    (void)name;
    return settings_add_model(target, text, error);
}

static bool parse_preset(void *target, const char *name, const char *text, metric_error *error)
{
    return preset_apply(target, name, text, error);
}

static bool parse_backend(void *target, const char *name, const char *text, metric_error *error)
{
    struct settings *settings = target;
    settings->has_backend = true;
    return parse_choice(name, text, (const char *const[]){"auto", "cpu", "vulkan", NULL},
                        &settings->backend, error);
}

static bool parse_device(void *target, const char *name, const char *text, metric_error *error)
{
    struct settings *settings = target;
    if (settings->device && !settings->spreads)
        return FAIL(error, "this command takes --%s once", name);
    words_add(&settings->devices, settings->device = text);
    return true;
}

static bool parse_layout(void *target, const char *name, const char *text, metric_error *error)
{
    struct input_settings *input = target;
    input->has_raw_layout = true;
    return parse_choice(name, text, layout_names, &input->raw.layout, error);
}

static bool parse_scaler(void *target, const char *name, const char *text, metric_error *error)
{
    uint32_t index;
    *(const char **)target = text;
    return parse_choice(name, text, scaler_names, &index, error);
}

static void list_flags(struct settings *settings, struct flag flags[FLAG_CAPACITY])
{
    struct settings *s = settings;
    struct input_settings *in = &settings->input;
    const struct flag table[FLAG_CAPACITY] = {
        {"reference", 'r', FLAG_TEXT, &in->reference, "FILE", "the source; - is standard input",
         NULL},
        {"distorted", 'd', FLAG_LIST, &s->encodes, "FILE", "an encode; repeatable", NULL},
        {"width", 'w', FLAG_NUMBER, &in->raw.width, "N",
         "of raw input, which needs -w, -h, -p and -b", NULL},
        {"height", 'h', FLAG_NUMBER, &in->raw.height, "N", "of raw input", NULL},
        {"pixel_format", 'p', FLAG_CALL, in, "LAYOUT", "420, 422, 444 or 400", parse_layout},
        {"bitdepth", 'b', FLAG_NUMBER, &in->raw.depth, "N", "8 to 16", NULL},
        {"frame_cnt", 0, FLAG_NUMBER, &in->frame_limit, "N", "score at most N frames", NULL},
        {"frame_skip_ref", 0, FLAG_NUMBER, &in->skip_reference, "N",
         "drop the source's first N frames", NULL},
        {"frame_skip_dist", 0, FLAG_NUMBER, &in->skip_encodes, "N",
         "drop each encode's first N frames", NULL},
        {"scaler", 0, FLAG_CALL, &in->scaler, "NAME",
         "for encodes of another size; default: bicubic", parse_scaler},
        {"model", 'm', FLAG_CALL, s, "STRING",
         "version=NAME or path=FILE, then :name=KEY...; repeatable", parse_model},
        {"feature", 0, FLAG_LIST, &s->features, "STRING",
         "NAME or NAME=OPTION=VALUE:...; repeatable", NULL},
        {"plugin", 0, FLAG_LIST, &s->plugin_paths, "FILE", "load further features; repeatable",
         NULL},
        {"aom_ctc", 0, FLAG_CALL, s, "VERSION", "the AOM test conditions, v1.0 to v7.0",
         parse_preset},
        {"nflx_ctc", 0, FLAG_CALL, s, "VERSION", "Netflix's test conditions, v1.0", parse_preset},
        {"no_prediction", 'n', FLAG_SWITCH, &s->no_prediction, NULL, "report features only", NULL},
        {"subsample", 0, FLAG_NUMBER, &s->subsample, "N", "score every Nth frame", NULL},
        {"backend", 0, FLAG_CALL, s, "NAME", "auto, cpu or vulkan", parse_backend},
        {"device", 0, FLAG_CALL, s, "TEXT", "part of a Vulkan device's name, its UUID, or all",
         parse_device},
        {"threads", 0, FLAG_NUMBER, &s->threads, "N", "default: all cores", NULL},
        {"cpumask", 0, FLAG_MASK, &s->cpu_mask, "MASK", "turns off AVX2 (8) or AVX-512 (16)", NULL},
        {"gpumask", 0, FLAG_MASK, &s->gpu_mask, "MASK", "anything but 0 turns off the GPU", NULL},
        {"batch", 0, FLAG_NUMBER, &s->batch, "N", "frames in one GPU submission", NULL},
        {"shape", 0, FLAG_NUMBER, &s->shape, "N", "give every GPU pass its Nth tile shape", NULL},
        {"device-memory", 0, FLAG_NUMBER, &s->memory_mib, "MIB", "the most GPU memory to use",
         NULL},
        {"all-shaders", 0, FLAG_SWITCH, &s->all_shaders, NULL,
         "use the GPU even where the CPU is faster", NULL},
        {"verify", 0, FLAG_NUMBER, &s->verify, "N", "check every Nth frame against the CPU", NULL},
        {"no-cache", 0, FLAG_SWITCH, &s->no_cache, NULL, "neither read nor write the cache", NULL},
        {"validate", 0, FLAG_SWITCH, &s->validate, NULL, "run under Vulkan's validation layer",
         NULL},
        {"help", 0, FLAG_SWITCH, &s->help, NULL, "show this text", NULL},
        {"version", 'v', FLAG_SWITCH, &s->version, NULL, "show the version", NULL},
    };
    memcpy(flags, table, sizeof table);
}

bool settings_parse(struct settings *settings, const struct usage *usage, int argc, char **argv,
                    struct words *positional, metric_error *error)
{
    struct flag shared[FLAG_CAPACITY];
    list_flags(settings, shared);
    const struct flag *const tables[] = {usage->own, usage->more ? usage->more : shared,
                                         usage->more ? shared : NULL, NULL};
    if (!flags_parse(tables, argc, argv, settings->as_libvmaf, positional, error))
        return false;
    if (!usage->introduction || !settings_answered(settings))
        return true;
    if (settings->help)
        flags_print_help(stdout, usage->introduction, tables);
    else if (!settings->as_libvmaf) // which has a version of its own to give
        puts(metric_version());
    return true;
}

static bool name_inputs(struct settings *settings, const struct words *positional,
                        metric_error *error)
{
    struct input_settings *input = &settings->input;
    const bool named_by_flags =
        settings->as_libvmaf || (input->reference && settings->encodes.count);
    for (uint32_t i = 0; i < positional->count; i++) {
        if (named_by_flags && !settings->as_libvmaf)
            warning("\"%s\" is ignored, since -r and -d name the inputs", positional->items[i]);
        else if (!named_by_flags && !input->reference)
            input->reference = positional->items[i];
        else if (!named_by_flags)
            words_add(&settings->encodes, positional->items[i]);
    }
    if (!input->reference || !settings->encodes.count)
        return FAIL(error, "name a reference and an encode; see --help");
    input->encode_count = settings->as_libvmaf ? 1 : settings->encodes.count;
    input->encodes = settings->encodes.items + settings->encodes.count - input->encode_count;
    if (input->encode_count > METRIC_MAX_ENCODES)
        return FAIL(error, "one run takes at most %d encodes", METRIC_MAX_ENCODES);
    return true;
}

static bool check_flags(struct settings *settings, metric_error *error)
{
    struct input_settings *input = &settings->input;
    const struct metric_format *raw = &input->raw;
    const int given = !!raw->width + !!raw->height + !!raw->depth + input->has_raw_layout;
    if (given && given < 4)
        return FAIL(error, "raw input needs a width, a height, a pixel format and a bit depth");
    if (given && (raw->depth < 8 || raw->depth > 16))
        return FAIL(error, "the bit depth must be from 8 to 16");
    if (settings->gpu_mask && (settings->backend == METRIC_BACKEND_VULKAN || settings->device))
        return FAIL(error, "--gpumask turns off the GPU that another flag asks for");
    if (settings->backend == METRIC_BACKEND_CPU && settings->device)
        return FAIL(error, "--device names a Vulkan device, but the back end is cpu");
    input->keep_range = settings->as_libvmaf;
    input->threads = settings->threads;
    return true;
}

bool settings_finish(struct settings *settings, const struct words *positional, metric_error *error)
{
    return name_inputs(settings, positional, error) && check_flags(settings, error);
}

bool settings_add_default_model(struct settings *settings, metric_error *error)
{
    if (settings->model_count || settings->no_prediction)
        return true;
    if (!metric_model_builtin(0) && settings->features.count) {
        warning("this build has no built-in models, so only the features are scored");
        return true;
    }
    return settings_add_model(settings, "version=vmaf_v0.6.1", error);
}

bool settings_load_plugins(struct settings *settings, metric_error *error)
{
    const struct words *paths = &settings->plugin_paths;
    settings->plugins = reallocate(settings->plugins, paths->count, sizeof(metric_plugin *));
    for (; settings->plugin_count < paths->count; settings->plugin_count++) {
        if (metric_plugin_load(
                METRIC_PLUGIN_PARAMS(.path = paths->items[settings->plugin_count],
                                     .flags = settings->no_cache ? METRIC_PLUGIN_NO_CACHE : 0),
                &settings->plugins[settings->plugin_count], error) != METRIC_OK)
            return false;
    }
    return true;
}

bool settings_load_models(struct settings *settings, metric_error *error)
{
    if (!settings_load_plugins(settings, error))
        return false;
    for (uint32_t m = 0; m < settings->model_count; m++) {
        struct model_string *model = &settings->models[m];
        if (metric_model_load(&model->params, &model->model, error) != METRIC_OK)
            return false;
    }
    return true;
}

void settings_free(struct settings *settings)
{
    for (uint32_t m = 0; m < settings->model_count; m++)
        model_string_free(&settings->models[m]);
    free(settings->models);
    for (uint32_t p = 0; p < settings->plugin_count; p++)
        metric_plugin_unload(&settings->plugins[p]);
    free(settings->plugins);
    free(settings->plugin_paths.items);
    free(settings->encodes.items);
    free(settings->features.items);
    free(settings->devices.items);
}

struct metric_device_params settings_device_params(const struct settings *settings)
{
    return *METRIC_DEVICE_PARAMS(.name = settings->device,
                                 .memory_limit = (uint64_t)settings->memory_mib << 20,
                                 .warn = warn_for_library,
                                 .backend =
                                     settings->gpu_mask ? METRIC_BACKEND_CPU : settings->backend,
                                 .threads = settings->threads, .cpu_mask = settings->cpu_mask,
                                 .flags = (settings->no_cache ? METRIC_DEVICE_NO_CACHE : 0) |
                                          (settings->validate ? METRIC_DEVICE_VALIDATE : 0));
}

metric_status settings_try_scorer(const struct settings *settings, metric_device *device,
                                  const struct metric_scorer_params *extra, metric_scorer **scorer,
                                  metric_error *error)
{
    metric_model **models = allocate(settings->model_count, sizeof(metric_model *));
    for (uint32_t m = 0; m < settings->model_count; m++)
        models[m] = settings->models[m].model;
    struct metric_scorer_params params = *extra;
    params.models = models;
    params.model_count = settings->model_count;
    params.features = settings->features.items;
    params.feature_count = settings->features.count;
    params.plugins = settings->plugins;
    params.plugin_count = settings->plugin_count;
    params.verify = settings->verify;
    params.subsample = settings->subsample;
    params.batch = settings->batch;
    params.shape = extra->shape ? extra->shape : settings->shape;
    params.flags |= (settings->no_prediction ? METRIC_SCORER_NO_PREDICTION : 0) |
                    (settings->all_shaders ? METRIC_SCORER_ALL_SHADERS : 0) |
                    (settings->as_libvmaf ? METRIC_SCORER_LENIENT : 0);
    const metric_status status = metric_scorer_create(device, &params, scorer, error);
    free(models);
    return status;
}

char *describe_device(const struct metric_device_info *info)
{
    if (info->backend == METRIC_BACKEND_CPU)
        return format_text("%s (%s, %u thread%s)", info->name, info->driver, info->threads,
                           info->threads == 1 ? "" : "s");
    return format_text("%s (%s, Vulkan %u.%u)", info->name, info->driver, info->vulkan_major,
                       info->vulkan_minor);
}
