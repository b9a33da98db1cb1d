// Times what an encoder does with the library, with VMAF on a synthetic 1080p clip: one pair with
// its context, a further scorer, and frames that are already on the device. Every score is checked
// against the CPU's.
#include "base/memory.h"
#include "tests/vulkan/producer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FRAMES = 8,
    MAX_RUNS = 1001,
    FURTHER_SCORERS = 11
};

struct bench {
    struct clip clip;
    metric_model *model;
    struct outcome wanted;
    bool is_quick; // for a software device
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_spread(const char *what, double *values, uint32_t count, const char *unit)
{
    qsort(values, count, sizeof *values, compare_doubles);
    printf("%-48s median %.3f %s (%.3f to %.3f, %u runs)\n", what, values[count / 2], unit,
           values[0], values[count - 1], count);
}

static metric_scorer *create_scorer(const struct bench *bench, metric_device *device)
{
    metric_scorer *scorer = NULL;
    assert_ok(metric_scorer_create(device,
                                   METRIC_SCORER_PARAMS(.format = bench->clip.format,
                                                        .models = &bench->model, .model_count = 1),
                                   &scorer, &last_error));
    return scorer;
}

// The first and last frames of the clip have other neighbours when it is repeated.
static uint32_t check_ready(const struct bench *bench, metric_scorer *scorer, bool wait)
{
    const struct metric_frame *frame;
    uint32_t checked = 0;
    while (metric_scorer_receive(scorer, wait, &frame, &last_error) == METRIC_OK) {
        const uint64_t index = frame->index % FRAMES;
        if (index < 2 || index == FRAMES - 1)
            continue;
        assert_memory_equal(frame->scores, &bench->wanted.scores[index * bench->wanted.outputs],
                            bench->wanted.outputs * sizeof(double));
        checked++;
    }
    return checked;
}

// Four references, of which the third is scored against the last picture. Returns milliseconds.
static double score_pair(const struct bench *bench, metric_scorer *scorer,
                         metric_picture *pictures[5])
{
    const double start = now();
    assert_ok(metric_scorer_restart(scorer, 1, &last_error));
    for (uint32_t i = 0; i < 4; i++)
        assert_ok(i == 2 ? metric_scorer_send(scorer, pictures[i], &pictures[4], &last_error)
                         : metric_scorer_send_context(scorer, pictures[i], NULL, &last_error));
    assert_int_equal(check_ready(bench, scorer, true), 1);
    return (now() - start) * 1e3;
}

static void time_one_pair(const struct bench *bench, metric_device *device)
{
    metric_scorer *scorer = create_scorer(bench, device);
    metric_picture_pool *pool;
    metric_picture *pictures[5];
    assert_ok(metric_picture_pool_create(device, &bench->clip.format, METRIC_PLANES_ALL, &pool,
                                         &last_error));
    for (uint32_t i = 0; i < COUNT_OF(pictures); i++) {
        assert_ok(metric_picture_pool_get(pool, &pictures[i], &last_error));
        pack_picture(i < 4 ? bench->clip.reference[1 + i] : bench->clip.encode[3],
                     metric_picture_planes(pictures[i]), false);
    }
    double times[MAX_RUNS];
    const uint32_t runs = bench->is_quick ? 1 : MAX_RUNS;
    for (uint32_t run = 0; run < runs; run++)
        times[run] = score_pair(bench, scorer, pictures);
    print_spread("one pair with three context frames", times, runs, "ms");
    // They all stay, so that none gains from what another has let go.
    metric_scorer *further[FURTHER_SCORERS];
    double first_times[FURTHER_SCORERS];
    const uint32_t count = MIN(runs, FURTHER_SCORERS);
    for (uint32_t i = 0; i < count; i++) {
        const double start = now();
        further[i] = create_scorer(bench, device);
        times[i] = (now() - start) * 1e3;
        first_times[i] = score_pair(bench, further[i], pictures);
    }
    print_spread("a further scorer", times, count, "ms");
    print_spread("its first pair", first_times, count, "ms");
    for (uint32_t i = 0; i < count; i++)
        metric_scorer_destroy(&further[i]);
    for (uint32_t i = 0; i < COUNT_OF(pictures); i++)
        metric_picture_unref(&pictures[i]);
    metric_picture_pool_destroy(&pool);
    metric_scorer_destroy(&scorer);
}

static double play(const struct bench *bench, metric_scorer *scorer, metric_vulkan_intake *intake,
                   const struct metric_vulkan_source *sources, uint32_t frames)
{
    const double start = now();
    uint32_t checked = 0;
    assert_ok(metric_scorer_restart(scorer, 0, &last_error));
    for (uint32_t f = 0; f < frames; f++) {
        metric_picture *pair[2];
        for (uint32_t side = 0; side < 2; side++)
            assert_ok(metric_vulkan_intake_take(intake, &sources[f % FRAMES * 2 + side],
                                                &pair[side], &last_error));
        assert_ok(metric_scorer_send(scorer, pair[0], &pair[1], &last_error));
        metric_picture_unref(&pair[0]);
        metric_picture_unref(&pair[1]);
        checked += check_ready(bench, scorer, false);
    }
    assert_ok(metric_scorer_flush(scorer, &last_error));
    checked += check_ready(bench, scorer, false);
    assert_int_equal(checked, frames / FRAMES * (FRAMES - 3));
    return frames / (now() - start);
}

// Each picture is taken in anew for every frame, with a semaphore to wait for.
static void time_on_device(const struct bench *bench, const struct producer *producer,
                           enum storage storage, bool has_second_queue, const char *what)
{
    struct metric_vulkan_params params = producer_params(producer);
    params.intake_queue = has_second_queue ? params.intake_queue : NULL;
    metric_device *device;
    assert_ok(metric_vulkan_device_open(NULL, &params, &device, &last_error));
    struct surface surfaces[2 * FRAMES];
    struct metric_vulkan_source sources[2 * FRAMES];
    VkSemaphore written = producer_semaphore(producer, VK_SEMAPHORE_TYPE_TIMELINE, 0);
    for (uint32_t i = 0; i < 2 * FRAMES; i++) {
        surfaces[i] = surface_create(producer, bench->clip.format, true, storage, 128);
        sources[i] = *METRIC_VULKAN_SOURCE(.wait = {written, i + 1});
        memcpy(sources[i].planes, surfaces[i].planes, sizeof sources[i].planes);
        surface_fill(producer, &surfaces[i],
                     (i % 2 ? bench->clip.encode : bench->clip.reference)[i / 2],
                     (struct metric_vulkan_semaphore){0}, sources[i].wait);
    }
    metric_scorer *scorer = create_scorer(bench, device);
    metric_vulkan_intake *intake;
    assert_ok(metric_vulkan_intake_create(
        device,
        METRIC_VULKAN_INTAKE_PARAMS(.format = bench->clip.format, .flags = METRIC_VULKAN_SEMIPLANAR,
                                    .planes = metric_scorer_planes(scorer)),
        &intake, &last_error));
    double rates[5];
    const uint32_t runs = bench->is_quick ? 1 : COUNT_OF(rates);
    for (uint32_t run = 0; run < runs; run++)
        rates[run] = play(bench, scorer, intake, sources, bench->is_quick ? FRAMES : 8000);
    print_spread(what, rates, runs, "frames/s");
    metric_scorer_destroy(&scorer);
    metric_vulkan_intake_destroy(&intake);
    metric_device_close(&device);
    for (uint32_t i = 0; i < 2 * FRAMES; i++)
        surface_destroy(producer, &surfaces[i]);
    vkDestroySemaphore(producer->device, written, NULL);
}

static void time_calls(void **state)
{
    (void)state;
    struct bench bench = {
        .clip = clip_generate((struct metric_format){1920, 1080, 8, METRIC_LAYOUT_420}, FRAMES,
                              SIMILAR, 0)};
    assert_ok(metric_model_load(NULL, &bench.model, &last_error));
    metric_device *cpu = open_cpu(0, 0), *device;
    bench.wanted = score_clip(cpu, &bench.clip,
                              METRIC_SCORER_PARAMS(.models = &bench.model, .model_count = 1));
    assert_ok(metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_VULKAN,
                                                      .name = getenv("METRIC_TEST_DEVICE")),
                                 &device, &last_error));
    const struct metric_device_info *info = metric_device_get_info(device);
    printf("%s, %s\n", info->name, info->driver);
    bench.is_quick = info->software;
    time_one_pair(&bench, device);
    metric_device_close(&device);

    struct producer producer;
    producer_open(&producer);
    time_on_device(&bench, &producer, IN_BUFFER, true, "NV12 buffers on the device");
    time_on_device(&bench, &producer, IN_IMAGES, true, "NV12 images on the device");
    time_on_device(&bench, &producer, IN_BUFFER, false, "NV12 buffers, with one queue");
    producer_close(&producer);
    outcome_free(&bench.wanted);
    metric_device_close(&cpu);
    metric_model_destroy(&bench.model);
    clip_free(&bench.clip);
}

int main(void)
{
    setenv("METRIC_TEST_NO_LAYER", "1", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(time_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
