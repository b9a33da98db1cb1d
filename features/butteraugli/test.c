// Butteraugli against known values. cones/test.c has the tests that it shares with SSIMULACRA 2.
#include "butteraugli/butteraugli.h"
#include "common/lanes.h"
#include "tests/harness.h"

#include "butteraugli/formula.h"

static void functions_have_known_bits(void **state)
{
    (void)state;
    assert_exactly(inverse(3), 0.3333333F);
    assert_exactly(root_or_zero(2), 1.4142135F);
    assert_exactly(root_or_zero(12.61050594197F), 3.5511274F);
    assert_exactly(add_half_size(3.4801934F, 2.9262593F), 4.421294F);
}

static void blurs_have_known_taps(void **state)
{
    (void)state;
    // Each row has the centre's tap, the outermost one, and the factor at the picture's edge.
    static const float wanted[BUTTERAUGLI_BLURS][3] = {
        [BUTTERAUGLI_LOW] = {0.05694678F, 0.0046761613F, 1.8922429F},
        [BUTTERAUGLI_MIDDLE] = {0.12617269F, 0.011963692F, 1.7759266F},
        [BUTTERAUGLI_HIGH] = {0.26100817F, 0.041482415F, 1.5860325F},
        [BUTTERAUGLI_MASK] = {0.15007776F, 0.01270528F, 1.7390128F},
        [BUTTERAUGLI_ADAPT] = {0.34340647F, 0.085629165F},
    };
    for (int stage = 0; stage < BUTTERAUGLI_BLURS; stage++) {
        float taps[BUTTERAUGLI_MAX_TAPS], factors[33];
        metric_butteraugli_fill_taps(taps, stage);
        assert_exactly(taps[0], wanted[stage][0]);
        assert_exactly(taps[BUTTERAUGLI_RADIUS(stage)], wanted[stage][1]);
        if (stage == BUTTERAUGLI_ADAPT)
            continue;
        metric_butteraugli_fill_factors(factors, COUNT_OF(factors), stage);
        assert_exactly(factors[0], wanted[stage][2]);
        assert_exactly(factors[16], 1);
        assert_exactly(factors[32], wanted[stage][2]);
    }
}

// The low digits depend on the last bit of every pixel's distance.
static void the_sums_of_a_frame_are_known(void **state)
{
    (void)state;
    static const uint64_t wanted[BUTTERAUGLI_POWER_SUMS] = {
        477739001726, 25541127127627, 28008405677, 29320886170135, 2032545121, 12510029424535};
    struct outcome outcome = score_plainly(clip_read("scene8", SCENE(8), 1),
                                           METRIC_SCORER_PARAMS(FEATURES("butteraugli")));
    for (int s = 0; s < BUTTERAUGLI_POWER_SUMS; s++)
        assert_int_equal(sums_of(&outcome, 0, "butteraugli powers 0")[s], wanted[s]);
    outcome_free(&outcome);
}

static void scores_are_known_and_close_to_libjxl(void **state)
{
    (void)state;
    const struct {
        const char *clip, *feature;
        struct metric_format format;
        double norm;
        float maximum;
        double libjxl_norm, libjxl_maximum;
    } cases[] = {
        {"tiny", "butteraugli", TINY, 4.302926397, 8.515425F, 4.302926, 8.515427},
        {"scene8", "butteraugli", SCENE(8), 4.569461105, 12.917159F, 4.569464, 12.917181},
        {"odd_444",
         "butteraugli",
         {251, 219, 8, METRIC_LAYOUT_444},
         4.921430211,
         13.613179F,
         4.921432,
         13.613180},
        {"scene10", "butteraugli=matrix=bt2020nc:transfer=smpte2084", SCENE(10), 14.772927588,
         40.89046F, 14.772922, 40.890434},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct outcome outcome = score_plainly(clip_read(cases[c].clip, cases[c].format, 1),
                                               METRIC_SCORER_PARAMS(FEATURES(cases[c].feature)));
        const double norm = score_of(&outcome, 0, "butteraugli");
        const double maximum = score_of(&outcome, 0, "butteraugli_max");
        assert_true(fabs(norm - cases[c].norm) < 1e-9);
        assert_exactly(maximum, cases[c].maximum);
        assert_true(fabs(norm - cases[c].libjxl_norm) < 1e-4);
        assert_true(fabs(maximum - cases[c].libjxl_maximum) < 2e-4);
        outcome_free(&outcome);
    }
}

// The wanted changes are in per cent of the 3-norm and of the maximum, to the digits shown.
static void options_move_the_scores_as_in_libjxl(void **state)
{
    (void)state;
    static const struct {
        const char *feature;
        double norm, maximum, tolerance;
    } cases[] = {{"butteraugli=intensity_target=80", 0, 0, 1e-5},
                 {"butteraugli=intensity_target=203", 22, 18, 0.5},
                 {"butteraugli=hf_asymmetry=0.8", -2.2, -2.0, 0.05}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct outcome outcome = score_plainly(clip_read("scene8", SCENE(8), 1),
                                               METRIC_SCORER_PARAMS(FEATURES(cases[c].feature)));
        const double norm = score_of(&outcome, 0, "butteraugli") / 4.569461105;
        const double maximum = score_of(&outcome, 0, "butteraugli_max") / 12.917159;
        assert_true(fabs(100 * (norm - 1) - cases[c].norm) < cases[c].tolerance);
        assert_true(fabs(100 * (maximum - 1) - cases[c].maximum) < cases[c].tolerance);
        outcome_free(&outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_have_known_bits),
        cmocka_unit_test(blurs_have_known_taps),
        cmocka_unit_test(the_sums_of_a_frame_are_known),
        cmocka_unit_test(scores_are_known_and_close_to_libjxl),
        cmocka_unit_test(options_move_the_scores_as_in_libjxl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
