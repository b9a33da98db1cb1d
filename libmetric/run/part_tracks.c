// The members of a part's header that describe a pair's tags, group and preparation beyond its size
// and range. They are optional: one that is missing has its default.
#include "report/json.h"
#include "result/names.h"
#include "run/part.h"

// An encode was coded as its file says if it is scaled, and otherwise as it is scored.
static struct metric_format default_coded(const struct track *track, bool is_encode)
{
    const struct metric_format *own = &track->input.format;
    return is_encode && !same_size(own, &track->preparation.format) ? *own
                                                                    : (struct metric_format){0};
}

json_t *metric_part_pack_preparation(const struct track *track, bool is_encode)
{
    const struct metric_preparation *preparation = &track->preparation;
    const struct metric_rectangle *crop = &preparation->crop;
    const struct metric_format *coded = &preparation->coded,
                               usual = default_coded(track, is_encode);
    json_t *members = json_object();
    if (crop->width)
        members = metric_json_join(
            members, json_pack("{s[iiii]}", "crop", crop->width, crop->height, crop->x, crop->y));
    if (preparation->frame_step)
        members =
            metric_json_join(members, json_pack("{s[ff]}", "frame_step", preparation->frame_step,
                                                preparation->frame_phase));
    if (preparation->new_matrix || preparation->rgb_matrix)
        members =
            metric_json_join(members, json_pack("{s[ii]}", "matrices", preparation->new_matrix,
                                                preparation->rgb_matrix));
    if (preparation->to_srgb)
        members = metric_json_join(members, json_pack("{sb}", "to_srgb", true));
    if (preparation->background_count)
        members = metric_json_join(members,
                                   json_pack("{si}", "backgrounds", preparation->background_count));
    if (memcmp(coded, &usual, sizeof usual) != 0)
        members = metric_json_join(
            members, json_pack("{s[iii]}", "coded", coded->width, coded->height, coded->depth));
    return track->group ? metric_json_add(members, "group", metric_json_text(track->group))
                        : members;
}

bool metric_part_read_preparation(json_t *video, bool is_encode, struct track *track)
{
    struct metric_preparation *preparation = &track->preparation;
    struct metric_rectangle *crop = &preparation->crop;
    struct metric_format *coded = &preparation->coded;
    *coded = default_coded(track, is_encode);
    int backgrounds = 0;
    if (json_unpack(video, "{s?[iiii] s?[FF] s?[ii] s?[iii] s?i}", "crop", &crop->width,
                    &crop->height, &crop->x, &crop->y, "frame_step", &preparation->frame_step,
                    &preparation->frame_phase, "matrices", &preparation->new_matrix,
                    &preparation->rgb_matrix, "coded", &coded->width, &coded->height, &coded->depth,
                    "backgrounds", &backgrounds) ||
        backgrounds < 0 || backgrounds > (int)COUNT_OF(preparation->backgrounds))
        return false;
    preparation->background_count = (uint8_t)backgrounds;
    track->group = json_string_value(json_object_get(video, "group"));
    preparation->to_srgb = json_is_true(json_object_get(video, "to_srgb"));
    const bool crop_fits = !crop->width || (crop->height && crop->width <= METRIC_MAX_SIDE &&
                                            crop->height <= METRIC_MAX_SIDE);
    const bool step_fits =
        !preparation->frame_step ||
        (preparation->frame_step > 1 && preparation->frame_step <= METRIC_MAX_FRAME_STEP &&
         preparation->frame_phase >= 0 && preparation->frame_phase < preparation->frame_step);
    return crop_fits && step_fits;
}

json_t *metric_part_pack_tags(const struct track *track)
{
    const struct metric_input *input = &track->input;
    const struct metric_colour *colour = &input->colour;
    return json_pack("{s[iiii] sf sb sb sb si s[II] ss* ss*}", "colour", colour->matrix,
                     colour->transfer, colour->primaries, colour->chroma_location, "pixel_aspect",
                     input->pixel_aspect, "interlaced", input->interlaced, "rgb", input->rgb,
                     "as_rgb", track->preparation.as_rgb, "mismatches",
                     track->preparation.mismatches, "skipped", (json_int_t)track->skipped.bytes,
                     (json_int_t)track->skipped.frames, "decoder", input->decoder, "libav_version",
                     input->libav_version);
}

bool metric_part_read_tags(json_t *item, struct track *track)
{
    struct metric_input *input = &track->input;
    struct metric_colour *colour = &input->colour;
    int interlaced = false, rgb = false;
    json_int_t bytes = 0, frames = 0;
    if (json_unpack(item, "{s?[iiii] s?F s?b s?b s?i s?[II] s?s s?s}", "colour", &colour->matrix,
                    &colour->transfer, &colour->primaries, &colour->chroma_location, "pixel_aspect",
                    &input->pixel_aspect, "interlaced", &interlaced, "rgb", &rgb, "mismatches",
                    &track->preparation.mismatches, "skipped", &bytes, &frames, "decoder",
                    &input->decoder, "libav_version", &input->libav_version))
        return false;
    input->interlaced = interlaced;
    input->rgb = rgb;
    track->preparation.as_rgb = json_is_true(json_object_get(item, "as_rgb"));
    track->skipped = (struct coded_data){(uint64_t)bytes, (uint64_t)frames};
    return bytes >= 0 && frames >= 0;
}
