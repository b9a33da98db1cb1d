// Finds out from a video's first frame and its container what the file holds, and what has to be
// done to each of its frames.
#include "media/describe.h"

#include "media/boxes.h"
#include "media/profile.h"
#include "media/recolour.h"
#include "media/tiles.h"

#include <libavcodec/version.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <zlib.h>

// Returns the stream's side data of that type, or NULL if there is none of at least `least` bytes.
static const uint8_t *stream_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                       size_t least)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *side = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    return side && side->size >= least ? side->data : NULL;
#else
    size_t size = 0;
    const uint8_t *data = av_stream_get_side_data(stream, type, &size);
    return size >= least ? data : NULL;
#endif
}

static const int32_t *find_display_matrix(const AVStream *stream, const AVFrame *frame)
{
    const size_t needed = 9 * sizeof(int32_t);
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    return (const void *)(own && own->size >= needed
                              ? own->data
                              : stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, needed));
}

static struct orientation find_orientation(const int32_t *matrix, uint32_t exif)
{
    static const struct orientation by_exif[] = {
        [2] = {true, 180}, [3] = {false, 180}, [4] = {true, 0},   [5] = {true, 90},
        [6] = {false, 90}, [7] = {true, 270},  [8] = {false, 270}};
    if (!matrix)
        return by_exif[exif];
    const long degrees = (lround(atan2(matrix[1], matrix[0]) * 180 / M_PI) + 360) % 360;
    return (struct orientation){(double)matrix[0] * matrix[4] < (double)matrix[1] * matrix[3],
                                (int)degrees};
}

// libav uses the code points of H.273 as we do, except that "unspecified" is 2 there and 0 here.
static uint32_t colour_tag(uint32_t code_point)
{
    return code_point == AVCOL_SPC_UNSPECIFIED ? 0 : code_point;
}

metric_status metric_describe_frame(struct source *source, const AVFrame *frame,
                                    AVRational pixel_aspect, metric_error *error)
{
    struct metric_input *input = &source->input;
    const struct orientation orientation = source->unpacking->orientation;
    input->format = metric_unpack_format(source->unpacking, frame);
    input->rgb = is_rgb(av_pix_fmt_desc_get(frame->format));
    input->colour = (struct metric_colour){.range = metric_unpack_range(frame),
                                           .matrix = input->rgb ? METRIC_MATRIX_RGB
                                                                : colour_tag(frame->colorspace),
                                           .transfer = colour_tag(frame->color_trc),
                                           .primaries = colour_tag(frame->color_primaries),
                                           .chroma_location = frame->chroma_location};
    input->hdr = is_hdr(frame->color_trc);
    input->rotated |= orientation.flip || orientation.degrees;
    input->interlaced = is_interlaced(frame);
    // Every palette has room for alpha, so only one that uses it counts.
    const uint64_t flags = av_pix_fmt_desc_get(frame->format)->flags;
    input->alpha = flags & AV_PIX_FMT_FLAG_PAL ? metric_frame_transparency(frame) != OPAQUE
                                               : flags & AV_PIX_FMT_FLAG_ALPHA;
    input->pixel_aspect = 0;
    if (pixel_aspect.num > 0 && pixel_aspect.den > 0)
        input->pixel_aspect =
            av_q2d(orientation.degrees % 180 ? av_inv_q(pixel_aspect) : pixel_aspect);
    return metric_pictures_check_size(frame->width, frame->height, error);
}

static bool is_image_format(const struct demuxer *demuxer)
{
    const AVDictionaryEntry *brands =
        av_dict_get(demuxer->container->metadata, "compatible_brands", NULL, 0);
    return demuxer_is_for_images(demuxer) || demuxer_is(demuxer, "gif") ||
           (brands && strstr(brands->value, "mif1"));
}

static void describe_time(struct source *source, const struct demuxer *demuxer)
{
    const AVStream *stream = demuxer->video;
    const AVRational rate =
        stream->avg_frame_rate.num > 0 ? stream->avg_frame_rate : stream->r_frame_rate;
    const double seconds = (double)MAX(demuxer->container->duration, 0) / AV_TIME_BASE;
    source->input.frame_rate = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
    source->frames = stream->nb_frames > 0
                         ? (uint64_t)stream->nb_frames
                         : (uint64_t)MIN(seconds * source->input.frame_rate + 0.5, 1e12);
    // An AVI's header also counts empty chunks, and a pipe cannot be measured.
    if (demuxer_is(demuxer, "avi") && !source->stream.seekable)
        source->frames = 0;
    if (demuxer_is_for_images(demuxer) && source->stream.seekable)
        source->frames = 1;
    if (demuxer_reads_numbered_images(demuxer)) {
        const struct segments *images = source->stream.segments;
        source->frames = images->count;
        source->input.frame_rate = 0;
        metric_warn(source->log, "%s is read as %u numbered images, from %s to %s",
                    source->input.name, images->count, metric_path_name(images->all[0].path),
                    metric_path_name(images->all[images->count - 1].path));
    }
}

