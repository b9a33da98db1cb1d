// Times conversions of luma on one CPU thread and on the GPU, after checking that they agree.
// METRIC_TEST_DEVICE names the GPU.
#include "base/memory.h"
#include "os/clock.h"
#include "tests/conversions.h"

#include <stdio.h>
#include <stdlib.h>

// As in a run, a picture's thumbnail is read once this many later ones have been submitted.
enum {
    READ_AHEAD = 16
};

static double pictures_per_second(metric_device *device, struct metric_converter_params params,
                                  metric_picture *source)
{
    metric_converter *converter;
    metric_picture *results[READ_AHEAD] = {0};
    int16_t means[METRIC_THUMBNAIL_COLUMNS * METRIC_THUMBNAIL_ROWS];
    params.size = sizeof params;
    assert_ok(metric_converter_create(device, &params, &converter, &last_error));
    const double started = metric_clock_seconds();
    uint32_t count = 0;
    for (uint32_t i = 0; count < READ_AHEAD || metric_clock_seconds() < started + 0.5; i++) {
        metric_picture **result = &results[i % READ_AHEAD];
        if (*result) {
            assert_ok(metric_picture_thumbnail(*result, means, &last_error));
            metric_picture_unref(result);
            count++;
        }
        assert_ok(metric_converter_run(converter, source, result, &last_error));
    }
    const double seconds = metric_clock_seconds() - started;
    for (uint32_t i = 0; i < READ_AHEAD; i++)
        metric_picture_unref(&results[i]);
    metric_converter_destroy(&converter);
    return count / seconds;
}

static void time_conversion(metric_device *cpu, metric_device *gpu, struct metric_format from,
                            struct metric_format to)
{
    const struct metric_converter_params params = {.from = from, .to = to};
    struct clip clip = clip_generate(from, 1, NOISE, 1);
    metric_picture *pooled = convert_once(
        gpu, (struct metric_converter_params){0, from, from, .flags = METRIC_CONVERTER_ON_HOST},
        clip.encode[0]);
    metric_picture *resident =
        convert_once(gpu, (struct metric_converter_params){.from = from, .to = from}, pooled);
    metric_picture *wanted = convert_once(cpu, params, pooled);
    metric_picture *got = convert_once(gpu, params, resident);
    assert_true(metric_picture_is_on_gpu(got));
    assert_same_samples(got, wanted, 1);
    printf("%4ux%-4u %2u bits to %4ux%-4u %2u bits", from.width, from.height, from.depth, to.width,
           to.height, to.depth);
    printf(" %8.0f", pictures_per_second(cpu, params, pooled));
    printf(" %14.0f", pictures_per_second(gpu, params, pooled));
    printf(" %14.0f\n", pictures_per_second(gpu, params, resident));
    metric_picture *pictures[] = {pooled, resident, wanted, got};
    for (size_t i = 0; i < COUNT_OF(pictures); i++)
        metric_picture_unref(&pictures[i]);
    clip_free(&clip);
}

static void time_conversions(void **state)
{
    (void)state;
    // Each row has a height and a depth, then the new ones.
    static const uint32_t cases[][4] = {{1080, 8, 1080, 8},  {360, 8, 1080, 8},
                                        {720, 8, 1080, 8},   {2160, 8, 1080, 8},
                                        {2160, 8, 2160, 10}, {1080, 10, 2160, 10}};
    const char *name = getenv("METRIC_TEST_DEVICE");
    metric_device *cpu = open_cpu(0, 1), *gpu;
    assert_ok(metric_device_open(
        METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_VULKAN, .name = name), &gpu, &last_error));
    printf("Pictures/s with %s and %s\n%38s %8s %14s %14s\n", metric_device_get_info(cpu)->driver,
           metric_device_get_info(gpu)->name, "", "CPU", "GPU from host", "GPU from GPU");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const uint32_t *row = cases[i];
        time_conversion(cpu, gpu,
                        (struct metric_format){row[0] * 16 / 9, row[0], row[1], METRIC_LAYOUT_400},
                        (struct metric_format){row[2] * 16 / 9, row[2], row[3], METRIC_LAYOUT_400});
    }
    metric_device_close(&cpu);
    metric_device_close(&gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(time_conversions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
