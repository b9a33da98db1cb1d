// How a function fails: it returns a status, and explains the cause where that is known.
#ifndef METRIC_BASE_ERROR_H
#define METRIC_BASE_ERROR_H

#include <metric/metric.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// Returns the call's status unless it is METRIC_OK. Only for functions that have nothing to undo.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const metric_status tried = (call);                                                        \
        if (tried != METRIC_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

// Explains a failure and gives its status. It is a macro so that analysers see which status that
// is.
#define FAIL(error, status, ...) (metric_explain(error, __VA_ARGS__), (status))
#define FAIL_MEMORY(error) FAIL(error, METRIC_ERR_MEMORY, "out of memory")

// These three set the message, append to it, and put "CONTEXT: " before it. `error` may be NULL.
void metric_explain(metric_error *error, const char *format, ...) PRINTF_LIKE(2);
void metric_explain_more(metric_error *error, const char *format, ...) PRINTF_LIKE(2);
void metric_explain_context(metric_error *error, const char *format, ...) PRINTF_LIKE(2);

// Gives `status`, and puts "CONTEXT: " before the message if it is a failure.
static inline metric_status in_context(metric_status status, const char *context,
                                       metric_error *error)
{
    if (status < 0)
        metric_explain_context(error, "%s", context);
    return status;
}

#endif
