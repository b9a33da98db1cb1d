#include "run/ladders.h"

#include "run/align.h"
#include "run/black_bars.h"
#include "run/pairing.h"
#include "run/probes.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLANS = METRIC_MAX_ENCODES * MAX_RENDITIONS
};

// The open files before they move into ladders, and what has been decided for each encode.
struct planner {
    const struct options *options;
    const struct requests *requests;
    uint32_t count; // Of inputs; the reference comes first.
    struct input *inputs[MAX_INPUTS];
    // At first there is one for each encode, and later one for each of its renditions.
    struct pair_plan plans[MAX_PLANS];
    uint32_t plan_count;
    bool has_sought_bars;
    struct metric_rectangle lit_part; // Of the reference, once its bars have been sought.
};

static bool is_seekable(const struct input *input)
{
    return input->source.stream.seekable;
}

// What to do if a pair is needed in several forms, but can be read only once.
static const char *advise_on_forms(const struct track *reference, const struct track *encode)
{
    return reference->input.alpha || encode->input.alpha
               ? "score each colour metric in a run of its own, with -n, as they blend alpha in "
                 "different ways"
               : "score the colour metrics in a run of their own, with -n";
}

static metric_status open_inputs(struct planner *planner, metric_error *error)
{
    const struct options *options = planner->options;
    const struct metric_files_params *params = &options->params;
    while (planner->count <= params->encode_count) {
        const uint32_t i = planner->count++;
        TRY(metric_run_input_open(options, i ? params->encodes[i - 1] : params->reference,
                                  &options->log, &planner->inputs[i], error));
        const struct source *source = &planner->inputs[i]->source;
        for (uint32_t earlier = 0; !source->stream.seekable && earlier < i; earlier++) {
            if (file_info_is_same(&planner->inputs[earlier]->source.stream.info,
                                  &source->stream.info))
                return FAIL(error, METRIC_ERR_INPUT, "%s is named twice, but can be read only once",
                            source->input.name);
        }
    }
    // A second ladder would need the bytes that probing takes from a pipe.
    if (!is_seekable(planner->inputs[0]) && (params->encode_count > 1 || params->feature_count))
        TRY(metric_tee_create(&planner->inputs[0]->source.stream.tee, error));
    return metric_probes_run(planner->inputs, planner->count, error);
}

static metric_status require_file(const struct input *input, const char *flag, metric_error *error)
{
    if (is_seekable(input))
        return METRIC_OK;
    return FAIL(error, METRIC_ERR_INPUT, "%s reads the inputs twice, and %s is not a file", flag,
                input->source.input.name);
}

static metric_status crop_bars(struct planner *planner, struct pair_plan *plan, metric_error *error)
{
    const struct options *options = planner->options;
    TRY(require_file(planner->inputs[0], "--crop auto", error));
    if (!(plan->encode.preparation.mismatches & METRIC_MISMATCH_FRAMING))
        return METRIC_OK;
    if (!planner->has_sought_bars)
        TRY(metric_black_bars_find(options, &plan->reference.input, &planner->lit_part, error));
    planner->has_sought_bars = true;
    const struct metric_rectangle crop = metric_black_bars_crop(plan, planner->lit_part);
    if (!crop.width)
        metric_warn(&options->log, "--crop auto finds no black bars that %s lacks",
                    plan->encode.input.name);
    return metric_preparation_decide(plan, crop, &options->params, planner->requests, error);
}

static metric_status plan_pair(struct planner *planner, uint32_t encode, metric_error *error)
{
    const struct metric_files_params *params = &planner->options->params;
    struct source *sources[] = {&planner->inputs[0]->source, &planner->inputs[1 + encode]->source};
    struct pair_plan *plan = &planner->plans[planner->plan_count++];
    plan->reference.input = sources[0]->input;
    plan->encode.input = sources[1]->input;
    plan->are_images = sources[0]->holds_images && sources[1]->holds_images;
    plan->encode.position = encode;
    plan->encode.file_bytes = sources[1]->input.image ? sources[1]->stream.size : 0;
    TRY(metric_preparation_decide(plan, params->crop, params, planner->requests, error));
    if (params->flags & METRIC_FILES_CROP_BARS)
        TRY(crop_bars(planner, plan, error));
    if (!metric_pairing_rates_differ(&sources[0]->input, &sources[1]->input))
        return METRIC_OK;
    for (size_t s = 0; s < COUNT_OF(sources); s++) {
        if (sources[s]->stream.seekable)
            TRY(in_context(metric_source_measure(sources[s], error), sources[s]->input.name,
                           error));
    }
    metric_pairing_decide(plan, sources[0]->frames, sources[1]->frames, params);
    return METRIC_OK;
}

