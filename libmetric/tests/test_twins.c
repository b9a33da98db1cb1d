// Compares every faster form of every feature with plain C, on seeded and extreme pictures of
// awkward sizes. With --bench it then times each instruction set.
//
// usage: test-twins simd|vulkan [--bench | --every-shape]
#include "core/support.h"
#include "tests/harness.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static bool every_shape;

// Two whole gain limits; then a fractional one, with weights that only just fit.
static const struct metric_scorer_params trials[] = {
    {sizeof trials[0], .encodes = 2,
     FEATURES("vif", "vif=vif_enhn_gain_limit=1", "adm", "adm=adm_enhn_gain_limit=1:adm_csf_mode=2",
              "motion", "motion=motion_five_frame_window=true", "psnr")},
    {sizeof trials[0],
     FEATURES("vif=vif_enhn_gain_limit=1.2", "adm=adm_enhn_gain_limit=1.15:adm_csf_mode=1:adm_csf_"
                                             "scale=0.025:adm_csf_diag_scale=0.0064")},
};

// The least sizes, sizes round the edges of vectors and tiles, and every depth and layout.
static const struct metric_format formats[] = {
    {33, 33, 8, METRIC_LAYOUT_420},    {34, 47, 16, METRIC_LAYOUT_444},
    {65, 35, 10, METRIC_LAYOUT_422},   {127, 66, 8, METRIC_LAYOUT_400},
    {241, 73, 12, METRIC_LAYOUT_420},  {321, 97, 8, METRIC_LAYOUT_422},
    {38, 263, 9, METRIC_LAYOUT_420},   {650, 37, 16, METRIC_LAYOUT_400},
    {137, 130, 11, METRIC_LAYOUT_420}, {51, 41, 13, METRIC_LAYOUT_444},
    {60, 44, 14, METRIC_LAYOUT_400},   {46, 58, 15, METRIC_LAYOUT_420},
};

static void compare(metric_device *device, metric_device *plain,
                    const struct metric_scorer_params *params, struct metric_format format,
                    enum pattern pattern, uint32_t seed)
{
    char context[256];
    snprintf(context, sizeof context, "%.60s, %s, %ux%u, %u bits, pattern %d, seed %u, shape %u",
             metric_device_get_info(device)->driver, params->features[0], format.width,
             format.height, format.depth, pattern, seed, params->shape);
    struct clip clip = clip_generate(format, 3, pattern, seed);
    struct outcome wanted = score_clip(plain, &clip, params),
                   got = score_clip(device, &clip, params);
    assert_same_outcome(&got, &wanted, context);
    outcome_free(&wanted);
    outcome_free(&got);
    clip_free(&clip);
}

// CAMBI and SpEED need larger pictures.
static void compare_larger(metric_device *device, metric_device *plain, uint32_t shape)
{
    static const struct metric_format larger[] = {{217, 163, 8, METRIC_LAYOUT_444},
                                                  {523, 270, 10, METRIC_LAYOUT_420},
                                                  {163, 395, 16, METRIC_LAYOUT_444},
                                                  {335, 161, 13, METRIC_LAYOUT_422}};
    const struct metric_scorer_params *params =
        METRIC_SCORER_PARAMS(.shape = shape, .encodes = 2, .flags = METRIC_SCORER_ALL_SHADERS,
                             FEATURES("cambi=full_ref=true:topk=0.05",
                                      "cambi=max_log_contrast=5:window_size=127:eotf=pq:enc_"
                                      "bitdepth=10:cambi_vis_lum_threshold=0.3",
                                      "speed_chroma",
                                      "speed_chroma=speed_prescale=1.3:speed_prescale_method="
                                      "bilinear:speed_kernelscale=2",
                                      "speed_temporal=speed_use_ref_diff=true:speed_prescale=0.7:"
                                      "speed_prescale_method=bicubic"));
    static const enum pattern patterns[] = {RAMPS, SIMILAR, BANDS, FLAT};
    for (uint32_t i = 0; i < 2 * COUNT_OF(larger); i++)
        compare(device, plain, params, larger[i / 2], patterns[(i + i / 4) % COUNT_OF(patterns)],
                i);
    params = METRIC_SCORER_PARAMS(
            .shape = shape,
            FEATURES("cambi=cambi_high_res_speedup=1080:enc_width=1921:enc_height=1081"));
    compare(device, plain, params, (struct metric_format){1933, 1087, 8, METRIC_LAYOUT_400}, BANDS,
            0);
}

static void compare_widely(metric_device *device, uint32_t shape)
{
    metric_device *plain = open_cpu(UINT32_MAX, 0);
    uint32_t seed = 0;
    for (size_t t = 0; t < COUNT_OF(trials); t++) {
        struct metric_scorer_params params = trials[t];
        params.shape = shape;
        for (size_t f = 0; f < COUNT_OF(formats); f++) {
            for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
                compare(device, plain, &params, formats[f], pattern, seed++);
        }
        compare(device, plain, &params, (struct metric_format){1301, 411, 8, METRIC_LAYOUT_420},
                SIMILAR, seed++);
    }
    // Every tail of a vector, down to the sizes that only some features take.
    for (uint32_t width = 3; width <= 70; width++) {
        const struct metric_format format = {width, 3 + width % 19, width % 3 ? 8 : 16,
                                             METRIC_LAYOUT_420};
        const struct metric_format larger = {13 + width, 16 + width % 7, format.depth,
                                             METRIC_LAYOUT_400};
        compare(device, plain, METRIC_SCORER_PARAMS(.shape = shape, FEATURES("motion", "psnr")),
                format, EXTREMES, seed++);
        compare(device, plain,
                METRIC_SCORER_PARAMS(.shape = shape, FEATURES("vif", "vif=vif_enhn_gain_limit=1")),
                larger, SIMILAR, seed++);
    }
    compare_larger(device, plain, shape);
    metric_device_close(&plain);
}

