// Pictures that are already on the GPU score as they do from host memory: from the caller's own
// device, and by file descriptor from another.
//
// With --need-fds, a device that cannot pass a semaphore by descriptor fails instead of skipping.
#include "base/memory.h"
#include "tests/vulkan/producer.h"

#include <string.h>
#include <unistd.h>

#define OPAQUE_FD VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT
#define SYNC_FD VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT

enum {
    FRAMES = 5
};

static struct producer producer;
static const struct metric_scorer_params all_planes = {sizeof all_planes, .batch = 2,
                                                       FEATURES("psnr", "motion")};

// One surface serves for every picture, so only the semaphores keep it from being overwritten
// before it is read, or read before it is written.
struct handover {
    struct surface surface;
    metric_vulkan_intake *intake;
    struct metric_vulkan_source source;
    VkSemaphore written, read; // the producer's handles
    bool by_sync_file;
    uint64_t count;
};

static metric_picture *hand_over(struct handover *self, const metric_picture *picture)
{
    assert_vulkan(vkQueueWaitIdle(producer.queue));
    if (!self->read)
        assert_ok(metric_vulkan_intake_wait(self->intake, &last_error));
    surface_fill(&producer, &self->surface, picture,
                 (struct metric_vulkan_semaphore){self->read, self->count},
                 (struct metric_vulkan_semaphore){self->written, self->count + 1});
    self->source.wait.value = self->source.signal.value = ++self->count;
    const int fd =
        self->by_sync_file ? producer_semaphore_fd(&producer, self->written, SYNC_FD) : -1;
    struct metric_vulkan_source source = self->source;
    source.wait_sync_fd = self->by_sync_file ? &fd : NULL;
    metric_picture *taken = NULL;
    assert_ok(metric_vulkan_intake_take(self->intake, &source, &taken, &last_error));
    assert_true(fd < 0 || !close(fd));
    return taken;
}

static struct handover handover_begin(metric_device *device, struct metric_format format,
                                      bool semiplanar, enum storage storage, uint32_t padding)
{
    struct handover self = {.surface =
                                surface_create(&producer, format, semiplanar, storage, padding),
                            .source.size = sizeof self.source};
    memcpy(self.source.planes, self.surface.planes, sizeof self.source.planes);
    assert_ok(metric_vulkan_intake_create(
        device, METRIC_VULKAN_INTAKE_PARAMS(.format = format, .flags = semiplanar), &self.intake,
        &last_error));
    return self;
}

static void handover_end(struct handover *self)
{
    metric_vulkan_intake_destroy(&self->intake);
    surface_destroy(&producer, &self->surface);
    vkDestroySemaphore(producer.device, self->written, NULL);
    vkDestroySemaphore(producer.device, self->read, NULL);
}

// The reference of frame 2 comes from host memory, so motion reads both kinds at once.
static void compare(metric_device *device, struct handover *handover,
                    const struct metric_scorer_params *params)
{
    struct clip clip = clip_generate(handover->surface.format, FRAMES, NOISE, 1);
    metric_device *cpu = open_cpu(0, 1);
    struct outcome wanted = score_clip(cpu, &clip, params);
    struct outcome got = start_scoring(device, clip.format, params);
    for (uint32_t f = 0; f < FRAMES; f++) {
        metric_picture *reference =
            f == 2 ? metric_picture_ref(clip.reference[f]) : hand_over(handover, clip.reference[f]);
        metric_picture *encode = hand_over(handover, clip.encode[f]);
        assert_ok(metric_scorer_send(got.scorer, reference, &encode, &last_error));
        metric_picture_unref(&reference);
        metric_picture_unref(&encode);
    }
    // Its pictures outlive it.
    handover_end(handover);
    finish_scoring(&got);
    assert_same_outcome(&got, &wanted, "on the device");
    outcome_free(&got);
    outcome_free(&wanted);
    metric_device_close(&cpu);
    clip_free(&clip);
}

static struct handover own_handover(metric_device *device, struct metric_format format,
                                    bool semiplanar, enum storage storage, uint32_t padding)
{
    struct handover self = handover_begin(device, format, semiplanar, storage, padding);
    self.source.wait.semaphore = self.written =
        producer_semaphore(&producer, VK_SEMAPHORE_TYPE_TIMELINE, 0);
    self.source.signal.semaphore = self.read =
        producer_semaphore(&producer, VK_SEMAPHORE_TYPE_TIMELINE, 0);
    return self;
}

static int locks, unlocks;

static void count_lock(void *context, VkQueue queue)
{
    assert_true(context == &producer && queue && locks++ == unlocks);
}

static void count_unlock(void *context, VkQueue queue)
{
    assert_true(context == &producer && queue && ++unlocks == locks);
}

