#include "run/options.h"

#include "base/params.h"
#include "report/destinations.h"

#include <stdlib.h>
#include <string.h>

#define WRONG(...) FAIL(error, METRIC_ERR_ARGUMENT, __VA_ARGS__)

static void keep_warning(void *context, const char *message)
{
    struct options *options = context;
    metric_mutex_lock(&options->log_lock);
    // Each ladder would say the same of the reference.
    bool is_new = true;
    for (uint32_t w = 0; w < options->warnings.count; w++)
        is_new &= strcmp(options->warnings.items[w], message) != 0;
    if (is_new)
        options->lost_warning |= metric_texts_add(&options->warnings, message, NULL) != METRIC_OK;
    if (is_new && options->params.warn)
        options->params.warn(options->params.context, message);
    metric_mutex_unlock(&options->log_lock);
}

static metric_status check_lists(const struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    const struct {
        const char *name;
        const char *const *items;
        uint32_t count;
    } lists[] = {
        {"encodes", params->encodes, params->encode_count},
        {"models", params->models, params->model_count},
        {"features", params->features, params->feature_count},
        {"plugins", params->plugins, params->plugin_count},
        {"device names", params->device_names, params->device_name_count},
        {"parts", params->parts, params->part_count},
        {"frame maps", params->frame_maps, params->frame_map_count},
        {"map names", options->maps.names, options->maps.name_count},
    };
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (uint32_t i = 0; i < lists[l].count; i++) {
            if (!lists[l].items || !lists[l].items[i])
                return WRONG("one of the %s is NULL", lists[l].name);
        }
    }
    return METRIC_OK;
}

static metric_status check_maps(const struct metric_map_params *maps, metric_error *error)
{
    if (!maps->folder || !maps->folder[0])
        return WRONG("--maps needs a folder's name");
    if (maps->range_count && !maps->ranges)
        return WRONG("the ranges of frames for maps are NULL");
    if (maps->worst_count > METRIC_MAX_WORST_MAPS || maps->files > METRIC_MAP_FILES_RAW)
        return WRONG("maps take at most %d worst frames, and a known kind of files",
                     METRIC_MAX_WORST_MAPS);
    return METRIC_OK;
}

static bool is_known_scaler(const char *name)
{
    const char *known;
    for (uint32_t s = 0; (known = metric_files_scaler(s)); s++) {
        if (!strcmp(known, name))
            return true;
    }
    return false;
}

static metric_status check_inputs(const struct metric_files_params *params, metric_error *error)
{
    const struct metric_format *raw = &params->raw;
    if (!params->reference || !params->encode_count)
        return WRONG("name a reference and an encode; see --help");
    if (params->encode_count > METRIC_MAX_ENCODES)
        return WRONG("one run takes at most %d encodes", METRIC_MAX_ENCODES);
    const bool has_raw = raw->width || raw->height || raw->depth;
    if (has_raw && (!raw->width || !raw->height || !raw->depth || raw->layout > METRIC_LAYOUT_400))
        return WRONG("raw input needs a width, a height, a pixel format and a bit depth");
    if (has_raw && (raw->depth < 8 || raw->depth > 16))
        return WRONG("the bit depth must be from 8 to 16");
    if (params->flags & METRIC_FILES_RAW_SEMIPLANAR && raw->layout != METRIC_LAYOUT_420)
        return WRONG("semiplanar raw input must be 4:2:0");
    if (params->decoder > METRIC_DECODER_VULKAN)
        return WRONG("there is no decoder of that number");
    if (params->scaler && !is_known_scaler(params->scaler))
        return WRONG("this build has no scaler called \"%s\"", params->scaler);
    if (MAX(MAX(params->skip_reference, params->skip_encodes), params->frame_limit) > UINT32_MAX)
        return WRONG("the frames to skip or to score must be at most %u", UINT32_MAX);
    return METRIC_OK;
}

static metric_status read_images(struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    if (!params->image_count)
        return METRIC_OK;
    if (!params->images || params->image_count > 1 + METRIC_MAX_ENCODES || params->shard_count)
        return WRONG("images must be a list of at most %d, and cannot be sharded",
                     1 + METRIC_MAX_ENCODES);
    TRY(ALLOCATE(options->images, params->image_count, error));
    for (uint32_t i = 0; i < params->image_count; i++) {
        struct metric_image *image = &options->images[i];
        TRY(metric_params_read(image, sizeof *image, params->images[i], error));
        if (!image->name || !image->pixels || (image->channels != 3 && image->channels != 4) ||
            (image->depth != 8 && image->depth != 16))
            return WRONG("an image needs a name, and pixels of 3 or 4 channels of 8 or 16 bits");
        const int64_t row_bytes = (int64_t)image->width * image->channels * image->depth / 8;
        if (image->stride && image->stride < row_bytes && image->stride > -row_bytes)
            return WRONG("the stride of %s is shorter than its rows", image->name);
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (!strcmp(options->images[earlier].name, image->name))
                return WRONG("two images are called \"%s\"", image->name);
        }
    }
    return METRIC_OK;
}

static metric_status check_geometry(const struct metric_files_params *params, metric_error *error)
{
    if (!params->crop.width != !params->crop.height ||
        !params->encode_crop.width != !params->encode_crop.height)
        return WRONG("a crop needs a width and a height");
    if (!params->width != !params->height || MAX(params->width, params->height) > METRIC_MAX_SIDE)
        return WRONG("the size to score at needs two sides from 1 to %d", METRIC_MAX_SIDE);
    if ((params->crop.width && params->flags & METRIC_FILES_CROP_BARS) ||
        (params->width && params->flags & METRIC_FILES_MODEL_SIZE))
        return WRONG("a crop or a size is given and is also to be found; choose one");
    return METRIC_OK;
}

