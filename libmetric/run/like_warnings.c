#include "run/like_warnings.h"

#include <stdlib.h>
#include <string.h>

struct warning_kind {
    char *pattern; // The text without names and digits.
    char *last;    // The latest warning that was held back, if it names a file.
    uint32_t held;
};

// Returns whether the text has one of the names.
static bool reduce_to_pattern(char *text, const char *const names[2])
{
    bool named = false;
    char *to = text;
    for (const char *from = text; *from;) {
        size_t skipped = strspn(from, "0123456789");
        for (int n = 0; n < 2; n++) {
            if (!strncmp(from, names[n], strlen(names[n]))) {
                skipped = MAX(skipped, strlen(names[n]));
                named = true;
            }
        }
        if (!skipped)
            *to++ = *from++;
        from += skipped;
    }
    *to = '\0';
    return named;
}

static metric_status add(struct like_warnings *self, const char *warning,
                         const char *const names[2], const struct log *log, metric_error *error)
{
    char *pattern = strdup(warning);
    if (!pattern)
        return FAIL_MEMORY(error);
    const bool named = reduce_to_pattern(pattern, names);
    for (uint32_t k = 0; k < self->count; k++) {
        struct warning_kind *kind = &self->kinds[k];
        if (strcmp(kind->pattern, pattern) != 0)
            continue;
        free(pattern);
        free(kind->last);
        kind->last = named ? strdup(warning) : NULL;
        kind->held++;
        return named && !kind->last ? FAIL_MEMORY(error) : METRIC_OK;
    }
    struct warning_kind *kind = APPEND(self->kinds, self->count);
    if (!kind) {
        free(pattern);
        return FAIL_MEMORY(error);
    }
    kind->pattern = pattern;
    metric_warn(log, "%s", warning);
    return METRIC_OK;
}

metric_status metric_like_warnings_add(struct like_warnings *self, const struct texts *warnings,
                                       const char *const names[2], const struct log *log,
                                       metric_error *error)
{
    for (uint32_t w = 0; w < warnings->count; w++)
        TRY(add(self, warnings->items[w], names, log, error));
    return METRIC_OK;
}

void metric_like_warnings_finish(const struct like_warnings *self, const struct log *log)
{
    for (uint32_t k = 0; k < self->count; k++) {
        const struct warning_kind *kind = &self->kinds[k];
        if (kind->last && kind->held == 1)
            metric_warn(log, "%s", kind->last);
        else if (kind->last)
            metric_warn(log, "%s (and the like for %u more pairs)", kind->last, kind->held - 1);
    }
}

void metric_like_warnings_free(struct like_warnings *self)
{
    for (uint32_t k = 0; k < self->count; k++) {
        free(self->kinds[k].pattern);
        free(self->kinds[k].last);
    }
    free(self->kinds);
    *self = (struct like_warnings){0};
}
