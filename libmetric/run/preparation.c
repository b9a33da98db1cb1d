#include "run/preparation.h"

#include "media/matrix.h"
#include "media/scaler.h"
#include "result/names.h"
#include "run/framing.h"

// RGB becomes YUV with the other file's matrix, or else with BT.601, as FFmpeg would have encoded
// it.
static uint32_t choose_rgb_matrix(const struct metric_input *other)
{
    const uint32_t matrix = plain_matrix(other->colour.matrix);
    if (matrix == METRIC_MATRIX_BT2020_CL)
        return METRIC_MATRIX_BT2020_NCL;
    return matrix != METRIC_MATRIX_SMPTE170M && metric_matrix_is_convertible(matrix) ? matrix : 0;
}

static bool can_match_rgb(const struct metric_input *input)
{
    return input->rgb || !input->colour.matrix ||
           metric_matrix_is_convertible(input->colour.matrix);
}

// Y4M and raw files cannot be tagged, so their silence says nothing.
static bool can_be_tagged(const struct metric_input *input)
{
    return strcmp(input->codec, "y4m") != 0 && strcmp(input->codec, "raw") != 0;
}

static bool tags_differ(uint32_t a, uint32_t b)
{
    return a && b && a != b;
}

// Files with the same profile are compared as they are, since sRGB could clip their colours. So is
// a file whose partner is tagged as something other than sRGB, such as a still taken from a video.
static bool needs_srgb(const struct metric_input *input, const struct metric_input *other)
{
    if (!input->profile || other->profile)
        return input->profile && input->profile != other->profile;
    return !tags_differ(other->colour.primaries, METRIC_PRIMARIES_BT709) &&
           !tags_differ(plain_transfer(other->colour.transfer, true), METRIC_TRANSFER_BT709);
}

static uint32_t find_colour_mismatches(const struct metric_input *reference,
                                       const struct metric_input *encode)
{
    const bool any_rgb = reference->rgb || encode->rgb;
    const bool only_one_is_hdr =
        reference->hdr != encode->hdr && can_be_tagged(reference) && can_be_tagged(encode);
    uint32_t found = 0;
    if (only_one_is_hdr || tags_differ(plain_transfer(reference->colour.transfer, any_rgb),
                                       plain_transfer(encode->colour.transfer, any_rgb)))
        found |= METRIC_MISMATCH_TRANSFER;
    if (tags_differ(reference->colour.primaries, encode->colour.primaries))
        found |= METRIC_MISMATCH_PRIMARIES;
    if (any_rgb && !(can_match_rgb(reference) && can_match_rgb(encode)))
        found |= METRIC_MISMATCH_MATRIX;
    return found;
}

static void decide_colour(struct pair_plan *plan, bool converts)
{
    const struct metric_input *reference = &plan->reference.input, *encode = &plan->encode.input;
    struct metric_preparation *preparation = &plan->encode.preparation;
    plan->reference.preparation.to_srgb = needs_srgb(reference, encode);
    preparation->to_srgb = needs_srgb(encode, reference);
    if (reference->rgb)
        plan->reference.preparation.rgb_matrix = choose_rgb_matrix(encode);
    if (encode->rgb)
        preparation->rgb_matrix = choose_rgb_matrix(reference);
    if (converts && tags_differ(encode->colour.range, reference->colour.range))
        preparation->new_range = reference->colour.range;
    preparation->mismatches |= find_colour_mismatches(reference, encode);

    const uint32_t from = plain_matrix(encode->colour.matrix),
                   to = plain_matrix(reference->colour.matrix);
    if (reference->rgb || encode->rgb || preparation->format.layout == METRIC_LAYOUT_400 ||
        !tags_differ(from, to))
        return;
    if (converts && metric_matrix_is_convertible(from) && metric_matrix_is_convertible(to))
        preparation->new_matrix = to;
    else
        preparation->mismatches |= METRIC_MISMATCH_MATRIX;
}

static metric_status set_crop(struct track *track, struct metric_rectangle crop, const char *flag,
                              metric_error *error)
{
    const struct metric_format *format = &track->input.format;
    if (!crop.width)
        return METRIC_OK;
    if ((uint64_t)crop.x + crop.width > format->width ||
        (uint64_t)crop.y + crop.height > format->height)
        return FAIL(error, METRIC_ERR_FORMAT, "%s %u:%u:%u:%u reaches outside %s, which is %ux%u",
                    flag, crop.width, crop.height, crop.x, crop.y, track->input.name, format->width,
                    format->height);
    if ((crop.x % 2 && format->layout <= METRIC_LAYOUT_422) ||
        (crop.y % 2 && format->layout == METRIC_LAYOUT_420))
        return FAIL(error, METRIC_ERR_FORMAT,
                    "%s starts between the chroma samples of %s; give it an even X and Y", flag,
                    track->input.name);
    if (crop.width < format->width || crop.height < format->height)
        track->preparation.crop = crop;
    return METRIC_OK;
}