// NULL if this processor lacks the instruction set.
static metric_device *open_isa(const char *name, uint32_t mask)
{
    metric_device *device = open_cpu(mask, 1);
    if (strcmp(metric_device_get_info(device)->driver, name) != 0)
        metric_device_close(&device);
    return device;
}

static const struct {
    const char *name;
    uint32_t mask;
} isas[] = {{"plain C", UINT32_MAX}, {"AVX2", METRIC_CPU_AVX512}, {"AVX-512", 0}};

static void compare_isa(size_t isa)
{
    metric_device *device = open_isa(isas[isa].name, isas[isa].mask);
    if (!device)
        skip();
    compare_widely(device, 0);
    metric_device_close(&device);
}

static void avx2_equals_plain_c(void **state)
{
    (void)state;
    compare_isa(1);
}

static void avx512_equals_plain_c(void **state)
{
    (void)state;
    compare_isa(2);
}

static void shaders_equal_plain_c(void **state)
{
    (void)state;
    metric_device *device = open_vulkan(0);
    for (uint32_t shape = every_shape; shape <= (every_shape ? 6U : 0U); shape++)
        compare_widely(device, shape);
    close_vulkan(&device);
}

// Their scores may differ, but nothing may fault or write astray.
static void score_oversized_samples(metric_device *device)
{
    struct clip clip =
        clip_generate((struct metric_format){97, 65, 9, METRIC_LAYOUT_420}, 3, NOISE, 0);
    uint64_t random = 1;
    for (uint32_t i = 0; i < 3 * 2 * 97 * 65; i++)
        set_sample(i % 2 ? clip.reference[i / 2 % 3] : clip.encode[i / 2 % 3], 0, i / 6 % 97,
                   i / 6 / 97, next_random(&random));
    struct outcome outcome = score_clip(device, &clip, &trials[0]);
    assert_int_equal(outcome.frames, 3);
    outcome_free(&outcome);
    clip_free(&clip);
}

static void kernels_survive_samples_beyond_the_depth(void **state)
{
    (void)state;
    for (size_t isa = 0; isa < COUNT_OF(isas); isa++) {
        metric_device *device = open_cpu(isas[isa].mask, 1);
        score_oversized_samples(device);
        metric_device_close(&device);
    }
}

static void shaders_survive_samples_beyond_the_depth(void **state)
{
    (void)state;
    metric_device *device = open_vulkan(0);
    score_oversized_samples(device);
    close_vulkan(&device);
}

static double best_milliseconds(metric_device *device, const struct clip *clip, const char *feature)
{
    double best = 1e9;
    for (int run = 0; run < 3; run++) {
        struct outcome outcome =
            start_scoring(device, clip->format, METRIC_SCORER_PARAMS(FEATURES(feature)));
        const clock_t start = clock();
        for (uint32_t f = 0; f < clip->frames; f++)
            assert_ok(metric_scorer_send(outcome.scorer, clip->reference[f], &clip->encode[f],
                                         &last_error));
        finish_scoring(&outcome);
        best = MIN(best, (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC / clip->frames);
        outcome_free(&outcome);
    }
    return best;
}

static void print_times(void)
{
    puts("ms for each 1920x1080 frame of a random texture, on one thread");
    for (uint32_t depth = 8; depth <= 10; depth += 2) {
        struct clip clip = clip_generate(
            (struct metric_format){1920, 1080, depth, METRIC_LAYOUT_420}, 6, SIMILAR, 0);
        for (uint32_t f = 0; metric_feature_name(f); f++) {
            printf("%-15s %2u bits", metric_feature_name(f), depth);
            for (size_t isa = 0; isa < COUNT_OF(isas); isa++) {
                metric_device *device = open_isa(isas[isa].name, isas[isa].mask);
                if (device)
                    printf("  %s %7.2f", isas[isa].name,
                           best_milliseconds(device, &clip, metric_feature_name(f)));
                metric_device_close(&device);
            }
            putchar('\n');
        }
        clip_free(&clip);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest simd[] = {cmocka_unit_test(avx2_equals_plain_c),
                                      cmocka_unit_test(avx512_equals_plain_c),
                                      cmocka_unit_test(kernels_survive_samples_beyond_the_depth)};
    const struct CMUnitTest vulkan[] = {cmocka_unit_test(shaders_equal_plain_c),
                                        cmocka_unit_test(shaders_survive_samples_beyond_the_depth)};
    const char *flag = argc > 2 ? argv[2] : "";
    every_shape = !strcmp(flag, "--every-shape");
    const int failures = argc > 1 && !strcmp(argv[1], "vulkan")
                             ? cmocka_run_group_tests(vulkan, NULL, NULL)
                             : cmocka_run_group_tests(simd, NULL, NULL);
    if (!failures && !strcmp(flag, "--bench"))
        print_times();
    return failures;
}
