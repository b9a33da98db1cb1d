// Ranges of a clip with their context, totals, peeking, and semi-planar pictures.
#include "base/memory.h"
#include "tests/harness.h"

#include <stdlib.h>

enum {
    FRAMES = 11
};

static const struct metric_scorer_params temporal[] = {
    {sizeof temporal[0], .batch = 3, FEATURES("motion", "psnr=enable_apsnr=true")},
    {sizeof temporal[0], .batch = 2, .subsample = 2, .encodes = 2,
     FEATURES("motion=motion_five_frame_window=true:motion_moving_average=true",
              "psnr=enable_apsnr=true")},
    {sizeof temporal[0], .encodes = 2, .flags = METRIC_SCORER_ALL_SHADERS,
     FEATURES("speed_temporal", "psnr=enable_apsnr=true")},
};

static void send(metric_scorer *scorer, const struct clip *clip, uint32_t frame, bool is_context,
                 bool with_encodes)
{
    metric_picture *encodes[] = {clip->encode[frame], clip->encode[(frame + 1) % clip->frames]};
    assert_ok((is_context ? metric_scorer_send_context : metric_scorer_send)(
        scorer, clip->reference[frame], with_encodes ? encodes : NULL, &last_error));
}

static void score_range(struct outcome *outcome, const struct clip *clip, uint32_t first,
                        uint32_t end, bool context_has_encodes)
{
    uint32_t before, after;
    metric_scorer_context(outcome->scorer, &before, &after);
    const uint32_t start = first - MIN(first, before);
    assert_ok(metric_scorer_restart(outcome->scorer, start, &last_error));
    for (uint32_t f = start; f < MIN(end + after, clip->frames); f++) {
        const bool is_context = f < first || f >= end;
        send(outcome->scorer, clip, f, is_context, !is_context || context_has_encodes);
    }
    finish_scoring(outcome);
}

static void add_totals(metric_scorer *to, const metric_scorer *from, uint32_t encodes)
{
    struct metric_total total;
    for (uint32_t e = 0; e < encodes; e++) {
        for (uint32_t i = 0; metric_scorer_total(from, e, i, &total); i++)
            assert_ok(metric_scorer_add_total(to, e, i, &total, &last_error));
    }
}

static void assert_same_aggregates(const struct outcome *got, const struct outcome *wanted)
{
    for (uint32_t i = 0; i < 3 * wanted->encodes; i++) {
        double ours = 0, theirs = 1;
        assert_non_null(metric_scorer_aggregate(got->scorer, i / 3, i % 3, &ours));
        assert_non_null(metric_scorer_aggregate(wanted->scorer, i / 3, i % 3, &theirs));
        assert_exactly(ours, theirs);
    }
}

static void compare_ranges(metric_device *device, const struct clip *clip, size_t trial)
{
    metric_device *cpu = open_cpu(0, 1);
    struct outcome whole = score_clip(cpu, clip, &temporal[trial]);
    struct outcome pieces = start_scoring(device, clip->format, &temporal[trial]);
    for (uint32_t length = 1; length <= 7; length += 3) {
        struct outcome merged = start_scoring(cpu, clip->format, &temporal[trial]);
        pieces.frames = 0;
        for (uint32_t first = 0; first < FRAMES; first += length) {
            score_range(&pieces, clip, first, MIN(first + length, FRAMES), trial == 2);
            add_totals(merged.scorer, pieces.scorer, whole.encodes);
        }
        assert_same_outcome(&pieces, &whole, temporal[trial].features[0]);
        finish_scoring(&merged);
        assert_same_aggregates(&merged, &whole);
        outcome_free(&merged);
    }
    outcome_free(&pieces);
    outcome_free(&whole);
    metric_device_close(&cpu);
}

static void ranges_with_context_equal_the_whole_clip(void **state)
{
    (void)state;
    metric_device *devices[] = {open_cpu(0, 3), open_vulkan(0)};
    struct clip clip =
        clip_generate((struct metric_format){176, 164, 8, METRIC_LAYOUT_420}, FRAMES, SIMILAR, 0);
    for (size_t d = 0; d < COUNT_OF(devices); d++) {
        for (size_t trial = 0; trial < COUNT_OF(temporal); trial++)
            compare_ranges(devices[d], &clip, trial);
        close_vulkan(&devices[d]);
    }
    clip_free(&clip);
}

static void missing_context_is_refused(void **state)
{
    (void)state;
    metric_device *device = open_cpu(0, 1);
    struct clip clip = clip_generate(SCENE(8), 2, NOISE, 0);
    struct outcome outcome = start_scoring(device, clip.format, &temporal[0]);
    assert_ok(metric_scorer_restart(outcome.scorer, 40, &last_error));
    send(outcome.scorer, &clip, 0, true, false);
    assert_fails(metric_scorer_send(outcome.scorer, clip.reference[1], clip.encode, &last_error),
                 METRIC_ERR_ARGUMENT, "frame 41 needs the context from frame 39 on");
    send(outcome.scorer, &clip, 1, true, false);
    send(outcome.scorer, &clip, 0, false, true);
    assert_ok(metric_scorer_flush(outcome.scorer, &last_error));
    const struct metric_frame *frame;
    assert_ok(metric_scorer_receive(outcome.scorer, false, &frame, &last_error));
    assert_int_equal(frame->index, 42);
    outcome_free(&outcome);

    outcome = start_scoring(device, clip.format, &temporal[2]);
    assert_fails(metric_scorer_send_context(outcome.scorer, clip.reference[0], NULL, &last_error),
                 METRIC_ERR_ARGUMENT, "encodes' context");
    outcome_free(&outcome);
    clip_free(&clip);
    metric_device_close(&device);
}

