// Each frame of an encode is compared with the reference's frames round it. Another offset gathers
// evidence while it explains the frames clearly better than the present one does. In a still scene
// all offsets match alike; in a poor encode all match badly, or the picture sticks and follows
// none.
#include "score/slips.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    REACH = 64,
    OFFSETS = 2 * REACH + 1,
    MAX_WARNINGS = 5,
    GLITCH_PATIENCE = 8
};
// The rings hold all that the frame being judged can reach, and the frame before.
enum {
    ENCODE_RING = REACH + 2,
    REFERENCE_RING = OFFSETS + 1
};

// Differences below this many squared levels are noise.
#define NOISE_FLOOR 0.02
// All are logarithms of ratios. A frame gives evidence for what it shows beyond the first, up to
// the second, and the third is enough.
#define EVIDENCE_THRESHOLD 0.5
#define EVIDENCE_CAP 2.0
#define EVIDENCE_NEEDED 4.5
// An offset that fits a frame this much worse than the best one does gains nothing from it.
#define EVIDENCE_TIE 0.2
// A lone frame counts only if it is this much worse than its neighbours, and plainly visible.
#define GLITCH_RATIO 2.5
#define GLITCH_LEAST 0.7

struct tracker {
    struct thumbnail frames[ENCODE_RING];
    int offset;        // frame i is taken to show the reference's i + offset
    int64_t confirmed; // how many frames there are up to the last that clearly bore that out
    double evidence[OFFSETS];
    int64_t since[OFFSETS]; // the frame at which each began to gather
    double last_mismatch;
    int64_t glitch; // a frame that shows its neighbour, or -1; it may yet turn out to start a slip
};

struct slips {
    struct inputs *inputs;
    struct thumbnail references[REFERENCE_RING];
    int64_t added, judged;
    struct tracker trackers[];
};

double mismatch(const struct thumbnail *a, const struct thumbnail *b)
{
    return log(thumbnail_distance(a, b) + NOISE_FLOOR);
}

struct slips *slips_create(struct inputs *inputs)
{
    struct slips *slips =
        allocate(1, sizeof *slips + (inputs->count - 1) * sizeof slips->trackers[0]);
    slips->inputs = inputs;
    for (uint32_t e = 0; e + 1 < inputs->count; e++)
        slips->trackers[e].glitch = -1;
    return slips;
}

// Whether this slip is one of those that get a warning.
static bool count_slip(struct input *input)
{
    if (++input->slips == MAX_WARNINGS + 1)
        warning("%s slips again; further slips are not listed", input->source.path);
    return input->slips <= MAX_WARNINGS;
}

static void report_slip(struct input *input, const struct tracker *tracker, int offset)
{
    const int64_t frame = tracker->since[offset + REACH];
    const int change = offset - tracker->offset, size = abs(change);
    // A held frame fits the new offset only at its last showing; a replayed stretch does at once.
    const int64_t first_repeat = MIN(MAX(frame - size + 1, tracker->confirmed), frame);
    if (!count_slip(input))
        return;
    if (!tracker->confirmed && input->slips == 1)
        warning("%s is out of step, with a likely offset of %+d: its frame %" PRId64 " shows the "
                "reference's frame %" PRId64 ". Try --align, or --frame_skip_%s %d",
                input->source.path, offset, frame, frame + offset, offset > 0 ? "ref" : "dist",
                size);
    else
        warning("%s %s %d frame%s at about frame %" PRId64 "; from there the likely offset is %+d",
                input->source.path, change > 0 ? "drops" : "repeats", size, size == 1 ? "" : "s",
                change > 0 ? frame : first_repeat, offset);
}

static void report_glitch(struct input *input, struct tracker *tracker)
{
    if (tracker->glitch >= 0 && count_slip(input))
        warning("%s repeats a neighbour in place of frame %" PRId64 "; the offset stays %d",
                input->source.path, tracker->glitch, tracker->offset);
    tracker->glitch = -1;
}

// NaN where the reference has no such frame.
static double mismatch_at(const struct slips *slips, const struct tracker *tracker, int offset)
{
    const int64_t frame = slips->judged, other = frame + offset;
    if (abs(offset) > REACH || other < 0 || other >= slips->added)
        return NAN;
    return mismatch(&tracker->frames[frame % ENCODE_RING],
                    &slips->references[other % REFERENCE_RING]);
}

