// Decides what a picture's samples mean, from a feature's options, the picture's tags and defaults.
#include "linear/linear.h"

#include <stdio.h>

enum {
    UNSPECIFIED = 2 // This is H.273's code point for an unknown matrix, transfer or primaries.
};

struct tag_name {
    const char *name;
    uint32_t value;
};

// Each list ends with a NULL name. Reports use the first name of a value.
static const struct tag_name matrices[] = {
    {"gbr", METRIC_MATRIX_RGB},
    {"rgb", METRIC_MATRIX_RGB},
    {"bt709", METRIC_MATRIX_BT709},
    {"bt470bg", METRIC_MATRIX_BT470BG},
    {"smpte170m", METRIC_MATRIX_SMPTE170M},
    {"bt2020nc", METRIC_MATRIX_BT2020_NCL},
    {0},
};
static const struct tag_name ranges[] = {
    {"limited", METRIC_RANGE_LIMITED},
    {"tv", METRIC_RANGE_LIMITED},
    {"full", METRIC_RANGE_FULL},
    {"pc", METRIC_RANGE_FULL},
    {0},
};
static const struct tag_name primaries[] = {
    {"bt709", METRIC_PRIMARIES_BT709},         {"bt470bg", METRIC_PRIMARIES_BT470BG},
    {"smpte170m", METRIC_PRIMARIES_SMPTE170M}, {"bt2020", METRIC_PRIMARIES_BT2020},
    {"smpte432", METRIC_PRIMARIES_DISPLAY_P3}, {0},
};
static const struct tag_name transfers[] = {
    {"bt709", METRIC_TRANSFER_BT709},
    {"gamma22", METRIC_TRANSFER_GAMMA22},
    {"gamma28", METRIC_TRANSFER_GAMMA28},
    {"smpte170m", METRIC_TRANSFER_SMPTE170M},
    {"linear", METRIC_TRANSFER_LINEAR},
    {"iec61966-2-1", METRIC_TRANSFER_SRGB},
    {"bt2020-10", METRIC_TRANSFER_BT2020_10},
    {"bt2020-12", METRIC_TRANSFER_BT2020_12},
    {"smpte2084", METRIC_TRANSFER_PQ},
    {"arib-std-b67", METRIC_TRANSFER_HLG},
    {0},
};
static const struct tag_name locations[] = {
    {"left", METRIC_CHROMA_LEFT},
    {"center", METRIC_CHROMA_CENTER},
    {"topleft", METRIC_CHROMA_TOP_LEFT},
    {"top", METRIC_CHROMA_TOP},
    {0},
};

// Returns the value that the feature's option of this name chooses, or 0.
static uint32_t option_value(const metric_plan *plan, const char *option,
                             const struct tag_name *names)
{
    for (uint32_t o = 0; o < plan->feature->option_count; o++) {
        const struct metric_option *declared = &plan->feature->options[o];
        if (declared->type != METRIC_OPTION_CHOICE || strcmp(declared->name, option) != 0)
            continue;
        for (const struct tag_name *n = names; n->name; n++) {
            if (!strcmp(n->name, declared->choices[(int)plan->options[0][o]]))
                return n->value;
        }
    }
    return 0;
}

// Gives one code for all those of a tag that mean the same, and 0 for an untagged picture.
static uint32_t meaning_of(const struct tag_name *names, uint32_t tag)
{
    if (names == matrices && tag == METRIC_MATRIX_BT470BG)
        return METRIC_MATRIX_SMPTE170M;
    if (names == transfers && linear_is_sdr_video(tag))
        return METRIC_TRANSFER_BT709;
    return tag == UNSPECIFIED ? 0 : tag;
}

// Y4M cannot be tagged, so a default may well be wrong if the other picture's tag differs from it.
static void warn_if_only_one_is_tagged(metric_plan *plan, const char *option,
                                       const struct tag_name *names, uint32_t assumed,
                                       uint32_t other_tag, const char *whose)
{
    const uint32_t other = meaning_of(names, other_tag);
    if (!other || other == meaning_of(names, assumed) ||
        plan->colour[METRIC_REFERENCE].matrix == METRIC_MATRIX_RGB ||
        plan->colour[METRIC_ENCODE].matrix == METRIC_MATRIX_RGB)
        return;
    plan->warn(plan,
               "the %s has no %s tag, and %s's default differs from the other picture's tag; if "
               "both have the same, name it, as in %s=%s=NAME",
               whose, option, plan->feature->name, plan->feature->name, option);
}

