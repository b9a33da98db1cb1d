#include "run/renditions.h"

#include "result/names.h"

#include <stdlib.h>

enum rendition {
    YUV,
    RGB,
    BLENDED_FOR_SSIMULACRA2,
    BLENDED_FOR_BUTTERAUGLI
};

static bool heeds_colour(const struct metric_scorer_params *scorer, const char *request)
{
    for (uint32_t p = 0; p <= scorer->plugin_count; p++) {
        const metric_plugin *plugin = p ? scorer->plugins[p - 1] : NULL;
        const char *name;
        for (uint32_t f = 0; (name = metric_plugin_feature_name(plugin, f)); f++) {
            if (request_names(request, name))
                return metric_plugin_feature_heeds_colour(plugin, name);
        }
    }
    return false;
}

// The reference programs blend only pictures of one size. Others are blended as for any feature.
static bool blends_as_references_do(const struct pair_plan *plan)
{
    const struct track *reference = &plan->reference, *encode = &plan->encode;
    return (reference->input.alpha || encode->input.alpha) && !reference->preparation.crop.width &&
           !encode->preparation.crop.width &&
           same_size(&reference->input.format, &encode->preparation.format) &&
           same_size(&encode->input.format, &encode->preparation.format);
}

// The form that a request wants, if the pair has RGB and alpha.
static enum rendition wanted_by(const struct metric_scorer_params *scorer, const char *request)
{
    return !heeds_colour(scorer, request)          ? YUV
           : request_names(request, "ssimulacra2") ? BLENDED_FOR_SSIMULACRA2
           : request_names(request, "butteraugli") ? BLENDED_FOR_BUTTERAUGLI
                                                   : RGB;
}

// The form that a request gets of this pair.
static enum rendition given_for(const struct pair_plan *plan, enum rendition wanted)
{
    const struct metric_input *reference = &plan->reference.input, *encode = &plan->encode.input;
    if (!reference->rgb && !encode->rgb && !plan->are_images)
        return YUV;
    return wanted == YUV || blends_as_references_do(plan) ? wanted : RGB;
}

// The backgrounds are those of the two metrics' reference programs.
static void choose_backgrounds(const struct pair_plan *plan, struct metric_preparation *preparation)
{
    static const struct metric_preparation black_and_white = {.background_count = 2,
                                                              .backgrounds = {0, 10}},
                                           dark_and_light = {.background_count = 2,
                                                             .backgrounds = {1, 9}},
                                           middle = {.background_count = 1, .backgrounds = {5}};
    const struct metric_preparation *chosen = plan->rendition == BLENDED_FOR_BUTTERAUGLI
                                                  ? &black_and_white
                                              : plan->reference.input.alpha ? &dark_and_light
                                                                            : &middle;
    preparation->background_count = chosen->background_count;
    memcpy(preparation->backgrounds, chosen->backgrounds, sizeof chosen->backgrounds);
    preparation->format.height *= chosen->background_count;
    preparation->format.depth = 16;
}

static void prepare_rgb(const struct pair_plan *plan, struct track *track)
{
    struct metric_preparation *preparation = &track->preparation;
    const struct metric_format *own = &track->input.format;
    preparation->as_rgb = true;
    preparation->to_srgb = track->input.profile != 0;
    preparation->new_range = preparation->new_matrix = preparation->rgb_matrix = 0;
    preparation->coded = (struct metric_format){0};
    // Each picture has its own tags here, so they may differ.
    preparation->mismatches &= ~(uint32_t)(METRIC_MISMATCH_TRANSFER | METRIC_MISMATCH_PRIMARIES);
    preparation->format.layout = METRIC_LAYOUT_444;
    if (plan->reference.input.format.depth != plan->encode.input.format.depth)
        preparation->format.depth = 16;
    const struct metric_rectangle *crop = &preparation->crop;
    if ((crop->width ? crop->width : own->width) == preparation->format.width &&
        (crop->width ? crop->height : own->height) == preparation->format.height)
        preparation->scaler = NULL;
    if (plan->rendition != RGB)
        choose_backgrounds(plan, preparation);
}

bool metric_renditions_plan(const struct pair_plan *plan, uint32_t rendition,
                            const struct options *options, const struct requests *requests,
                            struct pair_plan *formed)
{
    const struct metric_scorer_params *scorer = &requests->scorer;
    uint32_t scored = scorer->model_count || !scorer->feature_count ? 1U << YUV : 0, mask = 0;
    for (uint32_t f = 0; f < scorer->feature_count; f++) {
        const enum rendition wanted = wanted_by(scorer, scorer->features[f]);
        scored |= 1U << given_for(plan, wanted);
        mask |= given_for(plan, wanted) == rendition ? 1U << wanted : 0;
    }
    // The maps that are asked for are drawn from YUV.
    const bool draws = options->maps.folder || options->params.frame_map_count;
    const uint32_t needed = scored | (draws ? 1U << YUV : 0), own = 1U << rendition;
    if (!(needed & own))
        return false;
    *formed = *plan;
    formed->rendition = rendition;
    formed->rendition_mask = mask;
    formed->encode.adds_outputs = needed & (own - 1);
    formed->encode.is_for_maps_only = !(scored & own);
    if (rendition != YUV) {
        prepare_rgb(formed, &formed->reference);
        prepare_rgb(formed, &formed->encode);
    }
    return true;
}

static bool sets_option(const char *request, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = strchr(request, '='); at; at = strchr(at + 1, ':')) {
        if (!strncmp(at + 1, name, length) && at[1 + length] == '=')
            return true;
    }
    return false;
}

static metric_status add_request(const struct pair_plan *plan, const char *request,
                                 struct texts *features, metric_error *error)
{
    if (plan->rendition != YUV && (sets_option(request, "matrix") || sets_option(request, "range")))
        return FAIL(error, METRIC_ERR_OPTION,
                    "%s is scored as RGB, so in %s neither matrix nor range applies",
                    plan->encode.input.name, request);
    if (plan->encode.preparation.background_count < 2)
        return metric_texts_add(features, request, error);
    char *text = metric_print_text("%s%cstacked=true", request, strchr(request, '=') ? ':' : '=');
    if (!text)
        return FAIL_MEMORY(error);
    const metric_status status = metric_texts_add(features, text, error);
    free(text);
    return status;
}

metric_status metric_renditions_select(const struct pair_plan *plan,
                                       struct metric_scorer_params *scorer, struct texts *features,
                                       metric_error *error)
{
    for (uint32_t f = 0; f < scorer->feature_count; f++) {
        if (plan->rendition_mask & 1U << wanted_by(scorer, scorer->features[f]))
            TRY(add_request(plan, scorer->features[f], features, error));
    }
    // A ladder that is only there for its maps still has to rank its frames.
    if (plan->encode.is_for_maps_only)
        TRY(metric_texts_add(features, "psnr=enable_chroma=false", error));
    if (plan->rendition != YUV)
        scorer->model_count = 0;
    scorer->features = features->items;
    scorer->feature_count = features->count;
    return METRIC_OK;
}
