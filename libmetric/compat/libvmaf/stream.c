#include "compat/libvmaf/stream.h"

#include "base/memory.h"
#include "os/clock.h"
#include "report/vmaf_format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int metric_vmaf_stream_init(struct stream *stream, const VmafConfiguration *config)
{
    stream->threaded = config->n_threads;
    stream->scores.subsample = MAX(config->n_subsample, 1);
    return metric_vmaf_placement_init(&stream->placement, config);
}

static void stage_free(struct stage *stage)
{
    metric_scorer_destroy(&stage->scorer);
    free(stage->columns);
}

void metric_vmaf_pair_release(struct pair *pair)
{
    metric_picture_unref(&pair->reference);
    metric_picture_unref(&pair->encode);
}

static void forget_recent(struct stream *self)
{
    for (int i = 0; i < RECENT_PAIRS; i++)
        metric_vmaf_pair_release(&self->recent[i]);
}

void metric_vmaf_stream_free(struct stream *stream)
{
    metric_vmaf_shared_pool_destroy(&stream->shared);
    stage_free(&stream->stage);
    forget_recent(stream);
    metric_vmaf_placement_free(&stream->placement);
    metric_vmaf_requests_free(&stream->requests);
    metric_vmaf_scores_free(&stream->scores);
}

static bool on_cpu(const struct stream *self)
{
    return self->stage.device == self->placement.cpu;
}

// Counts the time since `since` towards a move to the GPU, and passes `code` on.
static int count_wait(struct stream *self, double since, int code)
{
    if (on_cpu(self))
        metric_vmaf_placement_count_wait(&self->placement, metric_clock_seconds() - since);
    return code;
}

static int store(struct stream *self, const struct metric_frame *frame, bool final)
{
    const struct stage *stage = &self->stage;
    for (uint32_t o = 0; o < metric_scorer_output_count(stage->scorer); o++) {
        if (final || !metric_scorer_output(stage->scorer, o)->looks_ahead)
            CHECK(metric_vmaf_scores_put(&self->scores, stage->columns[o], (unsigned)frame->index,
                                         frame->scores[o]));
    }
    return 0;
}

bool metric_vmaf_stream_measures(const struct stream *stream, const struct column *column)
{
    const struct stage *stage = &stream->stage;
    for (uint32_t o = 0; stage->scorer && o < metric_scorer_output_count(stage->scorer); o++) {
        if (stage->columns[o] == column)
            return true;
    }
    return false;
}

// Stores the frames that are ready, and waits for those before `count`.
static int collect(struct stream *self, uint64_t count)
{
    for (;;) {
        const struct metric_frame *frame;
        metric_error error;
        const metric_status status =
            metric_scorer_receive(self->stage.scorer, self->received < count, &frame, &error);
        if (status != METRIC_OK)
            return code_of(status, &error);
        self->received = frame->index + 1;
        CHECK(store(self, frame, true));
    }
}

// Motion, the one feature that looks ahead, needs a second picture only at the start of a clip.
static bool is_final(const struct stream *self, uint64_t index)
{
    return index + 1 < self->next && self->next > self->stage.after;
}

static int settle(struct stream *self, uint64_t index)
{
    if (!self->stage.scorer || index < self->received)
        return 0;
    CHECK(collect(self, index + 1));
    const uint64_t first_open =
        MAX(self->received, self->next - MIN(self->next, self->stage.after));
    for (uint64_t at = first_open; at <= index && at < self->next; at++) {
        const struct metric_frame *frame;
        metric_error error;
        const metric_status status = metric_scorer_peek(self->stage.scorer, at, &frame, &error);
        CHECK(status == METRIC_OK ? store(self, frame, is_final(self, at))
                                  : code_of(status, &error));
    }
    return 0;
}

int metric_vmaf_stream_settle(struct stream *stream, unsigned index)
{
    const double start = metric_clock_seconds();
    return count_wait(stream, start, settle(stream, index));
}

