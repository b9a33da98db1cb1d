// The import path on devices that do what the specification allows and lavapipe never does.
#include "base/device.h"
#include "base/memory.h"
#include "tests/faults/job.h"
#include "tests/vulkan/producer.h"
#include "vulkan/device/buffer.h"

#include <stdlib.h>
#include <string.h>

// A lent device, with one picture in a buffer of its owner's.
static struct fixture {
    struct simulation *simulation;
    struct producer producer;
    struct clip clip;
    struct surface surface;
    struct metric_vulkan_source source;
    metric_device *device;
    metric_vulkan_intake *intake;
} lent;

static int set_up(void **state)
{
    (void)state;
    lent = (struct fixture){.simulation = simulation_open(), .source.size = sizeof lent.source};
    assert_non_null(lent.simulation);
    producer_open(&lent.producer);
    lent.clip = clip_generate(TINY, 1, NOISE, 0);
    lent.surface = surface_create(&lent.producer, TINY, false, IN_BUFFER, 0);
    const struct metric_vulkan_semaphore none = {0};
    surface_fill(&lent.producer, &lent.surface, lent.clip.encode[0], none, none);
    memcpy(lent.source.planes, lent.surface.planes, sizeof lent.source.planes);
    lent.simulation->tracks_work = true;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    metric_vulkan_intake_destroy(&lent.intake);
    metric_device_close(&lent.device);
    assert_int_equal(lent.simulation->misuses, 0);
    lent.simulation->fault = FAULT_NONE;
    surface_destroy(&lent.producer, &lent.surface);
    producer_close(&lent.producer);
    clip_free(&lent.clip);
    return 0;
}

static metric_status borrow(VkDeviceQueueCreateFlags queue_flags)
{
    struct metric_vulkan_params params = producer_params(&lent.producer);
    params.queue_flags = queue_flags;
    TRY(metric_vulkan_device_open(METRIC_DEVICE_PARAMS(.flags = METRIC_DEVICE_NO_CACHE), &params,
                                  &lent.device, &last_error));
    return metric_vulkan_intake_create(lent.device, METRIC_VULKAN_INTAKE_PARAMS(.format = TINY),
                                       &lent.intake, &last_error);
}

static void fail_at(enum fault fault, long point)
{
    lent.simulation->calls = 0;
    lent.simulation->point = point;
    lent.simulation->fault = fault;
}

// Scores a picture on the CPU, which fetches it, and expects it to be the fixture's picture.
static metric_status fetch_and_compare(metric_picture *picture)
{
    metric_device *cpu = open_cpu(0, 1);
    const struct metric_scorer_params params = {sizeof params, FEATURES("psnr")};
    struct outcome outcome = start_scoring(cpu, TINY, &params);
    const metric_status status =
        metric_scorer_send(outcome.scorer, lent.clip.encode[0], &picture, &last_error);
    if (status == METRIC_OK) {
        finish_scoring(&outcome);
        assert_exactly(score_of(&outcome, 0, "psnr_y"), 60);
    }
    outcome_free(&outcome);
    metric_device_close(&cpu);
    return status;
}

static metric_picture *take(void)
{
    metric_picture *picture = NULL;
    assert_ok(metric_vulkan_intake_take(lent.intake, &lent.source, &picture, &last_error));
    return picture;
}

static void a_fetch_that_did_not_run_is_noticed(void **state)
{
    (void)state;
    assert_ok(borrow(0));
    metric_picture *picture = take();
    assert_ok(fetch_and_compare(picture));
    fail_at(FAULT_SILENT_LOSS, 1);
    assert_fails(fetch_and_compare(picture), METRIC_ERR_DEVICE, "did not run");
    metric_picture_unref(&picture);
}

