#include "tests/harness.h"

#include "scorer/scorer.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

metric_error last_error;
static atomic_uint complaints;

void require_ok(metric_status status, const char *file, int line)
{
    if (status != METRIC_OK)
        fail_msg("%s:%d: status %d: %s", file, line, status, last_error.message);
}

void require_failure(metric_status status, metric_status wanted, const char *words,
                     const char *file, int line)
{
    if (status != wanted || !strstr(last_error.message, words))
        fail_msg("%s:%d: wanted %d with \"%s\", got %d with \"%s\"", file, line, wanted, words,
                 status, last_error.message);
}

void require_same(double got, double wanted, double tolerance, const char *file, int line)
{
    if (!(fabs(got - wanted) <= tolerance))
        fail_msg("%s:%d: got %.17g, wanted %.17g", file, line, got, wanted);
}

metric_device *open_cpu(uint32_t cpu_mask, uint32_t threads)
{
    metric_device *device = NULL;
    assert_ok(metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU,
                                                      .cpu_mask = cpu_mask, .threads = threads),
                                 &device, &last_error));
    return device;
}

void note_complaint(void *context, const char *message)
{
    (void)context;
    complaints++;
    fprintf(stderr, "%s\n", message);
}

void report_skip(const char *what)
{
    print_message("[  SKIPPED ] %s\n", what);
}

metric_device *open_vulkan(uint64_t memory_limit)
{
    if (getenv("METRIC_TEST_NO_VULKAN")) {
        report_skip("Vulkan, which the CPU stands in for");
        return open_cpu(0, 5);
    }
    // A bare GPU host has no layer to ask for.
    const uint32_t validate = getenv("METRIC_TEST_NO_LAYER") ? 0 : METRIC_DEVICE_VALIDATE;
    metric_device *device = NULL;
    assert_ok(metric_device_open(
        METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_VULKAN, .name = getenv("METRIC_TEST_DEVICE"),
                             .memory_limit = memory_limit, .warn = note_complaint,
                             .flags = validate | METRIC_DEVICE_NO_CACHE),
        &device, &last_error));
    assert_int_equal(metric_device_get_info(device)->backend, METRIC_BACKEND_VULKAN);
    return device;
}

void skip_without_vulkan(void)
{
    if (getenv("METRIC_TEST_NO_VULKAN"))
        skip();
}

void close_vulkan(metric_device **device)
{
    metric_device_close(device);
    assert_int_equal(complaints, 0);
}

void assert_refusals(metric_status status, const struct refusal *cases, size_t count)
{
    metric_device *device = open_cpu(0, 1);
    for (size_t i = 0; i < count; i++) {
        const struct metric_scorer_params *params =
            METRIC_SCORER_PARAMS(.format = cases[i].format, FEATURES(cases[i].feature));
        metric_scorer *scorer = NULL;
        assert_fails(metric_scorer_create(device, params, &scorer, &last_error), status,
                     cases[i].words);
    }
    metric_device_close(&device);
}

struct outcome start_scoring(metric_device *device, struct metric_format format,
                             const struct metric_scorer_params *params)
{
    struct metric_scorer_params ours = *params;
    ours.format = format;
    ours.flags |= METRIC_SCORER_KEEP_SUMS | METRIC_SCORER_GUARD;
    struct outcome outcome = {.encodes = params->encodes ? params->encodes : 1};
    outcome.must_use_gpu = metric_device_get_info(device)->backend == METRIC_BACKEND_VULKAN;
    assert_ok(metric_scorer_create(device, &ours, &outcome.scorer, &last_error));
    outcome.outputs = metric_scorer_output_count(outcome.scorer);
    outcome.sum_count = metric_scorer_sum_count(outcome.scorer);
    return outcome;
}

static void *append(void *array, size_t count, const void *item, size_t size)
{
    uint8_t *grown = realloc(array, (count + 1) * size + 1);
    assert_non_null(grown);
    memcpy(grown + count * size, item, size);
    return grown;
}

static void assert_ran_on_gpu(const metric_scorer *scorer)
{
    // Only the plan tells where maps are drawn, and only the outputs tell of a later fallback.
    const struct plan *plan = scorer->outputs.plan;
    for (uint32_t g = 0; g < plan->group_count; g++) {
        if (!plan->groups[g].on_gpu)
            fail_msg("%s was planned for the CPU, not the GPU", plan->groups[g].feature->name);
    }
    for (uint32_t o = 0; o < metric_scorer_output_count(scorer); o++) {
        const struct metric_output *output = metric_scorer_output(scorer, o);
        if (output->feature && output->backend != METRIC_BACKEND_VULKAN)
            fail_msg("%s was computed on the CPU, not the GPU", output->name);
    }
}

