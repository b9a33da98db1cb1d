// Decodes with threads or on the GPU, and falls back step by step where that goes wrong: from
// hardware to software, from several decoders to one, and from one to the careful decoder.
#include "media/decoder.h"

#include "media/entry_points.h"
#include "picture/same_samples.h"

#include <metric/convert.h>

#include <inttypes.h>
#include <libavutil/imgutils.h>

// The frames that wait for their turn may take this much memory.
#define HOST_BYTES_PER_RUN 1e9
#define DEVICE_BYTES_PER_FILE 4e9

enum {
    // The largest GPUs have seven or eight engines. A decoder also waits for each frame's copy, so
    // one of small pictures is not much faster than one of large ones.
    HARDWARE_DECODERS_PER_FILE = 8,
    HARDWARE_DECODERS_PER_RUN = 25,
    SOFTWARE_DECODERS_PER_FILE = 4,
    SURFACES_PER_DECODER = 32 // A hardware decoder holds up to this many frames of its own.
};

static void fit_in_memory(const struct decoder *decoder, struct gop_scheduler_params *params)
{
    const struct decoding *decoding = &params->decoding;
    const struct hardware *hardware = params->codec.hardware;
    const AVFrame *first = decoder->waiting;
    const double share = decoding->share > 0 ? decoding->share : 1;
    const int stored = av_image_get_buffer_size(first->format, first->width, first->height, 1);
    double frame_bytes = MAX(stored, 1), budget = HOST_BYTES_PER_RUN * share;
    params->max_decoders = MIN(params->codec.threads, SOFTWARE_DECODERS_PER_FILE);
    if (hardware) {
        // The decoders get a quarter of a limit and their frames another. The rest is the scorer's.
        const double memory = hardware->memory_limit ? (double)hardware->memory_limit
                              : hardware->memory     ? (double)hardware->memory / 2
                                                     : DEVICE_BYTES_PER_FILE;
        const double quarter = memory * share / 4;
        const uint32_t equal_share = HARDWARE_DECODERS_PER_RUN / MAX(decoding->files, 1);
        const double useful = MIN(MAX(equal_share, 2), HARDWARE_DECODERS_PER_FILE);
        const double fitting = quarter / (SURFACES_PER_DECODER * frame_bytes);
        params->max_decoders = (uint32_t)MAX(MIN(useful, fitting), 1);
        params->codec.threads = 1;
        if (decoding->on_device) {
            budget = MIN(quarter, DEVICE_BYTES_PER_FILE);
            // With its chroma, a picture also has room in which Cb and Cr are separated.
            frame_bytes *= decoding->target->planes == METRIC_PLANE_Y ? 2.0 / 3 : 4.0 / 3;
        }
    }
    const double wanted = decoding->frames ? (double)decoding->frames : MAX_PACKETS_AHEAD;
    params->window = (uint32_t)MIN(MAX(budget / frame_bytes, 1), MIN(wanted, MAX_PACKETS_AHEAD));
}

// After a seek into an open GOP, H.264's decoder complains about references that it does not need.
static bool can_be_strict(const struct decoder *decoder)
{
    const AVCodecParameters *video = decoder->demuxer.video->codecpar;
    struct entry_points finder;
    metric_entry_points_init(&finder, video);
    return video->codec_id == AV_CODEC_ID_HEVC ||
           (video->codec_id == AV_CODEC_ID_H264 &&
            (!decoder->frames || metric_entry_points_add(&finder, decoder->history.packets[0])));
}

// Says why the hardware must not decode the file, or gives NULL.
static const char *object_to_hardware(const struct source *source)
{
    const struct decoder *decoder = source->state;
    const AVCodecParameters *video = decoder->demuxer.video->codecpar;
    const char *objection = metric_hardware_objection(video, decoder->waiting);
    if (objection)
        return objection;
    if (!metric_hardware_find_codec(source->decoding.hardware, video->codec_id))
        return "this libav has no such decoder for its codec";
    if (decoder->method == CAREFULLY)
        return "it is damaged";
    if (source->reading.no_film_grain && video->codec_id == AV_CODEC_ID_AV1)
        return "only software leaves out film grain";
    // Software could not take over from a failing GPU, since a pipe cannot be read again.
    return !source->stream.seekable && !source->decoding.insists ? "it is a pipe" : NULL;
}