// libav tells of a container's crop from FFmpeg 7.1 on.
static struct margins find_crop(const AVStream *stream, const AVFrame *frame)
{
    const uint8_t *sides = NULL;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    sides = stream_side_data(stream, AV_PKT_DATA_FRAME_CROPPING, 4 * sizeof(uint32_t));
#endif
    (void)stream;
    uint32_t crop[4] = {0};
    for (size_t i = 0; sides && i < COUNT_OF(crop); i++)
        crop[i] = (uint32_t)read_number(sides + 4 * i, 4, false);
    const bool fits =
        (int64_t)crop[0] + crop[1] < frame->height && (int64_t)crop[2] + crop[3] < frame->width;
    return fits ? (struct margins){crop[0], crop[1], crop[2], crop[3]} : (struct margins){0};
}

// Applies the container's crop if it can, and warns of what changes the picture but is not read.
static void describe_container(struct source *source, const struct demuxer *demuxer,
                               const AVFrame *frame)
{
    const char *name = source->input.name;
    const uint32_t width = (uint32_t)frame->width, height = (uint32_t)frame->height;
    struct box_findings found = {0};
    if (demuxer_is(demuxer, "mp4") && source->stream.seekable)
        found = metric_boxes_search(&source->stream, width, height);
    const struct margins crop =
        demuxer->tiled ? (struct margins){0} : find_crop(demuxer->video, frame);
    if (crop.top || crop.bottom || crop.left || crop.right) {
        found.crop_width = width - crop.left - crop.right;
        found.crop_height = height - crop.top - crop.bottom;
        if (!source->reading.as_stored) {
            source->unpacking->crop = crop;
            metric_warn(source->log, "%s is cropped from %ux%u to %ux%u, as its container asks",
                        name, width, height, found.crop_width, found.crop_height);
            found.crop_width = 0;
        }
    }
    // VP8 and VP9 keep their alpha in a second stream, which libav's own decoders leave out.
    const AVDictionaryEntry *mode = av_dict_get(demuxer->video->metadata, "alpha_mode", NULL, 0);
    found.alpha |= mode && !strcmp(mode->value, "1");
    found.alpha &= !(av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA);
    found.tiled &= !demuxer->tiled && !source->reading.stream;
    if (found.crop_width)
        metric_warn(source->log,
                    "%s asks for a crop from %ux%u to %ux%u (its clean aperture), which is not "
                    "applied; give it with --crop or --encode-crop, and --allow-mismatch",
                    name, width, height, found.crop_width, found.crop_height);
    if (found.tiled)
        metric_warn(source->log,
                    "%s is a grid of tiles, which this libav does not assemble, so only a part of "
                    "it is scored; convert it to PNG first",
                    name);
    if (found.alpha)
        metric_warn(source->log,
                    "%s keeps its alpha apart, where it is not read, so transparent pixels are "
                    "scored as opaque; convert it to PNG first",
                    name);
    source->input.doubtful = found.crop_width || found.tiled || found.alpha;
}

// A PNG's cICP chunk comes before its profile, and that before its gamma.
static metric_status describe_profile(struct source *source, const struct image_tags *tags,
                                      const AVFrame *frame, metric_error *error)
{
    struct metric_input *input = &source->input;
    if (tags->transfer || input->hdr)
        return METRIC_OK;
    const AVFrameSideData *icc = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    struct profile **profile = &source->unpacking->profile;
    metric_error cause;
    const metric_status status =
        metric_profile_create(icc ? icc->data : NULL, icc ? icc->size : 0, tags, profile, &cause);
    if (status == METRIC_ERR_MEMORY)
        return FAIL_MEMORY(error);
    if (status != METRIC_OK || (*profile && source->reading.as_stored)) {
        metric_warn(source->log, "the colour profile of %s is ignored%s%s", input->name,
                    *profile ? "" : ": ", *profile ? "" : cause.message);
        metric_profile_destroy(profile);
    }
    input->profile = *profile ? metric_profile_checksum(*profile) : 0;
    if (*profile)
        input->colour.transfer = input->colour.primaries = 0;
    return METRIC_OK;
}

static void announce_reading(const struct source *source, const struct demuxer *demuxer)
{
    const char *name = source->input.name;
    const struct reading *reading = &source->reading;
    if (demuxer->tiled)
        metric_warn(source->log, "%s is assembled from its tiles", name);
    else if (!reading->stream && demuxer->video_number != demuxer->best_video)
        metric_warn(source->log,
                    "the first video stream of %s is scored, but players show stream %u; --stream "
                    "chooses",
                    name, demuxer->best_video);
    else if (!source->stream.segments || demuxer->video_count > 1)
        metric_source_announce_stream(source, demuxer->video_count, demuxer->video_number);
    if (demuxer->tags.is_limited)
        metric_warn(source->log,
                    "%s is tagged as limited range, but its samples are read as full range, as "
                    "those of any other PNG are",
                    name);
    if (demuxer->has_film_grain && !reading->no_film_grain)
        metric_warn(source->log,
                    "%s has synthetic film grain, which is counted as error; --no-film-grain "
                    "leaves it out",
                    name);
}