// They are stored in parts, so they must never change.
static void totals_keep_their_names_and_carry(void **state)
{
    (void)state;
    static const char *const names[] = {"frames", "psnr y squared error", "psnr cb squared error",
                                        "psnr cr squared error"};
    metric_device *device = open_cpu(0, 1);
    struct outcome outcome = start_scoring(device, TINY, &temporal[0]);
    struct metric_total total = {UINT64_MAX, 2};
    for (int twice = 0; twice < 2; twice++)
        assert_ok(metric_scorer_add_total(outcome.scorer, 0, 3, &total, &last_error));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(metric_scorer_total(outcome.scorer, 0, i, &total), names[i]);
    assert_true(total.low == UINT64_MAX - 1 && total.high == 5);
    assert_null(metric_scorer_total(outcome.scorer, 0, 4, &total));
    assert_fails(metric_scorer_add_total(outcome.scorer, 1, 0, &total, &last_error),
                 METRIC_ERR_ARGUMENT, "encode 1 has no total 0");
    outcome_free(&outcome);
    metric_device_close(&device);
}

static void a_peek_scores_as_if_the_clip_ended_and_changes_nothing(void **state)
{
    (void)state;
    metric_device *device = open_cpu(0, 2);
    struct clip clip = clip_generate(TINY, 5, NOISE, 0);
    struct outcome whole = score_clip(device, &clip, &temporal[0]);
    struct outcome peeked = start_scoring(device, TINY, &temporal[0]);
    for (uint32_t f = 0; f < 5; f++) {
        const struct metric_frame *frame;
        send(peeked.scorer, &clip, f, false, true);
        assert_int_equal(metric_scorer_peek(peeked.scorer, f + 1, &frame, NULL), METRIC_AGAIN);
        assert_int_equal(metric_scorer_peek(peeked.scorer, f - 1, &frame, NULL), METRIC_AGAIN);
        assert_ok(metric_scorer_peek(peeked.scorer, f, &frame, &last_error));
        struct clip shorter = clip;
        shorter.frames = f + 1;
        struct outcome ended = score_clip(device, &shorter, &temporal[0]);
        for (uint32_t o = 0; o < whole.outputs; o++) {
            assert_exactly(frame->scores[o], ended.scores[f * whole.outputs + o]);
            if (!metric_scorer_output(whole.scorer, o)->looks_ahead)
                assert_exactly(frame->scores[o], whole.scores[f * whole.outputs + o]);
        }
        outcome_free(&ended);
    }
    finish_scoring(&peeked);
    assert_same_outcome(&peeked, &whole, "peeked");
    outcome_free(&peeked);
    outcome_free(&whole);
    clip_free(&clip);
    metric_device_close(&device);
}

static metric_picture *make_semiplanar(const metric_picture *planar)
{
    const struct metric_format *format = metric_picture_format(planar);
    const ptrdiff_t stride = 4 * (ptrdiff_t)format->width + 6;
    uint8_t *memory = calloc(2 * (size_t)format->height, stride);
    // The chroma is upside down.
    const struct metric_plane planes[] = {{memory, stride},
                                          {memory + (2 * format->height - 1) * stride, -stride}};
    pack_picture(planar, planes, true);
    metric_picture *picture = NULL;
    assert_ok(metric_picture_wrap_semiplanar(format, planes, free, memory, &picture, &last_error));
    return picture;
}

static void semiplanar_pictures_score_as_planar_ones(void **state)
{
    (void)state;
    static const struct metric_format formats[] = {{67, 35, 8, METRIC_LAYOUT_420},
                                                   {64, 48, 10, METRIC_LAYOUT_420},
                                                   {37, 33, 16, METRIC_LAYOUT_422},
                                                   {40, 21, 12, METRIC_LAYOUT_444}};
    const struct metric_scorer_params *params[] = {&temporal[0],
                                                   METRIC_SCORER_PARAMS(FEATURES("motion"))};
    metric_device *devices[] = {open_cpu(0, 2), open_vulkan(0)};
    for (uint32_t i = 0; i < 4 * COUNT_OF(formats); i++) {
        struct clip planar = clip_generate(formats[i / 4], 3, NOISE, i), packed = planar;
        for (uint32_t f = 0; f < planar.frames; f++) {
            packed.reference[f] = make_semiplanar(planar.reference[f]);
            packed.encode[f] = make_semiplanar(planar.encode[f]);
        }
        struct outcome wanted = score_clip(devices[0], &planar, params[i / 2 % 2]);
        struct outcome got = score_clip(devices[i % 2], &packed, params[i / 2 % 2]);
        assert_same_outcome(&got, &wanted, "semi-planar");
        outcome_free(&got);
        outcome_free(&wanted);
        clip_free(&planar);
        clip_free(&packed);
    }
    uint8_t row[64];
    metric_picture *picture;
    assert_fails(metric_picture_wrap_semiplanar(&TINY,
                                                (struct metric_plane[]){{row, 64}, {row, 32}}, NULL,
                                                NULL, &picture, &last_error),
                 METRIC_ERR_ARGUMENT, "rows of 64 bytes");
    metric_device_close(&devices[0]);
    close_vulkan(&devices[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_with_context_equal_the_whole_clip),
        cmocka_unit_test(missing_context_is_refused),
        cmocka_unit_test(totals_keep_their_names_and_carry),
        cmocka_unit_test(a_peek_scores_as_if_the_clip_ended_and_changes_nothing),
        cmocka_unit_test(semiplanar_pictures_score_as_planar_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
