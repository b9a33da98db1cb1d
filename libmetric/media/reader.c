#include "media/reader.h"

#include "media/convert.h"
#include "media/matrix.h"
#include "media/rgb.h"
#include "os/clock.h"
#include "os/thread.h"
#include "result/names.h"

#if HAVE_LIBAV
#include <libavutil/frame.h>
#endif
#include <stdlib.h>

// Each frame that is read ahead takes a slot. There are enough for every thread, within a limit on
// memory.
enum {
    MIN_SLOTS = 2,
    MAX_SLOTS = 16,
    MAX_BYTES_AHEAD = 96 << 20
};

struct slot {
    bool ready;
    metric_status status;
    struct reader_frame frame;
    struct metric_colour tags; // The frame's own matrix, transfer and primaries, or zeros.
    metric_error error;
};

struct reader {
    struct reader_params params;
    struct thread threads[MAX_SLOTS];
    uint32_t thread_count, slot_count;
    atomic_bool changed_format, changed_range; // Each change is warned about once.
    bool changed_tags;                         // Likewise, by the thread that takes the frames.

    // A thread holds this while it finds a frame. It is always taken before `lock`.
    metric_mutex source_lock;
    _Atomic uint64_t found; // How many frames have been found, including skipped ones.
    _Atomic uint64_t entry; // The frame that a seek reached.
    atomic_bool exhausted;  // Whether the end, the limit or a failure has been met.

    metric_mutex lock; // It guards the fields below.
    metric_status end; // What the source gave when it became exhausted.
    metric_condition slot_freed, slot_ready, source_exhausted;
    // Slots are a ring. These count those that threads have claimed and those that the caller has
    // emptied.
    uint64_t issued, taken;
    bool counting, stopping;
    struct slot slots[MAX_SLOTS];
};

// What one thread keeps from frame to frame.
struct workspace {
    void *source;
    struct convert_workspace convert;
};

// Seeks no further than the last frame to skip, because the caller goes on to skip one frame.
static metric_status seek_once(struct reader *reader, metric_error *error)
{
    struct source *source = reader->params.source;
    if (!reader->params.seeks || reader->found || reader->params.skip < 2)
        return METRIC_OK;
    uint64_t reached = 0;
    const metric_status status =
        source->ops->seek(source, reader->params.skip - 1, &reached, error);
    reader->found = reader->entry = reached;
    return status;
}

// A stream can change its range as it goes. It is scored in the range that it began with.
static struct metric_preparation prepare_for(struct reader *reader, metric_range range)
{
    const struct source *source = reader->params.source;
    struct metric_preparation preparation = *reader->params.preparation;
    if (!preparation.scaler)
        preparation.scaler = reader->params.scaler;
    if (!range || range == source->input.colour.range)
        return preparation;
    if (!atomic_exchange(&reader->changed_range, true))
        metric_warn(source->log, "%s changes to %s range in mid-stream; %s", source->input.name,
                    metric_range_names[range],
                    reader->params.keep_range ? "the samples are compared as they are"
                                              : "each frame is converted as needed");
    if (!reader->params.keep_range)
        preparation.new_range =
            preparation.new_range ? METRIC_RANGE_UNKNOWN : source->input.colour.range;
    return preparation;
}

static struct metric_colour tags_of(const struct pending_frame *pending)
{
    struct metric_colour tags = {0};
#if HAVE_LIBAV
    const AVFrame *frame = pending->decoded;
    if (frame && frame->colorspace != AVCOL_SPC_UNSPECIFIED)
        tags.matrix = frame->colorspace;
    if (frame && frame->color_trc != AVCOL_TRC_UNSPECIFIED)
        tags.transfer = frame->color_trc;
    if (frame && frame->color_primaries != AVCOL_PRI_UNSPECIFIED)
        tags.primaries = frame->color_primaries;
#endif
    (void)pending;
    return tags;
}

