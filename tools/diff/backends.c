// Scores each frame on the CPU, and several times on each Vulkan device. All runs go side by side,
// so the inputs are read once and can be pipes.
#include "diff/compare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 32,
    FLAGS = METRIC_SCORER_KEEP_SUMS | METRIC_SCORER_GUARD | METRIC_SCORER_ALL_SHADERS
};

// The CPU's results for one frame, kept until every run has been compared with them.
struct expected {
    struct expected *next;
    uint32_t readers_left;
    uint64_t *sums;
    double *scores;
};

struct trial {
    metric_scorer *scorer;
    struct verdict *verdict;
    uint32_t run;
    uint64_t received;
};

struct contest {
    const struct settings *settings;
    struct inputs inputs;
    uint32_t encodes, outputs, sums;
    metric_device *cpu, *devices[MAX_DEVICES];
    char uuids[MAX_DEVICES][sizeof((struct metric_device_info *)0)->uuid];
    uint32_t device_count;
    metric_scorer *baseline;
    struct trial *trials;
    uint32_t trial_count;
    struct expected *oldest, **end;
    uint64_t dropped; // frames that have left the list
};

static void note_device(void *context, const struct metric_device_info *info)
{
    struct contest *contest = context;
    if (info->missing[0])
        warning("%s is left out, since it lacks %s", info->name, info->missing);
    else if (contest->device_count < MAX_DEVICES)
        memcpy(contest->uuids[contest->device_count++], info->uuid, sizeof info->uuid);
}

static bool open_devices(struct contest *contest, const struct comparison *comparison,
                         metric_error *error)
{
    struct metric_device_params params = settings_device_params(contest->settings);
    params.backend = METRIC_BACKEND_CPU;
    params.name = NULL;
    if (metric_device_open(&params, &contest->cpu, error) != METRIC_OK ||
        (comparison->all_devices && metric_device_list(note_device, contest, error) != METRIC_OK))
        return false;
    // With none listed, opening the best one says why there is none.
    const bool listed = contest->device_count;
    contest->device_count = MAX(contest->device_count, 1);
    params.backend = METRIC_BACKEND_VULKAN;
    params.vulkan_minor = comparison->vulkan_minor;
    for (uint32_t d = 0; d < contest->device_count; d++) {
        params.name = listed                    ? contest->uuids[d]
                      : comparison->all_devices ? NULL
                                                : contest->settings->device;
        if (metric_device_open(&params, &contest->devices[d], error) != METRIC_OK)
            return false;
    }
    return true;
}

static bool create_scorer(const struct contest *contest, metric_device *device,
                          metric_scorer **scorer, metric_error *error)
{
    return settings_create_scorer(
        contest->settings, device,
        METRIC_SCORER_PARAMS(.format = contest->inputs.target.format,
                             .coded_formats = contest->inputs.coded, .encodes = contest->encodes,
                             .flags = FLAGS,
                             .warn = device == contest->cpu ? warn_for_library : NULL),
        scorer, error);
}

static bool add_trial(struct contest *contest, metric_device *device, struct verdict *verdict,
                      uint32_t run, metric_error *error)
{
    struct trial *trial = &contest->trials[contest->trial_count++];
    *trial = (struct trial){.verdict = verdict, .run = run};
    if (!create_scorer(contest, device, &trial->scorer, error))
        return false;
    for (uint32_t o = 0; o < contest->outputs; o++) {
        const struct metric_output *output = metric_scorer_output(trial->scorer, o);
        if (output->feature && output->backend != METRIC_BACKEND_VULKAN)
            return FAIL(error, "%s has no shader, so the CPU would be compared with itself",
                        output->feature);
    }
    return true;
}