// The second of each pair of calls records into the command buffer of the first.
static void lost_submissions_are_awaited(void **state)
{
    (void)state;
    assert_ok(borrow(0));
    metric_picture *picture = take(), *none = NULL;
    // A take waits once before it submits.
    fail_at(FAULT_LOSS, 2);
    for (int i = 0; i < 2; i++)
        assert_fails(metric_vulkan_intake_take(lent.intake, &lent.source, &none, &last_error),
                     METRIC_ERR_DEVICE, i ? "lost" : "cannot submit");
    for (int i = 0; i < 2; i++)
        assert_fails(fetch_and_compare(picture), METRIC_ERR_DEVICE, "cannot submit");
    metric_picture_unref(&picture);
}

// An imported semaphore is destroyed at the same moment, but Debian 12's lavapipe imports none.
static void a_signalled_semaphore_is_free_once_the_intake_is_gone(void **state)
{
    (void)state;
    assert_ok(borrow(0));
    VkSemaphore read = producer_semaphore(&lent.producer, VK_SEMAPHORE_TYPE_TIMELINE, 0);
    lent.source.signal = (struct metric_vulkan_semaphore){read, 1};
    metric_picture *picture = take();
    metric_picture_unref(&picture);
    metric_vulkan_intake_destroy(&lent.intake);
    vkDestroySemaphore(lent.producer.device, read, NULL);
}

static void the_memory_model_needs_its_device_scope(void **state)
{
    (void)state;
    lent.producer.v12.vulkanMemoryModel = VK_TRUE;
    assert_fails(borrow(0), METRIC_ERR_NO_DEVICE, "lacks vulkanMemoryModelDeviceScope");
    assert_true(metric_vulkan_enable_features(&lent.producer.features));
    assert_ok(borrow(0));
}

static void queues_are_found_under_their_flags(void **state)
{
    (void)state;
    lent.simulation->queue_flags = VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT;
    assert_fails(borrow(0), METRIC_ERR_ARGUMENT, "queue_flags");
    assert_ok(borrow(VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT));
    metric_picture *picture = take();
    assert_ok(fetch_and_compare(picture));
    metric_picture_unref(&picture);
}

static void buffers_are_aligned_where_memory_is_not(void **state)
{
    (void)state;
    lent.simulation->is_misaligned = true;
    assert_ok(borrow(0));
    struct buffer buffer;
    assert_ok(metric_buffer_create(lent.device->gpu, 4096, ON_DEVICE, &buffer, &last_error));
    assert_int_equal(buffer.address % 16, 0);
    metric_buffer_destroy(lent.device->gpu, &buffer);
    metric_picture *picture = take();
    assert_ok(fetch_and_compare(picture));
    metric_picture_unref(&picture);
}

static void float64_beside_rounded_float32_needs_independent_rounding(void **state)
{
    (void)state;
    const struct metric_shape shape = {.threads = 32, .tile_x = 32, .tile_y = 1};
    struct metric_shader shader = {.shapes = &shape, .shape_count = 1, .rounds_to_even = true};
    const struct metric_pass pass = {.shader = &shader};
    for (int is_tied = 0; is_tied < 2; is_tied++) {
        lent.simulation->is_tied = is_tied;
        metric_device *device = open_vulkan(0);
        struct gpu_abilities abilities = device->gpu_abilities;
        close_vulkan(&device);
        abilities.float64 = true;
        shader.needs_float64 = false;
        assert_int_equal(metric_gpu_fitting_shape(&abilities, &pass, 0), 0);
        shader.needs_float64 = true;
        assert_int_equal(metric_gpu_fitting_shape(&abilities, &pass, 0), is_tied ? -1 : 0);
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    // The layer cannot follow work whose end was never reported.
    setenv("METRIC_TEST_NO_LAYER", "1", 1);
    const struct CMUnitTest tests[] = {
        CASE(a_fetch_that_did_not_run_is_noticed),
        CASE(lost_submissions_are_awaited),
        CASE(a_signalled_semaphore_is_free_once_the_intake_is_gone),
        CASE(the_memory_model_needs_its_device_scope),
        CASE(queues_are_found_under_their_flags),
        CASE(buffers_are_aligned_where_memory_is_not),
        CASE(float64_beside_rounded_float32_needs_independent_rounding),
    };
    if (!simulation_open()) {
        report_skip("the import path, since there is no lavapipe");
        return 0;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