static int end_range(struct stream *self)
{
    metric_error error;
    CHECK(code_of(metric_scorer_flush(self->stage.scorer, &error), &error));
    CHECK(collect(self, UINT64_MAX));
    self->received = UINT64_MAX;
    return 0;
}

int metric_vmaf_stream_flush(struct stream *stream)
{
    const double start = metric_clock_seconds();
    CHECK(count_wait(stream, start, stream->stage.scorer ? end_range(stream) : 0));
    metric_vmaf_shared_pool_destroy(&stream->shared);
    forget_recent(stream);
    metric_vmaf_scores_move_late_columns_back(&stream->scores);
    return 0;
}

static int add_columns(struct stream *self, struct stage *stage)
{
    const uint32_t count = metric_scorer_output_count(stage->scorer);
    stage->columns = calloc(count + 1, sizeof(struct column *));
    if (!stage->columns)
        return -ENOMEM;
    for (int front = 1; front >= 0; front--) {
        for (uint32_t o = 0; o < count; o++) {
            const struct metric_output *output = metric_scorer_output(stage->scorer, o);
            if (front != (self->threaded && metric_vmaf_format_leads(output->feature)))
                continue;
            stage->columns[o] = metric_vmaf_scores_column(&self->scores, output->name);
            if (!stage->columns[o])
                return -ENOMEM;
            // libvmaf writes float_motion's scores as it goes, though they also look ahead.
            stage->columns[o]->late =
                output->looks_ahead && strcmp(output->feature, "float_motion") != 0;
        }
    }
    return 0;
}

static int stage_init(struct stream *self, struct stage *stage, metric_device *device,
                      const struct metric_format *format)
{
    const struct requests *requests = &self->requests;
    struct metric_scorer_params params = metric_vmaf_requests_params(requests, *format);
    params.subsample = self->scores.subsample;
    params.warn = metric_vmaf_log_warning;
    metric_error error;
    metric_status status = metric_scorer_create(device, &params, &stage->scorer, &error);
    if ((status == METRIC_ERR_MEMORY || status == METRIC_ERR_DEVICE) &&
        device != self->placement.cpu && metric_vmaf_placement_keep_to_cpu(&self->placement)) {
        metric_vmaf_log_message(VMAF_LOG_LEVEL_WARNING, "the CPU is used, since: %s",
                                error.message);
        device = self->placement.cpu;
        status = metric_scorer_create(device, &params, &stage->scorer, &error);
    }
    CHECK(code_of(status, &error));
    metric_vmaf_log_message(VMAF_LOG_LEVEL_DEBUG, "scoring on %s: %s",
                            device == self->placement.cpu ? "cpu" : "vulkan",
                            metric_device_get_info(device)->name);
    stage->device = device;
    stage->request_count = requests_count(requests);
    metric_scorer_context(stage->scorer, &stage->before, &stage->after);
    return add_columns(self, stage);
}

static int send_context(metric_scorer *scorer, struct pair pair)
{
    metric_error error;
    return code_of(metric_scorer_send_context(scorer, pair.reference, &pair.encode, &error),
                   &error);
}

// Restarts `to`, which may be `from`, with the totals behind the aggregates. `from` may be NULL.
static int restart_with_totals(const metric_scorer *from, metric_scorer *to, uint64_t index)
{
    uint32_t count = 0;
    while (from && metric_scorer_total(from, 0, count, &(struct metric_total){0}))
        count++;
    struct metric_total *totals = calloc(count + 1, sizeof *totals);
    if (!totals)
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++)
        metric_scorer_total(from, 0, i, &totals[i]);
    metric_error error;
    metric_status status = metric_scorer_restart(to, index, &error);
    for (uint32_t i = 0; i < count && status == METRIC_OK; i++)
        status = metric_scorer_add_total(to, 0, i, &totals[i], &error);
    free(totals);
    return code_of(status, &error);
}

