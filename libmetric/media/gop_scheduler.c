#include "media/gop_segment.h"

#include "os/clock.h"

#define POLLING_SECONDS 0.1
#define HUNG_SECONDS 30.0

enum {
    MIN_SEGMENT_FRAMES = 24, // Shorter GOPs are joined, since each segment has a fixed cost.
    // A hardware decoder takes time and memory to open, so more are added only as they are needed.
    FIRST_HARDWARE_DECODERS = 2
};

struct queue_node {
    struct queue_node *next;
    void *item;
};

bool metric_queue_push(struct queue *queue, void *item)
{
    struct queue_node *node = malloc(sizeof *node);
    if (!node)
        return false;
    *node = (struct queue_node){NULL, item};
    *(queue->count++ ? &queue->last->next : &queue->first) = node;
    queue->last = node;
    return true;
}

void *metric_queue_pop(struct queue *queue)
{
    if (!queue->count)
        return NULL;
    struct queue_node *node = queue->first;
    void *item = node->item;
    queue->first = node->next;
    queue->count--;
    free(node);
    return item;
}

metric_status metric_gop_scheduler_create(const struct gop_scheduler_params *params,
                                          struct gop_scheduler **created, metric_error *error)
{
    TRY(ALLOCATE(*created, 1, error));
    struct gop_scheduler *self = *created;
    metric_mutex_init(&self->lock);
    metric_condition_init(&self->for_caller);
    metric_condition_init(&self->for_decoders);
    self->params = *params;
    self->params.codec.video = self->video = avcodec_parameters_alloc();
    self->key = av_packet_alloc();
    if (!self->video || !self->key ||
        avcodec_parameters_copy(self->video, params->codec.video) < 0) {
        metric_gop_scheduler_destroy(created);
        return FAIL_MEMORY(error);
    }
    metric_entry_points_init(&self->entry_points, self->video);
    self->params.max_decoders =
        self->entry_points.possible ? MIN(params->max_decoders, MAX_DECODERS) : 1;
    self->wanted_decoders = MIN(self->params.max_decoders,
                                params->codec.hardware ? FIRST_HARDWARE_DECODERS : MAX_DECODERS);
    return METRIC_OK;
}

static void drop_head(struct gop_scheduler *self)
{
    struct gop_segment *segment = self->head;
    self->head = segment->next;
    self->segment_count--;
    for (AVPacket *packet; (packet = metric_queue_pop(&segment->packets));)
        av_packet_free(&packet);
    for (AVFrame *frame; (frame = metric_queue_pop(&segment->frames));)
        av_frame_free(&frame);
    free(segment);
}

// Waits for news from a decoder. Returns false if that is hardware, and has been silent too long.
static bool await_decoders(struct gop_scheduler *self, double since)
{
    struct hardware *hardware = self->params.codec.hardware;
    if (metric_condition_wait_for(&self->for_caller, &self->lock, POLLING_SECONDS) || !hardware)
        return true;
    if (metric_clock_seconds() - since > HUNG_SECONDS)
        hardware->hung = true;
    return !hardware->hung;
}

void metric_gop_scheduler_destroy(struct gop_scheduler **scheduler)
{
    struct gop_scheduler *self = *scheduler;
    *scheduler = NULL;
    if (!self)
        return;
    metric_mutex_lock(&self->lock);
    self->stopping = true;
    metric_condition_broadcast(&self->for_decoders);
    const double since = metric_clock_seconds();
    while (self->running_threads && await_decoders(self, since))
        ;
    const bool abandoned = self->running_threads;
    metric_mutex_unlock(&self->lock);
    if (abandoned)
        return;
    for (uint32_t t = 0; t < self->thread_count; t++)
        metric_thread_join(&self->threads[t]);
    while (self->head)
        drop_head(self);
    av_packet_free(&self->key);
    avcodec_parameters_free(&self->video);
    metric_condition_destroy(&self->for_decoders);
    metric_condition_destroy(&self->for_caller);
    metric_mutex_destroy(&self->lock);
    free(self);
}

static metric_status give_packet(struct gop_scheduler *self, struct gop_segment *segment,
                                 const AVPacket *packet, bool is_its_own, metric_error *error)
{
    AVPacket *copy = av_packet_clone(packet);
    if (!copy || !metric_queue_push(&segment->packets, copy)) {
        av_packet_free(&copy);
        return FAIL_MEMORY(error);
    }
    self->waiting++;
    segment->expected += is_its_own && !(packet->flags & AV_PKT_FLAG_DISCARD);
    if (segment->starving)
        metric_condition_broadcast(&self->for_decoders);
    segment->starving = false;
    return METRIC_OK;
}

static void close_segment(struct gop_scheduler *self, struct gop_segment *segment)
{
    if (!segment)
        return;
    segment->closed = true;
    segment->starving = false;
    metric_condition_broadcast(&self->for_decoders);
}

