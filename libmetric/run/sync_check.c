// Each frame of an encode is compared with the reference's frames round it. Another offset gathers
// evidence while it explains the frames clearly better than the present one does. In a still scene
// all offsets match alike; in a poor encode all match badly, or the picture sticks and follows
// none. Animation holds each drawing for a few frames, and a frame says nothing about two offsets
// that lead to one drawing.
#include "run/sync_check.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OFFSET = 64,
    OFFSETS = 2 * MAX_OFFSET + 1,
    MAX_WARNINGS = 5,
    GLITCH_PATIENCE = 8, // In drawings.
    MAX_HOLD = 8         // A picture that stays for more frames than this is a still.
};
// The rings hold all that the frame being judged can reach, and the drawing before.
enum {
    ENCODE_RING = MAX_OFFSET + MAX_HOLD + 2,
    REFERENCE_RING = OFFSETS + MAX_HOLD + 1
};

// A frame holds the drawing before it if it differs by less than this many squared levels, and by
// this many times less than a recent frame did.
#define HOLD_MOST 0.1
#define HOLD_RATIO 20
// Evidence is the logarithm of a ratio of mismatches. A frame gives what it shows beyond the
// threshold, up to the cap, and an offset is accepted once it has gathered the needed sum.
#define EVIDENCE_THRESHOLD 0.5
#define EVIDENCE_CAP 2.0
#define EVIDENCE_NEEDED 4.5
// An offset that fits a frame this much worse than the best one does gains nothing from it.
#define EVIDENCE_TIE 0.2
// A lone frame counts only if it is this much worse than its neighbours, and plainly visible.
#define GLITCH_RATIO 2.5
#define GLITCH_LEAST 0.7

// What is known of one encode. Its frame i is taken to show the reference's frame i + offset.
struct tracker {
    struct track *track;
    const struct log *log;
    struct thumbnail frames[ENCODE_RING];
    int64_t added; // How many frames of this encode have come.
    int offset;
    int64_t confirmed; // The number of frames up to the last one that clearly bore the offset out.
    double evidence[OFFSETS];
    int64_t since[OFFSETS]; // The frame at which each offset began to gather evidence.
    double last_mismatch;
    // A frame that shows its neighbour, or -1. It may yet turn out to start a change of offset.
    int64_t glitch, glitch_drawing;
};

struct sync_check {
    struct thumbnail references[REFERENCE_RING];
    // Each of those frames' distance from the one before, and the number of its drawing.
    double steps[REFERENCE_RING];
    int64_t drawings[REFERENCE_RING];
    int64_t added, judged; // How many of the reference's frames have come, and have been judged.
    uint32_t encodes;
    struct tracker trackers[];
};

double metric_sync_mismatch(const struct thumbnail *a, const struct thumbnail *b)
{
    return log(metric_thumbnail_distance(a, b) + SYNC_NOISE_FLOOR);
}

metric_status metric_sync_check_create(struct track tracks[], uint32_t count, const struct log *log,
                                       struct sync_check **check, metric_error *error)
{
    struct sync_check *self = *check =
        calloc(1, sizeof *self + (count - 1) * sizeof(struct tracker));
    if (!self)
        return FAIL_MEMORY(error);
    self->encodes = count - 1;
    for (uint32_t e = 0; e < self->encodes; e++) {
        self->trackers[e].track = &tracks[1 + e];
        self->trackers[e].log = log;
        self->trackers[e].glitch = -1;
    }
    return METRIC_OK;
}

// Counts an error, and returns whether it is one of those that get a warning.
static bool count_error(const struct tracker *tracker)
{
    if (++tracker->track->sync_errors == MAX_WARNINGS + 1)
        metric_warn(tracker->log, "%s slips again; further slips are not listed",
                    tracker->track->input.name);
    return tracker->track->sync_errors <= MAX_WARNINGS;
}

