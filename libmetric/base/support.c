#include "base/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append_message(metric_error *error, const char *format, va_list args)
{
    const size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, args);
}

void explain(metric_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    error->message[0] = '\0';
    append_message(error, format, args);
    va_end(args);
}

void explain_more(metric_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    append_message(error, format, args);
    va_end(args);
}

void explain_context(metric_error *error, const char *format, ...)
{
    if (!error)
        return;
    const metric_error cause = *error;
    va_list args;
    va_start(args, format);
    error->message[0] = '\0';
    append_message(error, format, args);
    va_end(args);
    explain_more(error, ": %s", cause.message);
}

void warn(const struct warner *warner, const char *format, ...)
{
    if (!warner->warn)
        return;
    metric_error text = {""};
    va_list args;
    va_start(args, format);
    append_message(&text, format, args);
    va_end(args);
    warner->warn(warner->context, text.message);
}

metric_status params_read(void *ours, size_t size, const void *theirs, metric_error *error)
{
    memset(ours, 0, size);
    if (!theirs)
        return METRIC_OK;
    const size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof(size_t) || their_size > 4096)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters' size field is not set");
    for (size_t i = size; i < their_size; i++) {
        if (((const char *)theirs)[i])
            return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters need a newer libmetric");
    }
    memcpy(ours, theirs, MIN(size, their_size));
    return METRIC_OK;
}

void *array_grow(void *items, uint32_t *count, size_t element_size)
{
    char *array;
    memcpy(&array, items, sizeof array);
    // The capacity is implied: the count rounded up to a power of two.
    if ((*count & (*count - 1)) == 0) {
        array = realloc(array, MAX((size_t)*count * 2, 1) * element_size);
        if (!array)
            return NULL;
        memcpy(items, &array, sizeof array);
    }
    return memset(array + (*count)++ * element_size, 0, element_size);
}

void *allocate_aligned(size_t size)
{
    return aligned_alloc(64, round_up(MAX(size, 1), 64));
}

metric_status c_locale_enter(struct c_locale *scope, metric_error *error)
{
    scope->ours = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!scope->ours)
        return FAIL_MEMORY(error);
    scope->theirs = uselocale(scope->ours);
    return METRIC_OK;
}

void c_locale_leave(struct c_locale *scope)
{
    uselocale(scope->theirs);
    freelocale(scope->ours);
}
