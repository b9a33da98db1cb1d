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
    return opened;
}

void devices_close(struct devices *devices)
{
    for (uint32_t d = 0; !devices->borrowed && d < devices->count; d++)
        metric_device_close(&devices->all[d]);
}
