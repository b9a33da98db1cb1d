#include "run/devices.h"

#include <string.h>

// Collects the UUIDs of the usable Vulkan devices of one kind.
struct device_search {
    const struct log *log;
    bool software; // Whether software devices are wanted, or real GPUs.
    struct texts uuids;
    metric_status status;
};

static void note_device(void *context, const struct metric_device_info *info)
{
    struct device_search *search = context;
    if (!!info->software != search->software || search->status != METRIC_OK)
        return;
    if (info->missing[0]) {
        metric_warn(search->log, "%s is left out, since it lacks %s", info->name, info->missing);
        return;
    }
    // A card is listed once for each of its drivers.
    for (uint32_t d = 0; d < search->uuids.count; d++) {
        if (!strcmp(search->uuids.items[d], info->uuid))
            return;
    }
    search->status = metric_texts_add(&search->uuids, info->uuid, NULL);
}

// Software devices count only where Vulkan is insisted on and there is nothing else.
static metric_status name_all(const struct options *options, struct texts *names,
                              metric_error *error)
{
    struct device_search search = {.log = &options->log};
    metric_status status = metric_device_list(note_device, &search, error);
    search.software = !search.uuids.count && options->device.backend == METRIC_BACKEND_VULKAN;
    if (status == METRIC_OK && search.software)
        status = metric_device_list(note_device, &search, error);
    if (search.status != METRIC_OK)
        status = FAIL_MEMORY(error);
    for (uint32_t d = 0; status == METRIC_OK && d < search.uuids.count; d++)
        status = metric_texts_add(names, search.uuids.items[d], error);
    metric_texts_free(&search.uuids);
    return status;
}

static metric_status name_devices(const struct options *options, struct texts *names,
                                  metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    for (uint32_t i = 0; i < params->device_name_count; i++) {
        const char *name = params->device_names[i];
        TRY(strcmp(name, "all") != 0 ? metric_texts_add(names, name, error)
                                     : name_all(options, names, error));
    }
    if (params->device_name_count && !names->count &&
        options->device.backend == METRIC_BACKEND_AUTO)
        metric_warn(&options->log, "--device all finds no usable GPU, so the CPU scores");
    if (names->count > METRIC_MAX_DEVICES)
        return FAIL(error, METRIC_ERR_OPTION, "one run takes at most %d devices",
                    METRIC_MAX_DEVICES);
    return METRIC_OK;
}

static metric_status open_named(struct devices *devices, const struct options *options,
                                uint64_t workload, struct texts *names, metric_error *error)
{
    TRY(name_devices(options, names, error));
    const uint32_t count = MAX(names->count, 1);
    struct metric_device_params params = options->device;
    // A named hardware decoder needs the GPU however little there is to do.
    params.workload = options->params.decoder > METRIC_DECODER_SOFTWARE ? 0 : workload;
    params.threads = params.threads ? MAX(params.threads / count, 1) : 0;
    for (; devices->count < count; devices->count++) {
        // Without a name the core chooses, or says why it cannot.
        if (options->params.device_name_count)
            params.name = names->count ? names->items[devices->count] : NULL;
        TRY(from_core(metric_device_open(&params, &devices->all[devices->count], error)));
    }
    return METRIC_OK;
}

metric_status metric_devices_open(struct devices *devices, const struct options *options,
                                  uint64_t workload, metric_error *error)
{
    if (options->params.device) {
        *devices = (struct devices){{options->params.device}, 1, true};
        return METRIC_OK;
    }
    struct texts names = {0};
    metric_error cause;
    const metric_status status = open_named(devices, options, workload, &names, &cause);
    metric_texts_free(&names);
    if (status == METRIC_OK)
        return METRIC_OK;
    if (!(options->params.flags & METRIC_FILES_OPTIONAL_GPU))
        return FAIL(error, status, "%s", cause.message);
    metric_warn(&options->log, "the GPU cannot be opened, so the CPU is used: %s", cause.message);
    metric_devices_close(devices);
    devices->count = 1;
    return metric_devices_open_cpu(options, 0, devices->all, error);
}

void metric_devices_close(struct devices *devices)
{
    for (uint32_t d = 0; !devices->borrowed && d < devices->count; d++)
        metric_device_close(&devices->all[d]);
}

metric_status metric_devices_open_cpu(const struct options *options, uint32_t threads,
                                      metric_device **cpu, metric_error *error)
{
    return from_core(metric_device_open(
        METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .cpu_mask = options->device.cpu_mask,
                             .threads = threads ? threads : options->device.threads),
        cpu, error));
}

bool metric_devices_scorer_uses_gpu(const metric_scorer *scorer)
{
    bool found = false;
    for (uint32_t o = 0; o < metric_scorer_output_count(scorer); o++)
        found |= metric_scorer_output(scorer, o)->backend == METRIC_BACKEND_VULKAN;
    return found;
}

metric_status metric_devices_list_used(const struct devices *devices, const struct options *options,
                                       bool gpu_began, bool gpu_finished, struct devices_used *used,
                                       metric_error *error)
{
    const struct metric_device_info *first = metric_device_get_info(devices->all[0]);
    used->count = 0;
    if (first->backend == METRIC_BACKEND_VULKAN && !gpu_finished) {
        metric_device *cpu = NULL;
        TRY(metric_devices_open_cpu(options, 1, &cpu, error));
        used->all[used->count++] = *metric_device_get_info(cpu);
        used->all[0].threads = first->threads;
        metric_device_close(&cpu);
        if (!gpu_began)
            return METRIC_OK;
    }
    for (uint32_t d = 0; d < devices->count && used->count < METRIC_MAX_DEVICES; d++)
        used->all[used->count++] = *metric_device_get_info(devices->all[d]);
    return METRIC_OK;
}
