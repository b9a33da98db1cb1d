#include "binding.h"

#include "base/log.h"
#include "metric/command.h"
#include "os/thread.h"

#include <stdlib.h>

struct warning {
    struct warning *next;
    metric_error text;
};

struct binding_warnings {
    metric_mutex lock;
    struct warning *first, **end;
};

metric_status binding_warnings_create(struct binding_warnings **queue, metric_error *error)
{
    struct binding_warnings *self = *queue = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    metric_mutex_init(&self->lock);
    self->end = &self->first;
    return METRIC_OK;
}

void binding_warnings_destroy(struct binding_warnings **queue)
{
    if (!*queue)
        return;
    metric_error unread;
    while (binding_warnings_take(*queue, &unread))
        continue;
    metric_mutex_destroy(&(*queue)->lock);
    free(*queue);
    *queue = NULL;
}

void binding_warnings_add(void *context, const char *message)
{
    struct binding_warnings *queue = context;
    struct warning *warning = calloc(1, sizeof *warning);
    if (!warning)
        return;
    metric_explain(&warning->text, "%s", message);
    metric_mutex_lock(&queue->lock);
    *queue->end = warning;
    queue->end = &warning->next;
    metric_mutex_unlock(&queue->lock);
}

bool binding_warnings_take(struct binding_warnings *queue, metric_error *warning)
{
    metric_mutex_lock(&queue->lock);
    struct warning *first = queue->first;
    const bool found = first;
    if (found) {
        *warning = first->text;
        queue->first = first->next;
        queue->end = first->next ? queue->end : &queue->first;
    }
    metric_mutex_unlock(&queue->lock);
    free(first);
    return found;
}

struct listing {
    struct metric_device_info *infos;
    uint32_t count, capacity;
};

static void add_device(void *context, const struct metric_device_info *info)
{
    struct listing *listing = context;
    if (listing->count < listing->capacity)
        listing->infos[listing->count++] = *info;
}

metric_status binding_list_devices(struct metric_device_info *infos, uint32_t *count,
                                   metric_error *error)
{
    struct listing listing = {infos, 0, *count};
    const metric_status status = metric_device_list(add_device, &listing, error);
    *count = listing.count;
    return status;
}

static void count_release(void *held)
{
    atomic_fetch_sub((atomic_uint *)held, 1);
}

metric_status binding_send(metric_scorer *scorer, const struct metric_format *format,
                           const struct metric_plane planes[][3], uint32_t count, bool as_context,
                           atomic_uint *held, metric_error *error)
{
    metric_picture *pictures[1 + METRIC_MAX_ENCODES] = {0};
    metric_status status = METRIC_OK;
    for (uint32_t p = 0; p < count && p <= METRIC_MAX_ENCODES && status == METRIC_OK; p++) {
        if (planes[p][0].data || planes[p][1].data || planes[p][2].data)
            status =
                metric_picture_wrap(format, planes[p], count_release, held, &pictures[p], error);
        atomic_fetch_add(held, pictures[p] != NULL);
    }
    metric_picture *const *encodes = count > 1 ? pictures + 1 : NULL;
    if (status == METRIC_OK)
        status = as_context ? metric_scorer_send_context(scorer, pictures[0], encodes, error)
                            : metric_scorer_send(scorer, pictures[0], encodes, error);
    for (uint32_t p = 0; p <= METRIC_MAX_ENCODES; p++)
        metric_picture_unref(&pictures[p]);
    return status;
}

void binding_record_progress(void *context, uint64_t done, uint64_t expected)
{
    (void)expected;
    struct binding_run_state *state = context;
    state->frames_done = done;
}

bool binding_is_cancelled(void *context)
{
    struct binding_run_state *state = context;
    return state->cancelled;
}

metric_status binding_flags_parse(const struct metric_files_params *typed,
                                  const char *const words[], uint32_t count,
                                  struct binding_warnings *warnings, struct command **command,
                                  metric_error *error)
{
    const struct log log = {binding_warnings_add, warnings};
    struct command *self = *command = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY(error);
    TRY(command_init(self, typed, error));
    TRY(command_parse(self, words, count, &log, error));
    if (command_only_informs(self))
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "--help, --version and the --list flags score nothing, so only the metric "
                    "command takes them");
    if (self->merge && !typed->parts) {
        // With --merge among the flags, the paths that were given as clips are the parts.
        struct string_list *parts = &self->settings.positional;
        TRY(string_list_add(parts, typed->reference, error));
        TRY(string_list_add_all(parts, typed->encodes, typed->encode_count, error));
    }
    return command_finish(self, &log, error);
}

const struct metric_files_params *binding_flags_params(const struct command *command)
{
    return &command->settings.params;
}

void binding_flags_free(struct command **command)
{
    if (*command)
        command_free(*command);
    free(*command);
    *command = NULL;
}
