// The calls that send pictures to a scorer and take results from it: what each accepts, and when.
#include "scorer/scorer.h"

#include <inttypes.h>
#include <string.h>

static metric_status report(metric_scorer *self, metric_status status, metric_error *error)
{
    self->failure = status;
    if (status != METRIC_OK && error)
        *error = self->cause;
    return status;
}

static metric_status check_usable(metric_scorer *scorer, metric_error *error)
{
    if (!scorer)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the scorer is NULL");
    return report(scorer, scorer->failure, error);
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
    for (uint32_t p = 0; p < 3; p++) {
        if (self->planes >> p & 1 && !metric_picture_has_plane(picture, p))
            return FAIL(error, METRIC_ERR_FORMAT, "a picture lacks plane %u, which is needed", p);
    }
    return METRIC_OK;
}

// Counts the encodes that have a picture.
static metric_status check_frame(metric_scorer *scorer, const metric_picture *reference,
                                 metric_picture *const encodes[], uint32_t *live,
                                 metric_error *error)
{
    TRY(check_usable(scorer, error));
    if (scorer->range.ended)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a picture was sent after the flush");
    TRY(check_picture(scorer, reference, error));
    *live = 0;
    scorer->received.scores = NULL;
    for (uint32_t e = 0; encodes && e < scorer->plan.encodes; e++) {
        if (!encodes[e])
            continue;
        if (scorer->range.ends[e] < scorer->sent)
            return FAIL(error, METRIC_ERR_ARGUMENT, "encode %u has already ended", e);
        TRY(check_picture(scorer, encodes[e], error));
        ++*live;
    }
    return METRIC_OK;
}

metric_status metric_scorer_send(metric_scorer *scorer, metric_picture *reference,
                                 metric_picture *const encodes[], metric_error *error)
{
    uint32_t live;
    TRY(check_frame(scorer, reference, encodes, &live, error));
    if (!live)
        return FAIL(error, METRIC_ERR_ARGUMENT, "every encode's picture is NULL");
    const uint64_t index = scorer_next_index(scorer), needed = MIN(index, scorer->plan.before);
    if (scorer->sent - scorer->range.first_position < needed)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "frame %" PRIu64 " needs the context from frame %" PRIu64 " on", index,
                    index - needed);
    return report(scorer, metric_scorer_enqueue(scorer, reference, encodes, false), error);
}

metric_status metric_scorer_send_context(metric_scorer *scorer, metric_picture *reference,
                                         metric_picture *const encodes[], metric_error *error)
{
    uint32_t live;
    TRY(check_frame(scorer, reference, encodes, &live, error));
    for (enum backend backend = BACKEND_CPU; !encodes && backend <= BACKEND_GPU; backend++) {
        if (metric_plan_planes(&scorer->plan, backend, METRIC_ENCODE, FRAME_CONTEXT))
            return FAIL(error, METRIC_ERR_ARGUMENT, "a feature needs the encodes' context too");
    }
    return report(scorer, metric_scorer_enqueue(scorer, reference, encodes, true), error);
}

metric_status metric_scorer_restart(metric_scorer *scorer, uint64_t index, metric_error *error)
{
    TRY(check_usable(scorer, error));
    if (index > INT64_MAX / 2)
        return FAIL(error, METRIC_ERR_ARGUMENT, "no clip has a frame %" PRIu64, index);
    TRY(report(scorer, metric_scorer_drain(scorer), error));
    metric_scorer_begin_range(scorer, index);
    scorer->received.scores = NULL;
    return METRIC_OK;
}

static metric_status end_clip(metric_scorer *self)
{
    TRY(metric_scorer_drain(self));
    metric_scorer_note_backend(self);
    for (uint32_t e = 0; e < self->plan.encodes; e++) {
        const struct metric_total *totals = totals_of(&self->plan, self->totals, e);
        metric_outputs_summarize(&self->outputs, e, totals + 1, totals[0].low, self->values,
                                 self->aggregates + (size_t)e * self->outputs.aggregate_count);
    }
    if (self->flags & METRIC_SCORER_GUARD && self->gpu)
        TRY(self->gpu->check_guards(self->gpu, &self->cause));
    if (self->flags & METRIC_SCORER_GUARD && self->cpu)
        TRY(self->cpu->check_guards(self->cpu, &self->cause));
    return metric_outputs_read_notices(&self->outputs, self->notices, true, &self->cause);
}

metric_status metric_scorer_flush(metric_scorer *scorer, metric_error *error)
{
    TRY(check_usable(scorer, error));
    return scorer->range.ended ? METRIC_OK : report(scorer, end_clip(scorer), error);
}

