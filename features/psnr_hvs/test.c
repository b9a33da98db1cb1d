// PSNR-HVS against known values, and its faster forms against plain C.
#include "base/device.h"
#include "common/lanes.h"
#include "psnr_hvs/psnr_hvs.h"
#include "tests/twins.h"

#include "psnr_hvs/formula.h"

#define HVS METRIC_SCORER_PARAMS(FEATURES("psnr_hvs"))

static void transform_and_weights(void **state)
{
    (void)state;
    int32_t block[64] = {255, 0, 0, 0, 0, 0, 0, 0, 3, -7, 100, 41, -255, 18, -1, 66};
    const int32_t wanted[] = {90,  125, 118, 105,  91,  71,  49,  25,
                              -13, 18,  106, -147, -90, 116, 112, -115};
    transform(block, 0, 1);
    transform(block, 8, 1);
    assert_memory_equal(block, wanted, sizeof wanted);
    float table[128];
    metric_psnr_hvs_weights(0, table);
    assert_exactly(table[PSNR_HVS_MASKING + 1], 0.79191816F);
    assert_exactly(table[PSNR_HVS_MASKING + 63], 0.001796676F);
}

static void a_frame_has_libvmaf_s_sums(void **state)
{
    (void)state;
    struct outcome outcome = score_plainly(clip_read("scene8", SCENE(8), 1), HVS);
    assert_int_equal(outcome.sums[0], float_bits(5461918.5F));
    assert_int_equal(outcome.sums[1], float_bits(210820.4F));
    assert_int_equal(outcome.sums[2], float_bits(244288.5F));
    assert_nearly(score_of(&outcome, 0, "psnr_hvs_y"), 30.66606554913806);
    assert_nearly(score_of(&outcome, 0, "psnr_hvs_cb"), 38.68219316729101);
    assert_nearly(score_of(&outcome, 0, "psnr_hvs_cr"), 38.04228930511817);
    assert_nearly(score_of(&outcome, 0, "psnr_hvs"), 31.45395155492544);
    outcome_free(&outcome);
}

static void tile_luma(const metric_picture *to, const metric_picture *from)
{
    const struct metric_plane *large = metric_picture_planes(to),
                              *small = metric_picture_planes(from);
    for (int y = 0; y < 2160; y++) {
        for (int x = 0; x < 3840; x += 320)
            memcpy((uint8_t *)plane_row(large, y) + x, plane_row(small, y % 240), 320);
    }
}

// An accurate sum would be 0.004 dB off. The equal chroma planes have no error.
static void a_large_frame_loses_small_terms_as_in_libvmaf(void **state)
{
    const struct twins *twins = *state;
    struct clip scene = clip_read("scene8", SCENE(8), 1);
    struct clip clip =
        clip_generate((struct metric_format){3840, 2160, 8, METRIC_LAYOUT_420}, 1, IDENTICAL, 0);
    tile_luma(clip.reference[0], scene.reference[0]);
    tile_luma(clip.encode[0], scene.encode[0]);
    for (enum twin t = TWIN_PLAIN; t < TWIN_COUNT; t++) {
        if (!twins->devices[t])
            continue;
        struct outcome outcome = score_clip(twins->devices[t], &clip, HVS);
        assert_nearly(score_of(&outcome, 0, "psnr_hvs_y"), 30.476798809727125);
        assert_true(score_of(&outcome, 0, "psnr_hvs_cb") == INFINITY);
        assert_nearly(score_of(&outcome, 0, "psnr_hvs"), 30.476798809727125 - 10 * log10(0.8));
        outcome_free(&outcome);
    }
    clip_free(&clip);
    clip_free(&scene);
}

static void identical_frames_score_infinity(void **state)
{
    (void)state;
    struct outcome outcome = score_plainly(clip_generate(TINY, 1, IDENTICAL, 0), HVS);
    assert_true(score_of(&outcome, 0, "psnr_hvs") == INFINITY);
    outcome_free(&outcome);
}

static void unfit_formats_are_refused(void **state)
{
    (void)state;
    static const struct refusal cases[] = {
        {{64, 48, 8, METRIC_LAYOUT_400}, "psnr_hvs", "4:0:0"},
        {{64, 48, 13, METRIC_LAYOUT_420}, "psnr_hvs", "at most 12"},
        {{16, 15, 8, METRIC_LAYOUT_420}, "psnr_hvs", "at least 16x16"},
        {{15, 8, 8, METRIC_LAYOUT_422}, "psnr_hvs", "at least 16x8"},
        {{8, 7, 8, METRIC_LAYOUT_444}, "psnr_hvs", "at least 8x8"},
    };
    assert_refusals(METRIC_ERR_FORMAT, cases, COUNT_OF(cases));
}

