#include "media/converters.h"

#include "base/memory.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

// A converter holds pictures' memory, and a stream can change its size with every frame. So a new
// converter replaces one that has been idle for this many conversions. That is long enough for
// every file of a ladder to have had its turn.
enum {
    IDLE_RUNS = 256
};

struct entry {
    struct entry *next;
    struct metric_converter_params params;
    metric_converter *converter; // This is NULL if the core has refused the parameters.
    uint32_t users;
    uint64_t last_run;
};

struct converters {
    metric_device *device, *own_device;
    bool on_gpu;
    metric_mutex lock; // It guards the fields below, and the entries.
    struct entry *entries;
    uint64_t runs;
};

metric_status metric_converters_create(metric_device *device, bool on_gpu,
                                       struct converters **created, metric_error *error)
{
    TRY(ALLOCATE(*created, 1, error));
    struct converters *self = *created;
    metric_mutex_init(&self->lock);
    if (!device)
        TRY(metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1),
                               &self->own_device, error));
    self->device = device ? device : self->own_device;
    self->on_gpu = on_gpu && metric_device_get_info(self->device)->backend == METRIC_BACKEND_VULKAN;
    return METRIC_OK;
}

static void remove_entry(struct entry **link)
{
    struct entry *entry = *link;
    *link = entry->next;
    metric_converter_destroy(&entry->converter);
    free(entry);
}

void metric_converters_destroy(struct converters **converters)
{
    struct converters *self = *converters;
    *converters = NULL;
    if (!self)
        return;
    while (self->entries)
        remove_entry(&self->entries);
    metric_device_close(&self->own_device);
    metric_mutex_destroy(&self->lock);
    free(self);
}

bool metric_converters_use_gpu(const struct converters *self)
{
    return self->on_gpu;
}

static metric_status add_entry(struct converters *self,
                               const struct metric_converter_params *params, metric_error *error)
{
    for (struct entry **link = &self->entries; *link;) {
        if (!(*link)->users && self->runs - (*link)->last_run > IDLE_RUNS)
            remove_entry(link);
        else
            link = &(*link)->next;
    }
    struct entry *entry;
    TRY(ALLOCATE(entry, 1, error));
    *entry = (struct entry){.next = self->entries, .params = *params};
    self->entries = entry;
    const metric_status status =
        metric_converter_create(self->device, params, &entry->converter, error);
    if (status == METRIC_OK || status == METRIC_ERR_FORMAT)
        return METRIC_OK;
    remove_entry(&self->entries);
    return status;
}

// The caller holds the lock.
static metric_status use_entry(struct converters *self,
                               const struct metric_converter_params *params, struct entry **found,
                               metric_error *error)
{
    struct entry *entry = self->entries;
    while (entry && memcmp(&entry->params, params, sizeof *params) != 0)
        entry = entry->next;
    if (!entry) {
        TRY(add_entry(self, params, error));
        entry = self->entries;
    }
    entry->last_run = ++self->runs;
    if (!entry->converter)
        return FAIL(error, METRIC_ERR_FORMAT, "its pictures of %ux%u cannot be converted to %ux%u",
                    params->from.width, params->from.height, params->to.width, params->to.height);
    entry->users++;
    *found = entry;
    return METRIC_OK;
}

metric_status metric_converters_run(struct converters *self, struct metric_converter_params params,
                                    metric_picture **picture, metric_error *error)
{
    params.size = sizeof params;
    params.from = *metric_picture_format(*picture);
    params.flags |= self->on_gpu ? 0 : METRIC_CONVERTER_ON_HOST;
    struct entry *entry;
    metric_mutex_lock(&self->lock);
    metric_status status = use_entry(self, &params, &entry, error);
    metric_mutex_unlock(&self->lock);
    if (status != METRIC_OK)
        return status;
    metric_picture *converted;
    status = metric_converter_run(entry->converter, *picture, &converted, error);
    metric_mutex_lock(&self->lock);
    entry->users--;
    metric_mutex_unlock(&self->lock);
    if (status == METRIC_OK) {
        metric_picture_unref(picture);
        *picture = converted;
    }
    return status;
}