static metric_status choose_method(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    const struct decoding *decoding = &source->decoding;
    if (source->damaged || decoder->history.incomplete)
        decoder->method = CAREFULLY;
    const char *objection = decoding->hardware ? object_to_hardware(source) : "";
    if (decoding->hardware && objection && decoding->insists)
        return FAIL(error, METRIC_ERR_INPUT, "--decoder %s cannot decode it: %s",
                    decoding->hardware->route->name, objection);
    if (objection)
        decoder->method = MAX(decoder->method, SIDE_BY_SIDE);
    // An image has been decoded already, and a pipe with one thread has nothing to gain.
    const bool is_image = source->frames == 1 && decoder->packets == 1;
    if (decoder->method != IN_HARDWARE &&
        (is_image || (!source->stream.seekable && decoder->threads == 1)))
        decoder->method = CAREFULLY;
    return METRIC_OK;
}

metric_status metric_fast_decoding_start(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    TRY(choose_method(source, error));
    if (decoder->method == CAREFULLY)
        return METRIC_OK;
    struct gop_scheduler_params params = {.codec = metric_decoder_careful_params(decoder),
                                          .decoding = source->decoding,
                                          .first_time = decoder->frames ? decoder->waiting->pts
                                                                        : AV_NOPTS_VALUE};
    params.codec.threads = decoder->threads;
    params.codec.strict = can_be_strict(decoder);
    params.decoding.on_device &= metric_unpack_is_plain(source);
    if (decoder->method == IN_HARDWARE && source->decoding.verify) {
        params.max_decoders = 1;
        params.window = 0;
        TRY(metric_gop_scheduler_create(&params, &decoder->verifier, error));
    }
    params.codec.hardware = decoder->method == IN_HARDWARE ? source->decoding.hardware : NULL;
    fit_in_memory(decoder, &params);
    // dav1d's own threads are enough.
    if (decoder->method == ONE_DECODER || !source->stream.seekable ||
        (!params.codec.hardware && params.codec.video->codec_id == AV_CODEC_ID_AV1))
        params.max_decoders = 1;
    if (!source->stream.seekable)
        params.window = 0;
    TRY(metric_gop_scheduler_create(&params, &decoder->scheduler, error));
    av_frame_free(&decoder->waiting);
    avcodec_free_context(&decoder->codec);
    decoder->history.next = 0;
    return METRIC_OK;
}

void metric_fast_decoding_stop(struct decoder *decoder)
{
    metric_gop_scheduler_destroy(&decoder->scheduler);
    metric_gop_scheduler_destroy(&decoder->verifier);
}

// Sets *faulty if a failure is the decoder's, and not the file system's.
static metric_status receive(struct source *source, struct gop_scheduler *scheduler,
                             AVFrame **frame, bool *faulty, metric_error *error)
{
    struct decoder *decoder = source->state;
    metric_status status;
    while ((status = metric_gop_scheduler_receive(scheduler, frame, error)) == METRIC_AGAIN) {
        const AVPacket *packet;
        TRY(metric_decoder_next_packet(source, &packet, error));
        TRY(metric_gop_scheduler_send(decoder->scheduler, packet, error));
        if (decoder->verifier)
            TRY(metric_gop_scheduler_send(decoder->verifier, packet, error));
    }
    *faulty = status < 0;
    return status;
}

