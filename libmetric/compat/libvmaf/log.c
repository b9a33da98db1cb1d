#include "compat/libvmaf/log.h"

#include "os/process.h"
#include "report/escape.h"

#include <stdarg.h>

// The level applies to the whole process, because models and pictures have no context.
static _Atomic int shown_level = VMAF_LOG_LEVEL_INFO;

void metric_vmaf_log_set_level(enum VmafLogLevel level)
{
    shown_level = (int)level;
}

void metric_vmaf_log_message(enum VmafLogLevel level, const char *format, ...)
{
    static const char *const names[] = {"", "ERROR", "WARNING", "INFO", "DEBUG"};
    static const int colours[] = {0, 31, 33, 32, 34}; // These are ANSI codes.
    if ((int)level > shown_level)
        return;
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    // A name or a model's text must neither steer the terminal nor start a line of its own.
    metric_replace_controls(text);
    // One call prints the whole line, so that the lines of several threads do not mix.
    if (metric_process_stderr_is_terminal())
        fprintf(stderr, "libvmaf \033[%dm%s\033[0m %s\n", colours[level], names[level], text);
    else
        fprintf(stderr, "libvmaf %s %s\n", names[level], text);
}

void metric_vmaf_log_warning(void *context, const char *message)
{
    (void)context;
    metric_vmaf_log_message(VMAF_LOG_LEVEL_WARNING, "%s", message);
}