static metric_device *borrow(void)
{
    struct metric_vulkan_params params = producer_params(&producer);
    params.lock_queue = count_lock;
    params.unlock_queue = count_unlock;
    params.queue_context = &producer;
    metric_device *device = NULL;
    assert_ok(metric_vulkan_device_open(METRIC_DEVICE_PARAMS(.flags = METRIC_DEVICE_NO_CACHE),
                                        &params, &device, &last_error));
    return device;
}

static void buffers_and_images_of_the_callers_device_score_alike(void **state)
{
    (void)state;
    static const struct metric_format formats[] = {{131, 67, 8, METRIC_LAYOUT_420},
                                                   {64, 48, 10, METRIC_LAYOUT_420},
                                                   {70, 33, 16, METRIC_LAYOUT_422},
                                                   {35, 41, 12, METRIC_LAYOUT_444},
                                                   {96, 20, 8, METRIC_LAYOUT_400}};
    metric_device *device = borrow();
    for (uint32_t i = 0; i < 6 * COUNT_OF(formats); i++) {
        static const uint32_t paddings[] = {0, 6, 16};
        const uint32_t kind = i / 2 % 3;
        struct handover handover = own_handover(device, formats[i / 6], i % 2,
                                                kind == 2 ? IN_IMAGES : IN_BUFFER, paddings[kind]);
        compare(device, &handover, &all_planes);
    }
    metric_device_close(&device);
    assert_true(locks > 0);
}

static void pictures_are_fetched_for_the_cpu_and_for_other_devices(void **state)
{
    (void)state;
    metric_device *device = borrow(), *others[] = {open_cpu(0, 2), open_vulkan(0)};
    struct metric_scorer_params verified = all_planes;
    verified.verify = 2;
    struct handover handover = own_handover(device, TINY, true, IN_BUFFER, 2);
    compare(device, &handover, &verified);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        handover = own_handover(device, TINY, false, IN_IMAGES, 0);
        compare(others[i], &handover, &all_planes);
        close_vulkan(&others[i]);
    }
    metric_device_close(&device);
}

static struct handover foreign_handover(metric_device *device)
{
    const struct metric_format format = {322, 180, 10, METRIC_LAYOUT_420};
    struct handover self = handover_begin(device, format, true, IN_EXPORTED_BUFFER, 60);
    const int fd = surface_fd(&producer, &self.surface);
    VkBuffer buffer;
    assert_ok(metric_vulkan_import_buffer(self.intake, fd, self.surface.size,
                                          1U << self.surface.memory_type, &buffer, &last_error));
    assert_int_equal(close(fd), 0);
    self.source.planes[0].buffer = self.source.planes[1].buffer = buffer;
    return self;
}

static VkSemaphore import(const struct handover *handover, VkSemaphore theirs)
{
    const int fd = producer_semaphore_fd(&producer, theirs, OPAQUE_FD);
    VkSemaphore ours;
    assert_ok(metric_vulkan_import_semaphore(handover->intake, fd, VK_SEMAPHORE_TYPE_TIMELINE,
                                             &ours, &last_error));
    assert_int_equal(close(fd), 0);
    return ours;
}

static int kinds_of_semaphore_passed;

static void a_second_device_hands_over_with_exported_timelines(void **state)
{
    (void)state;
    VkSemaphore written = producer_semaphore(&producer, VK_SEMAPHORE_TYPE_TIMELINE, OPAQUE_FD);
    if (!written)
        skip();
    metric_device *device = open_vulkan(0);
    struct handover handover = foreign_handover(device);
    handover.written = written;
    handover.read = producer_semaphore(&producer, VK_SEMAPHORE_TYPE_TIMELINE, OPAQUE_FD);
    handover.source.wait.semaphore = import(&handover, handover.written);
    handover.source.signal.semaphore = import(&handover, handover.read);
    compare(device, &handover, &all_planes);
    close_vulkan(&device);
    kinds_of_semaphore_passed++;
}

static void a_second_device_hands_over_with_sync_files(void **state)
{
    (void)state;
    VkSemaphore written = producer_semaphore(&producer, VK_SEMAPHORE_TYPE_BINARY, SYNC_FD);
    if (!written)
        skip();
    metric_device *device = open_vulkan(0);
    struct handover handover = foreign_handover(device);
    handover.written = written;
    handover.by_sync_file = true;
    compare(device, &handover, &all_planes);
    close_vulkan(&device);
    kinds_of_semaphore_passed++;
}

