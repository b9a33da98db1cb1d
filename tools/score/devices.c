#include "score/devices.h"

#include <stdlib.h>
#include <string.h>

struct census {
    char uuids[MAX_DEVICES][sizeof((struct metric_device_info *)0)->uuid];
    uint32_t count;
    bool software; // the kind to count
};

static void note_device(void *context, const struct metric_device_info *info)
{
    struct census *census = context;
    if (!!info->software != census->software || census->count == MAX_DEVICES)
        return;
    if (info->missing[0]) {
        warning("%s is left out, since it lacks %s", info->name, info->missing);
        return;
    }
    // A card is listed once for each of its drivers.
    for (uint32_t d = 0; d < census->count; d++) {
        if (!strcmp(census->uuids[d], info->uuid))
            return;
    }
    memcpy(census->uuids[census->count++], info->uuid, sizeof info->uuid);
}

// Software devices count only where Vulkan is insisted on and there is nothing else.
static bool take_census(struct census *census, const struct settings *settings, metric_error *error)
{
    census->count = 0;
    census->software = false;
    if (metric_device_list(note_device, census, error) != METRIC_OK)
        return false;
    census->software = !census->count && settings->backend == METRIC_BACKEND_VULKAN;
    return !census->software || metric_device_list(note_device, census, error) == METRIC_OK;
}

static bool name_devices(struct words *names, struct census *census,
                         const struct settings *settings, metric_error *error)
{
    for (uint32_t i = 0; i < settings->devices.count; i++) {
        const char *name = settings->devices.items[i];
        if (strcmp(name, "all") != 0) {
            words_add(names, name);
            continue;
        }
        if (!take_census(census, settings, error))
            return false;
        for (uint32_t d = 0; d < census->count; d++)
            words_add(names, census->uuids[d]);
    }
    if (settings->devices.count && !names->count && settings->backend == METRIC_BACKEND_AUTO)
        warning("--device all finds no usable GPU, so the CPU scores");
    // Without a name the library chooses, or says why it cannot.
    if (!names->count)
        words_add(names, NULL);
    return names->count <= MAX_DEVICES ||
           FAIL(error, "one run takes at most %d devices", MAX_DEVICES);
}

bool devices_open(struct devices *devices, const struct settings *settings, uint64_t workload,
                  metric_error *error)
{
    struct census census;
    struct words names = {0};
    bool opened = name_devices(&names, &census, settings, error);
    struct metric_device_params params = settings_device_params(settings);
    params.workload = workload;
    params.threads = params.threads ? MAX(params.threads / MAX(names.count, 1), 1) : 0;
    while (opened && devices->count < names.count) {
        params.name = names.items[devices->count];
        opened = metric_device_open(&params, &devices->all[devices->count++], error) == METRIC_OK;
    }
    free(names.items);
    if (opened || !settings->device_is_optional)
        return opened;
    warning("the GPU cannot be opened, so the CPU is used: %s", error->message);
    devices_close(devices);
    devices->count = 1;
    params = settings_device_params(settings);
    params.backend = METRIC_BACKEND_CPU;
    params.name = NULL;
    return metric_device_open(&params, devices->all, error) == METRIC_OK;
}

void devices_close(struct devices *devices)
{
    for (uint32_t d = 0; !devices->borrowed && d < devices->count; d++)
        metric_device_close(&devices->all[d]);
}

bool uses_gpu(const metric_scorer *scorer)
{
    bool found = false;
    for (uint32_t o = 0; o < metric_scorer_output_count(scorer); o++)
        found |= metric_scorer_output(scorer, o)->backend == METRIC_BACKEND_VULKAN;
    return found;
}

bool roster_fill(struct roster *roster, const struct devices *devices, uint32_t cpu_mask,
                 bool gpu_began, bool gpu_finished, metric_error *error)
{
    const struct metric_device_info *first = metric_device_get_info(devices->all[0]);
    roster->count = 0;
    if (first->backend == METRIC_BACKEND_VULKAN && !gpu_finished) {
        metric_device *cpu = NULL;
        if (metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1,
                                                    .cpu_mask = cpu_mask),
                               &cpu, error) != METRIC_OK)
            return false;
        roster->all[roster->count++] = *metric_device_get_info(cpu);
        roster->all[0].threads = first->threads;
        metric_device_close(&cpu);
        if (!gpu_began)
            return true;
    }
    for (uint32_t d = 0; d < devices->count && roster->count < MAX_DEVICES; d++)
        roster->all[roster->count++] = *metric_device_get_info(devices->all[d]);
    return true;
}