static void report_offset(const struct tracker *tracker, int offset)
{
    const int64_t frame = tracker->since[offset + MAX_OFFSET];
    const int change = offset - tracker->offset, size = abs(change);
    // A held frame fits the new offset only at its last showing; a replayed stretch does at once.
    const int64_t first_repeat = MIN(MAX(frame - size + 1, tracker->confirmed), frame);
    if (!count_error(tracker))
        return;
    if (!tracker->confirmed && tracker->track->sync_errors == 1)
        metric_warn(tracker->log,
                    "%s is out of step, with a likely offset of %+d: its frame %" PRId64
                    " shows the "
                    "reference's frame %" PRId64 ". Try --align, or --frame_skip_%s %d",
                    tracker->track->input.name, offset, frame, frame + offset,
                    offset > 0 ? "ref" : "dist", size);
    else
        metric_warn(tracker->log,
                    "%s %s %d frame%s at about frame %" PRId64
                    "; from there the likely offset is %+d",
                    tracker->track->input.name, change > 0 ? "drops" : "repeats", size,
                    size == 1 ? "" : "s", change > 0 ? frame : first_repeat, offset);
}

static void report_glitch(struct tracker *tracker)
{
    if (tracker->glitch >= 0 && count_error(tracker))
        metric_warn(tracker->log,
                    "%s repeats a neighbour in place of frame %" PRId64 "; the offset stays %d",
                    tracker->track->input.name, tracker->glitch, tracker->offset);
    tracker->glitch = -1;
}

// The judged frame's mismatch at this offset, or NaN where the reference has no such frame.
static double mismatch_at(const struct sync_check *check, const struct tracker *tracker, int offset)
{
    const int64_t frame = check->judged, other = frame + offset;
    if (abs(offset) > MAX_OFFSET || other < 0 || other >= check->added)
        return NAN;
    return metric_sync_mismatch(&tracker->frames[frame % ENCODE_RING],
                                &check->references[other % REFERENCE_RING]);
}

// The drawing that the judged frame shows at this offset, or -1 where the reference has none.
static int64_t drawing_at(const struct sync_check *check, int offset)
{
    const int64_t other = check->judged + offset;
    return abs(offset) > MAX_OFFSET || other < 0 || other >= check->added
               ? -1
               : check->drawings[other % REFERENCE_RING];
}

// Whether both files have changed alike since the reference's last drawing.
static bool moves_alike(const struct sync_check *check, const struct tracker *tracker, int offset)
{
    const int64_t frame = check->judged, other = frame + offset;
    int64_t back = 1;
    while (back < MIN(other, MAX_HOLD) &&
           check->drawings[(other - back) % REFERENCE_RING] == drawing_at(check, offset))
        back++;
    return frame >= back && other >= back &&
           metric_thumbnails_move_alike(&tracker->frames[(frame - back) % ENCODE_RING],
                                        &tracker->frames[frame % ENCODE_RING],
                                        &check->references[(other - back) % REFERENCE_RING],
                                        &check->references[other % REFERENCE_RING]);
}

// Returns the offset with the most evidence; of equals, the nearest.
static int weigh_offsets(const struct sync_check *check, struct tracker *tracker, double present)
{
    // A real match explains most of the picture; a chance one between other scenes does not.
    const double plausible = metric_sync_mismatch(&tracker->frames[check->judged % ENCODE_RING],
                                                  &(struct thumbnail){0}) -
                             1;
    double others[OFFSETS], least = present;
    for (int offset = -MAX_OFFSET; offset <= MAX_OFFSET; offset++) {
        others[offset + MAX_OFFSET] = mismatch_at(check, tracker, offset);
        least = fmin(least, others[offset + MAX_OFFSET]);
    }
    int best = tracker->offset;
    for (int offset = -MAX_OFFSET; offset <= MAX_OFFSET; offset++) {
        double *evidence = &tracker->evidence[offset + MAX_OFFSET];
        const double other = others[offset + MAX_OFFSET];
        if (*evidence == 0)
            tracker->since[offset + MAX_OFFSET] = check->judged;
        if (!isnan(other) && drawing_at(check, offset) != drawing_at(check, tracker->offset)) {
            const double gain = (other < plausible ? present - other : 0) - EVIDENCE_THRESHOLD;
            const bool fits =
                gain > 0 && other - least < EVIDENCE_TIE && moves_alike(check, tracker, offset);
            const double cap = fits ? EVIDENCE_CAP : 0;
            // A thousandth of the gain counts above the cap, to mark the start and to rank offsets
            // that all fit.
            *evidence = MAX(*evidence + MIN(gain, cap + fabs(gain) / 1000), 0);
        }
        const double most = tracker->evidence[best + MAX_OFFSET];
        if (*evidence > most ||
            (*evidence == most && abs(offset - tracker->offset) < abs(best - tracker->offset)))
            best = offset;
    }
    return best;
}