static bool changes_transfer(const struct metric_input *input, uint32_t now)
{
    const uint32_t first = input->colour.transfer;
    if (!first)
        return now == METRIC_TRANSFER_PQ || now == METRIC_TRANSFER_HLG;
    // Broadcast HLG is tagged as BT.2020, with a correction that the first frame may lack.
    if (first == METRIC_TRANSFER_BT2020_10 && now == METRIC_TRANSFER_HLG)
        return false;
    return now && plain_transfer(now, input->rgb) != plain_transfer(first, input->rgb);
}

// A pair is prepared for the tags that each file begins with.
static void notice_tags(struct reader *reader, const struct metric_colour *tags)
{
    struct source *source = reader->params.source;
    struct metric_input *input = &source->input;
    const struct metric_colour *first = &input->colour;
    if (reader->changed_tags || input->image)
        return;
    const char *kind, *name;
    if (tags->matrix && !input->rgb && plain_matrix(tags->matrix) != plain_matrix(first->matrix)) {
        kind = "matrix";
        name = metric_matrix_name(tags->matrix);
    } else if (changes_transfer(input, tags->transfer)) {
        kind = "transfer function";
        name = metric_transfer_name(tags->transfer);
    } else if (tags->primaries && first->primaries && tags->primaries != first->primaries) {
        kind = "primaries";
        name = metric_primaries_name(tags->primaries);
    } else {
        return;
    }
    reader->changed_tags = input->doubtful = true;
    metric_warn(
        source->log,
        "%s changes its %s to %s in mid-stream, but is read with its first throughout; "
        "score each stretch apart, or convert it with --reference-filter or --encode-filter",
        input->name, kind, name);
}

// With a NULL target the frame is skipped. If `pending` is NULL too, it is only counted.
static metric_status find_frame(struct reader *reader, const struct target *target,
                                struct pending_frame *pending, metric_error *error)
{
    const struct reader_params *params = &reader->params;
    struct source *source = params->source;
    metric_status status = seek_once(reader, error);
    if (status == METRIC_OK && !target)
        status = metric_stream_check_cancel(&source->stream, error);
    if (status == METRIC_OK && reader->found >= params->skip + params->limit)
        status = METRIC_END;
    if (status == METRIC_OK)
        status = !pending && source->ops->count
                     ? source->ops->count(source, error)
                     : source->ops->advance(source, target,
                                            pending ? pending : &(struct pending_frame){0}, error);
    reader->found += status == METRIC_OK;
    if (status != METRIC_OK) {
        metric_mutex_lock(&reader->lock);
        reader->end = status;
        reader->exhausted = true;
        metric_condition_broadcast(&reader->source_exhausted);
        metric_mutex_unlock(&reader->lock);
    }
    return status;
}

// RGB and a new matrix need the chroma, even if only luma is scored.
static const struct target *target_for_source(const struct reader *reader)
{
    const struct metric_preparation *preparation = reader->params.preparation;
    return preparation->new_matrix || preparation->as_rgb ? &all_planes : reader->params.target;
}

static metric_status finish_frame(struct reader *reader, struct pending_frame *pending,
                                  struct workspace *workspace, struct slot *slot)
{
    const struct reader_params *params = &reader->params;
    struct source *source = params->source;
    slot->tags = tags_of(pending);
    pending->to_srgb = params->preparation->to_srgb;
    pending->rgb_matrix = params->preparation->rgb_matrix;
    pending->keeps_rgb = params->preparation->as_rgb;
    pending->keeps_alpha = params->preparation->background_count;
    TRY(source->ops->complete(source, target_for_source(reader), pending, &workspace->source,
                              &slot->error));
    struct metric_colour colour = source->input.colour;
    colour.range = pending->range ? pending->range : colour.range;
    if (params->preparation->new_matrix)
        TRY(metric_matrix_convert(&colour, params->preparation->new_matrix, params->target,
                                  &pending->picture, &slot->error));
    const struct metric_format format =
        turned(*metric_picture_format(pending->picture), pending->orientation);
    const bool resized = !same_size(&format, &source->input.format);
    if (resized && params->preparation->crop.width)
        return FAIL(&slot->error, METRIC_ERR_INPUT,
                    "it changes its size to %ux%u in mid-stream, so the crop no longer fits",
                    format.width, format.height);
    if (resized && !atomic_exchange(&reader->changed_format, true))
        metric_warn(source->log,
                    "%s changes its size to %ux%u in mid-stream; each frame is scaled as needed",
                    source->input.name, format.width, format.height);
    if (pending->keeps_rgb)
        TRY(metric_rgb_render(source, colour.range, params->preparation, pending, &slot->error));
    const struct metric_preparation preparation =
        prepare_for(reader, pending->keeps_rgb ? METRIC_RANGE_UNKNOWN : pending->range);
    TRY(metric_convert_picture(&preparation, pending->orientation, params->target,
                               &workspace->convert, &pending->picture, &slot->error));
    slot->frame.picture = pending->picture;
    slot->frame.seconds = pending->seconds;
    slot->frame.coded_bytes = pending->coded_bytes;
    slot->frame.coded_frames = pending->coded_frames;
    // A thumbnail from the GPU is read when the frame is taken, by which time it should be there.
    return metric_picture_is_on_gpu(pending->picture)
               ? METRIC_OK
               : metric_thumbnail_make(pending->picture, &slot->frame.thumbnail, &slot->error);
}