static void bad_devices_are_refused(void **state)
{
    (void)state;
    metric_device *device = NULL;
    struct metric_vulkan_params params = producer_params(&producer);
    assert_fails(
        metric_vulkan_device_open(METRIC_DEVICE_PARAMS(.name = "x"), &params, &device, &last_error),
        METRIC_ERR_ARGUMENT, "cannot be chosen");
    params.upload_queue = &(struct metric_vulkan_queue){0, 99};
    assert_fails(metric_vulkan_device_open(NULL, &params, &device, &last_error),
                 METRIC_ERR_ARGUMENT, "no queue 99");
    VkPhysicalDeviceFeatures2 bare = {.features.shaderInt64 = VK_TRUE};
    assert_false(metric_vulkan_enable_features(&bare));
    params.features = &bare;
    assert_fails(metric_vulkan_device_open(NULL, &params, &device, &last_error),
                 METRIC_ERR_NO_DEVICE, "lacks storageBuffer16BitAccess");
    device = open_cpu(0, 1);
    metric_vulkan_intake *intake;
    assert_fails(metric_vulkan_intake_create(device, METRIC_VULKAN_INTAKE_PARAMS(.format = TINY),
                                             &intake, &last_error),
                 METRIC_ERR_NO_DEVICE, "not the CPU");
    metric_device_close(&device);
}

static void only_our_own_device_is_shared(void **state)
{
    (void)state;
    const struct metric_vulkan_shared *shared;
    metric_device *device = borrow();
    assert_fails(metric_vulkan_device_share(device, &shared, &last_error), METRIC_ERR_NO_DEVICE,
                 "that libmetric created");
    metric_device_close(&device);
    device = open_vulkan(0);
    assert_ok(metric_vulkan_device_share(device, &shared, &last_error));
    assert_int_equal(shared->decode_queue_count, 0);
    assert_true(shared->memory > 0);
    // What is shared must be enough to open a second metric_device on it.
    metric_device *second = NULL;
    assert_ok(metric_vulkan_device_open(
        NULL,
        METRIC_VULKAN_PARAMS(.instance = shared->instance, .device = shared->device,
                             .physical_device = shared->physical_device,
                             .get_instance_proc_addr = shared->get_instance_proc_addr,
                             .features = shared->features,
                             .compute_queue =
                                 &(struct metric_vulkan_queue){shared->compute_family, 0}),
        &second, &last_error));
    metric_device_close(&second);
    close_vulkan(&device);
}

static void assert_refused(const struct handover *handover, struct metric_vulkan_plane chroma,
                           const char *words)
{
    struct metric_vulkan_source source = handover->source;
    source.planes[1] = chroma;
    metric_picture *picture;
    assert_fails(metric_vulkan_intake_take(handover->intake, &source, &picture, &last_error),
                 METRIC_ERR_ARGUMENT, words);
}

static void bad_sources_are_refused(void **state)
{
    (void)state;
    if (!producer.has_memory_fd)
        skip();
    metric_device *device = open_vulkan(0);
    struct handover handover = foreign_handover(device);
    VkBuffer buffer = handover.source.planes[0].buffer;
    assert_refused(&handover, (struct metric_vulkan_plane){0}, "plane 1 needs either");
    assert_refused(&handover, (struct metric_vulkan_plane){buffer, .stride = 642}, "shorter");
    assert_refused(&handover, (struct metric_vulkan_plane){buffer, .stride = 645}, "odd");
    assert_refused(&handover, (struct metric_vulkan_plane){buffer, .stride = 64400}, "beyond");
    assert_refused(&handover, (struct metric_vulkan_plane){buffer, -2ULL, .stride = 644}, "beyond");
    assert_fails(metric_vulkan_import_buffer(handover.intake, -1, 4096, 0, &buffer, &last_error),
                 METRIC_ERR_ARGUMENT, "descriptor -1");
    handover_end(&handover);
    close_vulkan(&device);
}

static void a_semaphore_was_passed_by_descriptor(void **state)
{
    if (!*state)
        skip();
    assert_true(kinds_of_semaphore_passed > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_and_images_of_the_callers_device_score_alike),
        cmocka_unit_test(pictures_are_fetched_for_the_cpu_and_for_other_devices),
        cmocka_unit_test(a_second_device_hands_over_with_exported_timelines),
        cmocka_unit_test(a_second_device_hands_over_with_sync_files),
        cmocka_unit_test(bad_devices_are_refused),
        cmocka_unit_test(only_our_own_device_is_shared),
        cmocka_unit_test(bad_sources_are_refused),
        cmocka_unit_test_prestate(a_semaphore_was_passed_by_descriptor,
                                  argc > 1 && !strcmp(argv[1], "--need-fds") ? argv : NULL),
    };
    producer_open(&producer);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    producer_close(&producer);
    return failures;
}
