// Small things that every part of the library needs.
#ifndef METRIC_BASE_SUPPORT_H
#define METRIC_BASE_SUPPORT_H

#include <metric/metric.h>

#include <locale.h>
#include <stdarg.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Passes a failure on. Only for functions that have nothing to undo.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const metric_status tried = (call);                                                        \
        if (tried != METRIC_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

// A macro, so that analysers see which status comes back.
#define FAIL(error, status, ...) (explain(error, __VA_ARGS__), (status))
#define FAIL_MEMORY(error) FAIL(error, METRIC_ERR_MEMORY, "out of memory")

void explain(metric_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
void explain_more(metric_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Puts "CONTEXT: " before the message.
void explain_context(metric_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct warner {
    metric_warn_fn warn;
    void *context;
};

void warn(const struct warner *warner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Copies a caller's size-tagged struct, which may be older or newer than ours, or NULL.
metric_status params_read(void *ours, size_t size, const void *theirs, metric_error *error);

// Appends a zeroed element to the array at *items. Returns it, or NULL with the array unchanged.
void *array_grow(void *items, uint32_t *count, size_t element_size);
#define APPEND(items, count) array_grow(&(items), &(count), sizeof *(items))

// 64-byte aligned and uninitialised; release with free().
void *allocate_aligned(size_t size);

// Makes this thread read and print numbers with a decimal point until the matching leave.
struct c_locale {
    locale_t ours, theirs;
};
metric_status c_locale_enter(struct c_locale *scope, metric_error *error);
void c_locale_leave(struct c_locale *scope);

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
