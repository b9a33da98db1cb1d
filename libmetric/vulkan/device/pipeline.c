#include "vulkan/device/pipeline.h"

#include <stdlib.h>
#include <string.h>

enum {
    CONSTANT_COUNT = METRIC_ID_PASS + METRIC_MAX_PASS_CONSTANTS,
    MAX_STATISTICS = 64
};

uint64_t metric_pass_key(const struct metric_pass *pass)
{
    const struct metric_shader *shader = pass->shader;
    const uint64_t hash = metric_hash_bytes(HASH_SEED, shader->words, shader->word_count * 4);
    return metric_hash_bytes(hash, pass->constants, sizeof pass->constants);
}

static VkResult compile(struct gpu *gpu, const struct metric_shader *shader,
                        const uint32_t constants[CONSTANT_COUNT], bool statistics,
                        VkPipelineCache cache, VkPipeline *pipeline)
{
    const VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shader->word_count * 4,
        .pCode = shader->words,
    };
    VkShaderModule module;
    VkResult result = gpu->CreateShaderModule(gpu->device, &code, NULL, &module);
    if (result != VK_SUCCESS)
        return result;
    VkSpecializationMapEntry entries[CONSTANT_COUNT];
    for (uint32_t id = 0; id < CONSTANT_COUNT; id++)
        entries[id] = (VkSpecializationMapEntry){id, id * 4, 4};
    const VkSpecializationInfo values = {CONSTANT_COUNT, entries, CONSTANT_COUNT * sizeof(uint32_t),
                                         constants};
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .flags = constants[METRIC_ID_SHUFFLE]
                               ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT
                               : 0,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &values},
        .layout = gpu->layout,
    };
    result = gpu->CreateComputePipelines(gpu->device, cache, 1, &info, NULL, pipeline);
    gpu->DestroyShaderModule(gpu->device, module, NULL);
    return result;
}

static void store_if_changed(struct gpu *gpu, VkPipelineCache cache, uint64_t key, size_t old_size)
{
    size_t size;
    if (gpu->GetPipelineCacheData(gpu->device, cache, &size, NULL) != VK_SUCCESS ||
        size == old_size)
        return;
    void *data = malloc(size);
    if (data && gpu->GetPipelineCacheData(gpu->device, cache, &size, data) == VK_SUCCESS)
        metric_cache_store(&gpu->cache, CACHE_PIPELINE, key, data, size, NULL);
    free(data);
}

static VkResult compile_cached(struct gpu *gpu, const struct metric_shader *shader,
                               const uint32_t constants[CONSTANT_COUNT], bool statistics,
                               struct pipeline *pipeline)
{
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    void *stored =
        metric_cache_load(&gpu->cache, CACHE_PIPELINE, pipeline->key, &info.initialDataSize);
    info.pInitialData = stored;
    VkPipelineCache cache;
    if (gpu->CreatePipelineCache(gpu->device, &info, NULL, &cache) != VK_SUCCESS)
        cache = VK_NULL_HANDLE;
    free(stored);
    const VkResult result = compile(gpu, shader, constants, statistics, cache, &pipeline->handle);
    if (cache && result == VK_SUCCESS)
        store_if_changed(gpu, cache, pipeline->key, info.initialDataSize);
    gpu->DestroyPipelineCache(gpu->device, cache, NULL);
    return result;
}

static void read_statistics(const struct gpu *gpu, struct pipeline *pipeline)
{
    VkPipelineExecutableStatisticKHR figures[MAX_STATISTICS];
    uint32_t count = COUNT_OF(figures);
    for (uint32_t i = 0; i < count; i++)
        figures[i] = (VkPipelineExecutableStatisticKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    const VkPipelineExecutableInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline->handle};
    if (gpu->GetPipelineExecutableStatisticsKHR(gpu->device, &info, &count, figures) < 0)
        return;
    // Each driver has its own names. NVIDIA's are tested first here, then Mesa's.
    for (uint32_t i = 0; i < count; i++) {
        const char *name = figures[i].name;
        const int32_t value = (int32_t)figures[i].value.u64;
        if (!strcmp(name, "Register Count") || !strcmp(name, "VGPRs"))
            pipeline->registers = value;
        if (!strcmp(name, "Local Memory Size") || !strcmp(name, "Scratch size") ||
            !strcmp(name, "Scratch Memory Size"))
            pipeline->spilled_bytes = value;
    }
}