static metric_status add_segment(struct gop_scheduler *self, const AVPacket *key,
                                 metric_error *error)
{
    struct gop_segment *segment;
    TRY(ALLOCATE(segment, 1, error));
    *segment = (struct gop_segment){.from = self->tail ? key->pts : self->params.first_time,
                                    .until = AV_NOPTS_VALUE,
                                    .is_first = !self->tail};
    self->previous = self->tail;
    if (self->tail)
        self->tail->until = key->pts;
    *(self->tail ? &self->tail->next : &self->head) = segment;
    self->tail = segment;
    if (!self->unclaimed)
        self->unclaimed = segment;
    self->segment_count++;
    metric_condition_broadcast(&self->for_decoders);
    av_packet_unref(self->key);
    return av_packet_ref(self->key, key) < 0 ? FAIL_MEMORY(error) : METRIC_OK;
}

static metric_status place_packet(struct gop_scheduler *self, const AVPacket *packet, bool is_entry,
                                  metric_error *error)
{
    const bool timed = packet->pts != AV_NOPTS_VALUE;
    const bool leads = self->tail && timed && packet->pts < self->tail->from;
    if (self->previous && leads) {
        if (self->key->size)
            TRY(give_packet(self, self->previous, self->key, false, error));
        av_packet_unref(self->key);
        TRY(give_packet(self, self->previous, packet, true, error));
    } else {
        close_segment(self, self->previous);
        self->previous = NULL;
    }
    if (!self->tail || (is_entry && self->tail->expected >= MIN_SEGMENT_FRAMES))
        TRY(add_segment(self, packet, error));
    return give_packet(self, self->tail, packet, !leads, error);
}

metric_status metric_gop_scheduler_send(struct gop_scheduler *self, const AVPacket *packet,
                                        metric_error *error)
{
    const bool is_entry = packet && self->params.max_decoders > 1 &&
                          metric_entry_points_add(&self->entry_points, packet) &&
                          self->wanted_decoders > 1;
    metric_status status = METRIC_OK;
    metric_mutex_lock(&self->lock);
    if (packet) {
        status = place_packet(self, packet, is_entry, error);
    } else {
        close_segment(self, self->previous);
        close_segment(self, self->tail);
        self->previous = NULL;
        self->ended = true;
    }
    metric_mutex_unlock(&self->lock);
    return status;
}

static bool wants_packet(const struct gop_scheduler *self)
{
    if (self->ended)
        return false;
    if (!self->head || (self->head->starving && !has_frame(self->head)))
        return true;
    const uint32_t window = self->wanted_decoders > 1 && self->entry_points.possible
                                ? self->params.window
                                : MIN(self->params.window, LONE_FRAMES);
    return self->waiting - self->head->held < window &&
           (self->segment_count <= self->wanted_decoders || self->previous);
}

// Software's threads are divided once the first packets have shown how many GOPs the window holds.
static void share_threads(struct gop_scheduler *self)
{
    uint32_t *threads = &self->params.codec.threads;
    self->wanted_decoders = MIN(self->wanted_decoders, self->segment_count);
    // The decoders are not all busy at once, so each gets twice its share.
    *threads = MIN(*threads, MAX(2 * *threads / self->wanted_decoders, 1));
}

static metric_status start_threads(struct gop_scheduler *self, metric_error *error)
{
    if (!self->thread_count && !self->params.codec.hardware)
        share_threads(self);
    uint32_t unclaimed = 0;
    for (const struct gop_segment *segment = self->unclaimed; segment; segment = segment->next)
        unclaimed++;
    while (
        self->idle_threads < unclaimed && self->thread_count < self->wanted_decoders &&
        metric_thread_start(&self->threads[self->thread_count], metric_gop_decode_segments, self)) {
        self->thread_count++;
        self->running_threads++;
        self->idle_threads++;
    }
    return self->thread_count
               ? METRIC_OK
               : FAIL(error, METRIC_ERR_MEMORY, "cannot start a thread to decode it");
}

// Leaves *frame NULL if the caller has to wait.
static metric_status look_for_frame(struct gop_scheduler *self, AVFrame **frame,
                                    metric_error *error)
{
    while (self->head && self->head->status == METRIC_END && !self->head->frames.count) {
        if (!self->head->next)
            return METRIC_END;
        // The first segment always keeps the caller waiting.
        if (self->fell_behind && self->params.codec.hardware && !self->head->is_first)
            self->wanted_decoders = MIN(self->wanted_decoders + 1, self->params.max_decoders);
        self->fell_behind = false;
        drop_head(self);
    }
    if (wants_packet(self))
        return METRIC_AGAIN;
    if (!self->head)
        return METRIC_END;
    TRY(start_threads(self, error));
    *frame = has_frame(self->head) ? metric_queue_pop(&self->head->frames) : NULL;
    self->waiting -= *frame != NULL;
    if (*frame && self->segment_count == 1)
        metric_condition_broadcast(&self->for_decoders);
    if (!*frame && self->head->status < 0)
        return FAIL(error, self->head->status, "%s", self->head->error.message);
    return METRIC_OK;
}

metric_status metric_gop_scheduler_receive(struct gop_scheduler *self, AVFrame **frame,
                                           metric_error *error)
{
    *frame = NULL;
    const double since = metric_clock_seconds();
    metric_status status;
    metric_mutex_lock(&self->lock);
    while ((status = look_for_frame(self, frame, error)) == METRIC_OK && !*frame) {
        self->fell_behind = true;
        if (!await_decoders(self, since)) {
            status = FAIL(error, METRIC_ERR_DEVICE, "the GPU's decoder has stopped answering");
            break;
        }
    }
    metric_mutex_unlock(&self->lock);
    return status;
}