// The list of terms alone fills the 16 KiB of shared memory that are Vulkan's least. Such a device
// must leave the feature to the CPU, and so has no shader to compare.
static void set_aside_a_device_without_room(struct twins *twins)
{
    metric_device **device = &twins->devices[TWIN_VULKAN];
    if (!(*device)->gpu || (*device)->gpu_abilities.shared_bytes > 16 << 10)
        return;
    metric_scorer *scorer;
    assert_ok(metric_scorer_create(*device,
                                   METRIC_SCORER_PARAMS(.format = TINY, FEATURES("psnr_hvs"),
                                                        .flags = METRIC_SCORER_ALL_SHADERS),
                                   &scorer, &last_error));
    assert_int_equal(metric_scorer_output(scorer, 0)->backend, METRIC_BACKEND_CPU);
    metric_scorer_destroy(&scorer);
    close_vulkan(device);
    report_skip("PSNR-HVS's shaders, for which the device has too little shared memory");
}

// The sum's exponent rises in the first groups, and stays in later ones.
static void several_groups_agree(void **state)
{
    const struct metric_format format = {227, 199, 8, METRIC_LAYOUT_420};
    set_aside_a_device_without_room(*state);
    twins_compare(*state, METRIC_SCORER_PARAMS(.encodes = 2, FEATURES("psnr_hvs")), format,
                  SIMILAR);
    twins_compare(*state, HVS, format, EXTREMES);
}

// The least sizes, rows that end with a block, and sizes round the edges of vectors and groups.
static void awkward_sizes_agree(void **state)
{
    static const struct metric_format formats[] = {
        {8, 8, 12, METRIC_LAYOUT_444},    {17, 16, 8, METRIC_LAYOUT_420},
        {16, 8, 10, METRIC_LAYOUT_422},   {64, 57, 8, METRIC_LAYOUT_444},
        {241, 73, 12, METRIC_LAYOUT_420}, {227, 99, 8, METRIC_LAYOUT_422},
    };
    const struct metric_scorer_params *ladder =
        METRIC_SCORER_PARAMS(.encodes = 2, FEATURES("psnr_hvs"));
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            twins_compare(*state, f % 2 ? ladder : HVS, formats[f], pattern);
    }
    twins_compare(*state, HVS, (struct metric_format){1301, 411, 8, METRIC_LAYOUT_420}, SIMILAR);
}

static void oversized_samples_are_clamped(void **state)
{
    const struct twins *twins = *state;
    const struct metric_format format = {23, 16, 12, METRIC_LAYOUT_444};
    struct clip clip = clip_generate(format, 1, NOISE, 0);
    set_sample(clip.encode[0], 0, 9, 3, 4095);
    struct outcome wanted = score_clip(twins->devices[TWIN_PLAIN], &clip, HVS);
    set_sample(clip.encode[0], 0, 9, 3, 0xf00f);
    for (enum twin t = TWIN_PLAIN; t < TWIN_COUNT; t++) {
        if (!twins->devices[t])
            continue;
        struct outcome got = score_clip(twins->devices[t], &clip, HVS);
        assert_same_outcome(&got, &wanted, metric_device_get_info(twins->devices[t])->driver);
        outcome_free(&got);
    }
    outcome_free(&wanted);
    clip_free(&clip);
    twins_survive_oversized_samples(*state, HVS,
                                    (struct metric_format){67, 35, 9, METRIC_LAYOUT_420});
}

int main(int argc, char **argv)
{
    struct twins twins = twins_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transform_and_weights),
        cmocka_unit_test_prestate(a_frame_has_libvmaf_s_sums, &twins),
        cmocka_unit_test_prestate(identical_frames_score_infinity, &twins),
        cmocka_unit_test_prestate(unfit_formats_are_refused, &twins),
        cmocka_unit_test_prestate(several_groups_agree, &twins),
    };
    const struct CMUnitTest slow[] = {
        cmocka_unit_test_prestate(a_large_frame_loses_small_terms_as_in_libvmaf, &twins),
        cmocka_unit_test_prestate(awkward_sizes_agree, &twins),
        cmocka_unit_test_prestate(oversized_samples_are_clamped, &twins),
    };
    const int failures = argc > 1 && !strcmp(argv[1], "--slow")
                             ? cmocka_run_group_tests(slow, NULL, NULL)
                             : cmocka_run_group_tests(tests, NULL, NULL);
    twins_close(&twins);
    return failures;
}
