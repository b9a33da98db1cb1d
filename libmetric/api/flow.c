// Moves frames through a scorer, from send to receive.
#include "api/scorer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct ring_entry *entry_of(const metric_scorer *self, uint64_t index)
{
    return &self->ring[index % self->ring_size];
}

void scorer_finish_item(void *context, uint32_t encode, uint32_t thread)
{
    const struct ring_entry *entry = context;
    const metric_scorer *self = entry->scorer;
    struct neighbours neighbours = {.index = entry->frame.index};
    double *scores = entry->scores + (size_t)encode * self->outputs.count;
    const uint64_t length = self->lengths[encode], known = MIN(entry->known, length);
    if (neighbours.index >= known) {
        for (uint32_t o = 0; o < self->outputs.count; o++)
            scores[o] = NAN;
        return;
    }
    for (uint32_t i = 0; i < COUNT_OF(neighbours.sums); i++) {
        // Before the clip this wraps round, which fails the test too.
        const uint64_t index = neighbours.index + i - METRIC_MAX_REACH;
        if (index < known)
            neighbours.sums[i] = entry_of(self, index)->frame.sums;
    }
    const struct finisher finisher = {self->values + (size_t)thread * self->outputs.value_count,
                                      self->finish_memory + thread * self->plan.finish_memory,
                                      self->notices};
    outputs_score(&self->outputs, &neighbours, encode, &finisher, scores);
}

static uint64_t *outbox_entry(const struct outbox *box, size_t position)
{
    return box->entries + (box->first + position) % box->capacity * box->entry_words;
}

static uint64_t *outbox_add(struct outbox *box)
{
    if (box->count == box->capacity) {
        const size_t capacity = MAX(2 * box->capacity, 16);
        const size_t entry_bytes = box->entry_words * sizeof(uint64_t);
        uint64_t *entries = malloc(capacity * entry_bytes);
        if (!entries)
            return NULL;
        for (size_t i = 0; i < box->count; i++)
            memcpy(entries + i * box->entry_words, outbox_entry(box, i), entry_bytes);
        free(box->entries);
        *box = (struct outbox){entries, box->entry_words, capacity, 0, box->count};
    }
    return outbox_entry(box, box->count++);
}

static size_t score_count(const metric_scorer *self)
{
    return (size_t)self->plan.encodes * self->outputs.count;
}

static void add_to_totals(metric_scorer *self, const struct frame *frame)
{
    const struct plan *plan = &self->plan;
    for (uint32_t g = 0; g < plan->group_count; g++) {
        const struct plan_group *group = &plan->groups[g];
        for (size_t e = 0; group->feature->summarize && e < plan->encodes; e++) {
            const size_t first = e * plan->sum_count + group->first_sum;
            const size_t count = frame->index < self->lengths[e] ? group->sum_count : 0;
            for (size_t i = first; i < first + count; i++) {
                self->totals[i].low += frame->sums[i];
                self->totals[i].high += self->totals[i].low < frame->sums[i];
            }
        }
    }
}

// Takes in the frames that are finished, in order, and waits for those before `count`.
static metric_status retire(metric_scorer *self, uint64_t count)
{
    for (; self->scored < self->finishing; self->scored++) {
        struct ring_entry *entry = entry_of(self, self->scored);
        if (self->scored < count)
            workers_wait(self->device->workers, &entry->finish);
        else if (task_is_busy(&entry->finish))
            break;
        TRY(outputs_read_notices(&self->outputs, self->notices, false, &self->cause));
        if (entry->frame.kept) {
            uint64_t *words = outbox_add(&self->outbox);
            if (!words)
                return FAIL_MEMORY(&self->cause);
            const size_t scores = score_count(self), sums = self->outbox.entry_words - 1 - scores;
            words[0] = self->scored;
            memcpy(words + 1, entry->scores, scores * sizeof(double));
            memcpy(words + 1 + scores, entry->frame.sums, sums * sizeof(uint64_t));
        }
        add_to_totals(self, &entry->frame);
    }
    return METRIC_OK;
}

