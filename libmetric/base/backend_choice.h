// Reads the variable METRIC_BACKEND, which picks the back end of the drop-in library and of the
// vmaf command.
#ifndef METRIC_BASE_BACKEND_CHOICE_H
#define METRIC_BASE_BACKEND_CHOICE_H

#include <metric/metric.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct backend_choice {
    metric_backend backend;
    const char *device; // This points into the environment. NULL means any device.
};

static inline bool names_backend(const char *text, const char *backend)
{
    return strcspn(text, ":") == strlen(backend) && !strncmp(text, backend, strlen(backend));
}

// Returns false, and explains why in `error`, if the variable has an unknown value.
static inline bool backend_choice_read(struct backend_choice *choice, metric_error *error)
{
    const char *text = getenv("METRIC_BACKEND");
    text = text && text[0] ? text : "auto";
    const char *colon = strchr(text, ':');
    choice->device = colon && colon[1] ? colon + 1 : NULL;
    choice->backend = !strcmp(text, "cpu")            ? METRIC_BACKEND_CPU
                      : names_backend(text, "vulkan") ? METRIC_BACKEND_VULKAN
                                                      : METRIC_BACKEND_AUTO;
    if (choice->backend != METRIC_BACKEND_AUTO || names_backend(text, "auto"))
        return true;
    snprintf(error->message, sizeof error->message,
             "METRIC_BACKEND is \"%.80s\"; it can be cpu, auto[:DEVICE] or vulkan[:DEVICE]", text);
    return false;
}

#endif
