#include "binding.h"

#include "common/model_string.h"

#include <stdlib.h>

struct note {
    struct note *next;
    metric_error text;
};

struct binding_notes {
    pthread_mutex_t lock;
    struct note *first, **end;
};

metric_status binding_notes_create(struct binding_notes **notes, metric_error *error)
{
    struct binding_notes *self = *notes = calloc(1, sizeof *self);
    if (!self) {
        explain_failure(error, "out of memory");
        return METRIC_ERR_MEMORY;
    }
    pthread_mutex_init(&self->lock, NULL);
    self->end = &self->first;
    return METRIC_OK;
}

void binding_notes_destroy(struct binding_notes **notes)
{
    if (!*notes)
        return;
    metric_error unread;
    while (binding_notes_take(*notes, &unread))
        continue;
    pthread_mutex_destroy(&(*notes)->lock);
    free(*notes);
    *notes = NULL;
}

void binding_notes_add(void *context, const char *message)
{
    struct binding_notes *self = context;
    struct note *note = calloc(1, sizeof *note);
    if (!note)
        return;
    explain_failure(&note->text, "%s", message);
    pthread_mutex_lock(&self->lock);
    *self->end = note;
    self->end = &note->next;
    pthread_mutex_unlock(&self->lock);
}

bool binding_notes_take(struct binding_notes *notes, metric_error *note)
{
    pthread_mutex_lock(&notes->lock);
    struct note *first = notes->first;
    const bool found = first;
    if (found) {
        *note = first->text;
        notes->first = first->next;
        notes->end = first->next ? notes->end : &notes->first;
    }
    pthread_mutex_unlock(&notes->lock);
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

metric_status binding_load_model(const char *text, struct binding_notes *notes,
                                 metric_model **model, metric_error *error)
{
    const struct listener listener = {binding_notes_add, notes};
    const struct listener *before = messages_listen(&listener);
    struct model_string parsed;
    const metric_status status = model_string_parse(&parsed, text, error)
                                     ? metric_model_load(&parsed.params, model, error)
                                     : METRIC_ERR_MODEL;
    model_string_free(&parsed);
    messages_listen(before);
    return status;
}

static void let_go(void *users)
{
    atomic_fetch_sub((atomic_uint *)users, 1);
}

metric_status binding_send(metric_scorer *scorer, const struct metric_format *format,
                           const struct metric_plane planes[][3], uint32_t count, bool as_context,
                           atomic_uint *users, metric_error *error)
{
    metric_picture *pictures[1 + METRIC_MAX_ENCODES] = {0};
    metric_status status = METRIC_OK;
    for (uint32_t p = 0; p < MIN(count, COUNT_OF(pictures)) && status == METRIC_OK; p++) {
        if (planes[p][0].data || planes[p][1].data || planes[p][2].data)
            status = metric_picture_wrap(format, planes[p], let_go, users, &pictures[p], error);
        atomic_fetch_add(users, pictures[p] != NULL);
    }
    metric_picture *const *encodes = count > 1 ? pictures + 1 : NULL;
    if (status == METRIC_OK)
        status = as_context ? metric_scorer_send_context(scorer, pictures[0], encodes, error)
                            : metric_scorer_send(scorer, pictures[0], encodes, error);
    for (uint32_t p = 0; p < COUNT_OF(pictures); p++)
        metric_picture_unref(&pictures[p]);
    return status;
}

static bool follow(void *context, uint64_t done, uint64_t expected)
{
    (void)expected;
    struct binding_watch *watch = context;
    watch->done = done;
    return !watch->stop;
}

enum job_outcome binding_job_run(const struct job_params *params, struct job_result **result,
                                 metric_error *error)
{
    struct job_params watched = *params;
    watched.progress = follow;
    return job_run(&watched, result, error);
}

void binding_job_free(struct job_result **result)
{
    job_result_free(result);
}

bool binding_job_probe(const struct job_params *params, struct job_probe *probe,
                       metric_error *error)
{
    return job_probe(params, probe, error);
}
