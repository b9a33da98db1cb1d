// Counts objects, lets calls run out of memory, and spoils shaders.
#include "tests/driver/hooks.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#define UNLESS_OUT(call) (runs_out() ? VK_ERROR_OUT_OF_HOST_MEMORY : real.call)

VkResult count_creation(VkResult result, void *handle)
{
    if (result == VK_SUCCESS)
        simulation.objects++;
    else
        memset(handle, 0xa5, sizeof(void *));
    return result;
}

#define CREATE(name)                                                                               \
    VkResult sim_Create##name(VkDevice device, const Vk##name##CreateInfo *info,                   \
                              const VkAllocationCallbacks *callbacks, Vk##name *made)              \
    {                                                                                              \
        return count_creation(UNLESS_OUT(Create##name(device, info, callbacks, made)), made);      \
    }
#define DESTROY(name)                                                                              \
    void sim_Destroy##name(VkDevice device, Vk##name handle,                                       \
                           const VkAllocationCallbacks *callbacks)                                 \
    {                                                                                              \
        note_release(handle);                                                                      \
        simulation.objects -= !!handle;                                                            \
        real.Destroy##name(device, handle, callbacks);                                             \
    }
#define OBJECT(name) CREATE(name) DESTROY(name)

OBJECT(Buffer)
OBJECT(CommandPool)
OBJECT(Fence)
OBJECT(PipelineCache)
OBJECT(PipelineLayout)
OBJECT(QueryPool)
CREATE(Semaphore)
DESTROY(ShaderModule)
DESTROY(Pipeline)

void sim_DestroySemaphore(VkDevice device, VkSemaphore semaphore,
                          const VkAllocationCallbacks *callbacks)
{
    // Lavapipe needs this wait, which the library makes only on a device that says it is software.
    if (simulation.is_gpu || simulation.is_integrated)
        wait_for_queue(device);
    note_release(semaphore);
    simulation.objects -= !!semaphore;
    real.DestroySemaphore(device, semaphore, callbacks);
}

VkResult sim_CreateInstance(const VkInstanceCreateInfo *info,
                            const VkAllocationCallbacks *callbacks, VkInstance *instance)
{
    // The loader trusts a driver to leave the handle alone.
    const VkResult result = UNLESS_OUT(CreateInstance(info, callbacks, instance));
    simulation.objects += result == VK_SUCCESS;
    return result;
}

void sim_DestroyInstance(VkInstance instance, const VkAllocationCallbacks *callbacks)
{
    simulation.objects -= !!instance;
    real.DestroyInstance(instance, callbacks);
}

void sim_DestroyDevice(VkDevice device, const VkAllocationCallbacks *callbacks)
{
    simulation.objects -= !!device;
    real.DestroyDevice(device, callbacks);
}

VkResult sim_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                const VkAllocationCallbacks *callbacks, VkShaderModule *module)
{
    enum {
        HEADER_WORDS = 5
    };
    VkShaderModuleCreateInfo spoilt = *info;
    uint32_t *words = memcpy(malloc(info->codeSize), info->pCode, info->codeSize);
    spoilt.pCode = words;
    for (size_t at = HEADER_WORDS; simulation.miscompiles && at < info->codeSize / 4;
         at += words[at] >> SpvWordCountShift) {
        if ((words[at] & SpvOpCodeMask) == SpvOpAtomicIAdd)
            words[at] += SpvOpAtomicUMax - SpvOpAtomicIAdd;
    }
    const VkResult result = UNLESS_OUT(CreateShaderModule(device, &spoilt, callbacks, module));
    free(words);
    return count_creation(result, module);
}

VkResult sim_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                    const VkComputePipelineCreateInfo *infos,
                                    const VkAllocationCallbacks *callbacks, VkPipeline *pipeline)
{
    *pipeline = VK_NULL_HANDLE;
    const VkResult result =
        UNLESS_OUT(CreateComputePipelines(device, cache, count, infos, callbacks, pipeline));
    simulation.objects += result == VK_SUCCESS;
    return result;
}

static _Thread_local long dispatches;

void sim_CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    clock_add_dispatch(z);
    if (++dispatches > simulation.most_dispatches)
        simulation.most_dispatches = dispatches;
    const bool cut =
        simulation.first_cut && y > 20 && ++simulation.tall_dispatches >= simulation.first_cut;
    if (dispatches != simulation.skipped_dispatch)
        real.CmdDispatch(commands, x, y - cut, z);
}

VkResult sim_EnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
                                      VkPhysicalDevice *devices)
{
    return UNLESS_OUT(EnumeratePhysicalDevices(instance, count, devices));
}

VkResult sim_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                    VkCommandBuffer *commands)
{
    *commands = VK_NULL_HANDLE;
    return UNLESS_OUT(AllocateCommandBuffers(device, info, commands));
}

VkResult sim_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    dispatches = 0;
    clock_begin_commands();
    note_release(commands);
    return UNLESS_OUT(BeginCommandBuffer(commands, info));
}

VkResult sim_EndCommandBuffer(VkCommandBuffer commands)
{
    const VkResult result = real.EndCommandBuffer(commands);
    return runs_out() ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

void sim_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    VkDeviceQueueInfo2 theirs = *info;
    theirs.flags = 0;
    *queue = VK_NULL_HANDLE;
    if (info->flags == simulation.queue_flags)
        real.GetDeviceQueue2(device, &theirs, queue);
}

VkResult sim_GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t *size, void *data)
{
    return UNLESS_OUT(GetPipelineCacheData(device, cache, size, data));
}

VkResult sim_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                 size_t size, void *data, VkDeviceSize stride,
                                 VkQueryResultFlags flags)
{
    const VkResult result =
        UNLESS_OUT(GetQueryPoolResults(device, pool, first, count, size, data, stride, flags));
    if (simulation.is_gpu || simulation.is_integrated)
        clock_read(pool, first, count, data);
    return result;
}