static bool can_share_ladder(const struct pair_plan *a, const struct pair_plan *b)
{
    return a->rendition == b->rendition &&
           a->encode.is_for_maps_only == b->encode.is_for_maps_only &&
           a->rendition_mask == b->rendition_mask &&
           metric_preparation_is_same(&a->reference.preparation, &b->reference.preparation);
}

// Takes the first plan that is not yet `taken`, and all that can share its ladder. Returns how many
// there are.
static uint32_t take_ladder(struct planner *planner, bool taken[], struct pair_plan *ladder[])
{
    uint32_t count = 0;
    for (uint32_t p = 0; p < planner->plan_count; p++) {
        struct pair_plan *plan = &planner->plans[p];
        if (taken[p] || (count && !can_share_ladder(plan, ladder[0])))
            continue;
        taken[p] = true;
        ladder[count++] = plan;
    }
    return count;
}

// The plans come out in the order of their renditions, so that each pair's first is scored first.
static metric_status plan_renditions(struct planner *planner, metric_error *error)
{
    const uint32_t count = planner->plan_count;
    struct pair_plan *pairs;
    TRY(ALLOCATE(pairs, count, error));
    memcpy(pairs, planner->plans, count * sizeof *pairs);
    planner->plan_count = 0;
    for (uint32_t r = 0; r < MAX_RENDITIONS; r++) {
        for (uint32_t e = 0; e < count; e++)
            planner->plan_count +=
                metric_renditions_plan(&pairs[e], r, planner->options, planner->requests,
                                       &planner->plans[planner->plan_count]);
    }
    free(pairs);
    for (uint32_t p = 0; planner->options->params.shard_count && p < planner->plan_count; p++) {
        const struct pair_plan *plan = &planner->plans[p];
        if (plan->encode.adds_outputs)
            return FAIL(
                error, METRIC_ERR_OPTION,
                "a shard cannot read %s both as RGB and as YUV, or on two sets of backgrounds; %s",
                plan->encode.input.name, advise_on_forms(&plan->reference, &plan->encode));
    }
    return METRIC_OK;
}

static metric_status align(struct planner *planner, metric_error *error)
{
    const struct options *options = planner->options;
    if (options->params.flags & METRIC_FILES_ALIGN) {
        for (uint32_t i = 0; i < planner->count; i++)
            TRY(require_file(planner->inputs[i], "--align", error));
        bool taken[METRIC_MAX_ENCODES] = {false};
        struct pair_plan *ladder[METRIC_MAX_ENCODES];
        for (uint32_t count; (count = take_ladder(planner, taken, ladder));)
            TRY(metric_align_offsets(options, ladder, count, error));
    }
    for (uint32_t e = 0; e + 1 < planner->count; e++) {
        struct pair_plan *plan = &planner->plans[e];
        const bool by_time =
            plan->reference.preparation.frame_step || plan->encode.preparation.frame_step;
        if (by_time && is_seekable(planner->inputs[0]) && is_seekable(planner->inputs[1 + e]))
            TRY(metric_align_phase(options, plan, error));
        else if (by_time)
            plan->encode.preparation.mismatches |= METRIC_MISMATCH_FRAME_RATE;
    }
    return METRIC_OK;
}

static metric_status reopen_reference(const struct input *first, struct input **again,
                                      metric_error *error)
{
    const struct options *options = first->options;
    TRY(metric_run_input_open(options, options->params.reference, &options->log, again, error));
    if (first->source.stream.tee)
        TRY(metric_tee_add(first->source.stream.tee, &(*again)->source.stream.tee, error));
    return metric_run_input_probe(again, 1, 0, error);
}

