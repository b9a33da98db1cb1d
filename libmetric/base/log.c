#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void metric_warn(const struct log *log, const char *format, ...)
{
    if (!log->warn)
        return;
    metric_error text;
    va_list args;
    va_start(args, format);
    vsnprintf(text.message, sizeof text.message, format, args);
    va_end(args);
    log->warn(log->context, text.message);
}