static const struct pipeline *find(struct gpu *gpu, uint64_t key)
{
    metric_mutex_lock(&gpu->lock);
    const struct pipeline *pipeline = gpu->pipelines;
    while (pipeline && pipeline->key != key)
        pipeline = pipeline->next;
    metric_mutex_unlock(&gpu->lock);
    return pipeline;
}

metric_status metric_pipeline_get(struct gpu *gpu, const struct metric_pass *pass, uint32_t shape,
                                  bool statistics, const struct pipeline **pipeline,
                                  metric_error *error)
{
    const struct metric_shape *sizes = &pass->shader->shapes[shape];
    uint32_t constants[CONSTANT_COUNT] = {
        [METRIC_ID_THREADS] = sizes->threads,
        [METRIC_ID_TILE_X] = sizes->tile_x,
        [METRIC_ID_TILE_Y] = sizes->tile_y,
        [METRIC_ID_SHAPE_EXTRA] = sizes->extra,
        // Summing by subgroup shuffles needs full subgroups. Vulkan guarantees them only if the
        // workgroup's size is a multiple of the largest subgroup size.
        [METRIC_ID_SHUFFLE] = sizes->threads % gpu->adapter.max_subgroup_size == 0,
    };
    memcpy(&constants[METRIC_ID_PASS], pass->constants, sizeof pass->constants);
    statistics &= gpu->has_statistics;
    const uint64_t key =
        metric_hash_bytes(metric_pass_key(pass) + statistics, constants, sizeof constants);
    *pipeline = find(gpu, key);
    if (*pipeline)
        return METRIC_OK;

    struct pipeline *created = malloc(sizeof *created);
    if (!created)
        return FAIL_MEMORY(error);
    *created = (struct pipeline){.key = key, .shape = *sizes, .registers = -1, .spilled_bytes = -1};
    const VkResult result = compile_cached(gpu, pass->shader, constants, statistics, created);
    if (result != VK_SUCCESS) {
        free(created);
        return metric_vulkan_check(result, "compile a shader", error);
    }
    if (statistics)
        read_statistics(gpu, created);
    metric_mutex_lock(&gpu->lock);
    created->next = gpu->pipelines;
    gpu->pipelines = created;
    metric_mutex_unlock(&gpu->lock);
    *pipeline = created;
    return METRIC_OK;
}

void metric_pipelines_destroy(struct gpu *gpu)
{
    while (gpu->pipelines) {
        struct pipeline *pipeline = gpu->pipelines;
        gpu->pipelines = pipeline->next;
        if (!gpu->hung)
            gpu->DestroyPipeline(gpu->device, pipeline->handle, NULL);
        free(pipeline);
    }
}

void metric_pipeline_dispatch(const struct gpu *gpu, VkCommandBuffer commands,
                              const struct pipeline *pipeline, const struct metric_pass *pass,
                              VkDeviceAddress slots, uint32_t slot_count)
{
    const struct metric_shape *shape = &pipeline->shape;
    uint8_t constants[PUSH_CONSTANT_BYTES] = {0};
    memcpy(constants, &slots, sizeof slots);
    memcpy(constants + sizeof slots, pass->args, pass->args_size);
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    gpu->CmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                          constants);
    gpu->CmdDispatch(commands, (pass->width + shape->tile_x - 1) / shape->tile_x,
                     (pass->height + shape->tile_y - 1) / shape->tile_y, slot_count);
}
