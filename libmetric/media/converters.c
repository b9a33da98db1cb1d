#include "media/converters.h"

#include "base/memory.h"
#include "os/thread.h"

#include <stdatomic.h>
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
    metric_converter *on_gpu;    // This repeats the conversions that are verified.
    uint32_t users;
    uint64_t runs, last_run;
};

struct converters {
    metric_device *device, *own_device;
    struct gpu_use use;
    atomic_bool has_warned;
    metric_mutex lock; // It guards the fields below, and the entries.
    struct entry *entries;
    uint64_t runs;
};

metric_status metric_converters_create(metric_device *device, struct gpu_use use,
                                       struct converters **created, metric_error *error)
{
    TRY(ALLOCATE(*created, 1, error));
    struct converters *self = *created;
    metric_mutex_init(&self->lock);
    if (!device)
        TRY(metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .threads = 1),
                               &self->own_device, error));
    self->device = device ? device : self->own_device;
    if (metric_device_get_info(self->device)->backend == METRIC_BACKEND_VULKAN)
        self->use = use;
    return METRIC_OK;
}

static void remove_entry(struct entry **link)
{
    struct entry *entry = *link;
    *link = entry->next;
    metric_converter_destroy(&entry->converter);
    metric_converter_destroy(&entry->on_gpu);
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
    return self->use.converts;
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
    metric_status status = metric_converter_create(self->device, params, &entry->converter, error);
    if (status == METRIC_OK && self->use.verify) {
        struct metric_converter_params repeat = *params;
        repeat.flags =
            (params->flags & ~(uint32_t)METRIC_CONVERTER_ON_HOST) | METRIC_CONVERTER_VERIFY;
        status = metric_converter_create(self->device, &repeat, &entry->on_gpu, error);
    }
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

// The core does the comparing. A result in host memory means that the CPU stood in for the GPU.
static metric_status verify(struct converters *self, const struct entry *entry,
                            metric_picture *source, metric_error *error)
{
    metric_picture *converted;
    TRY(metric_converter_run(entry->on_gpu, source, &converted, error));
    if (!metric_picture_is_on_gpu(converted) && !atomic_exchange(&self->has_warned, true))
        metric_warn(self->use.log,
                    "%s has failed or has no room to convert a picture, so not all of its "
                    "conversions are verified; the scores use the CPU's",
                    metric_device_get_info(self->device)->name);
    metric_picture_unref(&converted);
    return METRIC_OK;
}

metric_status metric_converters_run(struct converters *self, struct metric_converter_params params,
                                    metric_picture **picture, metric_error *error)
{
    params.size = sizeof params;
    params.from = *metric_picture_format(*picture);
    params.flags |= self->use.converts ? 0 : METRIC_CONVERTER_ON_HOST;
    struct entry *entry;
    metric_mutex_lock(&self->lock);
    metric_status status = use_entry(self, &params, &entry, error);
    const bool verifies =
        status == METRIC_OK && entry->on_gpu && entry->runs++ % self->use.verify == 0;
    metric_mutex_unlock(&self->lock);
    if (status != METRIC_OK)
        return status;
    metric_picture *converted = NULL;
    status = metric_converter_run(entry->converter, *picture, &converted, error);
    if (status == METRIC_OK && verifies)
        status = verify(self, entry, *picture, error);
    metric_mutex_lock(&self->lock);
    entry->users--;
    metric_mutex_unlock(&self->lock);
    if (status != METRIC_OK) {
        metric_picture_unref(&converted);
        return status;
    }
    metric_picture_unref(picture);
    *picture = converted;
    return METRIC_OK;
}