// Waits for a free slot. Returns NULL if the reader is only counting or has to stop; *stop says
// which.
static struct slot *claim_slot(struct reader *reader, bool *stop)
{
    metric_mutex_lock(&reader->lock);
    while (!reader->stopping && !reader->counting &&
           reader->issued - reader->taken == reader->slot_count)
        metric_condition_wait(&reader->slot_freed, &reader->lock);
    *stop = reader->stopping || reader->exhausted;
    struct slot *slot =
        *stop || reader->counting ? NULL : &reader->slots[reader->issued++ % reader->slot_count];
    metric_mutex_unlock(&reader->lock);
    return slot;
}

// Reads or counts one frame. Returns false when there is no more to do.
static bool work_once(struct reader *reader, struct workspace *workspace)
{
    struct pending_frame pending = {0};
    bool stop;
    metric_mutex_lock(&reader->source_lock);
    struct slot *slot = claim_slot(reader, &stop);
    if (slot) {
        slot->status = METRIC_OK;
        while (slot->status == METRIC_OK && reader->found < reader->params.skip)
            slot->status = find_frame(reader, NULL, &(struct pending_frame){0}, &slot->error);
        if (slot->status == METRIC_OK)
            slot->status = find_frame(reader, target_for_source(reader), &pending, &slot->error);
    } else if (!stop) {
        find_frame(reader, NULL, NULL, NULL);
    }
    metric_mutex_unlock(&reader->source_lock);
    if (!slot)
        return !stop;

    if (slot->status == METRIC_OK)
        slot->status = finish_frame(reader, &pending, workspace, slot);
    metric_picture_unref(&pending.alpha);
    if (slot->status != METRIC_OK)
        metric_picture_unref(&pending.picture);
    metric_mutex_lock(&reader->lock);
    slot->ready = true;
    const bool awaited = slot == &reader->slots[reader->taken % reader->slot_count];
    metric_mutex_unlock(&reader->lock);
    if (awaited)
        metric_condition_signal(&reader->slot_ready);
    return true;
}

static void work(void *context)
{
    struct reader *reader = context;
    struct workspace workspace = {0};
    while (work_once(reader, &workspace))
        ;
    if (workspace.source)
        reader->params.source->ops->free_workspace(workspace.source);
    metric_convert_workspace_free(&workspace.convert);
}

metric_status metric_reader_start(const struct reader_params *params, struct reader **created,
                                  metric_error *error)
{
    *created = NULL;
    struct reader *reader;
    TRY(ALLOCATE(reader, 1, error));
    reader->params = *params;
    const struct metric_format *format = &params->target->format;
    const size_t planes = params->target->planes == METRIC_PLANE_Y ? 1 : 2;
    const size_t fitting =
        MAX_BYTES_AHEAD / (planes * format->width * format->height * sample_bytes(format));
    reader->slot_count = (uint32_t)MIN(MAX(fitting, MIN_SLOTS), MAX_SLOTS);
    metric_mutex_init(&reader->source_lock);
    metric_mutex_init(&reader->lock);
    metric_condition_init(&reader->slot_freed);
    metric_condition_init(&reader->slot_ready);
    metric_condition_init(&reader->source_exhausted);
    while (reader->thread_count < MIN(params->threads, reader->slot_count) &&
           metric_thread_start(&reader->threads[reader->thread_count], work, reader))
        reader->thread_count++;
    if (!reader->thread_count) {
        metric_reader_stop(&reader);
        return FAIL(error, METRIC_ERR_MEMORY, "cannot start a thread to read %s",
                    params->source->input.name);
    }
    *created = reader;
    return METRIC_OK;
}