// Waits until `count` frames are measured, and lets go of the pictures that no step needs now.
static metric_status measure(metric_scorer *self, uint64_t count)
{
    struct executor *executors[] = {self->gpu, self->cpu};
    uint64_t measured = self->sent;
    for (size_t i = 0; i < COUNT_OF(executors); i++) {
        if (executors[i]) {
            TRY(executors[i]->collect(executors[i], count, &self->cause));
            measured = MIN(measured, executors[i]->measured);
        }
    }
    self->measured = measured;
    const uint32_t age = self->ended && measured == self->sent ? 0 : self->plan.max_age;
    for (; self->released + age < measured; self->released++) {
        for (uint32_t p = 0; p <= self->plan.encodes; p++)
            metric_picture_unref(&entry_of(self, self->released)->frame.pictures[p]);
    }
    return METRIC_OK;
}

// How many frames have all the neighbours that they need, if `known` frames are measured.
static uint64_t final_count(const metric_scorer *self, uint64_t known)
{
    if (self->ended && known == self->sent)
        return known;
    return known - MIN(known, self->plan.ahead);
}

// Does all that needs no waiting, and waits until `count` frames are scored.
static metric_status advance(metric_scorer *self, uint64_t count)
{
    TRY(measure(self, count > self->finishing ? MIN(count + self->plan.ahead, self->sent) : 0));
    for (; self->finishing < final_count(self, self->measured); self->finishing++) {
        struct ring_entry *entry = entry_of(self, self->finishing);
        entry->known = self->measured;
        entry->finish.items = entry->frame.kept ? self->plan.encodes : 0;
        workers_post(self->device->workers, &entry->finish);
    }
    return retire(self, count);
}

static metric_status report(metric_scorer *self, metric_status status, metric_error *error)
{
    self->failure = status;
    if (status != METRIC_OK && error)
        *error = self->cause;
    return status;
}

static metric_status check_picture(const metric_scorer *self, const metric_picture *picture,
                                   metric_error *error)
{
    if (!picture)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a picture is NULL");
    const struct metric_format *ours = &self->plan.format, *theirs = &picture->format;
    if (memcmp(ours, theirs, sizeof *ours) != 0)
        return FAIL(error, METRIC_ERR_FORMAT,
                    "a picture is %ux%u with %u bits and layout %u, but the scorer is for %ux%u "
                    "with %u bits and layout %u",
                    theirs->width, theirs->height, theirs->depth, theirs->layout, ours->width,
                    ours->height, ours->depth, ours->layout);
    const uint32_t needed = metric_scorer_planes(self);
    for (uint32_t p = 0; p < 3; p++) {
        if (needed >> p & 1 && !picture->planes[p].data)
            return FAIL(error, METRIC_ERR_FORMAT, "a picture lacks plane %u, which is needed", p);
    }
    return METRIC_OK;
}

static metric_status enqueue(metric_scorer *self, metric_picture *reference,
                             metric_picture *const encodes[])
{
    // The ring entry is free once no frame that is still to be scored can reach its last user.
    const uint64_t horizon = self->sent + METRIC_MAX_REACH + 1;
    TRY(advance(self, horizon - MIN(horizon, self->ring_size)));
    struct frame *frame = &entry_of(self, self->sent)->frame;
    frame->index = self->sent++;
    frame->kept = frame->index % self->subsample == 0;
    for (uint32_t age = 0; age <= METRIC_MAX_REACH; age++)
        frame->aged[age] = age <= frame->index ? &entry_of(self, frame->index - age)->frame : NULL;
    frame->pictures[0] = metric_picture_ref(reference);
    for (uint32_t e = 0; e < self->plan.encodes; e++) {
        if (!encodes[e] && self->lengths[e] > frame->index)
            self->lengths[e] = frame->index;
        // The reference stands in for an encode that has ended, so the executors need not know.
        frame->pictures[1 + e] = metric_picture_ref(encodes[e] ? encodes[e] : reference);
    }
    if (self->gpu)
        TRY(self->gpu->submit(self->gpu, frame, &self->cause));
    if (self->cpu)
        TRY(self->cpu->submit(self->cpu, frame, &self->cause));
    return METRIC_OK;
}

