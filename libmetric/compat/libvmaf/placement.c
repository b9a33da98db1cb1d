#include "compat/libvmaf/placement.h"

#include "base/backend_choice.h"
#include "base/memory.h"
#include "os/process.h"
#include "os/thread.h"
#include "scorer/cost.h"

#include <stdlib.h>
#include <string.h>

// All contexts share a GPU, and it is never closed, since a context can be as short as one picture.
struct shared_gpu {
    struct shared_gpu *next;
    metric_device *device;
    // This process tried to open it, or none if 0. A child process has none of the GPU's threads.
    int64_t opener;
    double waited; // Contexts that it would have helped have waited this many seconds for the CPU.
    bool demanded;
    char name[]; // An empty name stands for any GPU.
};

static metric_mutex gpus_lock = METRIC_MUTEX_INITIALIZER;
static struct shared_gpu *gpus;

static struct shared_gpu *find_gpu(const char *name, bool demanded)
{
    metric_mutex_lock(&gpus_lock);
    struct shared_gpu *gpu = gpus;
    while (gpu && (gpu->demanded != demanded || strcmp(gpu->name, name) != 0))
        gpu = gpu->next;
    const size_t size = strlen(name) + 1;
    if (!gpu && (gpu = calloc(1, sizeof *gpu + size), gpu)) {
        memcpy(gpu->name, name, size);
        gpu->demanded = demanded;
        gpu->next = gpus;
        gpus = gpu;
    }
    metric_mutex_unlock(&gpus_lock);
    return gpu;
}

static void open_gpu(struct shared_gpu *gpu)
{
    metric_error error;
    const struct metric_device_params *params =
        METRIC_DEVICE_PARAMS(.backend = gpu->demanded ? METRIC_BACKEND_VULKAN : METRIC_BACKEND_AUTO,
                             .name = gpu->name[0] ? gpu->name : NULL,
                             .warn = metric_vmaf_log_warning);
    gpu->opener = metric_process_id();
    if (metric_device_open(params, &gpu->device, &error)) {
        if (gpu->demanded || gpu->name[0])
            metric_vmaf_log_warning(NULL, error.message);
    } else if (metric_device_get_info(gpu->device)->backend != METRIC_BACKEND_VULKAN) {
        metric_device_close(&gpu->device);
    }
}

// Returns NULL if the GPU is not worth opening yet, or cannot be used.
static metric_device *gpu_device(struct shared_gpu *gpu)
{
    metric_mutex_lock(&gpus_lock);
    if (gpu->demanded ? !gpu->device : !gpu->opener && gpu->waited >= GPU_OPEN_SECONDS)
        open_gpu(gpu);
    metric_device *device = gpu->device && gpu->opener == metric_process_id() ? gpu->device : NULL;
    metric_mutex_unlock(&gpus_lock);
    return device;
}

int metric_vmaf_placement_init(struct placement *placement, const VmafConfiguration *config)
{
    struct backend_choice choice;
    metric_error error;
    if (!backend_choice_read(&choice, &error))
        return REFUSE("%s", error.message);
    const bool demanded = choice.backend == METRIC_BACKEND_VULKAN;
    if (demanded || (choice.backend == METRIC_BACKEND_AUTO && !config->gpumask)) {
        placement->gpu = find_gpu(choice.device ? choice.device : "", demanded);
        if (!placement->gpu)
            return -ENOMEM;
    }
    if (demanded)
        return gpu_device(placement->gpu) ? 0 : REFUSE("METRIC_BACKEND=vulkan fails");
    const struct metric_device_params *params =
        METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = MAX(config->n_threads, 1),
                             .cpu_mask = (uint32_t)config->cpumask);
    CHECK(code_of(metric_device_open(params, &placement->cpu, &error), &error));
    placement->cpu_rate = metric_cost_cpu_rate(placement->cpu);
    return 0;
}

void metric_vmaf_placement_free(struct placement *placement)
{
    metric_device_close(&placement->cpu);
}

metric_device *metric_vmaf_placement_choose(struct placement *placement,
                                            const struct metric_format *format)
{
    const bool demanded = !placement->cpu;
    const double picture_seconds =
        demanded ? 0 : (double)format->width * format->height / placement->cpu_rate;
    const bool worth_it = MAX(placement->waited, picture_seconds) >= GPU_SCORER_SECONDS;
    metric_device *gpu =
        placement->gpu && (demanded || worth_it) ? gpu_device(placement->gpu) : NULL;
    return gpu ? gpu : placement->cpu;
}

void metric_vmaf_placement_count_wait(struct placement *placement, double seconds)
{
    placement->waited += seconds;
    const double saving = MIN(seconds, placement->waited - GPU_SCORER_SECONDS);
    if (!placement->gpu || saving <= 0)
        return;
    metric_mutex_lock(&gpus_lock);
    placement->gpu->waited += saving;
    metric_mutex_unlock(&gpus_lock);
}

int metric_vmaf_placement_demand(struct placement *placement, const char *uuid,
                                 metric_device **device)
{
    // METRIC_BACKEND may have opened it already, under another name.
    *device = placement->cpu ? NULL : gpu_device(placement->gpu);
    if (*device && !strcmp(metric_device_get_info(*device)->uuid, uuid))
        return 0;
    struct shared_gpu *gpu = find_gpu(uuid, true);
    if (!gpu)
        return -ENOMEM;
    *device = gpu_device(gpu);
    if (!*device)
        return REFUSE("pictures in CUDA's memory are scored through Vulkan, which cannot open "
                      "their GPU, %s",
                      uuid);
    placement->gpu = gpu;
    metric_device_close(&placement->cpu);
    return 0;
}

bool metric_vmaf_placement_keep_to_cpu(struct placement *placement)
{
    if (placement->cpu)
        placement->gpu = NULL;
    return placement->cpu;
}
