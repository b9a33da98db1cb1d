// CAMBI against known values.
#include "cambi/cambi.h"
#include "tests/harness.h"

static struct outcome score(const struct clip *clip, const struct metric_scorer_params *params)
{
    metric_device *device = open_cpu(UINT32_MAX, 0);
    struct outcome outcome = score_clip(device, clip, params);
    metric_device_close(&device);
    return outcome;
}

static void visibility_limits(void **state)
{
    (void)state;
    static const uint32_t brightest[] = {178, 305, 432, 559, 686, 813, 1023};
    uint32_t table[CAMBI_TABLE_WORDS];
    metric_cambi_fill_table(table, CAMBI_BT1886, 0.019);
    assert_memory_equal(&table[CAMBI_BRIGHTEST + 1], brightest, sizeof brightest);
    metric_cambi_fill_table(table, CAMBI_PQ, 0.019);
    assert_int_equal(table[CAMBI_BRIGHTEST + 1], 233);
    assert_int_equal(table[CAMBI_BRIGHTEST + 2], 1023);
    assert_nearly(metric_cambi_luminance(CAMBI_BT1886, 500), 58.092417103705536);
    assert_nearly(metric_cambi_luminance(CAMBI_PQ, 500), 90.15785844505707);
    assert_int_equal(metric_cambi_dark_limit(CAMBI_BT1886, 0), 0);
    assert_int_equal(metric_cambi_dark_limit(CAMBI_BT1886, 0.01), 65);
    assert_int_equal(metric_cambi_dark_limit(CAMBI_BT1886, 0.06), 78);
    assert_int_equal(metric_cambi_dark_limit(CAMBI_PQ, 0.06), 108);
}

static void reciprocals_and_positions_have_libvmaf_s_roundings(void **state)
{
    (void)state;
    uint32_t table[CAMBI_TABLE_WORDS], positions[854];
    metric_cambi_fill_table(table, CAMBI_BT1886, 0.019);
    metric_cambi_fill_positions(positions, COUNT_OF(positions), 1920);
    uint64_t bits = 0, misrounded = 0, indices = 0;
    for (int count = 1; count <= 4225; count++) {
        bits += table[CAMBI_RECIPROCALS + count];
        misrounded += table[CAMBI_RECIPROCALS + count] != float_bits(1 / (float)count);
    }
    for (size_t i = 0; i < COUNT_OF(positions); i++)
        indices += positions[i];
    assert_int_equal(table[CAMBI_RECIPROCALS + 82], 0x3c47ce0d);
    assert_int_equal(bits, 4123354009987);
    assert_int_equal(misrounded, 42);
    assert_int_equal(indices, 819413);
}

static void sums_of_a_banded_scene(void **state)
{
    (void)state;
    static const uint64_t banded[] = {14568, 7228, 2064, 520, 140};
    static const uint64_t totals[] = {6322418401736, 3095387724734, 1199227106936, 250278808420,
                                      33025150472};
    struct clip clip = clip_read("scene8", SCENE(8), 1);
    struct outcome outcome =
        score(&clip, METRIC_SCORER_PARAMS(FEATURES("cambi", "cambi=cambi_vis_lum_threshold=100")));
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const uint64_t *sums = sums_of(&outcome, 0, "cambi scale %d, bin 0", s);
        uint64_t count = 0;
        for (int bin = 0; bin < CAMBI_BINS; bin++)
            count += sums[bin];
        assert_int_equal(count, banded[s]);
        assert_int_equal(sums[CAMBI_TOTAL], totals[s]);
    }
    assert_exactly(score_of(&outcome, 0, "cambi"), 8.3801018348103078);
    assert_exactly(score_of(&outcome, 0, "cambi_vlt_100"), 0);
    outcome_free(&outcome);
    clip_free(&clip);
}

// Only part of the values is pooled here, and their sum has more bits than a double.
static void the_largest_values_are_added_exactly(void **state)
{
    (void)state;
    struct clip clip =
        clip_generate((struct metric_format){3840, 2160, 8, METRIC_LAYOUT_400}, 1, FLAT, 0);
    for (uint32_t y = 0; y < 2160; y++) {
        for (uint32_t x = 0; x < 3840; x++) {
            const uint32_t speckle = 40 + ((x / 3) * (x / 3) + (y / 3) * (y / 3)) % 97 / 95;
            set_sample(clip.encode[0], 0, x, y,
                       y < 800    ? 24 + (x + 2 * y) / 80
                       : y < 1100 ? speckle
                                  : 200);
        }
    }
    struct outcome outcome = score(&clip, METRIC_SCORER_PARAMS(FEATURES("cambi")));
    assert_exactly(score_of(&outcome, 0, "cambi"), 11.875033178315958);
    outcome_free(&outcome);
    clip_free(&clip);
}