metric_status metric_reader_take(struct reader *reader, struct reader_frame *frame,
                                 metric_error *error)
{
    metric_mutex_lock(&reader->lock);
    struct slot *slot = &reader->slots[reader->taken % reader->slot_count];
    while (!slot->ready)
        metric_condition_wait(&reader->slot_ready, &reader->lock);
    // The end or a failure stays in its slot, so that later calls give it again.
    const metric_status status = slot->status;
    const struct metric_colour tags = slot->tags;
    if (status == METRIC_OK) {
        *frame = slot->frame;
        slot->frame.picture = NULL;
        slot->ready = false;
        reader->taken++;
    } else if (status < 0) {
        metric_explain(error, "%s: %s", reader->params.source->input.name, slot->error.message);
    }
    metric_mutex_unlock(&reader->lock);
    metric_condition_signal(&reader->slot_freed);
    if (status == METRIC_OK)
        notice_tags(reader, &tags);
    if (status != METRIC_OK || !metric_picture_is_on_gpu(frame->picture))
        return status;
    const metric_status read = metric_thumbnail_make(frame->picture, &frame->thumbnail, error);
    if (read != METRIC_OK)
        metric_picture_unref(&frame->picture);
    return in_context(read, reader->params.source->input.name, error);
}

static void set_and_wake(struct reader *reader, bool *flag)
{
    metric_mutex_lock(&reader->lock);
    *flag = true;
    metric_condition_broadcast(&reader->slot_freed);
    metric_mutex_unlock(&reader->lock);
}

void metric_reader_start_counting(struct reader *reader)
{
    set_and_wake(reader, &reader->counting);
}

bool metric_reader_await_count(struct reader *reader, double seconds, uint64_t *frames)
{
    const double deadline = metric_clock_seconds() + seconds;
    metric_mutex_lock(&reader->lock);
    // Each wait is short, so that `seconds` can be infinite.
    while (!reader->exhausted && seconds > 0) {
        metric_condition_wait_for(&reader->source_exhausted, &reader->lock, MIN(seconds, 1));
        seconds = deadline - metric_clock_seconds();
    }
    const bool ended = reader->exhausted;
    metric_mutex_unlock(&reader->lock);
    *frames = reader->found;
    return ended;
}

metric_status metric_reader_check_count(struct reader *reader, metric_error *error)
{
    metric_mutex_lock(&reader->lock);
    const metric_status end = reader->end;
    metric_mutex_unlock(&reader->lock);
    if (end == METRIC_ERR_CANCELLED)
        return FAIL(error, end, "counting the frames of %s was cancelled",
                    reader->params.source->input.name);
    return end == METRIC_ERR_MEMORY ? FAIL_MEMORY(error) : METRIC_OK;
}

uint64_t metric_reader_entry(const struct reader *reader)
{
    return reader->entry;
}

void metric_reader_stop(struct reader **reader)
{
    struct reader *self = *reader;
    *reader = NULL;
    if (!self)
        return;
    set_and_wake(self, &self->stopping);
    for (uint32_t t = 0; t < self->thread_count; t++)
        metric_thread_join(&self->threads[t]);
    for (uint32_t s = 0; s < self->slot_count; s++)
        metric_picture_unref(&self->slots[s].frame.picture);
    metric_condition_destroy(&self->source_exhausted);
    metric_condition_destroy(&self->slot_ready);
    metric_condition_destroy(&self->slot_freed);
    metric_mutex_destroy(&self->lock);
    metric_mutex_destroy(&self->source_lock);
    free(self);
}