// A verdict's rows are the outputs, then the sums unless the gate is decimal, then the aggregates.
static bool create_trials(struct contest *contest, const struct comparison *comparison,
                          struct verdicts *verdicts, metric_error *error)
{
    if (!create_scorer(contest, contest->cpu, &contest->baseline, error))
        return false;
    contest->outputs = metric_scorer_output_count(contest->baseline);
    contest->sums = metric_scorer_sum_count(contest->baseline);
    contest->trials =
        allocate((size_t)contest->device_count * comparison->runs, sizeof *contest->trials);
    verdicts->all = allocate(contest->device_count, sizeof *verdicts->all);
    for (uint32_t d = 0; d < contest->device_count; d++) {
        const struct metric_device_info *info = metric_device_get_info(contest->devices[d]);
        struct verdict *verdict = &verdicts->all[verdicts->count++];
        *verdict =
            (struct verdict){.subject = describe_device(info),
                             .baseline = describe_device(metric_device_get_info(contest->cpu)),
                             .device = *info,
                             .places = comparison->places,
                             .runs = comparison->runs};
        for (uint32_t o = 0; o < contest->outputs; o++)
            verdict_add_tally(verdict, metric_scorer_output(contest->baseline, o)->name);
        if (comparison->places == EXACT)
            verdict_add_tally(verdict, "sums");
        for (uint32_t run = 1; run <= comparison->runs; run++) {
            if (!add_trial(contest, contest->devices[d], verdict, run, error))
                return false;
        }
    }
    return true;
}

static void note(const struct contest *contest, const struct trial *trial, uint64_t frame,
                 size_t encode, char *what)
{
    verdict_note(trial->verdict,
                 format_text("run %u, frame %" PRIu64 " of %s: %s", trial->run, frame,
                             contest->inputs.all[1 + encode].source.path, what));
    free(what);
}

static void compare_sums(const struct contest *contest, const struct trial *trial,
                         const struct expected *expected, const struct metric_frame *frame)
{
    struct tally *tally = &trial->verdict->tallies[contest->outputs];
    for (size_t i = 0; i < (size_t)contest->encodes * contest->sums; i++, tally->compared++) {
        const uint64_t ours = expected->sums[i], theirs = frame->sums[i];
        if (ours == theirs)
            continue;
        tally->mismatches++;
        tally->largest = MAX(tally->largest, (double)(MAX(ours, theirs) - MIN(ours, theirs)));
        if (trial->verdict->first_difference)
            continue;
        char name[128];
        metric_scorer_name_sum(contest->baseline, (uint32_t)(i % contest->sums), name, sizeof name);
        note(contest, trial, frame->index, i / contest->sums,
             format_text("the sum \"%s\" is %" PRIu64 ", and on the CPU %" PRIu64, name, theirs,
                         ours));
    }
}

static void compare_frame(const struct contest *contest, const struct trial *trial,
                          const struct expected *expected, const struct metric_frame *frame)
{
    if (trial->verdict->places == EXACT)
        compare_sums(contest, trial, expected, frame);
    for (size_t i = 0; i < (size_t)contest->encodes * contest->outputs; i++) {
        const uint32_t output = (uint32_t)(i % contest->outputs);
        if (!verdict_compare(trial->verdict, output, expected->scores[i], frame->scores[i]))
            note(contest, trial, frame->index, i / contest->outputs,
                 format_text("%s is %.17g, and on the CPU %.17g",
                             trial->verdict->tallies[output].name, frame->scores[i],
                             expected->scores[i]));
    }
}

static void *copy_of(const void *data, size_t count, size_t size)
{
    return memcpy(allocate(count, size), data, count * size);
}

static void drop_oldest(struct contest *contest)
{
    struct expected *oldest = contest->oldest;
    contest->oldest = oldest->next;
    contest->end = contest->oldest ? contest->end : &contest->oldest;
    contest->dropped++;
    free(oldest->sums);
    free(oldest->scores);
    free(oldest);
}

static bool compare_ready(struct contest *contest, metric_error *error)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(contest->baseline, false, &frame, error)) == METRIC_OK) {
        struct expected *added = *contest->end = allocate(1, sizeof *added);
        added->readers_left = contest->trial_count;
        added->sums =
            copy_of(frame->sums, (size_t)contest->encodes * contest->sums, sizeof(uint64_t));
        added->scores =
            copy_of(frame->scores, (size_t)contest->encodes * contest->outputs, sizeof(double));
        contest->end = &added->next;
    }
    for (struct trial *trial = contest->trials;
         status >= 0 && trial < contest->trials + contest->trial_count; trial++) {
        struct expected *expected = contest->oldest;
        for (uint64_t skip = contest->dropped; expected && skip < trial->received; skip++)
            expected = expected->next;
        for (; expected &&
               (status = metric_scorer_receive(trial->scorer, false, &frame, error)) == METRIC_OK;
             expected = expected->next) {
            compare_frame(contest, trial, expected, frame);
            expected->readers_left--;
            trial->received++;
        }
    }
    while (contest->oldest && !contest->oldest->readers_left)
        drop_oldest(contest);
    return status >= 0;
}