// The reference's format, as deep as the deeper file, and grey if either file is.
static metric_status choose_format(const struct pair_plan *plan,
                                   const struct metric_files_params *params,
                                   const struct requests *requests, struct metric_format *scored,
                                   metric_error *error)
{
    const struct metric_format *encode = &plan->encode.input.format;
    *scored = cropped_format(&plan->reference.input, &plan->reference.preparation);
    scored->depth = MAX(scored->depth, encode->depth);
    scored->layout = encode->layout == METRIC_LAYOUT_400 ? encode->layout : scored->layout;
    if (params->width) {
        scored->width = params->width;
        scored->height = params->height;
    }
    if (!(params->flags & METRIC_FILES_MODEL_SIZE))
        return METRIC_OK;
    const uint32_t lines =
        requests->model_count ? metric_model_display_lines(requests->model_infos) : 0;
    if (!lines)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "--size model needs one of the published models first; give a size as WxH");
    metric_framing_fill_display(&plan->reference, lines, scored);
    return METRIC_OK;
}

static void choose_scaler(struct track *track, const struct metric_files_params *params)
{
    struct metric_preparation *preparation = &track->preparation;
    const struct metric_format own = cropped_format(&track->input, preparation),
                               *scored = &preparation->format;
    if (!same_size(&own, scored) ||
        (own.layout != scored->layout && scored->layout != METRIC_LAYOUT_400))
        preparation->scaler = params->scaler ? params->scaler : DEFAULT_SCALER;
}

metric_status metric_preparation_decide(struct pair_plan *plan, struct metric_rectangle crop,
                                        const struct metric_files_params *params,
                                        const struct requests *requests, metric_error *error)
{
    struct track *reference = &plan->reference, *encode = &plan->encode;
    struct metric_preparation *preparation = &encode->preparation;
    const bool converts = !(params->flags & METRIC_FILES_AS_STORED);
    reference->preparation = (struct metric_preparation){.skip = params->skip_reference};
    *preparation = (struct metric_preparation){.skip = params->skip_encodes};
    TRY(set_crop(reference, crop, "--crop", error));
    TRY(set_crop(encode, params->encode_crop, "--encode-crop", error));
    TRY(choose_format(plan, params, requests, &preparation->format, error));
    reference->preparation.format = preparation->format;
    choose_scaler(reference, params);
    choose_scaler(encode, params);
    decide_colour(plan, converts);

    // libvmaf tells CAMBI nothing of an encode's depth.
    const struct metric_format own = cropped_format(&encode->input, preparation);
    if (!same_size(&own, &preparation->format) ||
        (converts && own.depth != preparation->format.depth))
        preparation->coded = own;
    if (!metric_framing_agrees(reference, encode))
        preparation->mismatches |= METRIC_MISMATCH_FRAMING;
    const bool scans_known =
        strcmp(reference->input.codec, "raw") != 0 && strcmp(encode->input.codec, "raw") != 0;
    if (scans_known && reference->input.interlaced != encode->input.interlaced)
        preparation->mismatches |= METRIC_MISMATCH_SCAN;
    return METRIC_OK;
}

bool metric_preparation_is_same(const struct metric_preparation *a,
                                const struct metric_preparation *b)
{
    // The scaler follows from the format and the crop.
    return !memcmp(&a->format, &b->format, sizeof a->format) &&
           !memcmp(&a->crop, &b->crop, sizeof a->crop) && a->skip == b->skip &&
           a->frame_step == b->frame_step && a->frame_phase == b->frame_phase &&
           a->rgb_matrix == b->rgb_matrix && a->to_srgb == b->to_srgb &&
           a->background_count == b->background_count;
}

struct metric_colour metric_preparation_colour(const struct track *track)
{
    const struct metric_preparation *preparation = &track->preparation;
    struct metric_colour colour = track->input.colour;
    if (preparation->as_rgb)
        return (struct metric_colour){.range = METRIC_RANGE_FULL,
                                      .matrix = METRIC_MATRIX_RGB,
                                      .transfer = colour.transfer,
                                      .primaries = colour.primaries};
    if (track->input.rgb) {
        colour.matrix = preparation->rgb_matrix ? preparation->rgb_matrix : METRIC_MATRIX_SMPTE170M;
        colour.transfer = colour.transfer ? colour.transfer : METRIC_TRANSFER_SRGB;
        colour.primaries = colour.primaries ? colour.primaries : METRIC_PRIMARIES_BT709;
    }
    colour.range = preparation->new_range ? preparation->new_range : colour.range;
    colour.matrix = preparation->new_matrix ? preparation->new_matrix : colour.matrix;
    return colour;
}
