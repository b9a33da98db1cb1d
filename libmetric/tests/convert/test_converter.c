// A converter among scorers and threads: what it refuses, and where its pictures end up.
#include "base/memory.h"
#include "os/thread.h"
#include "tests/conversions.h"

#define SMALL ((struct metric_format){40, 30, 8, METRIC_LAYOUT_420})

static void assert_refused(struct metric_converter_params params, metric_status status,
                           const char *words)
{
    metric_device *cpu = open_cpu(0, 1);
    metric_converter *converter;
    params.size = sizeof params;
    assert_fails(metric_converter_create(cpu, &params, &converter, &last_error), status, words);
    metric_device_close(&cpu);
}

static void what_cannot_be_converted_is_refused(void **state)
{
    (void)state;
    typedef struct metric_converter_params params;
    assert_refused((params){.from = {4000, 8, 8, 0}, .to = TINY}, METRIC_ERR_FORMAT, "too far");
    assert_refused((params){.from = {1, 8, 8, 0}, .to = {9000, 8, 8, 0}}, METRIC_ERR_FORMAT,
                   "too far");
    assert_refused((params){.from = SCENE(10), .to = TINY}, METRIC_ERR_FORMAT, "lowered");
    assert_refused((params){.from = {8, 8, 8, METRIC_LAYOUT_400}, .to = TINY}, METRIC_ERR_FORMAT,
                   "without chroma");
    assert_refused((params){.from = {8, 8, 8, METRIC_LAYOUT_422}, .to = TINY, .degrees = 90},
                   METRIC_ERR_FORMAT, "4:2:2");
    assert_refused((params){.from = SMALL, .to = TINY, .degrees = 45}, METRIC_ERR_ARGUMENT, "turn");
    assert_refused((params){.from = SMALL, .to = TINY, .degrees = 90, .crop_x = 0, 0, 40, 30},
                   METRIC_ERR_ARGUMENT, "leaves the picture of 30x40");
    assert_refused((params){.from = SMALL, .to = TINY, .crop_x = UINT32_MAX, 0, 2, 2},
                   METRIC_ERR_ARGUMENT, "crop");
}

// Converts a clip, and counts the pictures that are on the GPU.
static struct clip convert_clip(metric_device *device, const struct clip *clip,
                                struct metric_format format, uint32_t *on_gpu)
{
    struct clip converted = {.format = format, .frames = clip->frames};
    metric_converter *converter;
    assert_ok(metric_converter_create(device,
                                      METRIC_CONVERTER_PARAMS(.from = clip->format, .to = format),
                                      &converter, &last_error));
    *on_gpu = 0;
    for (uint32_t i = 0; i < 2 * clip->frames; i++) {
        metric_picture **to = &(i % 2 ? converted.encode : converted.reference)[i / 2];
        assert_ok(metric_converter_run(converter, (i % 2 ? clip->encode : clip->reference)[i / 2],
                                       to, &last_error));
        *on_gpu += metric_picture_is_on_gpu(*to);
    }
    metric_converter_destroy(&converter);
    return converted;
}

// Returns how many of the 24 pictures were on the GPU.
static uint32_t score_within(uint64_t memory_limit, uint32_t verify)
{
    const struct metric_scorer_params *params =
        METRIC_SCORER_PARAMS(FEATURES("psnr", "motion"), .verify = verify);
    metric_device *cpu = open_cpu(0, 1), *gpu = open_vulkan(memory_limit);
    struct clip clip = clip_generate(SMALL, CLIP_CAPACITY, SIMILAR, 1);
    uint32_t on_gpu;
    struct outcome wanted = score_plainly(convert_clip(cpu, &clip, SCENE(10), &on_gpu), params);
    struct outcome got = start_scoring(gpu, SCENE(10), params);
    struct clip converted = convert_clip(gpu, &clip, SCENE(10), &on_gpu);
    for (uint32_t f = 0; f < clip.frames; f++)
        assert_ok(metric_scorer_send(got.scorer, converted.reference[f], &converted.encode[f],
                                     &last_error));
    finish_scoring(&got);
    assert_same_outcome(&got, &wanted, "converted pictures");
    outcome_free(&got);
    outcome_free(&wanted);
    clip_free(&converted);
    clip_free(&clip);
    metric_device_close(&cpu);
    close_vulkan(&gpu);
    return on_gpu;
}

static void scorers_take_converted_pictures(void **state)
{
    (void)state;
    skip_without_vulkan();
    assert_int_equal(score_within(0, 0), 24);
    assert_int_equal(score_within(0, 1), 24);
}

static void past_the_memory_limit_the_cpu_converts(void **state)
{
    (void)state;
    skip_without_vulkan();
    // A picture takes 225 KiB, and the scorer needs room for at least three.
    assert_in_range(score_within(5 << 20, 0), 1, 19);
}

enum {
    THREADS = 3,
    RUNS = 40, // These are more than a converter keeps in flight.
    CELLS = METRIC_THUMBNAIL_COLUMNS * METRIC_THUMBNAIL_ROWS
};

struct worker {
    struct thread thread;
    metric_converter *converter;
    metric_picture *source, *results[RUNS];
    int16_t means[CELLS];
    uint32_t failures;
};

// Every third picture is dropped at once, so that its memory is reused while it is still written.
static void convert_many(void *context)
{
    struct worker *worker = context;
    for (int i = 0; i < RUNS; i++) {
        worker->failures += metric_converter_run(worker->converter, worker->source,
                                                 &worker->results[i], NULL) != METRIC_OK;
        if (i % 3 == 1)
            metric_picture_unref(&worker->results[i]);
    }
    worker->failures +=
        metric_picture_thumbnail(worker->results[RUNS - 1], worker->means, NULL) != METRIC_OK;
}

static void threads_share_a_converter(void **state)
{
    (void)state;
    metric_device *cpu = open_cpu(0, 1), *gpu = open_vulkan(0);
    const struct metric_converter_params *params =
        METRIC_CONVERTER_PARAMS(.from = SMALL, .to = TINY);
    struct clip clip = clip_generate(SMALL, THREADS, NOISE, 1);
    static struct worker workers[THREADS];
    metric_converter *converter;
    assert_ok(metric_converter_create(gpu, params, &converter, &last_error));
    for (int t = 0; t < THREADS; t++) {
        workers[t] = (struct worker){.converter = converter, .source = clip.encode[t]};
        assert_true(metric_thread_start(&workers[t].thread, convert_many, &workers[t]));
    }
    for (int t = 0; t < THREADS; t++)
        metric_thread_join(&workers[t].thread);
    metric_converter_destroy(&converter);
    for (struct worker *worker = workers; worker < workers + THREADS; worker++) {
        metric_picture *wanted = convert_once(cpu, *params, worker->source);
        int16_t means[CELLS];
        assert_int_equal(worker->failures, 0);
        assert_ok(metric_picture_thumbnail(wanted, means, &last_error));
        assert_memory_equal(worker->means, means, sizeof means);
        for (uint32_t i = 0; i < RUNS; i++) {
            if (i % 3 != 1)
                assert_same_samples(worker->results[i], wanted, i);
            metric_picture_unref(&worker->results[i]);
        }
        metric_picture_unref(&wanted);
    }
    clip_free(&clip);
    metric_device_close(&cpu);
    close_vulkan(&gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_converted_is_refused),
        cmocka_unit_test(scorers_take_converted_pictures),
        cmocka_unit_test(past_the_memory_limit_the_cpu_converts),
        cmocka_unit_test(threads_share_a_converter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