metric_status metric_describe_video(struct source *source, const struct demuxer *demuxer,
                                    AVFrame *frame, metric_error *error)
{
    AVStream *stream = demuxer->video;
    TRY(ALLOCATE(source->unpacking, 1, error));
    struct unpacking *unpacking = source->unpacking;
    unpacking->time_base = stream->time_base;
    unpacking->pixel_aspect = av_guess_sample_aspect_ratio(demuxer->container, stream, frame);
    const int32_t *matrix = find_display_matrix(stream, frame);
    if (demuxer->tiled) {
        TRY(metric_tiles_assemble(demuxer, unpacking, &matrix, error));
        frame = unpacking->whole;
    }
    const struct orientation orientation = find_orientation(matrix, demuxer->tags.orientation);
    if (orientation.degrees % 90)
        metric_warn(source->log, "%s asks for a rotation that is no right angle; it is ignored",
                    source->input.name);
    else
        unpacking->orientation = orientation;
    announce_reading(source, demuxer);
    describe_container(source, demuxer, frame);
    TRY(metric_describe_frame(source, frame, unpacking->pixel_aspect, error));
    TRY(describe_profile(source, &demuxer->tags, frame, error));
    if (!source->reading.filter)
        metric_unpack_notice_alpha(source, frame);
    // Some codecs do not mark their frames, and leave that to the container.
    source->input.interlaced |= stream->codecpar->field_order > AV_FIELD_PROGRESSIVE;
    source->input.codec = avcodec_get_name(stream->codecpar->codec_id);
    describe_time(source, demuxer);
    source->input.image = source->frames <= 1 && is_image_format(demuxer);
    source->holds_images = source->input.image || demuxer_is_for_images(demuxer);
    return METRIC_OK;
}

static bool have_same_code_points(const struct image_tags *a, const struct image_tags *b)
{
    static const struct image_tags srgb = {.primaries = METRIC_PRIMARIES_BT709,
                                           .transfer = METRIC_TRANSFER_SRGB};
    a = a->transfer ? a : &srgb;
    b = b->transfer ? b : &srgb;
    return a->transfer == b->transfer && a->primaries == b->primaries &&
           a->is_limited == b->is_limited;
}

// Profiles are compared by what they do, since writers have many ways to say sRGB.
static metric_status check_profile(const struct source *source, const struct image_tags *tags,
                                   const AVFrame *frame, uint32_t *checked, metric_error *error)
{
    const AVFrameSideData *icc = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    // The sum ends with the struct's last member, since the padding after it is undefined.
    uLong sum = crc32_z(1, (const Bytef *)tags, offsetof(struct image_tags, srgb) + 1);
    sum = icc && icc->size ? crc32_z(sum, icc->data, icc->size) : sum;
    if (*checked && sum == *checked)
        return METRIC_OK;
    *checked = (uint32_t)sum;
    struct profile *profile = NULL;
    if (!tags->transfer && metric_profile_create(icc ? icc->data : NULL, icc ? icc->size : 0, tags,
                                                 &profile, NULL) == METRIC_ERR_MEMORY)
        return FAIL_MEMORY(error);
    const uint32_t checksum = profile ? metric_profile_checksum(profile) : 0;
    metric_profile_destroy(&profile);
    if (checksum == source->input.profile)
        return METRIC_OK;
    return FAIL(error, METRIC_ERR_INPUT,
                "its colour profile or gamma is not the first image's; save them all alike");
}

metric_status metric_describe_check_image(const struct source *source,
                                          const struct demuxer *demuxer,
                                          const struct image_tags *tags, const AVFrame *frame,
                                          uint32_t *checked_profile, metric_error *error)
{
    const struct metric_input *first = &source->input;
    const bool rgb = is_rgb(av_pix_fmt_desc_get(frame->format));
    if (metric_unpack_format(source->unpacking, frame).layout != METRIC_LAYOUT_400) {
        if (first->format.layout == METRIC_LAYOUT_400)
            return FAIL(error, METRIC_ERR_INPUT,
                        "it has colour and the first image is grey; save them all as RGB");
        if (rgb != first->rgb)
            return FAIL(error, METRIC_ERR_INPUT,
                        "it is %s and the first image is %s; save them all alike",
                        rgb ? "RGB" : "YUV", rgb ? "YUV" : "RGB");
    }
    const struct orientation usual = source->unpacking->orientation,
                             own = find_orientation(find_display_matrix(demuxer->video, frame),
                                                    tags->orientation);
    if (own.flip != usual.flip || own.degrees != usual.degrees)
        return FAIL(error, METRIC_ERR_INPUT,
                    "its orientation is not the first image's; save them all upright");
    if (!have_same_code_points(tags, &demuxer->tags))
        return FAIL(error, METRIC_ERR_INPUT,
                    "its cICP colour tags are not the first image's; save them all alike");
    return source->reading.as_stored || first->hdr
               ? METRIC_OK
               : check_profile(source, tags, frame, checked_profile, error);
}
