// ColorVideoVDP against known values, and its faster forms against plain C.
#include "common/lanes.h"
#include "cvvdp/cvvdp.h"
#include "tests/twins.h"

#include "cvvdp/formula.h"

#define SCENE_REQUEST "cvvdp=display=standard_fhd:fps=30:matrix=bt709"

static double jod_of(const metric_scorer *scorer, uint32_t encode)
{
    double value;
    assert_string_equal(metric_scorer_aggregate(scorer, encode, 0, &value), "cvvdp_jod");
    return value;
}

static void functions_and_filters_have_known_values(void **state)
{
    (void)state;
    assert_exactly(reciprocal_of(3), 0.33333334F);
    assert_exactly(logarithm_of(10), 3.321926F);
    assert_exactly(two_to_the(-3.3F), 0.10153158F);
    assert_exactly(power_of(5, 2.2643552F), 38.25737F);
    float blur[CVVDP_BLUR + 1], taps[5][CVVDP_CHANNELS], table[CVVDP_LUMINANCES][CVVDP_CHANNELS][2];
    metric_cvvdp_fill_blur(blur);
    assert_exactly(blur[0], 0.13702282F);
    assert_exactly(blur[6], 0.018544022F);
    metric_cvvdp_fill_taps(30, 4, taps);
    metric_cvvdp_fill_sensitivities(&(struct cvvdp){.bands = 6, .ppd = 37.842504}, 1, table);
    static const float wanted[CVVDP_CHANNELS][4] = {
        {314.3147F, 0.21372655F, 0.046771083F, 8.718109F},
        {191.2318F, 0.5149092F, 0.015257239F, 8.435012F},
        {40.46762F, 0.40366328F, 0.029910699F, 5.6334176F},
        {241.9454F, 0.66126424F, -0.10165666F, 8.0465765F},
    };
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        assert_true(fabs(metric_cvvdp_sensitivity(c, 100, 4) - wanted[c][0]) < 1e-4);
        assert_exactly(taps[0][c], wanted[c][1]);
        assert_exactly(taps[4][c], wanted[c][2]);
        assert_exactly(table[20][c][0], wanted[c][3]);
    }
}

static void a_scene_has_known_sums_and_scores(void **state)
{
    (void)state;
    struct outcome outcome =
        score_plainly(clip_read("scene8", SCENE(8), 7),
                      METRIC_SCORER_PARAMS(FEATURES(SCENE_REQUEST), MAPS("cvvdp")));
    static const uint64_t first[] = {95947994359386, 25299967614, 61039658218, 0};
    static const uint64_t last[] = {6841588127519,  2478069006,  1595208446, 24359400339659,
                                    25011040468094, 45009767199, 9299162510, 8898762097311};
    static const float base[] = {0.13004865F, 0.028592536F, 0.11824663F, 0.003974809F};
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        assert_int_equal(sums_of(&outcome, 0, "cvvdp band 0, channel 0")[c], first[c]);
        assert_int_equal(sums_of(&outcome, 6, "cvvdp band 0, channel 0")[c], last[c]);
        assert_int_equal(sums_of(&outcome, 6, "cvvdp band 1, channel 0")[c], last[4 + c]);
        assert_int_equal(sums_of(&outcome, 6, "cvvdp base band, channel 0")[c],
                         float_bits(base[c]));
    }
    assert_int_equal(sums_of(&outcome, 0, "map cvvdp 0")[METRIC_MAP_BLOCKS],
                     float_bits(0.0013680457F));
    assert_true(fabs(score_of(&outcome, 0, "cvvdp") - 7.866640506) < 1e-9);
    assert_true(fabs(score_of(&outcome, 6, "cvvdp") - 8.757079211) < 1e-9);
    assert_true(fabs(jod_of(outcome.scorer, 0) - 8.193451327) < 1e-9);
    outcome_free(&outcome);
}

static void tags_and_the_frame_rate_stand_in_for_options(void **state)
{
    (void)state;
    const struct metric_colour hlg = {.matrix = METRIC_MATRIX_BT2020_NCL,
                                      .transfer = METRIC_TRANSFER_HLG};
    const struct metric_scorer_params *ways[] = {
        METRIC_SCORER_PARAMS(FEATURES("cvvdp=display=standard_hdr_hlg:fps=50")),
        METRIC_SCORER_PARAMS(FEATURES("cvvdp"), .frame_rate = 50,
                             .colours = (struct metric_colour[]){hlg, hlg}),
    };
    for (size_t w = 0; w < COUNT_OF(ways); w++) {
        struct outcome outcome = score_plainly(clip_read("scene10", SCENE(10), 3), ways[w]);
        assert_int_equal(sums_of(&outcome, 2, "cvvdp band 0, channel 0")[0], 4039810054453);
        assert_true(fabs(jod_of(outcome.scorer, 0) - 8.102920932) < 1e-9);
        outcome_free(&outcome);
    }
}

