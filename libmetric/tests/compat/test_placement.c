// Where a context runs. These tests look inside it, and tell it how long it has waited.
#include "compat/libvmaf/context.h"
#include "support.h"

#include <stdlib.h>

// METRIC_TEST_DEVICE names the Vulkan device, as in libmetric's own tests.
static VmafContext *open_on(const char *backend, VmafConfiguration config)
{
    const char *device = getenv("METRIC_TEST_DEVICE");
    char choice[256];
    snprintf(choice, sizeof choice, "%s:%s", backend, device ? device : "llvmpipe");
    setenv("METRIC_BACKEND", choice, 1);
    VmafContext *vmaf;
    assert_done(vmaf_init(&vmaf, config));
    assert_done(vmaf_use_feature(vmaf, "psnr", OPTIONS("enable_apsnr", "true")));
    assert_done(vmaf_use_feature(
        vmaf, "motion",
        OPTIONS("motion_five_frame_window", "true", "motion_moving_average", "true")));
    return vmaf;
}

static bool is_on_gpu(const VmafContext *vmaf)
{
    return metric_device_get_info(vmaf->stream.stage.device)->backend == METRIC_BACKEND_VULKAN;
}

// Ends the clip, and the context.
static char *finish(VmafContext *vmaf)
{
    assert_done(flush(vmaf));
    char *report = report_of(vmaf, VMAF_OUTPUT_FORMAT_XML);
    assert_done(vmaf_close(vmaf));
    return report;
}

static void a_move_at_any_frame_changes_no_score(void **state)
{
    (void)state;
    for (unsigned subsample = 1; subsample <= 2; subsample++) {
        const VmafConfiguration config = {.n_threads = 2, .n_subsample = subsample};
        VmafContext *vmaf = open_on("vulkan", config);
        read_frames(vmaf, 0, 6);
        assert_true(is_on_gpu(vmaf));
        char *wanted = finish(vmaf);
        for (unsigned move = 1; move < 6; move++) {
            vmaf = open_on("auto", config);
            metric_vmaf_placement_count_wait(&vmaf->stream.placement, -1000);
            read_frames(vmaf, 0, move);
            assert_false(is_on_gpu(vmaf));
            metric_vmaf_placement_count_wait(&vmaf->stream.placement, 2000);
            read_frames(vmaf, move, 6);
            assert_true(is_on_gpu(vmaf));
            char *got = finish(vmaf);
            assert_string_equal(got, wanted);
            free(got);
        }
        free(wanted);
    }
}

static void large_pictures_start_on_a_gpu_that_is_open(void **state)
{
    (void)state;
    VmafContext *earlier = open_on("auto", (VmafConfiguration){0});
    metric_vmaf_placement_count_wait(&earlier->stream.placement, 1000);
    assert_done(vmaf_close(earlier));
    VmafContext *vmaf = open_on("auto", (VmafConfiguration){0});
    struct placement *placement = &vmaf->stream.placement;
    assert_ptr_equal(metric_vmaf_placement_choose(placement, &(struct metric_format){64, 64, 8, 0}),
                     placement->cpu);
    assert_ptr_not_equal(
        metric_vmaf_placement_choose(placement, &(struct metric_format){1920, 1080, 8, 0}),
        placement->cpu);
    assert_done(vmaf_close(vmaf));
}

static void the_environment_outranks_the_mask(void **state)
{
    (void)state;
    for (int demanded = 0; demanded < 2; demanded++) {
        VmafContext *vmaf =
            open_on(demanded ? "vulkan" : "auto", (VmafConfiguration){.gpumask = 0xdead00000000});
        metric_vmaf_placement_count_wait(&vmaf->stream.placement, 1000);
        read_frames(vmaf, 0, 3);
        assert_int_equal(is_on_gpu(vmaf), demanded);
        free(finish(vmaf));
    }
}

static void only_a_demand_can_fail(void **state)
{
    (void)state;
    VmafContext *vmaf;
    setenv("METRIC_BACKEND", "cuda", 1);
    assert_refused(vmaf_init(&vmaf, (VmafConfiguration){0}));
    setenv("METRIC_BACKEND", "vulkan:no such device", 1);
    assert_refused(vmaf_init(&vmaf, (VmafConfiguration){0}));
    static const char *const choices[] = {"auto:no such device", "cpu"};
    for (int i = 0; i < 2; i++) {
        setenv("METRIC_BACKEND", choices[i], 1);
        vmaf = open_context(0);
        assert_done(vmaf_use_feature(vmaf, "psnr", NULL));
        metric_vmaf_placement_count_wait(&vmaf->stream.placement, 1000);
        read_frames(vmaf, 0, 2);
        assert_false(is_on_gpu(vmaf));
        free(finish(vmaf));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_move_at_any_frame_changes_no_score),
        cmocka_unit_test(large_pictures_start_on_a_gpu_that_is_open),
        cmocka_unit_test(the_environment_outranks_the_mask),
        cmocka_unit_test(only_a_demand_can_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
