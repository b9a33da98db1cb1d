#include "placement.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

// Round figures from the performance page. They decide the speed, never a score.
static const double gpu_start_seconds = 0.25;
static const double gpu_scorer_seconds = 0.005;
static const double cpu_samples_per_second = 70e6;

// Opened at most once and never closed, since contexts can be as short as one picture.
struct gpu {
    struct gpu *next;
    metric_device *device;
    pid_t opener;  // 0 until it has been tried; a child process has none of its threads
    double waited; // seconds that contexts which it would have helped have spent on the CPU
    char choice[]; // the value of METRIC_BACKEND
};

static pthread_mutex_t gpus_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gpu *gpus;

static struct gpu *find_gpu(const char *choice)
{
    pthread_mutex_lock(&gpus_lock);
    struct gpu *gpu = gpus;
    while (gpu && strcmp(gpu->choice, choice) != 0)
        gpu = gpu->next;
    const size_t size = strlen(choice) + 1;
    if (!gpu && (gpu = calloc(1, sizeof *gpu + size), gpu)) {
        memcpy(gpu->choice, choice, size);
        gpu->next = gpus;
        gpus = gpu;
    }
    pthread_mutex_unlock(&gpus_lock);
    return gpu;
}

static void open_gpu(struct gpu *gpu, metric_backend backend)
{
    const char *colon = strchr(gpu->choice, ':');
    metric_error error;
    const struct metric_device_params *params =
        METRIC_DEVICE_PARAMS(.backend = backend, .name = colon ? colon + 1 : NULL,
                             .warn = log_warning);
    gpu->opener = getpid();
    if (metric_device_open(params, &gpu->device, &error)) {
        if (backend == METRIC_BACKEND_VULKAN || colon)
            log_warning(NULL, error.message);
    } else if (metric_device_get_info(gpu->device)->backend != METRIC_BACKEND_VULKAN) {
        metric_device_close(&gpu->device);
    }
}

// NULL if it is not worth opening yet, or cannot be used.
static metric_device *gpu_device(struct gpu *gpu, bool demanded)
{
    pthread_mutex_lock(&gpus_lock);
    if (demanded ? !gpu->device : !gpu->opener && gpu->waited >= gpu_start_seconds)
        open_gpu(gpu, demanded ? METRIC_BACKEND_VULKAN : METRIC_BACKEND_AUTO);
    metric_device *device = gpu->device && gpu->opener == getpid() ? gpu->device : NULL;
    pthread_mutex_unlock(&gpus_lock);
    return device;
}

static bool names_backend(const char *choice, const char *backend)
{
    return strcspn(choice, ":") == strlen(backend) && !strncmp(choice, backend, strlen(backend));
}

int placement_init(struct placement *placement, const VmafConfiguration *config)
{
    const char *choice = getenv("METRIC_BACKEND");
    if (!choice || !*choice)
        choice = "auto";
    const bool demanded = names_backend(choice, "vulkan"), allowed = names_backend(choice, "auto");
    if (!demanded && !allowed && strcmp(choice, "cpu") != 0)
        return REFUSE("METRIC_BACKEND is \"%s\"; it can be cpu, auto[:DEVICE] or vulkan[:DEVICE]",
                      choice);
    if (demanded || (allowed && !config->gpumask)) {
        placement->gpu = find_gpu(choice);
        if (!placement->gpu)
            return -ENOMEM;
    }
    if (demanded)
        return gpu_device(placement->gpu, true) ? 0 : REFUSE("METRIC_BACKEND=%s fails", choice);
    placement->threads = MAX(config->n_threads, 1);
    metric_error error;
    const struct metric_device_params *params =
        METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = placement->threads,
                             .cpu_mask = (uint32_t)config->cpumask);
    return code_of(metric_device_open(params, &placement->cpu, &error), &error);
}

void placement_free(struct placement *placement)
{
    metric_device_close(&placement->cpu);
}

metric_device *placement_choose(struct placement *placement, const struct metric_format *format)
{
    const double picture_seconds = (double)format->width * format->height / cpu_samples_per_second /
                                   MAX(placement->threads, 1);
    const bool demanded = !placement->cpu;
    const bool worth_it = MAX(placement->waited, picture_seconds) >= gpu_scorer_seconds;
    metric_device *gpu =
        placement->gpu && (demanded || worth_it) ? gpu_device(placement->gpu, demanded) : NULL;
    return gpu ? gpu : placement->cpu;
}

void placement_count_wait(struct placement *placement, double seconds)
{
    placement->waited += seconds;
    const double saving = MIN(seconds, placement->waited - gpu_scorer_seconds);
    if (!placement->gpu || saving <= 0)
        return;
    pthread_mutex_lock(&gpus_lock);
    placement->gpu->waited += saving;
    pthread_mutex_unlock(&gpus_lock);
}

bool placement_keep_to_cpu(struct placement *placement)
{
    if (placement->cpu)
        placement->gpu = NULL;
    return placement->cpu;
}
