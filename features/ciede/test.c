// CIEDE2000 against known values, and its faster forms against plain C.
#include "common/kernel.h"
#include "tests/twins.h"

#include <math.h>

#define CIEDE METRIC_SCORER_PARAMS(FEATURES("ciede"))

// The pictures differ in their last pixel alone.
static void check_corner(const struct twins *twins, struct metric_format format,
                         const uint8_t samples[6], uint64_t wanted)
{
    struct clip clip = clip_generate(format, 1, IDENTICAL, 0);
    for (uint32_t i = 0; i < 6; i++) {
        uint32_t width, height;
        metric_plane_size(&format, i % 3, &width, &height);
        set_sample(i < 3 ? clip.reference[0] : clip.encode[0], i % 3, width - 1, height - 1,
                   (uint32_t)samples[i] << (format.depth - 8));
    }
    for (enum twin t = TWIN_PLAIN; t < TWIN_COUNT; t++) {
        if (!twins->devices[t])
            continue;
        struct outcome outcome = score_clip(twins->devices[t], &clip, CIEDE);
        assert_int_equal(outcome.sums[0], wanted);
        outcome_free(&outcome);
    }
    clip_free(&clip);
}

// At these odd sizes the last pixel has its chroma samples to itself.
static void single_pixels_in_every_layout(void **state)
{
    static const struct {
        struct metric_format format;
        uint8_t samples[6];
        uint64_t units;
    } cases[] = {
        {{1, 1, 8, METRIC_LAYOUT_444}, {16, 128, 128, 235, 128, 128}, 645277440},
        {{1, 1, 8, METRIC_LAYOUT_420}, {81, 90, 240, 83, 94, 233}, 8907210},
        {{129, 3, 10, METRIC_LAYOUT_420}, {41, 240, 110, 44, 225, 104}, 23673860},
        {{35, 4, 12, METRIC_LAYOUT_422}, {60, 170, 110, 62, 160, 100}, 19331978},
        {{18, 2, 16, METRIC_LAYOUT_444}, {120, 120, 140, 120, 137, 119}, 21593040},
        {{7, 67, 9, METRIC_LAYOUT_420}, {18, 126, 129, 17, 128, 128}, 8263696},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        check_corner(*state, cases[c].format, cases[c].samples, cases[c].units);
}

static void whole_frames_are_close_to_libvmaf(void **state)
{
    (void)state;
    struct outcome outcome = score_plainly(clip_read("tiny", TINY, 1), CIEDE);
    assert_int_equal(outcome.sums[0], 46437159041);
    assert_true(fabs(score_of(&outcome, 0, "ciede2000") - 33.864309044315) < 3e-6);
    outcome_free(&outcome);
    outcome = score_plainly(clip_read("scene8", SCENE(8), 1), CIEDE);
    assert_int_equal(outcome.sums[0], 1145494736692);
    assert_true(fabs(score_of(&outcome, 0, "ciede2000") - 33.980559979664) < 3e-6);
    outcome_free(&outcome);
}

static void identical_frames_score_infinity(void **state)
{
    (void)state;
    struct outcome outcome = score_plainly(clip_generate(TINY, 1, IDENTICAL, 0), CIEDE);
    assert_true(score_of(&outcome, 0, "ciede2000") == INFINITY);
    outcome_free(&outcome);
}

static void grey_pictures_are_refused(void **state)
{
    (void)state;
    const struct refusal grey = {{64, 48, 8, METRIC_LAYOUT_400}, "ciede", "4:0:0"};
    assert_refusals(METRIC_ERR_FORMAT, &grey, 1);
}

static void awkward_sizes_agree(void **state)
{
    static const struct metric_format formats[] = {
        {2, 1, 8, METRIC_LAYOUT_420},     {33, 67, 8, METRIC_LAYOUT_420},
        {129, 17, 10, METRIC_LAYOUT_422}, {47, 34, 16, METRIC_LAYOUT_444},
        {271, 9, 13, METRIC_LAYOUT_420},
    };
    const struct metric_scorer_params *ladder =
        METRIC_SCORER_PARAMS(.encodes = 2, FEATURES("ciede"));
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            twins_compare(*state, f % 2 ? ladder : CIEDE, formats[f], pattern);
    }
    twins_survive_oversized_samples(*state, CIEDE,
                                    (struct metric_format){67, 35, 9, METRIC_LAYOUT_420});
}

int main(void)
{
    struct twins twins = twins_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(single_pixels_in_every_layout, &twins),
        cmocka_unit_test_prestate(whole_frames_are_close_to_libvmaf, &twins),
        cmocka_unit_test_prestate(identical_frames_score_infinity, &twins),
        cmocka_unit_test_prestate(grey_pictures_are_refused, &twins),
        cmocka_unit_test_prestate(awkward_sizes_agree, &twins),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    twins_close(&twins);
    return failures;
}