void finish_scoring(struct outcome *outcome)
{
    assert_ok(metric_scorer_flush(outcome->scorer, &last_error));
    const struct metric_frame *frame;
    metric_status status;
    for (;
         (status = metric_scorer_receive(outcome->scorer, false, &frame, &last_error)) == METRIC_OK;
         outcome->frames++) {
        outcome->scores = append(outcome->scores, outcome->frames, frame->scores,
                                 sizeof(double) * outcome->encodes * outcome->outputs);
        outcome->sums = append(outcome->sums, outcome->frames, frame->sums,
                               sizeof(uint64_t) * outcome->encodes * outcome->sum_count);
    }
    assert_int_equal(status, METRIC_END);
    if (outcome->must_use_gpu)
        assert_ran_on_gpu(outcome->scorer);
}

static struct outcome score_frames(struct outcome outcome, const struct clip *clip)
{
    for (uint32_t f = 0; f < clip->frames; f++) {
        // Further encodes are the first one, out of step.
        metric_picture *encodes[METRIC_MAX_ENCODES];
        for (uint32_t e = 0; e < outcome.encodes; e++)
            encodes[e] = clip->encode[(f + e) % clip->frames];
        assert_ok(metric_scorer_send(outcome.scorer, clip->reference[f], encodes, &last_error));
    }
    finish_scoring(&outcome);
    return outcome;
}

struct outcome score_clip(metric_device *device, const struct clip *clip,
                          const struct metric_scorer_params *params)
{
    return score_frames(start_scoring(device, clip->format, params), clip);
}

struct outcome score_clip_anywhere(metric_device *device, const struct clip *clip,
                                   const struct metric_scorer_params *params)
{
    struct outcome outcome = start_scoring(device, clip->format, params);
    outcome.must_use_gpu = false;
    return score_frames(outcome, clip);
}

struct outcome score_plainly(struct clip clip, const struct metric_scorer_params *params)
{
    metric_device *device = open_cpu(UINT32_MAX, 1);
    struct outcome outcome = score_clip(device, &clip, params);
    clip_free(&clip);
    metric_device_close(&device);
    return outcome;
}

void outcome_free(struct outcome *outcome)
{
    metric_scorer_destroy(&outcome->scorer);
    free(outcome->scores);
    free(outcome->sums);
}

double score_of(const struct outcome *outcome, uint32_t frame, const char *output)
{
    for (uint32_t o = 0; frame < outcome->frames && o < outcome->outputs; o++) {
        if (!strcmp(metric_scorer_output(outcome->scorer, o)->name, output))
            return outcome->scores[(size_t)frame * outcome->encodes * outcome->outputs + o];
    }
    fail_msg("there is no %s for frame %u", output, frame);
    return NAN;
}

const uint64_t *sums_of(const struct outcome *outcome, uint32_t frame, const char *name, ...)
{
    char wanted[128], found[128];
    va_list args;
    va_start(args, name);
    vsnprintf(wanted, sizeof wanted, name, args);
    va_end(args);
    for (uint32_t s = 0; s < outcome->sum_count; s++) {
        metric_scorer_name_sum(outcome->scorer, s, found, sizeof found);
        if (!strcmp(found, wanted))
            return &outcome->sums[(size_t)frame * outcome->encodes * outcome->sum_count + s];
    }
    fail_msg("there is no sum \"%s\"", wanted);
    return outcome->sums;
}

void assert_same_outcome(const struct outcome *got, const struct outcome *wanted,
                         const char *context)
{
    const size_t rows = (size_t)wanted->frames * wanted->encodes;
    assert_int_equal(got->frames, wanted->frames);
    assert_int_equal(got->sum_count, wanted->sum_count);
    assert_true(rows && wanted->sum_count);
    for (size_t i = 0; i < rows * wanted->sum_count; i++) {
        if (got->sums[i] == wanted->sums[i])
            continue;
        char name[128];
        metric_scorer_name_sum(wanted->scorer, (uint32_t)(i % wanted->sum_count), name,
                               sizeof name);
        fail_msg("%s: \"%s\" of pair %zu is %" PRIu64 ", not %" PRIu64, context, name,
                 i / wanted->sum_count, got->sums[i], wanted->sums[i]);
    }
    assert_memory_equal(got->scores, wanted->scores, rows * wanted->outputs * sizeof(double));
}