static void compare_aggregates(const struct contest *contest, const struct trial *trial)
{
    const uint32_t first_row = contest->outputs + (trial->verdict->places == EXACT);
    for (uint32_t e = 0; e < contest->encodes; e++) {
        const char *name;
        double expected, got = 0;
        for (uint32_t a = 0; (name = metric_scorer_aggregate(contest->baseline, e, a, &expected));
             a++) {
            if (first_row + a == trial->verdict->count)
                verdict_add_tally(trial->verdict, name);
            metric_scorer_aggregate(trial->scorer, e, a, &got);
            if (!verdict_compare(trial->verdict, first_row + a, expected, got))
                verdict_note(trial->verdict,
                             format_text("run %u: %s is %.17g, and on the CPU %.17g", trial->run,
                                         name, got, expected));
        }
    }
}

// Sends the current frame to every scorer, or flushes them all.
static bool feed_all(struct contest *contest, bool flush, metric_error *error)
{
    for (uint32_t t = 0; t <= contest->trial_count; t++) {
        metric_scorer *scorer =
            t < contest->trial_count ? contest->trials[t].scorer : contest->baseline;
        if ((flush ? metric_scorer_flush(scorer, error)
                   : metric_scorer_send(scorer, contest->inputs.all[0].frame.picture,
                                        contest->inputs.encodes, error)) != METRIC_OK)
            return false;
    }
    return compare_ready(contest, error);
}

static bool compare_all(struct contest *contest, metric_error *error)
{
    if (!inputs_start(&contest->inputs, contest->devices[0],
                      metric_scorer_planes(contest->baseline), error))
        return false;
    inputs_announce(&contest->inputs);
    for (enum step step = STEP_FRAME; step == STEP_FRAME;) {
        step = inputs_next(&contest->inputs, error);
        if (step == STEP_FAILED || !feed_all(contest, step == STEP_END, error))
            return false;
    }
    if (contest->oldest)
        return FAIL(error, "a run gave fewer frames than the CPU did");
    for (uint32_t t = 0; t < contest->trial_count; t++)
        compare_aggregates(contest, &contest->trials[t]);
    return inputs_finish(&contest->inputs, error);
}

static void add_fitting_features(const struct contest *contest, struct words *features)
{
    const char *name;
    for (uint32_t f = 0; (name = metric_feature_name(f)); f++) {
        metric_scorer *scorer = NULL;
        metric_error refusal;
        if (metric_scorer_create(contest->cpu,
                                 METRIC_SCORER_PARAMS(.format = contest->inputs.target.format,
                                                      .coded_formats = contest->inputs.coded,
                                                      .encodes = contest->encodes,
                                                      .features = &name, .feature_count = 1),
                                 &scorer, &refusal) == METRIC_ERR_FORMAT)
            warning("%s is left out: %s", name, refusal.message);
        else
            words_add(features, name);
        metric_scorer_destroy(&scorer);
    }
}

bool compare_backends(struct settings *settings, const struct comparison *comparison,
                      struct verdicts *verdicts, metric_error *error)
{
    struct contest contest = {.settings = settings, .encodes = settings->input.encode_count};
    contest.end = &contest.oldest;
    const bool opened = inputs_open(&contest.inputs, &settings->input, error) &&
                        open_devices(&contest, comparison, error);
    if (opened && comparison->all_features)
        add_fitting_features(&contest, &settings->features);
    const bool compared = opened && create_trials(&contest, comparison, verdicts, error) &&
                          compare_all(&contest, error);
    inputs_close(&contest.inputs);
    while (contest.oldest)
        drop_oldest(&contest);
    for (uint32_t t = 0; t < contest.trial_count; t++)
        metric_scorer_destroy(&contest.trials[t].scorer);
    free(contest.trials);
    metric_scorer_destroy(&contest.baseline);
    for (uint32_t d = 0; d < contest.device_count; d++)
        metric_device_close(&contest.devices[d]);
    metric_device_close(&contest.cpu);
    return compared;
}