// Makes the picture that would be scored, in host memory.
static metric_status unpack_copy(struct source *source, const AVFrame *frame,
                                 metric_picture **picture, metric_error *error)
{
    if (picture_on_device(frame)) {
        TRY(metric_picture_fetch(picture_on_device(frame), picture, error));
        return metric_unpack_make_upright(source->unpacking->orientation, source->decoding.target,
                                          picture, error);
    }
    struct pending_frame pending = {.decoded = av_frame_clone(frame)};
    if (!pending.decoded)
        return FAIL_MEMORY(error);
    void *workspace = NULL;
    const metric_status status =
        source->ops->complete(source, &all_planes, &pending, &workspace, error);
    source->ops->free_workspace(workspace);
    *picture = pending.picture;
    return status;
}

// Takes software's next frame, and compares it with the hardware's if its turn has come.
static metric_status verify(struct source *source, const AVFrame *frame, bool *faulty,
                            metric_error *error)
{
    const struct decoder *decoder = source->state;
    AVFrame *twin = NULL;
    metric_picture *ours = NULL, *theirs = NULL;
    metric_status status = receive(source, decoder->verifier, &twin, faulty, error);
    bool same = status != METRIC_END;
    if (status == METRIC_OK && decoder->frames % source->decoding.verify == 0) {
        status = unpack_copy(source, frame, &ours, error);
        if (status == METRIC_OK)
            status = unpack_copy(source, twin, &theirs, error);
        same = status != METRIC_OK || have_same_samples(ours, theirs);
    }
    metric_picture_unref(&ours);
    metric_picture_unref(&theirs);
    av_frame_free(&twin);
    return same ? status
                : FAIL(error, METRIC_ERR_MISMATCH,
                       "%s and software decode frame %" PRIu64 " differently",
                       source->decoding.hardware->route->name, decoder->frames);
}

// Chooses the next method after `fault`, which `cause` explains.
static metric_status fall_back(struct source *source, metric_status fault,
                               const metric_error *cause, metric_error *error)
{
    struct decoder *decoder = source->state;
    const bool in_hardware = decoder->method == IN_HARDWARE;
    const bool is_hevc = decoder->demuxer.video->codecpar->codec_id == AV_CODEC_ID_HEVC;
    if (in_hardware && source->decoding.insists)
        return FAIL(error,
                    fault == METRIC_ERR_DEVICE || fault == METRIC_ERR_MEMORY ? fault
                                                                             : METRIC_ERR_INPUT,
                    "--decoder %s stops at frame %" PRIu64
                    ", where the file is damaged or beyond the GPU: %s",
                    source->decoding.hardware->route->name, decoder->frames, cause->message);
    if (!in_hardware && fault == METRIC_ERR_MEMORY)
        return FAIL(error, fault, "%s", cause->message);
    if (!source->stream.seekable && decoder->history.incomplete)
        return FAIL(error, METRIC_ERR_INPUT,
                    "it is damaged near frame %" PRIu64 " (%s), and a pipe cannot be decoded again "
                    "with more care. Name the file, or use --threads 1",
                    decoder->frames, cause->message);
    decoder->method = in_hardware                ? SIDE_BY_SIDE
                      : fault == METRIC_ERR_SEAM ? ONE_DECODER
                                                 : CAREFULLY;
    TRY(metric_decoder_restart(source, error));
    // Unless it is strict, HEVC's decoder never admits to damage.
    if (decoder->method == CAREFULLY && is_hevc)
        metric_decoder_note_damage(source);
    return METRIC_AGAIN;
}

metric_status metric_fast_decoding_next(struct source *source, metric_error *error)
{
    struct decoder *decoder = source->state;
    metric_error cause;
    bool faulty = false;
    metric_status status = receive(source, decoder->scheduler, &decoder->waiting, &faulty, &cause);
    if (status == METRIC_OK && decoder->verifier)
        status = verify(source, decoder->waiting, &faulty, &cause);
    if (status >= 0)
        return status;
    av_frame_free(&decoder->waiting);
    return faulty ? fall_back(source, status, &cause, error)
                  : FAIL(error, status, "%s", cause.message);
}
