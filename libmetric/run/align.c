#include "run/align.h"

#include "run/inputs.h"
#include "run/offset_search.h"
#include "run/pairing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A frame that starts exactly in the middle of an interval is not before it.
#define PHASE_SLACK 1e-4

static metric_status read_opening(struct inputs *inputs, uint32_t input, struct opening *opening,
                                  int wanted, metric_error *error)
{
    while (opening->count < wanted) {
        TRY(metric_options_poll(inputs->options, error));
        const metric_status status =
            metric_inputs_advance(inputs, input, (uint64_t)opening->count, error);
        if (status != METRIC_OK)
            return status == METRIC_END ? METRIC_OK : status;
        opening->frames[opening->count++] = inputs->all[input]->frame.thumbnail;
    }
    return METRIC_OK;
}

// The start of a ladder's files, read once more.
struct search {
    struct track tracks[MAX_INPUTS];
    struct inputs *inputs;
    struct opening openings[];
};

static metric_status create_search(struct pair_plan *const plans[], uint32_t count,
                                   struct search **search, metric_error *error)
{
    *search = calloc(1, sizeof **search + (1 + count) * sizeof(struct opening));
    if (!*search)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i <= count; i++)
        (*search)->tracks[i] = i ? plans[i - 1]->encode : plans[0]->reference;
    return METRIC_OK;
}

static metric_status start_search(struct search *search, const struct options *options,
                                  uint32_t count, metric_error *error)
{
    TRY(metric_inputs_reopen(options, search->tracks, 1 + count, &search->inputs, error));
    return metric_inputs_start(search->inputs, NULL, METRIC_PLANE_Y,
                               (struct read_range){.end = MOST_FRAMES}, error);
}

static void apply_offset(struct pair_plan *plan, struct found_offset found, const struct log *log)
{
    const int offset = found.offset;
    if (found.hidden)
        metric_warn(log,
                    "%s is not aligned: no offset can be told, since only a change of light can be "
                    "followed in it",
                    plan->encode.input.name);
    struct metric_preparation *early =
        offset > 0 ? &plan->reference.preparation : &plan->encode.preparation;
    const uint64_t frames = metric_pairing_frame(early, (uint64_t)abs(offset)) - early->skip;
    early->skip += frames;
    if (offset)
        metric_warn(log,
                    "%s is aligned with an offset of %+d: %d of its frames and %d of the "
                    "reference's are skipped",
                    plan->encode.input.name, offset, offset > 0 ? 0 : (int)frames,
                    offset > 0 ? (int)frames : 0);
}

// An encode is left alone once its offset is certain, so that no other encode can change it.
static metric_status find_offsets(struct search *search, const struct options *options,
                                  struct pair_plan *const plans[], uint32_t count,
                                  metric_error *error)
{
    TRY(start_search(search, options, count, error));
    struct opening *reference = &search->openings[0];
    bool settled[MAX_INPUTS] = {false};
    for (int wanted = FIRST_FRAMES, open = (int)count; open; wanted *= 2) {
        TRY(read_opening(search->inputs, 0, reference, wanted, error));
        for (uint32_t i = 1; i <= count; i++) {
            if (settled[i])
                continue;
            TRY(read_opening(search->inputs, i, &search->openings[i], wanted, error));
            const struct found_offset found = metric_offset_find(reference, &search->openings[i]);
            settled[i] = found.certain || reference->count < wanted || wanted == MOST_FRAMES;
            open -= settled[i];
            if (settled[i])
                apply_offset(plans[i - 1], found, &options->log);
        }
    }
    return METRIC_OK;
}

metric_status metric_align_offsets(const struct options *options, struct pair_plan *const plans[],
                                   uint32_t count, metric_error *error)
{
    struct search *search;
    TRY(create_search(plans, count, &search, error));
    const metric_status status = find_offsets(search, options, plans, count, error);
    metric_inputs_destroy(&search->inputs);
    free(search);
    return status;
}

// The mean gain, over the slower file's frames, of pairing them by `rival` in place of `best`.
static double phase_advantage(const struct opening *fast, const struct opening *slow,
                              const struct metric_preparation *rival,
                              const struct metric_preparation *best)
{
    double sum = 0;
    int differing = 0;
    for (int i = 0; i < slow->count; i++) {
        const uint64_t ours = metric_pairing_frame(best, (uint64_t)i),
                       theirs = metric_pairing_frame(rival, (uint64_t)i);
        if (ours == theirs || MAX(ours, theirs) >= (uint64_t)fast->count)
            continue;
        sum += metric_offset_gain(&slow->frames[i], &fast->frames[theirs], &fast->frames[ours]);
        differing++;
    }
    return differing ? sum / differing : 0;
}

// Tools differ in which frames they keep: the one on the screen at each new frame's time, the last
// one before the middle of its interval, as FFmpeg's fps filter does, or every nth from any start.
static metric_status find_phase(struct search *search, const struct options *options, uint32_t fast,
                                struct metric_preparation *preparation, metric_error *error)
{
    const double step = preparation->frame_step;
    search->tracks[fast].preparation.frame_step = 0;
    TRY(start_search(search, options, 1, error));
    TRY(read_opening(search->inputs, fast, &search->openings[fast], FIRST_FRAMES, error));
    TRY(read_opening(search->inputs, !fast, &search->openings[!fast], (int)(FIRST_FRAMES / step),
                     error));
    struct metric_preparation best = {.frame_step = step}, rival = best;
    for (int whole = 0; whole < step; whole++) {
        rival.frame_phase = whole ? whole : step / 2 - PHASE_SLACK;
        if (phase_advantage(&search->openings[fast], &search->openings[!fast], &rival, &best) >
            GAIN_MARGIN)
            best = rival;
    }
    preparation->frame_phase = best.frame_phase;
    return METRIC_OK;
}

metric_status metric_align_phase(const struct options *options, struct pair_plan *plan,
                                 metric_error *error)
{
    const uint32_t fast = plan->encode.preparation.frame_step != 0;
    struct search *search;
    TRY(create_search(&plan, 1, &search, error));
    const metric_status status =
        find_phase(search, options, fast,
                   fast ? &plan->encode.preparation : &plan->reference.preparation, error);
    metric_inputs_destroy(&search->inputs);
    free(search);
    return status;
}
