#include "base/memory.h"

#include "os/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

metric_status metric_array_resize(void *items, size_t count, size_t element_size,
                                  metric_error *error)
{
    void *array;
    size_t bytes;
    memcpy(&array, items, sizeof array);
    if (__builtin_mul_overflow(count, element_size, &bytes) ||
        !(array = realloc(array, MAX(bytes, 1))))
        return FAIL_MEMORY(error);
    memcpy(items, &array, sizeof array);
    return METRIC_OK;
}

metric_status metric_array_create(void *items, size_t count, size_t element_size,
                                  metric_error *error)
{
    void *array = calloc(MAX(count, 1), MAX(element_size, 1));
    memcpy(items, &array, sizeof array);
    return array ? METRIC_OK : FAIL_MEMORY(error);
}

void *metric_array_grow(void *items, uint32_t *count, size_t element_size)
{
    // The capacity is implied: it is the count rounded up to a power of two.
    const bool full = (*count & (*count - 1)) == 0;
    if (full && metric_array_resize(items, MAX((size_t)*count * 2, 1), element_size, NULL))
        return NULL;
    char *array;
    memcpy(&array, items, sizeof array);
    return memset(array + (*count)++ * element_size, 0, element_size);
}

char *metric_print_text(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return length < 0 ? NULL : text;
}
