// SSIMULACRA 2 against known values. cones/test.c has the tests that it shares with Butteraugli.
#include "common/lanes.h"
#include "ssimulacra2/layout.h"
#include "tests/harness.h"

#include "ssimulacra2/formula.h"

#define SSIMULACRA2 METRIC_SCORER_PARAMS(FEATURES("ssimulacra2"))
#define assert_within(got, wanted, tolerance)                                                      \
    require_same(got, wanted, tolerance, __FILE__, __LINE__)

static void roots_and_channels_have_known_bits(void **state)
{
    (void)state;
    assert_exactly(cube_root(2), 1.2599211F);
    assert_exactly(cube_root(0.0037930732552754493F), 0.15595421F);
    assert_exactly(reciprocal(3), 0.33333135F);
    const float channels[] = {0.35533646F, 0.21689741F, 0.46839565F};
    for (int c = 0; c < 3; c++)
        assert_exactly(channel_of(c, 0.045972284F, 0.049621195F, 0.02224666F), channels[c]);
}

// The errors are structure (0), added edges (1) and lost edges (2).
static const uint64_t *error_sums(const struct outcome *outcome, const char *plane, ptrdiff_t error)
{
    return sums_of(outcome, 0, "ssimulacra2 %s 0", plane) + error * SSIMULACRA2_ERROR_SUMS;
}

// The wanted sum of fourth powers is high * 2^60 + low.
static void assert_fourth_powers(const uint64_t *sums, uint64_t high, uint64_t low)
{
    const uint64_t mask = (1U << 30) - 1, middle = sums[2] + (sums[3] >> 30);
    assert_int_equal(sums[1] + (middle >> 30), high);
    assert_int_equal((middle & mask) << 30 | (sums[3] & mask), low);
}

static void every_norm_of_a_frame_is_known(void **state)
{
    (void)state;
    static const struct {
        const char *plane;
        int error;
        uint64_t first_norm_sum;
        double fourth_norm;
    } norms[] = {
        {"Y0", 0, 0, 0.222786732},         {"Y0", 2, 0, 0.0375549571},
        {"X1", 0, 0, 0.104431546},         {"Y1", 0, 0, 0.0673334786},
        {"Y1", 2, 0, 0.0273496188},        {"X2", 0, 0, 0.0538538761},
        {"X2", 1, 0, 0.00697006213},       {"Y2", 0, 777896237, 0.0273837202},
        {"X3", 0, 0, 0.0198791568},        {"X3", 1, 0, 0.00849039044},
        {"Y3", 0, 118888972, 0.016963864}, {"Y3", 1, 0, 0.0126403053},
        {"B3", 0, 0, 0.0185790182},        {"B3", 1, 0, 0.00604826082},
        {"X4", 1, 6501858, 0.00675983214}, {"Y4", 0, 0, 0.00973743539},
        {"Y4", 1, 0, 0.0059520504},        {"B4", 0, 11723601, 0},
        {"B4", 1, 6135476, 0.00617200465}, {"B4", 2, 8069258, 0.00890417156},
    };
    struct outcome outcome = score_plainly(clip_read("scene8", SCENE(8), 1), SSIMULACRA2);
    for (size_t n = 0; n < COUNT_OF(norms); n++) {
        const uint64_t *sums = error_sums(&outcome, norms[n].plane, norms[n].error);
        const int scale = norms[n].plane[1] - '0', samples = (320 >> scale) * (240 >> scale);
        const double total = ldexp(sums[1], -12) + ldexp(sums[2], -42) + ldexp(sums[3], -72);
        assert_int_equal(sums[0], norms[n].first_norm_sum);
        assert_within(pow(total / samples, 0.25), norms[n].fourth_norm, 1e-9);
    }
    assert_fourth_powers(error_sums(&outcome, "Y0", 0), 774958, 605706047475208588);
    assert_fourth_powers(error_sums(&outcome, "Y0", 2), 625, 847065534989935548);
    outcome_free(&outcome);
}

static void scores_are_known_and_close_to_the_reference(void **state)
{
    (void)state;
    const struct {
        const char *clip, *feature;
        struct metric_format format;
        double ours, reference;
    } cases[] = {
        {"scene8", "ssimulacra2", SCENE(8), 35.213719, 35.210233},
        {"tiny", "ssimulacra2", TINY, 16.230277, 16.219040},
        {"odd_444", "ssimulacra2", {251, 219, 8, METRIC_LAYOUT_444}, 37.677926, 37.677528},
        {"scene10", "ssimulacra2=matrix=bt2020nc:transfer=smpte2084", SCENE(10), -34.244055,
         -34.245640},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct outcome outcome = score_plainly(clip_read(cases[c].clip, cases[c].format, 1),
                                               METRIC_SCORER_PARAMS(FEATURES(cases[c].feature)));
        assert_within(score_of(&outcome, 0, "ssimulacra2"), cases[c].ours, 1e-6);
        assert_within(score_of(&outcome, 0, "ssimulacra2"), cases[c].reference, 0.025);
        outcome_free(&outcome);
    }
}

static void a_block_of_the_map_is_known(void **state)
{
    (void)state;
    struct outcome outcome =
        score_plainly(clip_read("scene8", SCENE(8), 1),
                      METRIC_SCORER_PARAMS(FEATURES("ssimulacra2"), MAPS("ssimulacra2")));
    assert_int_equal(sums_of(&outcome, 0, "map ssimulacra2 0")[METRIC_MAP_BLOCKS + 7 * 20 + 10],
                     float_bits(992138 / 65536.0F));
    outcome_free(&outcome);
}

static void keep_warning(void *context, const char *message)
{
    strncat(context, message, 200);
}

static void uncalibrated_scores_bring_a_warning(void **state)
{
    (void)state;
    static const struct {
        uint32_t side;
        const char *feature, *words;
    } cases[] = {{113, "ssimulacra2", NULL},
                 {112, "ssimulacra2", "not comparable"},
                 {113, "ssimulacra2=transfer=arib-std-b67", "not calibrated"}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        char warnings[1024] = "";
        const struct metric_format format = {120, cases[c].side, 8, METRIC_LAYOUT_420};
        struct outcome outcome =
            score_plainly(clip_generate(format, 1, SIMILAR, 0),
                          METRIC_SCORER_PARAMS(FEATURES(cases[c].feature), .warn = keep_warning,
                                               .warn_context = warnings));
        assert_true(cases[c].words ? strstr(warnings, cases[c].words) != NULL : !*warnings);
        outcome_free(&outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_and_channels_have_known_bits),
        cmocka_unit_test(every_norm_of_a_frame_is_known),
        cmocka_unit_test(scores_are_known_and_close_to_the_reference),
        cmocka_unit_test(a_block_of_the_map_is_known),
        cmocka_unit_test(uncalibrated_scores_bring_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