// Ends the present range, if any, and readies `stage` for one that begins with this pair.
static int begin_range(struct stream *self, struct stage *stage, struct pair pair, uint64_t index)
{
    const uint32_t context = (uint32_t)MIN(stage->before, index);
    const bool in_order = stage->before || stage->after;
    if (in_order && index > self->next) {
        self->format = *metric_picture_format(pair.reference);
        return STREAM_EARLY;
    }
    if (in_order && (index < self->next || context > RECENT_PAIRS ||
                     (context && !self->recent[context - 1].reference)))
        return REFUSE("picture %" PRIu64 " is out of turn: motion and speed_temporal need the "
                      "indices 0, 1, 2 and so on",
                      index);
    if (self->stage.after)
        CHECK(send_context(self->stage.scorer, pair));
    if (self->stage.scorer)
        CHECK(end_range(self));
    CHECK(restart_with_totals(self->stage.scorer, stage->scorer, index - context));
    for (uint32_t age = context; age; age--)
        CHECK(send_context(stage->scorer, self->recent[age - 1]));
    self->received = index;
    return 0;
}

static int replace_stage(struct stream *self, metric_device *device, struct pair pair,
                         uint64_t index)
{
    struct stage stage = {0};
    int code = stage_init(self, &stage, device, metric_picture_format(pair.reference));
    if (!code)
        code = begin_range(self, &stage, pair, index);
    stage_free(code ? &stage : &self->stage);
    if (code)
        return code;
    self->stage = stage;
    metric_vmaf_shared_pool_destroy(&self->shared);
    return 0;
}

static int prepare(struct stream *self, struct pair pair, uint64_t index)
{
    struct stage *stage = &self->stage;
    const struct metric_format *format = metric_picture_format(pair.reference);
    if (self->requests.write_files)
        metric_vmaf_placement_keep_to_cpu(&self->placement);
    metric_device *device = stage->scorer && !on_cpu(self)
                                ? stage->device
                                : metric_vmaf_placement_choose(&self->placement, format);
    if (!device)
        return REFUSE("the GPU belongs to the parent process");
    // A range can end only where this pair, as its context, makes all its frames final.
    if ((device != stage->device || stage->request_count != requests_count(&self->requests)) &&
        self->next >= stage->after)
        return replace_stage(self, device, pair, index);
    // The pool is not made before the second pair, because many contexts score just one.
    if (!self->shared.pool)
        metric_vmaf_shared_pool_create(&self->shared, stage->device, format);
    return index == self->next ? 0 : begin_range(self, stage, pair, index);
}

static int check_formats(const struct stream *self, struct pair pair)
{
    const struct metric_format *reference = metric_picture_format(pair.reference);
    if (memcmp(reference, metric_picture_format(pair.encode), sizeof *reference) != 0)
        return REFUSE("the two pictures differ in size, depth or pixel format");
    if (self->format.width && memcmp(reference, &self->format, sizeof *reference) != 0)
        return REFUSE("the pictures differ from the first pair in size, depth or pixel format");
    return 0;
}

static void remember(struct stream *self, struct pair pair, uint64_t index)
{
    if (index != self->next)
        forget_recent(self);
    metric_vmaf_pair_release(&self->recent[RECENT_PAIRS - 1]);
    memmove(&self->recent[1], &self->recent[0], (RECENT_PAIRS - 1) * sizeof pair);
    self->recent[0] =
        (struct pair){metric_picture_ref(pair.reference), metric_picture_ref(pair.encode)};
    self->format = *metric_picture_format(pair.reference);
    self->next = index + 1;
}

int metric_vmaf_stream_read(struct stream *stream, struct pair pair, unsigned index)
{
    CHECK(check_formats(stream, pair));
    if (!requests_count(&stream->requests)) {
        remember(stream, pair, index);
        return 0;
    }
    CHECK(prepare(stream, pair, index));
    const double start = metric_clock_seconds();
    metric_error error;
    CHECK(code_of(metric_scorer_send(stream->stage.scorer, pair.reference, &pair.encode, &error),
                  &error));
    remember(stream, pair, index);
    // Without threads, a picture's errors come from the call that reads it.
    const bool at_once = !stream->threaded && on_cpu(stream);
    return count_wait(stream, start, at_once ? settle(stream, index) : collect(stream, 0));
}
