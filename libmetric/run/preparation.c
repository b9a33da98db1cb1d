#include "run/preparation.h"

#include "media/scaler.h"
#include "result/names.h"

static bool can_convert_with(uint32_t matrix)
{
    return matrix == METRIC_MATRIX_BT709 || matrix == METRIC_MATRIX_BT470BG ||
           matrix == METRIC_MATRIX_SMPTE170M || matrix == METRIC_MATRIX_BT2020_NCL ||
           matrix == METRIC_MATRIX_BT2020_CL;
}

// RGB is converted with the matrix of the first tagged video beside it.
static uint32_t choose_rgb_matrix(const struct track tracks[], uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!tracks[i].input.rgb && can_convert_with(tracks[i].input.colour.matrix))
            return tracks[i].input.colour.matrix;
    }
    return METRIC_MATRIX_UNKNOWN;
}

// The reference's format, made as deep as the deepest input, and grey if any input is.
static struct metric_format choose_format(const struct track tracks[], uint32_t count)
{
    struct metric_format scored = tracks[0].input.format;
    for (uint32_t i = 1; i < count; i++) {
        const struct metric_format *format = &tracks[i].input.format;
        scored.depth = MAX(scored.depth, format->depth);
        scored.layout = format->layout == METRIC_LAYOUT_400 ? format->layout : scored.layout;
    }
    return scored;
}

void metric_preparation_decide(struct track tracks[], uint32_t count,
                               const struct metric_files_params *params)
{
    const struct metric_format scored = choose_format(tracks, count);
    const uint32_t reference_range = tracks[0].input.colour.range;
    for (uint32_t i = 0; i < count; i++) {
        const struct metric_input *input = &tracks[i].input;
        struct metric_preparation *preparation = &tracks[i].preparation;
        *preparation = (struct metric_preparation){
            .size = sizeof *preparation,
            .format = scored,
            .skip = i ? params->skip_encodes : params->skip_reference,
            .rgb_matrix = input->rgb ? choose_rgb_matrix(tracks, count) : METRIC_MATRIX_UNKNOWN,
        };
        const bool resizes = !same_size(&input->format, &scored);
        if (resizes ||
            (input->format.layout != scored.layout && scored.layout != METRIC_LAYOUT_400))
            preparation->scaler = params->scaler ? params->scaler : DEFAULT_SCALER;
        if (input->colour.range && reference_range && input->colour.range != reference_range &&
            !(params->flags & METRIC_FILES_KEEP_RANGE))
            preparation->new_range = reference_range;
    }
}

static void announce_geometry(const struct track *track, bool reads_chroma, const struct log *log)
{
    const struct metric_format *format = &track->input.format, *scored = &track->preparation.format;
    const char *name = track->input.name, *scaler = track->preparation.scaler;
    if (!same_size(format, scored)) {
        metric_warn(log, "%s is scaled from %ux%u to %ux%u with %s%s", name, format->width,
                    format->height, scored->width, scored->height, scaler, scaler_suffix(scaler));
        // Ladders often have pixels that are not square, by up to about a fifth.
        const double stretch =
            (double)format->width * scored->height / format->height / scored->width;
        if (stretch < 0.8 || stretch > 1.25)
            metric_warn(log,
                        "%s has another shape than the reference; if it was cropped, padded or "
                        "rotated, its scores mean little",
                        name);
    }
    if (format->layout != scored->layout && scored->layout == METRIC_LAYOUT_400)
        metric_warn(log, "the chroma of %s is left out, since another input has none", name);
    else if (format->layout != scored->layout && reads_chroma)
        metric_warn(log, "the chroma of %s is resampled from %s to %s", name,
                    metric_layout_names[format->layout], metric_layout_names[scored->layout]);
    if (format->depth != scored->depth)
        metric_warn(log, "%s is shifted up from %u to %u bits", name, format->depth, scored->depth);
}

static void announce_colour(const struct track *track, const struct track *reference,
                            const struct log *log)
{
    const uint32_t range = track->input.colour.range, wanted = reference->input.colour.range;
    const char *name = track->input.name;
    if (track->preparation.new_range)
        metric_warn(log, "%s is converted from %s range to the reference's %s range", name,
                    metric_range_names[range], metric_range_names[wanted]);
    else if ((range == METRIC_RANGE_FULL) != (wanted == METRIC_RANGE_FULL))
        metric_warn(log,
                    "of %s and the reference, only one is marked as full range; the samples are "
                    "compared as they are",
                    name);
    if (track->input.hdr)
        metric_warn(log,
                    "%s has an HDR transfer function (PQ or HLG); the models were trained on SDR, "
                    "so their scores may mislead",
                    name);
}

void metric_preparation_announce(const struct track tracks[], uint32_t count, bool reads_chroma,
                                 const struct log *log)
{
    for (uint32_t i = 0; i < count; i++) {
        announce_geometry(&tracks[i], reads_chroma, log);
        announce_colour(&tracks[i], &tracks[0], log);
    }
}

struct metric_format metric_preparation_coded_format(const struct track *track)
{
    const struct metric_format *own = &track->input.format;
    return same_size(own, &track->preparation.format) ? (struct metric_format){0} : *own;
}
