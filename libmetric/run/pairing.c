#include "run/pairing.h"

#include <math.h>

// Closer rates are one rate with another label, or the average of a clip that has lost frames. This
// still tells 24 from 25.
#define LEAST_RATIO 1.035
// Durations agree if they differ by no more than this many frames, or this share.
#define DURATION_FRAMES 1.5
#define DURATION_SHARE 0.02

bool metric_pairing_rates_differ(const struct metric_input *a, const struct metric_input *b)
{
    const double low = fmin(a->frame_rate, b->frame_rate),
                 high = fmax(a->frame_rate, b->frame_rate);
    // libav makes up a rate for a still.
    return !a->image && !b->image && low > 0 && high / low > LEAST_RATIO;
}

// Returns the nominal rate, such as 12.5 or 30000/1001, that a container's timestamps have rounded.
// Any other is the average of a varying rate, and gives 0.
static double nominal_rate(double rate)
{
    const double whole = round(rate * 4) / 4, slowed = round(rate * 1.001 * 4) / 4 / 1.001;
    const double nearest = fabs(rate - whole) <= fabs(rate - slowed) ? whole : slowed;
    return fabs(rate - nearest) < rate * 2e-4 ? nearest : 0;
}

void metric_pairing_decide(struct pair_plan *plan, uint64_t reference_frames,
                           uint64_t encode_frames, const struct metric_files_params *params)
{
    struct track *reference = &plan->reference, *encode = &plan->encode;
    // A pipe's length shows only at its end, where unequal lengths fail the gate. A run with a
    // limit on its frames may never get there, though a first frame alone needs no pairing.
    if (!reference_frames || !encode_frames) {
        encode->may_be_relabelled = params->frame_limit > 1;
        if (encode->may_be_relabelled)
            encode->preparation.mismatches |= METRIC_MISMATCH_FRAME_RATE;
        return;
    }
    const bool reference_is_faster = reference->input.frame_rate > encode->input.frame_rate;
    struct track *fast = reference_is_faster ? reference : encode,
                 *slow = reference_is_faster ? encode : reference;
    const double lengths[] = {
        (double)metric_pairing_length(&encode->preparation, encode_frames),
        (double)metric_pairing_length(&reference->preparation, reference_frames)};
    const double many = lengths[reference_is_faster], few = lengths[!reference_is_faster];
    const double fast_rate = nominal_rate(fast->input.frame_rate),
                 slow_rate = nominal_rate(slow->input.frame_rate);
    const double step = fast_rate && slow_rate && fast_rate <= slow_rate * METRIC_MAX_FRAME_STEP
                            ? fast_rate / slow_rate
                            : 0;
    const double gap_in_order = fabs(many - few),
                 gap_by_time = step ? fabs(many / step - few) : INFINITY;
    const double allowed = fmax(DURATION_FRAMES, DURATION_SHARE * few);
    if (gap_by_time <= allowed && gap_by_time < gap_in_order &&
        !(params->flags & METRIC_FILES_AS_STORED))
        fast->preparation.frame_step = step;
    else if (gap_in_order > allowed || gap_by_time < gap_in_order)
        encode->preparation.mismatches |= METRIC_MISMATCH_FRAME_RATE;
}