static void each_encode_has_its_own_tags(void **state)
{
    const struct metric_colour tags[] = {{0}, {0}, {.range = METRIC_RANGE_FULL}};
    const struct twins *twins = *state;
    struct clip clip = clip_generate(TINY, 1, IDENTICAL, 0);
    struct outcome outcome =
        start_scoring(twins->devices[TWIN_PLAIN], TINY,
                      METRIC_SCORER_PARAMS(FEATURES("cvvdp"), .encodes = 2, .colours = tags,
                                           .flags = METRIC_SCORER_STILLS));
    assert_ok(metric_scorer_send(outcome.scorer, clip.reference[0],
                                 (metric_picture *[]){clip.encode[0], clip.encode[0]},
                                 &last_error));
    finish_scoring(&outcome);
    assert_exactly(jod_of(outcome.scorer, 0), 10);
    assert_true(jod_of(outcome.scorer, 1) < 9.99);
    outcome_free(&outcome);
    clip_free(&clip);
}

static void impossible_requests_are_refused(void **state)
{
    (void)state;
    const struct refusal options[] = {
        {TINY, "cvvdp=fps=0.5", "1 to 240"},
        {TINY, "cvvdp=still=true:ppd=1", "ppd"},
        {TINY, "cvvdp=still=true:distance=100", "pixels per degree"},
        {TINY, "cvvdp=still=true:contrast=0", "contrast"},
        {TINY, "cvvdp=still=true:display=standard_hdr_hlg:ambient=0", "ambient"},
    };
    assert_refusals(METRIC_ERR_OPTION, options, COUNT_OF(options));
    const struct refusal formats[] = {
        {TINY, "cvvdp", "frame rate"},
        {{3, 9, 8, METRIC_LAYOUT_420}, "cvvdp=still=true", "4x4"},
        {{8193, 8192, 8, METRIC_LAYOUT_420}, "cvvdp=still=true", "at most"},
    };
    assert_refusals(METRIC_ERR_FORMAT, formats, COUNT_OF(formats));
}

// The GPU carries a window through each batch, so the clip is longer than the window and a batch.
static void batches_and_subsampling_change_nothing(void **state)
{
    const struct twins *twins = *state;
    struct clip clip = clip_generate((struct metric_format){21, 18, 8, METRIC_LAYOUT_420},
                                     CLIP_CAPACITY, SIMILAR, 1);
    for (uint32_t run = 0; run < 3; run++) {
        const struct metric_scorer_params *params = METRIC_SCORER_PARAMS(
            FEATURES("cvvdp=fps=16"), .encodes = 2, .batch = run ? 5 : 2, .subsample = 1 + run / 2);
        struct outcome wanted = score_clip(twins->devices[TWIN_PLAIN], &clip, params);
        struct outcome got = score_clip(twins->devices[TWIN_VULKAN], &clip, params);
        assert_same_outcome(&got, &wanted, "in batches");
        outcome_free(&wanted);
        outcome_free(&got);
    }
    clip_free(&clip);
}

static void awkward_sizes_and_all_tags_agree(void **state)
{
    static const struct {
        struct metric_format format;
        const char *request;
    } cases[] = {
        {{4, 4, 8, METRIC_LAYOUT_420}, "cvvdp=fps=16"},
        {{129, 34, 8, METRIC_LAYOUT_420}, "cvvdp=fps=16:chroma_location=center:bt1886=true"},
        {{6, 71, 8, METRIC_LAYOUT_400}, "cvvdp=fps=16:range=full"},
        {{530, 7, 8, METRIC_LAYOUT_422}, "cvvdp=fps=16:primaries=smpte432"},
        {{70, 67, 10, METRIC_LAYOUT_420},
         "cvvdp=still=true:transfer=smpte2084:chroma_location=topleft"},
        {{33, 35, 16, METRIC_LAYOUT_420}, "cvvdp=still=true:display=standard_hdr_hlg"},
        {{47, 34, 16, METRIC_LAYOUT_444}, "cvvdp=still=true:matrix=gbr:ppd=2"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const struct metric_scorer_params *params =
            METRIC_SCORER_PARAMS(FEATURES(cases[c].request), MAPS("cvvdp"), .encodes = 1 + c % 2);
        twins_compare(*state, params, cases[c].format, SIMILAR);
        twins_compare(*state, params, cases[c].format, EXTREMES);
    }
    twins_survive_oversized_samples(*state, METRIC_SCORER_PARAMS(FEATURES("cvvdp=still=true")),
                                    (struct metric_format){67, 35, 9, METRIC_LAYOUT_420});
}

int main(void)
{
    struct twins twins = twins_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_and_filters_have_known_values),
        cmocka_unit_test(a_scene_has_known_sums_and_scores),
        cmocka_unit_test(tags_and_the_frame_rate_stand_in_for_options),
        cmocka_unit_test_prestate(each_encode_has_its_own_tags, &twins),
        cmocka_unit_test(impossible_requests_are_refused),
        cmocka_unit_test_prestate(batches_and_subsampling_change_nothing, &twins),
        cmocka_unit_test_prestate(awkward_sizes_and_all_tags_agree, &twins),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    twins_close(&twins);
    return failures;
}
