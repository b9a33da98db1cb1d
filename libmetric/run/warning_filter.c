#include "run/warning_filter.h"

#include <string.h>

void metric_warning_filter_init(struct warning_filter *filter, const struct log *log)
{
    *filter = (struct warning_filter){.log = log, .suffix = ""};
    metric_mutex_init(&filter->lock);
}

void metric_warning_filter_warn(void *context, const char *message)
{
    struct warning_filter *filter = context;
    metric_error wording = {""};
    for (size_t from = 0, to = 0; message[from] && to + 1 < sizeof wording.message; from++) {
        if (message[from] < '0' || message[from] > '9')
            wording.message[to++] = message[from];
    }
    bool seen = false;
    metric_mutex_lock(&filter->lock);
    for (uint32_t i = 0; i < filter->seen.count; i++)
        seen |= !strcmp(filter->seen.items[i], wording.message);
    // If memory runs out here, the warning is merely given again.
    if (!seen)
        metric_texts_add(&filter->seen, wording.message, NULL);
    metric_mutex_unlock(&filter->lock);
    if (!seen)
        metric_warn(filter->log, "%s%s", message, filter->suffix);
}

void metric_warning_filter_free(struct warning_filter *filter)
{
    metric_texts_free(&filter->seen);
    metric_mutex_destroy(&filter->lock);
}