metric_status metric_scorer_send(metric_scorer *scorer, metric_picture *reference,
                                 metric_picture *const encodes[], metric_error *error)
{
    if (!scorer || !encodes)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_scorer_send was given NULL");
    TRY(report(scorer, scorer->failure, error));
    if (scorer->ended)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a picture was sent after the flush");
    TRY(check_picture(scorer, reference, error));
    uint32_t live = 0;
    for (uint32_t e = 0; e < scorer->plan.encodes; e++) {
        if (!encodes[e])
            continue;
        if (scorer->lengths[e] < scorer->sent)
            return FAIL(error, METRIC_ERR_ARGUMENT, "encode %u has already ended", e);
        TRY(check_picture(scorer, encodes[e], error));
        live++;
    }
    if (!live)
        return FAIL(error, METRIC_ERR_ARGUMENT, "every encode's picture is NULL");
    return report(scorer, enqueue(scorer, reference, encodes), error);
}

static metric_status end_clip(metric_scorer *self)
{
    self->ended = true;
    TRY(advance(self, self->sent));
    for (size_t e = 0; e < self->plan.encodes; e++) {
        if (self->lengths[e] > self->sent)
            self->lengths[e] = self->sent;
        outputs_summarize(&self->outputs, (uint32_t)e, self->totals + e * self->plan.sum_count,
                          self->lengths[e], self->values,
                          self->aggregates + e * self->outputs.aggregate_count);
    }
    if (self->flags & METRIC_SCORER_GUARD && self->gpu)
        TRY(self->gpu->check_guards(self->gpu, &self->cause));
    if (self->flags & METRIC_SCORER_GUARD && self->cpu)
        TRY(self->cpu->check_guards(self->cpu, &self->cause));
    return outputs_read_notices(&self->outputs, self->notices, true, &self->cause);
}

metric_status metric_scorer_flush(metric_scorer *scorer, metric_error *error)
{
    if (!scorer)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_scorer_flush was given NULL");
    TRY(report(scorer, scorer->failure, error));
    return scorer->ended ? METRIC_OK : report(scorer, end_clip(scorer), error);
}

static metric_status fill_outbox(metric_scorer *self, bool wait)
{
    TRY(advance(self, 0));
    // Frames that subsampling leaves out put nothing in it.
    while (wait && !self->outbox.count && self->scored < final_count(self, self->sent))
        TRY(advance(self, self->scored + 1));
    return METRIC_OK;
}

metric_status metric_scorer_receive(metric_scorer *scorer, bool wait,
                                    const struct metric_frame **frame, metric_error *error)
{
    if (!scorer || !frame)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_scorer_receive was given NULL");
    struct outbox *box = &scorer->outbox;
    if (!box->count && scorer->failure == METRIC_OK)
        scorer->failure = fill_outbox(scorer, wait);
    if (!box->count) {
        TRY(report(scorer, scorer->failure, error));
        return scorer->ended ? METRIC_END : METRIC_AGAIN;
    }
    const uint64_t *words = outbox_entry(box, 0);
    box->first = (box->first + 1) % box->capacity;
    box->count--;
    scorer->received = (struct metric_frame){
        .size = sizeof scorer->received,
        .index = words[0],
        .scores = (const double *)(words + 1),
        .sums = scorer->flags & METRIC_SCORER_KEEP_SUMS ? words + 1 + score_count(scorer) : NULL,
    };
    *frame = &scorer->received;
    return METRIC_OK;
}
