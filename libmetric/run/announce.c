#include "run/announce.h"

#include "result/names.h"
#include "run/framing.h"
#include "run/pairing.h"

#include <inttypes.h>

static void announce_geometry(const struct track *track, bool reads_chroma, const struct log *log)
{
    const struct metric_preparation *preparation = &track->preparation;
    const struct metric_format own = cropped_format(&track->input, preparation),
                               *scored = &preparation->format;
    const struct metric_rectangle *crop = &preparation->crop;
    const char *name = track->input.name;
    if (crop->width)
        metric_warn(log, "%s is cropped to %u:%u:%u:%u", name, crop->width, crop->height, crop->x,
                    crop->y);
    if (!same_size(&own, scored) && !preparation->background_count)
        metric_warn(log, "%s is scaled from %ux%u to %ux%u with %s%s", name, own.width, own.height,
                    scored->width, scored->height, preparation->scaler,
                    scaler_suffix(preparation->scaler));
    // Making RGB is part of decoding an image.
    if (preparation->as_rgb)
        return;
    if (own.layout != scored->layout && scored->layout == METRIC_LAYOUT_400)
        metric_warn(log, "the chroma of %s is left out beside an input that has none", name);
    else if (own.layout != scored->layout && reads_chroma)
        metric_warn(log, "the chroma of %s is resampled from %s to %s", name,
                    metric_layout_names[own.layout], metric_layout_names[scored->layout]);
    if (own.depth != scored->depth)
        metric_warn(log, "%s is shifted up from %u to %u bits", name, own.depth, scored->depth);
}

static void announce_colour(const struct track *track, const struct track *reference,
                            const struct track *other_side, const struct log *log)
{
    const struct metric_preparation *preparation = &track->preparation;
    const uint32_t range = track->input.colour.range, wanted = reference->input.colour.range;
    const char *name = track->input.name;
    if (preparation->new_range)
        metric_warn(log, "%s is converted from %s range to the reference's %s range", name,
                    metric_range_names[range], metric_range_names[wanted]);
    else if (!preparation->as_rgb && (range == METRIC_RANGE_FULL) != (wanted == METRIC_RANGE_FULL))
        metric_warn(log,
                    "of %s and the reference, only one is marked as full range; the samples are "
                    "compared as they are",
                    name);
    if (preparation->new_matrix)
        metric_warn(log, "%s is converted from the %s matrix to the reference's %s", name,
                    metric_matrix_name(track->input.colour.matrix),
                    metric_matrix_name(reference->input.colour.matrix));
    // RGB has lost the mismatches that would have said so.
    const uint32_t transfer = track->input.colour.transfer,
                   other = reference->input.colour.transfer;
    if (preparation->as_rgb &&
        (transfer ? transfer : METRIC_TRANSFER_SRGB) != (other ? other : METRIC_TRANSFER_SRGB))
        metric_warn(log,
                    "%s and the reference are tagged with other transfer functions, and the colour "
                    "metrics follow the tags; if their samples mean the same, give those metrics "
                    "one curve, as with transfer=iec61966-2-1",
                    name);
    if (preparation->to_srgb)
        metric_warn(log, "%s is converted to sRGB from its colour profile or gamma", name);
    else if (track->input.profile && track->input.profile != other_side->input.profile)
        metric_warn(log, "the colour profile of %s is ignored, as the video beside it is not sRGB",
                    name);
    if (preparation->rgb_matrix)
        metric_warn(log, "%s is converted from RGB with the %s matrix of the file beside it", name,
                    metric_matrix_name(preparation->rgb_matrix));
}

void metric_announce_hdr(const struct track tracks[], uint32_t count, const struct log *log)
{
    for (uint32_t i = 0; i < count; i++) {
        if (tracks[i].input.hdr)
            metric_warn(log,
                        "%s has an HDR transfer function (PQ or HLG); the models were trained on "
                        "SDR, so their scores may mislead; the feature cvvdp is made for HDR",
                        tracks[i].input.name);
    }
}

static void announce_pairing(const struct track *encode, const struct track *reference,
                             const struct log *log)
{
    if (encode->preparation.frame_step || reference->preparation.frame_step)
        metric_warn(
            log,
            "%s has a frame rate of %.5g and the reference of %.5g, so frames are paired by "
            "time, at the lower rate",
            encode->input.name, encode->input.frame_rate, reference->input.frame_rate);
}