// Replaces the picture's `tag` with the one to use. Returns false if that one is not supported.
// `other_tag` is the other picture's, or 0 where a difference is no reason to warn.
static bool choose_tag(metric_plan *plan, enum metric_side side, const char *option,
                       const struct tag_name *names, uint32_t fallback, uint32_t *tag,
                       uint32_t other_tag)
{
    const char *whose = side == METRIC_REFERENCE ? "reference" : "encode";
    const uint32_t chosen = option_value(plan, option, names);
    if (chosen) {
        *tag = chosen;
    } else if (!*tag || (*tag == UNSPECIFIED && names != ranges && names != locations)) {
        *tag = fallback;
        warn_if_only_one_is_tagged(plan, option, names, fallback, other_tag, whose);
    }
    while (names->name && names->value != *tag)
        names++;
    if (!names->name) {
        plan->refuse(plan, METRIC_ERR_FORMAT,
                     "%s does not support the %s that the %s is tagged with (code %u); if the tag "
                     "is wrong, override it, as in %s=%s=NAME",
                     plan->feature->name, option, whose, *tag, plan->feature->name, option);
        return false;
    }
    char setting[48];
    snprintf(setting, sizeof setting, "%s_%s", whose, option);
    plan->setting(plan, setting, "%s", names->name);
    return true;
}

static uint32_t either(uint32_t first, uint32_t otherwise)
{
    return first ? first : otherwise;
}

metric_status metric_linear_choose_tags(metric_plan *plan, enum metric_side side,
                                        const struct metric_colour *untagged,
                                        struct metric_colour *tags)
{
    const struct metric_colour given = untagged ? *untagged : (struct metric_colour){0};
    const struct metric_format *format = &plan->format;
    const bool hd = format->width >= 1280 || format->height > 576;
    const struct metric_colour *other = &plan->colour[side == METRIC_REFERENCE];
    *tags = plan->colour[side];
    if (!choose_tag(plan, side, "matrix", matrices,
                    either(given.matrix, hd ? METRIC_MATRIX_BT709 : METRIC_MATRIX_SMPTE170M),
                    &tags->matrix, other->matrix))
        return METRIC_ERR_FORMAT;
    const bool rgb = tags->matrix == METRIC_MATRIX_RGB;
    if (rgb && format->layout != METRIC_LAYOUT_444 && format->layout != METRIC_LAYOUT_400)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "%s cannot take subsampled planes as G, B and R", plan->feature->name);
    const uint32_t usual_primaries =
        tags->matrix == METRIC_MATRIX_BT2020_NCL ? METRIC_PRIMARIES_BT2020 : METRIC_PRIMARIES_BT709;
    // The location of chroma that is not subsampled has no effect, so no value of it is refused.
    if (format->layout == METRIC_LAYOUT_444 || format->layout == METRIC_LAYOUT_400)
        tags->chroma_location = METRIC_CHROMA_UNKNOWN;
    const bool supported =
        choose_tag(plan, side, "range", ranges,
                   either(given.range, rgb ? METRIC_RANGE_FULL : METRIC_RANGE_LIMITED),
                   &tags->range, 0) &&
        choose_tag(plan, side, "primaries", primaries, either(given.primaries, usual_primaries),
                   &tags->primaries, other->primaries) &&
        choose_tag(plan, side, "transfer", transfers,
                   either(given.transfer, rgb ? METRIC_TRANSFER_SRGB : METRIC_TRANSFER_BT709),
                   &tags->transfer, other->transfer) &&
        choose_tag(plan, side, "chroma_location", locations,
                   either(given.chroma_location, METRIC_CHROMA_LEFT), &tags->chroma_location, 0);
    return supported ? METRIC_OK : METRIC_ERR_FORMAT;
}
