#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_message(metric_error *error, const char *format, va_list args)
{
    const size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, args);
}

void metric_explain(metric_error *error, const char *format, ...)
{
    if (!error)
        return;
    // The old message may be among the arguments.
    metric_error cause = {""};
    va_list args;
    va_start(args, format);
    append_message(&cause, format, args);
    va_end(args);
    *error = cause;
}

void metric_explain_more(metric_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    append_message(error, format, args);
    va_end(args);
}

void metric_explain_context(metric_error *error, const char *format, ...)
{
    if (!error)
        return;
    metric_error context = {""};
    va_list args;
    va_start(args, format);
    append_message(&context, format, args);
    va_end(args);
    metric_explain(error, "%s: %s", context.message, error->message);
}
