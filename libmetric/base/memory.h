// Arrays, sizes and allocation. Nothing here ends the program when memory runs out.
#ifndef METRIC_BASE_MEMORY_H
#define METRIC_BASE_MEMORY_H

#include "base/error.h"
#include "os/aligned.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// Appends a zeroed element to the array at *items. Returns it, or NULL with the array unchanged.
void *metric_array_grow(void *items, uint32_t *count, size_t element_size);
#define APPEND(items, count) metric_array_grow(&(items), &(count), sizeof *(items))

// Reallocates the array at *items, or leaves it unchanged on failure. New elements are not cleared.
metric_status metric_array_resize(void *items, size_t count, size_t element_size,
                                  metric_error *error);
#define RESIZE(items, count, error) metric_array_resize(&(items), count, sizeof *(items), error)

// Sets *items to a new array of zeros. A count of 0 is fine.
metric_status metric_array_create(void *items, size_t count, size_t element_size,
                                  metric_error *error);
#define ALLOCATE(items, count, error) metric_array_create(&(items), count, sizeof *(items), error)

// Formats text into new memory, which the caller frees. Returns NULL if memory runs out.
char *metric_print_text(const char *format, ...) PRINTF_LIKE(1);

#endif