static void judge(const struct sync_check *check, struct tracker *tracker)
{
    const double present = mismatch_at(check, tracker, tracker->offset);
    const double before = mismatch_at(check, tracker, tracker->offset - 1),
                 after = mismatch_at(check, tracker, tracker->offset + 1),
                 nearest = fmin(before, after);
    const int64_t drawing = drawing_at(check, tracker->offset);
    const bool held = drawing == drawing_at(check, tracker->offset - 1) ||
                      drawing == drawing_at(check, tracker->offset + 1);
    if (isnan(present))
        return;
    if (drawing - tracker->glitch_drawing > GLITCH_PATIENCE)
        report_glitch(tracker);
    if (tracker->confirmed && tracker->glitch < 0 && present > GLITCH_LEAST &&
        present - fmax(nearest, tracker->last_mismatch) > GLITCH_RATIO) {
        tracker->glitch = check->judged;
        tracker->glitch_drawing = drawing;
    }
    tracker->last_mismatch = present;

    // The usual cases need no search: the frame fits far better than its neighbours, or perfectly.
    const bool clear = nearest - present > EVIDENCE_CAP;
    if (clear || (!held && present - log(SYNC_NOISE_FLOOR) < EVIDENCE_THRESHOLD)) {
        if (clear)
            tracker->confirmed = check->judged + 1;
        memset(tracker->evidence, 0, sizeof tracker->evidence);
        return;
    }
    const int best = weigh_offsets(check, tracker, present);
    if (tracker->evidence[best + MAX_OFFSET] >= EVIDENCE_NEEDED) {
        report_offset(tracker, best);
        tracker->offset = best;
        tracker->glitch = -1;
        memset(tracker->evidence, 0, sizeof tracker->evidence);
    } else if (best == tracker->offset &&
               (held ? fmax(before, after) : nearest) - present > EVIDENCE_THRESHOLD) {
        tracker->confirmed = check->judged + 1;
    }
}

static void judge_next(struct sync_check *check)
{
    assert(check->judged < check->added && check->added - check->judged <= MAX_OFFSET + 1);
    for (uint32_t e = 0; e < check->encodes; e++) {
        if (check->judged < check->trackers[e].added)
            judge(check, &check->trackers[e]);
    }
    check->judged++;
}

static void add_reference(struct sync_check *check, const struct thumbnail *thumbnail)
{
    const int64_t frame = check->added, last = MAX(frame - 1, 0) % REFERENCE_RING;
    const double step = frame ? metric_thumbnail_distance(&check->references[last], thumbnail) : 0;
    double recent = 0;
    for (int64_t back = 1; back < MIN(frame, MAX_HOLD); back++)
        recent = MAX(recent, check->steps[(frame - back) % REFERENCE_RING]);
    const bool held = step < HOLD_MOST && MAX(step * HOLD_RATIO, SYNC_NOISE_FLOOR) < recent;
    check->drawings[frame % REFERENCE_RING] = check->drawings[last] + !held;
    check->steps[frame % REFERENCE_RING] = step;
    check->references[frame % REFERENCE_RING] = *thumbnail;
}

void metric_sync_check_add(struct sync_check *check, const struct thumbnail *const thumbnails[])
{
    add_reference(check, thumbnails[0]);
    for (uint32_t e = 0; e < check->encodes; e++) {
        struct tracker *tracker = &check->trackers[e];
        if (thumbnails[1 + e])
            tracker->frames[tracker->added++ % ENCODE_RING] = *thumbnails[1 + e];
    }
    if (++check->added > MAX_OFFSET)
        judge_next(check);
}

// At a really different rate, the frames would have drifted apart before the last quarter.
static void accept_relabelling(const struct tracker *tracker)
{
    struct track *track = tracker->track;
    if (track->may_be_relabelled && !track->sync_errors && tracker->confirmed > 1 &&
        4 * tracker->confirmed > 3 * tracker->added)
        track->preparation.mismatches &= ~(uint32_t)METRIC_MISMATCH_FRAME_RATE;
}

void metric_sync_check_finish(struct sync_check *check)
{
    while (check->judged < check->added)
        judge_next(check);
    for (uint32_t e = 0; e < check->encodes; e++) {
        report_glitch(&check->trackers[e]);
        accept_relabelling(&check->trackers[e]);
    }
}