// An output's key can have tags of its options after its name.
static bool is_built_in_key(const char *key)
{
    const char *feature, *output;
    for (uint32_t f = 0; (feature = metric_plugin_feature_name(NULL, f)); f++) {
        for (uint32_t o = 0; (output = metric_plugin_feature_output(NULL, feature, o)); o++) {
            if (!strncmp(key, output, strlen(output)))
                return true;
        }
    }
    return false;
}

static metric_status check_decisions(const struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    for (uint32_t e = 0; params->groups && e < params->encode_count; e++) {
        if (!params->groups[e])
            return WRONG("%s is in no group; put --group NAME before it", params->encodes[e]);
        if (!params->groups[e][0])
            return WRONG("--group needs a name");
    }
    // A misspelt statistic looks like the key of an aggregate.
    for (uint32_t c = 0; !params->plugin_count && c < options->gate.count; c++) {
        const struct metric_condition *condition = &options->gate.conditions[c];
        if (condition->statistic == METRIC_STATISTIC_AGGREGATE &&
            !(condition->key && is_built_in_key(condition->key)))
            return WRONG(
                "%s %s names no aggregate, and no statistic: mean, harmonic_mean, min, max "
                "or p0 to p100",
                metric_condition_flag(condition), condition->text);
    }
    if (options->gate.needs_baseline && !params->baseline)
        return WRONG("--max-drop needs --baseline, with an earlier summary");
    if (params->baseline && !options->gate.needs_baseline)
        return WRONG("--baseline needs --max-drop, which says how much worse a score may become");
    if (options->reports.junit && !params->condition_count)
        return WRONG("--junit needs a gate: --fail-below, --fail-above or --max-drop");
    return METRIC_OK;
}

static metric_status check_shard(const struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    if (params->shard_index >= params->shard_count || params->shard_count > METRIC_MAX_SHARDS)
        return WRONG("a shard's index must be below the count, and that at most %d",
                     METRIC_MAX_SHARDS);
    if (!params->part)
        return WRONG("--shard needs -o for its part");
    const char *whole = params->condition_count    ? metric_condition_flag(options->gate.conditions)
                        : options->reports.html    ? "--html"
                        : options->reports.summary ? "--summary"
                        : params->shots            ? "--shots"
                                                   : NULL;
    if (whole)
        return WRONG("%s is about the whole run, so give it to --merge and not to a shard", whole);
    if (options_want_worst_maps(options))
        return WRONG("a shard cannot tell the worst frames; list some with --map-frames");
    if (options->maps.folder && params->flags & METRIC_FILES_RESUME)
        return WRONG("--resume could pass over frames whose maps are wanted; leave it out");
    return METRIC_OK;
}

static metric_status check_merge(const struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    if (params->shard_count)
        return WRONG("--shard makes a part and --merge joins parts; choose one");
    if (options->maps.folder)
        return WRONG("parts hold no pictures, so --merge cannot draw maps");
    if (!params->part_count)
        return WRONG("name the parts to merge; see --help");
    if (params->reference || params->encode_count || params->model_count || params->feature_count ||
        params->subsample || params->scorer_flags & METRIC_SCORER_NO_PREDICTION ||
        params->frame_limit || params->skip_reference || params->skip_encodes || params->scaler ||
        params->crop.width || params->encode_crop.width || params->width ||
        params->flags & (METRIC_FILES_ALIGN | METRIC_FILES_CROP_BARS | METRIC_FILES_MODEL_SIZE))
        metric_warn(&options->log,
                    "the parts say what was scored and how, so --merge ignores the flags for that");
    return METRIC_OK;
}

metric_status metric_options_init(struct options *options, const struct metric_files_params *params,
                                  enum purpose purpose, metric_error *error)
{
    *options = (struct options){.log = {keep_warning, options}};
    metric_mutex_init(&options->log_lock);
    if (!params)
        return WRONG("the parameters are NULL");
    TRY(metric_params_read(&options->params, sizeof options->params, params, error));
    params = &options->params;
    TRY(metric_params_read(&options->device, sizeof options->device, params->device_params, error));
    TRY(metric_params_read(&options->maps, sizeof options->maps, params->maps, error));
    TRY(metric_reports_read_params(&options->reports, params->reports, error));
    TRY(metric_gate_init(&options->gate, params->conditions, params->condition_count, error));
    options->gate.allows_mismatch = params->flags & METRIC_FILES_ALLOW_MISMATCH;
    options->device.size = sizeof options->device;
    options->device.warn = options->log.warn;
    options->device.warn_context = options->log.context;

    TRY(check_lists(options, error));
    TRY(check_decisions(options, error));
    if (!params->shard_count && params->flags & METRIC_FILES_RESUME)
        return WRONG("--resume needs --shard");
    if (!params->shard_count && (params->part || params->shard_index))
        return WRONG("a part or a shard's index needs a count of shards");
    if (params->maps)
        TRY(check_maps(&options->maps, error));
    if (purpose == FOR_MERGING)
        return check_merge(options, error);
    TRY(check_inputs(params, error));
    TRY(read_images(options, error));
    TRY(check_geometry(params, error));
    return params->shard_count ? check_shard(options, error) : METRIC_OK;
}

void metric_options_free(struct options *options)
{
    metric_gate_free(&options->gate);
    free(options->images);
    metric_texts_free(&options->warnings);
    metric_mutex_destroy(&options->log_lock);
}

metric_status metric_options_poll(const struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    if (params->cancelled && params->cancelled(params->context))
        return FAIL(error, METRIC_ERR_CANCELLED, "the job was stopped");
    return METRIC_OK;
}

void metric_options_show_progress(const struct options *options, uint64_t done, uint64_t expected)
{
    if (options->params.progress)
        options->params.progress(options->params.context, done, expected);
}