static void announce_frame_rates(const struct track *encode, const struct track *reference,
                                 const struct log *log)
{
    const double ours = reference->input.frame_rate, theirs = encode->input.frame_rate;
    const char *faster = ours > theirs ? "reference" : "encode";
    if (encode->preparation.frame_step || reference->preparation.frame_step)
        metric_warn(log,
                    "a pipe cannot be searched for the frames that %s and the reference share, so "
                    "they are guessed; give files, or try --%s-filter fps=%.5g",
                    encode->input.name, faster, MIN(ours, theirs));
    else
        metric_warn(log,
                    "%s has a frame rate of %.5g and the reference of %.5g, but their frames are "
                    "paired in order; to pair them by time, try --%s-filter fps=%.5g",
                    encode->input.name, theirs, ours, faster, MIN(ours, theirs));
}

static void announce_framing(const struct track *encode, const struct track *reference,
                             const struct log *log)
{
    const struct metric_format ours = cropped_format(&reference->input, &reference->preparation),
                               theirs = cropped_format(&encode->input, &encode->preparation);
    bool of_encode;
    const struct metric_rectangle crop = metric_framing_guess_crop(reference, encode, &of_encode);
    metric_warn(
        log,
        "%s has another shape than the reference, at %ux%u against %ux%u; if it was cropped, "
        "padded or rotated, its scores mean little. Try --%scrop %u:%u:%u:%u%s",
        encode->input.name, theirs.width, theirs.height, ours.width, ours.height,
        of_encode ? "encode-" : "", crop.width, crop.height, crop.x, crop.y,
        of_encode ? "" : ", or --crop auto for black bars");
}

static void announce_mismatches(const struct track *encode, const struct track *reference,
                                const struct log *log)
{
    const struct metric_colour *ours = &reference->input.colour, *theirs = &encode->input.colour;
    const uint32_t mismatches = encode->preparation.mismatches;
    const char *name = encode->input.name;
    if (mismatches & METRIC_MISMATCH_TRANSFER)
        metric_warn(log,
                    "the transfer function of %s is %s, but the reference's is %s, so their code "
                    "values differ in meaning; convert or tone-map one with --reference-filter or "
                    "--encode-filter",
                    name, metric_transfer_name(theirs->transfer),
                    metric_transfer_name(ours->transfer));
    if (mismatches & METRIC_MISMATCH_PRIMARIES)
        metric_warn(log,
                    "the primaries of %s are %s, but the reference's are %s, so their code values "
                    "differ in meaning; convert one with --reference-filter or --encode-filter",
                    name, metric_primaries_name(theirs->primaries),
                    metric_primaries_name(ours->primaries));
    if (mismatches & METRIC_MISMATCH_MATRIX)
        metric_warn(
            log,
            "the matrix of %s is %s, but the reference's is %s, and the samples are compared "
            "as they are; convert one with --reference-filter or --encode-filter",
            name, metric_matrix_name(theirs->matrix), metric_matrix_name(ours->matrix));
    if (mismatches & METRIC_MISMATCH_SCAN)
        metric_warn(
            log,
            "%s is %s, but the reference is %s; if one was deinterlaced, do the same to the "
            "other, as with --%s-filter yadif",
            name, encode->input.interlaced ? "interlaced" : "progressive",
            encode->input.interlaced ? "progressive" : "interlaced",
            encode->input.interlaced ? "encode" : "reference");
    if (mismatches & METRIC_MISMATCH_FRAMING)
        announce_framing(encode, reference, log);
    if (mismatches & METRIC_MISMATCH_FRAME_RATE)
        announce_frame_rates(encode, reference, log);
}

void metric_announce_preparation(const struct track tracks[], uint32_t count, bool reads_chroma,
                                 const struct log *log)
{
    for (uint32_t i = 0; i < count; i++) {
        announce_geometry(&tracks[i], reads_chroma, log);
        announce_colour(&tracks[i], &tracks[0], &tracks[!i], log);
        if (i)
            announce_pairing(&tracks[i], &tracks[0], log);
        announce_mismatches(&tracks[i], &tracks[0], log);
    }
}

void metric_announce_lengths(const struct track tracks[], uint32_t count, const struct log *log)
{
    const struct track *reference = tracks;
    for (const struct track *encode = tracks + 1; encode < tracks + count; encode++) {
        if (tracks_match_in_length(reference, encode))
            continue;
        const bool skips = encode->preparation.skip || reference->preparation.skip;
        const bool by_time = encode->preparation.frame_step || reference->preparation.frame_step;
        metric_warn(log,
                    "%s has %s%" PRIu64 " frames and %s has %s%" PRIu64 "%s%s; the first %" PRIu64
                    " are scored",
                    reference->input.name, reference->length_known ? "" : "at least ",
                    reference->length, encode->input.name, encode->length_known ? "" : "at least ",
                    encode->length, by_time ? " at the lower rate" : "",
                    skips ? ", after skipping" : "", encode->frames);
        if (!by_time && metric_pairing_rates_differ(&reference->input, &encode->input))
            announce_frame_rates(encode, reference, log);
    }
}