static void each_encode_is_measured_as_it_was_coded(void **state)
{
    (void)state;
    const struct metric_format coded[] = {{256, 180, 8, 0}, {0}, {256, 180, 8, 0}};
    struct clip clip = clip_read("scene10", SCENE(10), 1);
    struct outcome named =
        score(&clip, METRIC_SCORER_PARAMS(
                         FEATURES("cambi", "cambi=enc_width=256:enc_height=180:enc_bitdepth=8")));
    const double own = named.scores[0],
                 smaller = score_of(&named, 0, "cambi_encbd_8_ench_180_encw_256");
    assert_true(own != smaller);
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        metric_device *device = on_gpu ? open_vulkan(0) : open_cpu(0, 0);
        struct outcome ladder =
            score_clip(device, &clip,
                       METRIC_SCORER_PARAMS(.encodes = 3, .coded_formats = coded,
                                            FEATURES("cambi=full_ref=true", "psnr")));
        for (size_t e = 0; e < 3; e++) {
            assert_exactly(ladder.scores[e * ladder.outputs], e == 1 ? own : smaller);
            assert_exactly(ladder.scores[e * ladder.outputs + 3], ladder.scores[3]);
        }
        assert_exactly(ladder.scores[2 * ladder.outputs + 1], ladder.scores[1]);
        outcome_free(&ladder);
        close_vulkan(&device);
    }
    outcome_free(&named);
    clip_free(&clip);
}

static void refusals_name_their_cause(void **state)
{
    (void)state;
    static const struct refusal cases[] = {
        {{215, 215, 8, 0}, "cambi", "at least 216"},
        {{640, 480, 8, 0}, "cambi=enc_width=200:enc_height=150", "at least 216"},
        {{4096, 2160, 8, 0}, "cambi", "window_size"},
        {{640, 480, 8, 0}, "cambi=src_width=700:src_height=400", "wider"},
    };
    assert_refusals(METRIC_ERR_FORMAT, cases, COUNT_OF(cases));
    metric_device *device = open_cpu(0, 1);
    metric_scorer *scorer = NULL;
    assert_fails(metric_scorer_create(device,
                                      METRIC_SCORER_PARAMS(.format = SCENE(8),
                                                           FEATURES("cambi=full_ref=true",
                                                                    "cambi=full_ref=true:eotf=pq")),
                                      &scorer, &last_error),
                 METRIC_ERR_OPTION, "cambi_source");
    metric_device_close(&device);
}

static void a_sample_beyond_the_depth_fails_even_if_resampling_skips_it(void **state)
{
    (void)state;
    struct clip clip =
        clip_generate((struct metric_format){700, 450, 10, METRIC_LAYOUT_400}, 1, RAMPS, 0);
    set_sample(clip.encode[0], 0, 0, 0, 1024);
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        metric_device *device = on_gpu ? open_vulkan(0) : open_cpu(0, 0);
        struct outcome outcome =
            start_scoring(device, clip.format,
                          METRIC_SCORER_PARAMS(FEATURES("cambi=enc_width=220:enc_height=150")));
        assert_ok(metric_scorer_send(outcome.scorer, clip.reference[0], clip.encode, &last_error));
        assert_fails(metric_scorer_flush(outcome.scorer, &last_error), METRIC_ERR_FORMAT,
                     "bit depth");
        outcome_free(&outcome);
        close_vulkan(&device);
    }
    clip_free(&clip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visibility_limits),
        cmocka_unit_test(reciprocals_and_positions_have_libvmaf_s_roundings),
        cmocka_unit_test(sums_of_a_banded_scene),
        cmocka_unit_test(the_largest_values_are_added_exactly),
        cmocka_unit_test(each_encode_is_measured_as_it_was_coded),
        cmocka_unit_test(refusals_name_their_cause),
        cmocka_unit_test(a_sample_beyond_the_depth_fails_even_if_resampling_skips_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