static bool moves_alike(const struct slips *slips, const struct tracker *tracker, int offset)
{
    const int64_t frame = slips->judged, other = frame + offset;
    return frame && other &&
           thumbnails_move_alike(&tracker->frames[(frame - 1) % ENCODE_RING],
                                 &tracker->frames[frame % ENCODE_RING],
                                 &slips->references[(other - 1) % REFERENCE_RING],
                                 &slips->references[other % REFERENCE_RING]);
}

// Returns the offset with the most evidence; of equals, the nearest.
static int weigh_offsets(const struct slips *slips, struct tracker *tracker, double present)
{
    // A real match explains most of the picture; a chance one between other scenes does not.
    const double plausible =
        mismatch(&tracker->frames[slips->judged % ENCODE_RING], &(struct thumbnail){0}) - 1;
    double others[OFFSETS], least = present;
    for (int offset = -REACH; offset <= REACH; offset++) {
        others[offset + REACH] = mismatch_at(slips, tracker, offset);
        least = fmin(least, others[offset + REACH]);
    }
    int best = tracker->offset;
    for (int offset = -REACH; offset <= REACH; offset++) {
        double *evidence = &tracker->evidence[offset + REACH];
        const double other = others[offset + REACH];
        if (*evidence == 0)
            tracker->since[offset + REACH] = slips->judged;
        if (!isnan(other)) {
            const double gain = (other < plausible ? present - other : 0) - EVIDENCE_THRESHOLD;
            const bool fits =
                gain > 0 && other - least < EVIDENCE_TIE && moves_alike(slips, tracker, offset);
            const double cap = fits ? EVIDENCE_CAP : 0;
            // Above the cap a trace counts, to mark the start and to rank offsets that all fit.
            *evidence = MAX(*evidence + MIN(gain, cap + fabs(gain) / 1000), 0);
        }
        const double most = tracker->evidence[best + REACH];
        if (*evidence > most ||
            (*evidence == most && abs(offset - tracker->offset) < abs(best - tracker->offset)))
            best = offset;
    }
    return best;
}

static void judge(const struct slips *slips, struct input *input, struct tracker *tracker)
{
    const double present = mismatch_at(slips, tracker, tracker->offset);
    const double nearest = fmin(mismatch_at(slips, tracker, tracker->offset - 1),
                                mismatch_at(slips, tracker, tracker->offset + 1));
    if (isnan(present))
        return;
    if (slips->judged - tracker->glitch > GLITCH_PATIENCE)
        report_glitch(input, tracker);
    if (tracker->confirmed && tracker->glitch < 0 && present > GLITCH_LEAST &&
        present - fmax(nearest, tracker->last_mismatch) > GLITCH_RATIO)
        tracker->glitch = slips->judged;
    tracker->last_mismatch = present;

    // The usual cases need no search: the frame fits far better than its neighbours, or perfectly.
    const bool clear = nearest - present > EVIDENCE_CAP;
    if (clear || present - log(NOISE_FLOOR) < EVIDENCE_THRESHOLD) {
        if (clear)
            tracker->confirmed = slips->judged + 1;
        memset(tracker->evidence, 0, sizeof tracker->evidence);
        return;
    }
    const int best = weigh_offsets(slips, tracker, present);
    if (tracker->evidence[best + REACH] >= EVIDENCE_NEEDED) {
        report_slip(input, tracker, best);
        tracker->offset = best;
        tracker->glitch = -1;
        memset(tracker->evidence, 0, sizeof tracker->evidence);
    } else if (best == tracker->offset && nearest - present > EVIDENCE_THRESHOLD) {
        tracker->confirmed = slips->judged + 1;
    }
}

static void judge_next(struct slips *slips)
{
    for (uint32_t i = 1; i < slips->inputs->count; i++) {
        struct input *input = &slips->inputs->all[i];
        if ((uint64_t)slips->judged < input->taken)
            judge(slips, input, &slips->trackers[i - 1]);
    }
    slips->judged++;
}

void slips_add(struct slips *slips)
{
    const struct input *all = slips->inputs->all;
    slips->references[slips->added % REFERENCE_RING] = all[0].frame.thumbnail;
    for (uint32_t i = 1; i < slips->inputs->count; i++)
        slips->trackers[i - 1].frames[slips->added % ENCODE_RING] = all[i].frame.thumbnail;
    if (++slips->added > REACH)
        judge_next(slips);
}

void slips_finish(struct slips *slips)
{
    while (slips->judged < slips->added)
        judge_next(slips);
    for (uint32_t i = 1; i < slips->inputs->count; i++)
        report_glitch(&slips->inputs->all[i], &slips->trackers[i - 1]);
}

void slips_destroy(struct slips **slips)
{
    free(*slips);
    *slips = NULL;
}
