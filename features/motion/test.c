// Motion against known values.
#include "tests/harness.h"

#define FIVE_FRAMES "motion=motion_five_frame_window=true"

static struct outcome score(const char *name, struct metric_format format, uint32_t frames,
                            const char *second)
{
    return score_plainly(clip_read(name, format, frames),
                         METRIC_SCORER_PARAMS(FEATURES("motion", second)));
}

// `sums` are those of frames 1 and 2, then of frame 2 at a lag of 2.
static void check(const char *name, struct metric_format format, const uint64_t sums[3],
                  double first, double second)
{
    struct outcome outcome = score(name, format, 3, FIVE_FRAMES);
    assert_int_equal(*sums_of(&outcome, 1, "motion distance at lag 1"), sums[0]);
    assert_int_equal(*sums_of(&outcome, 2, "motion distance at lag 1"), sums[1]);
    assert_int_equal(*sums_of(&outcome, 2, "motion distance at lag 2"), sums[2]);
    assert_exactly(score_of(&outcome, 0, "integer_motion2"), 0);
    assert_exactly(score_of(&outcome, 0, "integer_motion3"), first);
    assert_exactly(score_of(&outcome, 1, "integer_motion2"), first);
    assert_exactly(score_of(&outcome, 2, "integer_motion2"), second);
    outcome_free(&outcome);
}

static void distances_at_8_and_10_bits(void **state)
{
    (void)state;
    check("tiny", TINY, (uint64_t[]){7250223, 10126537, 14831656}, 9.219135284423828,
          12.87655766805013);
    check("scene10", SCENE(10), (uint64_t[]){163751120, 221445174, 299133299}, 8.328812662760416,
          11.26328399658203);
}

static void five_frames_with_blend_and_average(void **state)
{
    (void)state;
    static const double wanted[][2] = {{0, 6.289846130371093},
                                       {0, 6.289846130371093},
                                       {12.470058034261069, 5.890431770324707},
                                       {8.832489420572916, 4.945382118225098},
                                       {12.470058034261069, 4.945382118225098},
                                       {8.832489420572916, 4.945382118225098},
                                       {10.321929728190105, 4.623162872314452}};
    struct outcome outcome = score(
        "scene8", SCENE(8), 7,
        FIVE_FRAMES ":motion_moving_average=true:motion_blend_factor=0.3:motion_blend_offset=2.5");
    for (uint32_t f = 0; f < 7; f++) {
        assert_exactly(score_of(&outcome, f, "integer_motion2_mbf_0.3_mbo_2.5_mffw_mma"),
                       wanted[f][0]);
        assert_exactly(score_of(&outcome, f, "integer_motion3_mbf_0.3_mbo_2.5_mffw_mma"),
                       wanted[f][1]);
    }
    outcome_free(&outcome);
}

static void a_clip_no_longer_than_the_lag_has_no_motion(void **state)
{
    (void)state;
    struct outcome outcome = score("tiny", TINY, 2, FIVE_FRAMES);
    assert_exactly(score_of(&outcome, 0, "integer_motion3_mffw"), 0);
    assert_exactly(score_of(&outcome, 1, "integer_motion3_mffw"), 0);
    outcome_free(&outcome);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_at_8_and_10_bits),
        cmocka_unit_test(five_frames_with_blend_and_average),
        cmocka_unit_test(a_clip_no_longer_than_the_lag_has_no_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
