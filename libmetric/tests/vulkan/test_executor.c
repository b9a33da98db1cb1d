// The planner's barriers as they are really recorded, the choice of a device, and the disk cache.
#include "scorer/scorer.h"
#include "scorer/supervisor.h"
#include "tests/harness.h"
#include "vulkan/executor/executor.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

// The validation layer cannot see accesses through addresses, so the commands are watched here:
// each event is a dispatched step, or NULL for a barrier between compute work.
static struct {
    const struct vulkan_executor *executor;
    struct gpu real;
    const struct plan_step *events[64];
    size_t count;
} watch;

static VKAPI_ATTR void VKAPI_CALL watch_bind(VkCommandBuffer commands, VkPipelineBindPoint point,
                                             VkPipeline pipeline)
{
    for (uint32_t p = 0; p < watch.executor->pass_count; p++) {
        if (watch.executor->passes[p].pipeline->handle == pipeline)
            watch.events[watch.count++] = watch.executor->passes[p].step;
    }
    watch.real.CmdBindPipeline(commands, point, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL watch_barrier(VkCommandBuffer commands,
                                                const VkDependencyInfo *info)
{
    const VkMemoryBarrier2 *barrier = info->pMemoryBarriers;
    if (barrier->srcStageMask & barrier->dstStageMask & VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT &&
        barrier->srcAccessMask & VK_ACCESS_2_MEMORY_WRITE_BIT &&
        barrier->dstAccessMask & VK_ACCESS_2_MEMORY_READ_BIT)
        watch.events[watch.count++] = NULL;
    watch.real.CmdPipelineBarrier2(commands, info);
}

static bool touches(const struct plan_step *step, metric_buffer buffer, bool only_writes)
{
    for (int b = 0; b < METRIC_MAX_BINDINGS; b++) {
        if (step->bindings[b].buffer == buffer && (step->bindings[b].writes || !only_writes))
            return true;
    }
    return false;
}

// Whether two steps race for a buffer, once the event at `removed` is taken out.
static bool has_hazard(size_t removed)
{
    for (size_t a = 0; a < watch.count; a++) {
        for (size_t b = a + 1;
             watch.events[a] && b < watch.count && (watch.events[b] || b == removed); b++) {
            for (metric_buffer buffer = 1;
                 watch.events[b] && buffer <= watch.executor->plan->buffer_count; buffer++) {
                if ((touches(watch.events[a], buffer, true) &&
                     touches(watch.events[b], buffer, false)) ||
                    (touches(watch.events[a], buffer, false) &&
                     touches(watch.events[b], buffer, true)))
                    return true;
            }
        }
    }
    return false;
}

static void every_barrier_between_passes_is_there_and_is_needed(void **state)
{
    (void)state;
    metric_device *device = open_vulkan(0);
    struct clip clip = clip_read("tiny", TINY, 2);
    struct outcome outcome =
        start_scoring(device, TINY, METRIC_SCORER_PARAMS(FEATURES("adm", "motion", "vif")));
    watch.executor = (const struct vulkan_executor *)metric_supervisor_gpu(outcome.scorer->gpu);
    watch.real.CmdBindPipeline = device->gpu->CmdBindPipeline;
    watch.real.CmdPipelineBarrier2 = device->gpu->CmdPipelineBarrier2;
    device->gpu->CmdBindPipeline = watch_bind;
    device->gpu->CmdPipelineBarrier2 = watch_barrier;
    for (uint32_t f = 0; f < clip.frames; f++)
        assert_ok(
            metric_scorer_send(outcome.scorer, clip.reference[f], &clip.encode[f], &last_error));
    finish_scoring(&outcome);

    // Nine passes in four barrier groups, after a barrier against the batch before.
    assert_int_equal(watch.count, 9 + 4);
    assert_null(watch.events[0]);
    assert_false(has_hazard(SIZE_MAX));
    for (size_t removed = 1; removed < watch.count; removed++)
        assert_true(watch.events[removed] || has_hazard(removed));
    outcome_free(&outcome);
    clip_free(&clip);
    close_vulkan(&device);
}

static void an_executor_grows_only_when_frames_stream_in(void **state)
{
    (void)state;
    const struct metric_scorer_params *params =
        METRIC_SCORER_PARAMS(FEATURES("motion=motion_five_frame_window=true"));
    metric_device *device = open_vulkan(0), *cpu = open_cpu(0, 1);
    struct clip clip = clip_generate(TINY, CLIP_CAPACITY, NOISE, 0);
    struct outcome got = start_scoring(device, TINY, params),
                   wanted = score_clip(cpu, &clip, params);
    const struct vulkan_executor *executor =
        (const struct vulkan_executor *)metric_supervisor_gpu(got.scorer->gpu);
    for (uint32_t f = 0; f < 2 * CLIP_CAPACITY; f++) {
        if (f <= CLIP_CAPACITY && f % 3 == 0) {
            assert_ok(metric_scorer_restart(got.scorer, 0, &last_error));
            assert_false(executor->has_grown);
        }
        assert_ok(metric_scorer_send(got.scorer, clip.reference[f % CLIP_CAPACITY],
                                     &clip.encode[f % CLIP_CAPACITY], &last_error));
    }
    assert_true(executor->has_grown);
    finish_scoring(&got);
    assert_same_outcome(&got, &wanted, "across the growth");
    outcome_free(&got);
    outcome_free(&wanted);
    clip_free(&clip);
    metric_device_close(&cpu);
    close_vulkan(&device);
}

static void variants_share_passes_and_unread_planes_stay_at_home(void **state)
{
    (void)state;
    metric_device *device = open_cpu(0, 1);
    struct outcome outcome = start_scoring(
        device, TINY,
        METRIC_SCORER_PARAMS(.encodes = 3, FEATURES("vif", "vif=vif_enhn_gain_limit=1",
                                                    "vif=vif_skip_scale0=true",
                                                    "vif=vif_enhn_gain_limit=2", "motion")));
    const struct plan *plan = &outcome.scorer->plan;
    assert_int_equal(plan->step_count, 4 + 4 + 1);
    assert_int_equal(metric_scorer_planes(outcome.scorer), METRIC_PLANE_Y);
    for (uint32_t s = 0; s < plan->step_count; s++)
        assert_int_equal(plan->steps[s].encodes, strcmp(plan->steps[s].name, "motion") ? 7 : 1);
    outcome_free(&outcome);
    metric_device_close(&device);
}

static void devices_are_chosen_by_name_uuid_or_rank(void **state)
{
    (void)state;
    static const struct adapter adapters[] = {
        {.info = {.name = "llvmpipe", .uuid = "40900000-0", .software = 1}},
        {.info = {.name = "Old Card", .uuid = "11111111-1", .missing = "shaderInt64"}},
        {.info = {.name = "Built-in", .uuid = "22222222-2"}},
        {.info = {.name = "Card 4090", .uuid = "aaaaaaaa-3"},
         .properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU},
        {.info = {.name = "Card 4090", .uuid = "bbbbbbbb-4"},
         .properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU},
    };
    static const struct {
        const char *name;
        uint32_t count, chosen;
    } found[] = {{NULL, 5, 3},   {NULL, 3, 2},   {NULL, 2, 0},
                 {"LLVM", 5, 0}, {"4090", 4, 3}, {"BBBBBBBB", 5, 4}};
    uint32_t chosen;
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        assert_ok(metric_adapters_choose(adapters, found[i].count, found[i].name, true, &chosen,
                                         &last_error));
        assert_int_equal(chosen, found[i].chosen);
    }
    assert_fails(metric_adapters_choose(adapters, 2, NULL, false, &chosen, &last_error),
                 METRIC_ERR_NO_DEVICE, "is usable");
    assert_fails(metric_adapters_choose(adapters, 5, "4090", true, &chosen, &last_error),
                 METRIC_ERR_NO_DEVICE, "bbbbbbbb-4");
    assert_fails(metric_adapters_choose(adapters, 5, "Radeon", true, &chosen, &last_error),
                 METRIC_ERR_NO_DEVICE, "llvmpipe");
    assert_fails(metric_adapters_choose(adapters, 5, "Old", true, &chosen, &last_error),
                 METRIC_ERR_NO_DEVICE, "lacks shaderInt64");
}

static bool is_cached(const struct cache *cache, uint64_t key)
{
    size_t size;
    char *data = metric_cache_load(cache, CACHE_SHAPE, key, &size);
    const bool found = data;
    assert_true(!data || (size == 5 && !memcmp(data, "hello", size)));
    free(data);
    return found;
}

static void the_cache_gives_back_only_what_was_stored(void **state)
{
    (void)state;
    char folder[] = "/tmp/cache-XXXXXX", pattern[64];
    assert_int_equal(setenv("XDG_CACHE_HOME", mkdtemp(folder), 1), 0);
    struct cache cache, other_driver;
    metric_cache_init(&cache, 1);
    metric_cache_init(&other_driver, 2);
    assert_false(is_cached(&cache, 7));
    assert_ok(metric_cache_store(&cache, CACHE_SHAPE, 7, "hello", 5, &last_error));
    assert_true(is_cached(&cache, 7));
    assert_false(is_cached(&cache, 8));
    assert_false(is_cached(&other_driver, 7));

    glob_t files;
    snprintf(pattern, sizeof pattern, "%s/*/*", folder);
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    FILE *entry = fopen(files.gl_pathv[0], "r+e");
    fputc('j', entry);
    fclose(entry);
    assert_false(is_cached(&cache, 7));
    assert_int_equal(truncate(files.gl_pathv[0], 3), 0);
    assert_false(is_cached(&cache, 7));
    assert_int_equal(unlink(files.gl_pathv[0]) || rmdir(cache.folder) || rmdir(folder), 0);
    globfree(&files);

    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    metric_cache_init(&cache, 1);
    assert_fails(metric_cache_store(&cache, CACHE_SHAPE, 7, "hello", 5, &last_error), METRIC_ERR_IO,
                 "cannot write");
}

// The file is sparse, and was last used at the second `used`, which is also in its name.
static void plant(const struct cache *cache, const char *prefix, const char *ending, int used,
                  off_t size, char *path)
{
    snprintf(path, PATH_MAX, "%s/%s%016d%s", cache->folder, prefix, used, ending);
    fclose(fopen(path, "we"));
    assert_int_equal(truncate(path, size) || utime(path, &(struct utimbuf){used, used}), 0);
}

static void a_full_cache_loses_its_least_recently_used_entries(void **state)
{
    (void)state;
    char folder[] = "/tmp/cache-XXXXXX", foreign[PATH_MAX];
    static char paths[9][PATH_MAX];
    assert_int_equal(setenv("XDG_CACHE_HOME", mkdtemp(folder), 1), 0);
    struct cache cache;
    metric_cache_init(&cache, 1);
    assert_ok(metric_cache_store(&cache, CACHE_SHAPE, 1, "hello", 5, &last_error));
    plant(&cache, "", ".mp4", 0, 300 << 20, foreign);
    for (int count = 8; count <= 9; count++) {
        for (int i = 0; i < count; i++)
            plant(&cache, i % 2 ? "" : ".metric-", i % 2 ? ".verdict" : "", i, 30 << 20, paths[i]);
        metric_cache_init(&cache, 1);
        assert_ok(metric_cache_store(&cache, CACHE_SHAPE, count, "hello", 5, &last_error));
        for (int i = 0; i < count; i++)
            assert_int_equal(!access(paths[i], F_OK), count == 8 || i >= 3);
    }
    assert_true(is_cached(&cache, 1) && is_cached(&cache, 9));
    assert_int_equal(unlink(foreign), 0);

    glob_t files;
    snprintf(foreign, sizeof foreign, "%s/*.*", cache.folder);
    assert_int_equal(glob(foreign, GLOB_PERIOD, NULL, &files), 0);
    for (size_t f = 0; f < files.gl_pathc; f++)
        unlink(files.gl_pathv[f]);
    globfree(&files);
    assert_int_equal(rmdir(cache.folder) || rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_barrier_between_passes_is_there_and_is_needed),
        cmocka_unit_test(an_executor_grows_only_when_frames_stream_in),
        cmocka_unit_test(variants_share_passes_and_unread_planes_stay_at_home),
        cmocka_unit_test(devices_are_chosen_by_name_uuid_or_rank),
        cmocka_unit_test(the_cache_gives_back_only_what_was_stored),
        cmocka_unit_test(a_full_cache_loses_its_least_recently_used_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