static void describe_colour_and_time(struct inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++)
        inputs->colours[i] = metric_preparation_colour(&inputs->tracks[i]);
    inputs->scorer.colours = inputs->colours;
    // Where frames are paired by time, only some of the reference's may be scored.
    const struct track *reference = &inputs->tracks[0];
    inputs->scorer.frame_rate =
        reference->input.frame_rate / MAX(reference->preparation.frame_step, 1);
    if (reference->input.image)
        inputs->scorer.flags |= METRIC_SCORER_STILLS;
}

static metric_status reopen_encode(struct inputs *inputs, uint32_t index, metric_error *error)
{
    const struct metric_input *input = &inputs->tracks[index].input;
    struct file_info info;
    if (!strcmp(input->path, "-") ||
        (!metric_path_info(input->path, &info) && info.kind != FILE_REGULAR))
        return FAIL(error, METRIC_ERR_INPUT,
                    "%s is not a file, so it cannot be read both as RGB and as YUV, or on two sets "
                    "of backgrounds; %s",
                    input->name, advise_on_forms(&inputs->tracks[0], &inputs->tracks[index]));
    TRY(metric_run_input_open(inputs->options, input->path, &inputs->options->log,
                              &inputs->all[index], error));
    return metric_run_input_probe(inputs->all, index + 1, index, error);
}

static metric_status add_ladder(struct ladders *ladders, struct planner *planner,
                                struct pair_plan *const plans[], uint32_t count,
                                metric_error *error)
{
    const struct options *options = planner->options;
    TRY(ALLOCATE(ladders->all[ladders->count], 1, error));
    struct inputs *inputs = ladders->all[ladders->count++];
    inputs->options = options;
    inputs->count = 1 + count;
    inputs->frame_limit = options->params.frame_limit ? options->params.frame_limit : UINT64_MAX;
    inputs->tracks[0] = plans[0]->reference;
    inputs->requested = &planner->requests->scorer;
    inputs->scorer = *inputs->requested;
    inputs->scorer.format = inputs->target.format = inputs->tracks[0].preparation.format;
    inputs->scorer.coded_formats = inputs->coded;
    inputs->scorer.encodes = count;
    for (uint32_t i = 0; i <= count; i++) {
        struct input **input = &planner->inputs[i ? 1 + plans[i - 1]->encode.position : 0];
        inputs->all[i] = *input;
        *input = NULL;
        if (!i)
            continue;
        inputs->tracks[i] = plans[i - 1]->encode;
        inputs->coded[i - 1] = inputs->tracks[i].preparation.coded;
    }
    if (!inputs->all[0])
        TRY(reopen_reference(ladders->all[0]->all[0], inputs->all, error));
    for (uint32_t i = 1; i <= count; i++) {
        if (!inputs->all[i])
            TRY(reopen_encode(inputs, i, error));
    }
    describe_colour_and_time(inputs);
    return metric_renditions_select(plans[0], &inputs->scorer, &inputs->features, error);
}

static metric_status plan_ladders(struct ladders *ladders, struct planner *planner,
                                  metric_error *error)
{
    TRY(open_inputs(planner, error));
    for (uint32_t i = 0; i < planner->count; i++) {
        ladders->has_pipes |= !is_seekable(planner->inputs[i]);
        if (i)
            TRY(plan_pair(planner, i - 1, error));
    }
    TRY(align(planner, error));
    TRY(plan_renditions(planner, error));
    struct tee_reader *tee = planner->inputs[0]->source.stream.tee;
    bool taken[MAX_PLANS] = {false};
    struct pair_plan *ladder[METRIC_MAX_ENCODES];
    for (uint32_t count; (count = take_ladder(planner, taken, ladder));)
        TRY(add_ladder(ladders, planner, ladder, count, error));
    if (tee)
        metric_tee_seal(tee);
    return METRIC_OK;
}

metric_status metric_ladders_open(struct ladders *ladders, const struct options *options,
                                  const struct requests *requests, metric_error *error)
{
    struct planner *planner;
    TRY(ALLOCATE(planner, 1, error));
    planner->options = options;
    planner->requests = requests;
    const metric_status status = plan_ladders(ladders, planner, error);
    for (uint32_t i = 0; i < planner->count; i++)
        metric_run_input_close(&planner->inputs[i]);
    free(planner);
    return status;
}

void metric_ladders_close(struct ladders *ladders)
{
    for (uint32_t l = 0; l < ladders->count; l++)
        metric_inputs_destroy(&ladders->all[l]);
}
