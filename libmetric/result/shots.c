#include "result/shots.h"

#include "result/frame_numbers.h"

#include <inttypes.h>
#include <stdlib.h>

// The frames of the reference's file that any pair has compared.
struct span {
    uint64_t first, end;
    uint32_t longest; // The pair with the most frames. Its cuts and its times are used.
};

static struct span find_span(const struct metric_result *result)
{
    struct span span = {.first = UINT64_MAX};
    for (uint32_t p = 0; p < result->pair_count; p++) {
        const struct metric_pair *pair = result->pairs[p];
        span.first = MIN(span.first, metric_pairing_frame(pair->reference->preparation, 0));
        span.end = MAX(span.end, metric_pairing_frame(pair->reference->preparation, pair->frames));
        span.longest = pair->frames > result->pairs[span.longest]->frames ? p : span.longest;
    }
    return span;
}

static metric_status list_starts(const struct result *result, const struct cuts *given,
                                 const struct span *span, const struct log *log,
                                 struct cuts *starts, metric_error *error)
{
    const struct metric_pair *pair = result->pairs[span->longest];
    const struct cuts *cuts = given->count ? given : &result->histories[span->longest].cuts;
    TRY(metric_cuts_add(starts, span->first, error));
    for (uint32_t c = 0; c < cuts->count; c++) {
        const uint64_t frame =
            given->count ? cuts->frames[c]
                         : metric_pairing_frame(pair->reference->preparation, cuts->frames[c]);
        if (frame >= span->end) {
            metric_warn(log,
                        "the list of shots goes on to frame %" PRIu64
                        ", but the last frame that is scored is %" PRIu64,
                        cuts->frames[cuts->count - 1], span->end - 1);
            break;
        }
        if (frame > span->first)
            TRY(metric_cuts_add(starts, frame, error));
    }
    return METRIC_OK;
}

// How many of the pair's frames come before this frame of the reference's file.
static uint64_t frames_before(const struct metric_pair *pair, uint64_t frame)
{
    return MIN(metric_pairing_length(pair->reference->preparation, frame), pair->frames);
}

static uint64_t rows_before(const struct metric_pair *pair, uint64_t frame)
{
    return (frames_before(pair, frame) + pair->step - 1) / pair->step;
}

// A frame without a row gets its time from the row before it, and from the frame rate.
static double time_of(const struct metric_pair *pair, uint64_t frame)
{
    const uint64_t row = MAX(rows_before(pair, frame + 1), 1) - 1;
    return pair->seconds[row] + ((double)frame - (double)reference_frame_of(pair, row)) /
                                    assumed_frame_rate(pair->reference->input);
}

static struct metric_shot_rows find_share(const struct metric_pair *pair,
                                          const struct history *history, uint64_t first,
                                          uint64_t end)
{
    const uint64_t from = frames_before(pair, first), to = frames_before(pair, end);
    struct metric_shot_rows share = {.size = sizeof share, .first_row = rows_before(pair, first)};
    share.rows = rows_before(pair, end) - share.first_row;
    if (history->coded && from < to)
        share.kilobits_per_second =
            coded_rate(from ? history->coded[(from - 1) * history->stride] : history->skipped,
                       history->coded[(to - 1) * history->stride], pair->encode->input);
    return share;
}

// `bounds` has the start of each shot, and then the end of the last.
static metric_status store_shots(struct result *result, const struct cuts *bounds,
                                 const struct metric_pair *timed, metric_error *error)
{
    const uint32_t count = bounds->count - 1;
    const uint64_t *frames = bounds->frames;
    struct metric_shot *shots = calloc(count, sizeof *shots);
    struct metric_shot_rows *shares = calloc(count, sizeof *shares);
    result->storage.failed |= !shots || !shares;
    for (uint32_t s = 0; shots && s < count; s++) {
        const double start = time_of(timed, frames[s]);
        shots[s] = (struct metric_shot){sizeof *shots, frames[s], frames[s + 1] - frames[s], start,
                                        time_of(timed, frames[s + 1]) - start};
    }
    for (uint32_t p = 0; shares && p < result->view.pair_count; p++) {
        struct metric_pair *pair = result->pairs[p];
        for (uint32_t s = 0; s < count; s++)
            shares[s] = find_share(pair, &result->histories[p], frames[s], frames[s + 1]);
        pair->shots = metric_storage_list(&result->storage, shares, count, sizeof *shares);
    }
    if (shots)
        result->view.shots = metric_storage_list(&result->storage, shots, count, sizeof *shots);
    result->view.shot_count = count;
    free(shots);
    free(shares);
    return metric_storage_check(&result->storage, error);
}

metric_status metric_result_add_shots(struct result *result, const struct cuts *given,
                                      const struct log *log, metric_error *error)
{
    if (result->view.by_bits_per_pixel) {
        if (given->count)
            metric_warn(log, "images have no shots, so the list of shots is ignored");
        return METRIC_OK;
    }
    result->view.shots_given = given->count;
    const struct span span = find_span(&result->view);
    struct cuts bounds = {0};
    metric_status status = list_starts(result, given, &span, log, &bounds, error);
    if (status == METRIC_OK)
        status = metric_cuts_add(&bounds, span.end, error);
    if (status == METRIC_OK)
        status = store_shots(result, &bounds, result->pairs[span.longest], error);
    free(bounds.frames);
    return status;
}