metric_status metric_scorer_receive(metric_scorer *scorer, bool wait,
                                    const struct metric_frame **frame, metric_error *error)
{
    if (!scorer || !frame)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_scorer_receive was given NULL");
    scorer->received.scores = NULL;
    if (!scorer->finished.count && scorer->failure == METRIC_OK)
        scorer->failure = metric_scorer_fill_queue(scorer, wait);
    if (!scorer->finished.count) {
        TRY(report(scorer, scorer->failure, error));
        return scorer->range.ended ? METRIC_END : METRIC_AGAIN;
    }
    const uint64_t *words = metric_frame_queue_pop(&scorer->finished);
    const uint64_t *sums =
        words + 1 + scorer_score_count(scorer) + metric_maps_words(&scorer->maps);
    scorer->received = (struct metric_frame){
        .size = sizeof scorer->received,
        .index = words[0],
        .scores = (const double *)(words + 1),
        .sums = scorer->flags & METRIC_SCORER_KEEP_SUMS ? sums : NULL,
    };
    *frame = &scorer->received;
    return METRIC_OK;
}

metric_status metric_scorer_peek(metric_scorer *scorer, uint64_t index,
                                 const struct metric_frame **frame, metric_error *error)
{
    TRY(check_usable(scorer, error));
    if (!frame)
        return FAIL(error, METRIC_ERR_ARGUMENT, "metric_scorer_peek was given NULL");
    scorer->received.scores = NULL;
    const struct ring_entry *entry;
    TRY(report(scorer, metric_scorer_peek_entry(scorer, index, &entry), error));
    if (!entry)
        return METRIC_AGAIN;
    scorer->peeked = (struct metric_frame){
        .size = sizeof scorer->peeked,
        .index = index,
        .scores = entry->scores,
        .sums = scorer->flags & METRIC_SCORER_KEEP_SUMS ? entry->frame.sums : NULL,
    };
    *frame = &scorer->peeked;
    return METRIC_OK;
}

const struct metric_map *metric_scorer_map(metric_scorer *scorer, uint32_t encode, uint32_t index)
{
    if (!scorer)
        return NULL;
    const struct metric_frame *frame = &scorer->received;
    const struct range *range = &scorer->range;
    if (!frame->scores || encode >= scorer->plan.encodes || index >= scorer->maps.count ||
        frame->index - range->first_index + range->first_position >= range->ends[encode])
        return NULL;
    return metric_maps_view(&scorer->maps, frame->scores + scorer_score_count(scorer), encode,
                            index);
}

static bool is_flushed(const metric_scorer *scorer)
{
    return scorer->range.ended && scorer->failure == METRIC_OK;
}

const char *metric_scorer_aggregate(const metric_scorer *scorer, uint32_t encode, uint32_t index,
                                    double *value)
{
    if (!scorer)
        return NULL;
    const uint32_t count = scorer->outputs.aggregate_count;
    if (!is_flushed(scorer) || encode >= scorer->plan.encodes || index >= count ||
        !totals_of(&scorer->plan, scorer->totals, encode)->low)
        return NULL;
    if (value)
        *value = scorer->aggregates[(size_t)encode * count + index];
    return scorer->outputs.aggregates[index].info.name;
}

const struct metric_output *metric_scorer_aggregate_output(const metric_scorer *scorer,
                                                           uint32_t index)
{
    return scorer && index < scorer->outputs.aggregate_count
               ? &scorer->outputs.aggregates[index].info
               : NULL;
}

const char *metric_scorer_total(const metric_scorer *scorer, uint32_t encode, uint32_t index,
                                struct metric_total *total)
{
    if (!scorer)
        return NULL;
    // The name's buffer is scratch space, so writing it does not change the scorer's state.
    char *name = ((metric_scorer *)scorer)->total_name;
    const struct metric_total *found =
        metric_totals_find(&scorer->plan, scorer->totals, encode, index, name);
    if (!found)
        return NULL;
    if (total)
        *total = *found;
    return name;
}

metric_status metric_scorer_add_total(metric_scorer *scorer, uint32_t encode, uint32_t index,
                                      const struct metric_total *total, metric_error *error)
{
    TRY(check_usable(scorer, error));
    if (scorer->range.ended || !total)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a total is NULL, or was added after the flush");
    char name[SUM_NAME_CAPACITY];
    struct metric_total *found =
        metric_totals_find(&scorer->plan, scorer->totals, encode, index, name);
    if (!found)
        return FAIL(error, METRIC_ERR_ARGUMENT, "encode %u has no total %u", encode, index);
    total_add(found, *total);
    return METRIC_OK;
}
